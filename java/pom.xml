<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>lynceus</groupId>
  <artifactId>lynceus</artifactId>
  <version>0.1.0</version>
  <name>Lynceus</name>
  <description>Percept correction and degrees of belief for unchanged Jason agents</description>

  <licenses>
    <license>
      <name>MIT</name>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <jason.version>3.2.1</jason.version>
    <!-- `cargo xtask` sets these two, and lays the native libraries out under the first. -->
    <lynceus.output>${project.basedir}/../target/java/debug</lynceus.output>
    <lynceus.cargo>${project.basedir}/../target/debug</lynceus.cargo>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.jason-lang</groupId>
      <artifactId>jason-interpreter</artifactId>
      <version>${jason.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>net.sf.ingenias</groupId>
          <artifactId>jade</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${lynceus.output}</directory>
    <finalName>lynceus</finalName>
    <resources>
      <resource>
        <directory>${lynceus.output}/natives</directory>
      </resource>
      <resource>
        <directory>..</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
            <!-- Bootstrapping each string concatenation would slow the agents' start. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <archive>
            <manifest>
              <mainClass>lynceus.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Automatic-Module-Name>lynceus</Automatic-Module-Name>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <!-- Jason's jars, for running the examples. They are not bundled. -->
          <execution>
            <id>jason</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>provided</includeScope>
              <outputDirectory>${lynceus.output}/jason</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <executions>
          <!-- After packaging, so that the systems which the tests start use the real jar. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
        <configuration>
          <argLine>-Xcheck:jni -Djava.awt.headless=true --enable-native-access=ALL-UNNAMED</argLine>
          <systemPropertyVariables>
            <lynceus.output>${lynceus.output}</lynceus.output>
            <lynceus.cargo>${lynceus.cargo}</lynceus.cargo>
            <lynceus.root>${project.basedir}/..</lynceus.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
