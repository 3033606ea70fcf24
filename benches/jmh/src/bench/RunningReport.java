package bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/** Real Jason systems, each in a JVM of its own, with and without the filter. */
public final class RunningReport {
  private RunningReport() {}

  private static String run(String project) throws IOException, InterruptedException {
    Process jason =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.awt.headless=true",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                "jason.infra.local.RunLocalMAS",
                "systems/" + project + ".mas2j",
                "--no-net",
                "--log-conf",
                "systems/logging.properties")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(jason.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (jason.waitFor() != 0) {
      throw new IOException(project + " failed: " + output);
    }
    return output.strip();
  }

  private static double millisToFirstFrame(String project)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    run(project);
    return (System.nanoTime() - start) / 1e6;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    String[] plain = run("plain").split(" ");
    String[] filtered = run("filtered").split(" ");
    String[] units = {"cycle", "frame"};
    for (int unit = 0; unit < units.length; unit++) {
      Rows.row(
          "A running agent with plans on its percepts, for each " + units[unit],
          "100 percepts",
          Double.parseDouble(filtered[unit]),
          "the same without the filter",
          Double.parseDouble(plain[unit]),
          1.0);
    }
    double[] added = new double[11];
    for (int run = 0; run < added.length; run++) {
      added[run] = millisToFirstFrame("filtered-start") - millisToFirstFrame("plain-start");
    }
    Arrays.sort(added);
    Rows.figure("Start-up that the jar adds", "one filter", added[added.length / 2], "ms", 100.0);
  }
}
