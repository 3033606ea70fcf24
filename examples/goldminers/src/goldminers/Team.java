package goldminers;

import java.util.Locale;

/** The teams that the experiment compares. */
enum Team {
  DUMMY("dummy.asl", null),
  SMART("smart.asl", null),
  PAPER("smart.asl", "paper.toml"),
  LYNCEUS("smart.asl", "lynceus.toml");

  final String program;

  /** The file in models/, or null for a team without a filter. */
  final String model;

  Team(String program, String model) {
    this.program = program;
    this.model = model;
  }

  static Team named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
