package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaApiDocsTest {
  private static String block(String language) throws IOException {
    return Manual.block("java-api.md", language, 0);
  }

  @Test
  void theExamplePrintsWhatIsShown(@TempDir Path folder) throws Exception {
    JasonSystem system = new JasonSystem(folder).file("door.toml", block("toml"));
    system.compile("Door", block("java"));
    String output = system.java("-cp", system.runtimeClassPath(), "Door");
    assertEquals(block("text").lines().toList(), output.lines().toList());
  }
}
