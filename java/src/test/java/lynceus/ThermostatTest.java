package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThermostatTest {
  private static String[] words(String line) {
    return Pattern.compile("'[^']*'|\\S+")
        .matcher(line)
        .results()
        .map(MatchResult::group)
        .map(word -> word.replace("'", ""))
        .toArray(String[]::new);
  }

  @Test
  void theWorkflowPrintsWhatItsPageShows(@TempDir Path folder) throws Exception {
    JasonSystem room = JasonSystem.example("thermostat", folder);
    String page = Files.readString(JasonSystem.ROOT.resolve("docs/learning.md"));
    Matcher step = Pattern.compile("(?m)^\\$ (\\w+) (.*)\n((?:[^$`].*\n)*)").matcher(page);
    int steps = 0;
    for (; step.find(); steps++) {
      String output =
          switch (step.group(1)) {
            case "jason" -> room.runProject(step.group(2));
            case "cat" -> Files.readString(folder.resolve(step.group(2)));
            default -> room.lynceus(words(step.group(2)));
          };
      assertTrue(output.replace("\r", "").contains(step.group(3)), step.group() + output);
    }
    assertEquals(page.lines().filter(line -> line.startsWith("$ ")).count(), steps);
    assertTrue(Files.size(folder.resolve("thermostat.svg")) > 0);
  }
}
