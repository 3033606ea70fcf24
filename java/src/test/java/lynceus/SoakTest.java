package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Agents come and go, reload, save and lose a filter to a panic. {@code cargo xtask soak} runs it
 * long.
 */
class SoakTest {
  private static final long CYCLES = Long.getLong("lynceus.soak.cycles", 6_000);
  private static final int WORKERS = Integer.getInteger("lynceus.soak.agents", 5);

  /** Room for the JIT compiler and the allocator: 4 bytes a cycle of the full run's later half. */
  private static final long SLACK_KIB = 20_000;

  private static final String PANICS =
      """
      [filter.broken]
      plugin = '%s'
      percept = "x(V)"
      fault = "panic"
      every = 97
      """;

  @Test
  void memoryAndHandlesStayFlatAndNoIntentionIsLost(@TempDir Path folder) throws Exception {
    JasonSystem system = StateTest.withEveryPlugin(folder).patience(120 + CYCLES / 300);
    Path faulty = JasonSystem.CARGO_OUTPUT.resolve("lynceus_faulty");
    system.file(
        "model.toml", Files.readString(folder.resolve("model.toml")) + PANICS.formatted(faulty));
    for (String agent : List.of("boss.asl", "worker.asl")) {
      system.file(
          agent,
          Files.readString(JasonSystem.ROOT.resolve("java/src/test/resources/soak/" + agent)));
    }
    List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch").forEach(system::jvmOption);
    String output =
        system.run(
            "environment: lynceus.SoakWorld(%d, %d)\nagents: boss;".formatted(CYCLES, WORKERS));

    List<String> samples = JasonSystem.said("soak", output);
    long panics = output.lines().filter(line -> line.contains("filter `broken` failed")).count();
    System.out.println(String.join("\n", samples) + "\npanics " + panics);
    assertEquals(SoakWorld.SAMPLES, samples.size());
    assertEquals(List.of(), output.lines().filter(SoakTest::isTrouble).limit(10).toList());
    String middle = samples.get(SoakWorld.SAMPLES / 2 - 1);
    String last = samples.get(SoakWorld.SAMPLES - 1);
    assertFalse(last.contains("intact(no)"), last);
    for (String event : List.of("intact(yes)", "reloads", "restores")) {
      assertTrue(figure(last, event) > figure(middle, event), last);
    }
    assertTrue(panics > 0);
    assertTrue(figure(last, "resident_kib") <= figure(middle, "resident_kib") + SLACK_KIB, last);
    // Each worker has two handles, and one more with two files while it saves or reloads.
    assertTrue(figure(last, "handles") <= 3 * WORKERS + 6, last);
    assertTrue(figure(last, "files") <= figure(middle, "files") + 2 * WORKERS, last);
  }

  /** Jason's words when it erases or drops an intention, and ours when a frame fails. */
  private static boolean isTrouble(String line) {
    return line.contains("ERROR")
        || line.contains("No failure event")
        || line.contains("passed uncorrected")
        || line.contains("failed, and its percepts") && !line.contains("`broken`");
  }

  private static long figure(String sample, String name) {
    Matcher figure = Pattern.compile(Pattern.quote(name) + "[ =](\\d+)").matcher(sample);
    return figure.find() ? Long.parseLong(figure.group(1)) : 0;
  }
}
