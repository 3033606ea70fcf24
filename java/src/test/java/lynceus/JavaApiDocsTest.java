package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaApiDocsTest {
  private static String block(String page, String language) {
    return page.split("```" + language + "\n")[1].split("```")[0];
  }

  @Test
  void theExamplePrintsWhatIsShown(@TempDir Path folder) throws Exception {
    String page = Files.readString(JasonSystem.ROOT.resolve("docs/java-api.md"));
    JasonSystem system = new JasonSystem(folder).file("door.toml", block(page, "toml"));
    system.compile("Door", block(page, "java"));
    String output = system.java("-cp", system.runtimeClassPath(), "Door");
    assertEquals(block(page, "text").lines().toList(), output.lines().toList());
  }
}
