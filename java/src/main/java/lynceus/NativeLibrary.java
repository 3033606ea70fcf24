package lynceus;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/** Finds this machine's native libraries in the jar, and loads the bridge. */
final class NativeLibrary {
  private static final String ROOT = "/lynceus/native/";
  private static final String PLATFORM = platform();
  private static final Properties INDEX = new Properties();
  private static boolean loaded;

  private NativeLibrary() {}

  /** Loads the bridge, unless this class loader has it. */
  static synchronized void load() {
    if (loaded) {
      return;
    }
    try {
      try (InputStream index = open("index.properties")) {
        INDEX.load(index);
      }
      String platforms = INDEX.getProperty("platforms");
      if (!List.of(platforms.split(" ")).contains(PLATFORM)) {
        throw new IOException("this jar holds libraries only for " + platforms);
      }
      loadCopy(read("ffi"));
      loaded = true;
    } catch (IOException | UnsatisfiedLinkError cause) {
      throw new LynceusException(
          LynceusException.Code.PLATFORM,
          "the native library of Lynceus does not load on " + PLATFORM + ": " + cause.getMessage());
    }
  }

  // JDK 24 marks System.load as restricted.
  @SuppressWarnings("restricted")
  private static void loadCopy(byte[] library) throws IOException {
    Path copy =
        Files.createTempFile(Path.of(scratchFolder()), "lynceus-", System.mapLibraryName(""));
    try {
      Files.write(copy, library);
      System.load(copy.toAbsolutePath().toString());
    } finally {
      copy.toFile().delete();
    }
  }

  /** The names of the plugins in the jar, between spaces. Called from native code. */
  static String bundledPlugins() {
    return INDEX.getProperty("plugins");
  }

  /** Where libraries are copied to be loaded. Called from native code too. */
  static String scratchFolder() {
    return System.getProperty("java.io.tmpdir");
  }

  /** One of the jar's libraries. Called from native code too. */
  static byte[] read(String name) throws IOException {
    try (InputStream library = open(PLATFORM + "/" + System.mapLibraryName("lynceus_" + name))) {
      return library.readAllBytes();
    }
  }

  private static InputStream open(String resource) throws IOException {
    InputStream stream = NativeLibrary.class.getResourceAsStream(ROOT + resource);
    if (stream == null) {
      throw new FileNotFoundException("the jar lacks " + ROOT + resource);
    }
    return stream;
  }

  /** The system and the CPU, as Rust spells them. */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String cpu = System.getProperty("os.arch");
    return (system.startsWith("mac") ? "macos" : system.split(" ")[0])
        + "-"
        + (cpu.equals("amd64") ? "x86_64" : cpu);
  }
}
