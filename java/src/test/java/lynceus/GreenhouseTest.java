package lynceus;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GreenhouseTest {
  private static int count(String what, String output) {
    Matcher found = Pattern.compile(what + ": (\\d+) of").matcher(output);
    assertTrue(found.find(), output);
    return Integer.parseInt(found.group(1));
  }

  @Test
  void theFilterMoreThanHalvesWrongBeliefsAndActions(@TempDir Path folder) throws Exception {
    JasonSystem greenhouse = JasonSystem.example("greenhouse", folder);
    String raw = greenhouse.runProject("raw.mas2j");
    String filtered = greenhouse.runProject("filtered.mas2j");
    assertTrue(2 * count("wrong beliefs", filtered) < count("wrong beliefs", raw), filtered);
    assertTrue(2 * count("wrong actions", filtered) < count("wrong actions", raw), filtered);
    assertTrue(filtered.contains("Lynceus latency, soil: p50 "), filtered);
  }

  @Test
  void javaagentAddsTheJarToALaunchersOwnClassPath(@TempDir Path folder) throws Exception {
    JasonSystem greenhouse = JasonSystem.example("greenhouse", folder);
    String withoutJar =
        greenhouse.runtimeClassPath().replace(JasonSystem.JAR + File.pathSeparator, "");
    String output =
        greenhouse.java(
            "-javaagent:" + JasonSystem.JAR,
            "-cp",
            withoutJar,
            "jason.infra.local.RunLocalMAS",
            "filtered.mas2j",
            "--no-net");
    assertFalse(withoutJar.contains("lynceus.jar"), withoutJar);
    assertTrue(output.contains("Lynceus latency, soil: p50 "), output);
  }
}
