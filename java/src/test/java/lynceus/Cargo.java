package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Builds crates outside the workspace. To save time, all share one unoptimised target folder. */
final class Cargo {
  private Cargo() {}

  /** Runs a command of Cargo, which must succeed, and returns its output. */
  static String run(Path crate, String... arguments) throws IOException, InterruptedException {
    ProcessBuilder cargo = new ProcessBuilder("cargo");
    cargo.command().addAll(List.of(arguments));
    cargo.environment().put("CARGO_TARGET_DIR", JasonSystem.CARGO_OUTPUT.getParent().toString());
    cargo.environment().put("CARGO_PROFILE_DEV_DEBUG", "false");
    Process process = cargo.directory(crate.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor(), output);
    return output;
  }

  /** Builds {@code crate}, and writes its library {@code name} into {@code folder}. */
  static Path install(Path crate, String name, Path folder)
      throws IOException, InterruptedException {
    run(crate, "build");
    String file = System.mapLibraryName(name);
    byte[] library = Files.readAllBytes(JasonSystem.CARGO_OUTPUT.resolve(file));
    return Files.write(Files.createDirectories(folder).resolve(file), library);
  }
}
