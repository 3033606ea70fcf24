package lynceus;

import static lynceus.JasonSystem.said;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows {@code docs/plugins.md} outside the checkout, with the command line in the jar. */
class PluginTutorialTest {
  /** Its action {@code overwrite(File, With)} writes in place, as {@code cp} does. */
  private static final String WORLD =
      """
      import java.nio.file.*;
      public class World extends lynceus.ScriptedWorld {
        public World() throws Exception {}
        @Override public boolean executeAction(String agent, jason.asSyntax.Structure action) {
          if (!action.getFunctor().equals("overwrite")) return super.executeAction(agent, action);
          var paths = action.getTerms().stream()
              .map(term -> Path.of(((jason.asSyntax.StringTerm) term).getString())).toList();
          try { Files.write(paths.get(0), Files.readAllBytes(paths.get(1))); return true; }
          catch (java.io.IOException failure) { return false; }
        }
      }
      """;

  @TempDir Path folder;

  private static String block(String language, int index) throws IOException {
    return Manual.block("plugins.md", language, index);
  }

  /** Runs the tutorial's commands, and returns the output of the last. */
  private String follow(String commands) throws Exception {
    Path here = folder;
    String output = "";
    for (String line : commands.lines().toList()) {
      String[] arguments = line.substring(line.indexOf(' ') + 1).replace("\"", "").split(" ");
      if (line.startsWith("cd ")) {
        here = here.resolve(arguments[0]);
      } else if (line.equals("cargo build --release")) {
        Cargo.install(here, here.getFileName().toString(), here.resolve("target/release"));
      } else if (line.startsWith("cargo ")) {
        output = Cargo.run(here, arguments);
        assertTrue(output.contains("1 passed"), output);
        assertFalse(output.contains("warning"), output);
      } else {
        output = new JasonSystem(here).lynceus(arguments);
      }
    }
    return output;
  }

  @Test
  void aNewFilterRunsInAnAgentWhichThenTakesUpARebuiltOne() throws Exception {
    assertEquals(block("json", 0), follow(block("sh", 0)));
    Path source = folder.resolve("smooth/src/lib.rs");
    String code = Files.readString(source);
    assertTrue(code.startsWith(block("rust", 0)), code);
    Files.writeString(source, code.replaceFirst("\\*mean = .*\n", block("rust", 1)));
    Cargo.install(folder.resolve("smooth"), "smooth", folder.resolve("rebuilt"));

    String plans =
        """
        +step(N) : temp(hall, T) <- .print(T); !after(N); next.
        +!after(0) <- !upgrade.
        +!after(1) <- overwrite("IN_USE", "frames.txt"); !upgrade.
        +!after(2) <- overwrite("IN_USE", "rebuilt/FILE"); !upgrade.
        +!after(_).
        +end <- .stopMAS.
        """;
    plans = plans.replace("IN_USE", "smooth/target/release/FILE");
    String output =
        new JasonSystem(folder)
            .compile("World", WORLD)
            .file("frames.txt", "temp(hall,20)\n" + "temp(hall,28)\n".repeat(3) + "temp(hall,0)\n")
            .file(
                "heater.asl",
                plans.replace("FILE", System.mapLibraryName("smooth")) + block("asl", 0))
            .run("environment: World\n" + block("mas2j", 0));
    List<String> said = said("heater", output);
    List<String> readings = said.stream().filter(line -> line.matches("[\\d.]+")).toList();
    assertEquals(List.of("20", "24", "26", "28", "27"), readings, output);
    assertTrue(
        said.get(2).matches("Keeping the old plugin: .*smooth.* another kind of .*"), output);
  }

  @Test
  void aNewCalculusAnswersAQuery() throws Exception {
    assertEquals(block("text", 0), follow(block("sh", 1)));
  }
}
