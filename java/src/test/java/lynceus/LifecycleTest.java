package lynceus;

import static lynceus.FilterArchTest.FILTERED;
import static lynceus.FilterArchTest.WORLD;
import static lynceus.JasonSystem.said;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agents that come and go, under each infrastructure and both lines of Jason. */
class LifecycleTest {
  private static final Pattern NEWER = Pattern.compile("JAVA_VERSION=\"(2[1-9]|[3-9]\\d)");

  /** This JDK, one that GitHub's runners name, or one where Linux keeps them; or null. */
  private static Path newerJdk() throws IOException {
    List<String> homes = new ArrayList<>(List.of(System.getProperty("java.home")));
    System.getenv()
        .forEach(
            (name, value) -> {
              if (name.startsWith("JAVA_HOME_")) {
                homes.add(value);
              }
            });
    File[] installed = new File("/usr/lib/jvm").listFiles();
    for (File home : installed == null ? new File[0] : installed) {
      homes.add(home.getPath());
    }
    for (String home : homes) {
      Path release = Path.of(home, "release");
      if (Files.exists(release) && NEWER.matcher(Files.readString(release)).find()) {
        return Path.of(home);
      }
    }
    return null;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "Local; false",
        "Local(pool, 2); false",
        "Local(asynch_shared, 2); false",
        "Local; true",
        "Local(pool, 2); true",
        "Local(asynch_shared, 2); true"
      })
  void killedAgentsFreeTheirFilters(
      String infrastructure, boolean onNewerJason, @TempDir Path folder) throws Exception {
    JasonSystem system = new JasonSystem(folder).file("model.toml", FilterArchTest.MODEL);
    if (onNewerJason) {
      Path jdk = newerJdk();
      assumeTrue(jdk != null, "Jason 3.3 needs JDK 21 or later");
      system.onNewerJason(jdk);
    }
    system.file("frames.txt", "cell(-1,gold)\ncell(-1,gold)\ncell(-1,empty)\n");
    system.file(
        "child.asl",
        FilterArchTest.WATCHER.replace(
            ".stopMAS", ".send(boss, tell, done[degree(0.5)]); .send(boss, achieve, kill)"));
    // Agents made at run time have threads. An asynchronous one may sleep through its messages.
    system.file(
        "a.asl",
        "!start. +!start <- .create_agent(boss, \"boss.asl\","
            + " [beliefBaseClass(\"lynceus.UncertainBB\")]).");
    system.file(
        "boss.asl",
        """
        !start.
        +!start <- .create_agent(one, "child.asl"); .create_agent(two, "child.asl").
        @[atomic] +!kill[source(Child)] <- .kill_agent(Child); +killed(Child).
        +killed(_) : .count(killed(_), 2) & not ending <- +ending; lynceus.bel(done, Bel); .print(Bel); !end.
        // Left are this agent's filters and beliefs, and its parent's filters.
        +!end : lynceus.open_sessions(3) <- .stopMAS.
        +!end <- .wait(10); !end.
        """);
    String output =
        system.run(
            "infrastructure: " + infrastructure + "\n" + WORLD + "agents: a" + FILTERED + ";");
    assertEquals(List.of("gold 900", "gold 996", "gold 962"), said("one", output), output);
    assertEquals(said("one", output), said("two", output), output);
    assertEquals(List.of("0.75"), said("boss", output), output);
  }
}
