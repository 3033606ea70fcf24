package goldminers;

/** Plays many matches in one JVM and prints a line of JSON for each. */
public final class Experiment {
  private Experiment() {}

  /**
   * Run it from the example's folder.
   *
   * @param args teams and noises, each separated by commas; the first seed; runs; steps
   */
  public static void main(String[] args) throws Exception {
    long firstSeed = Long.parseLong(args[2]);
    int runs = Integer.parseInt(args[3]);
    int steps = Integer.parseInt(args[4]);
    for (String team : args[0].split(",")) {
      for (String noise : args[1].split(",")) {
        for (int run = 0; run < runs; run++) {
          var match = new Match(Team.named(team), Double.parseDouble(noise), firstSeed + run);
          System.out.println(match.play(steps));
        }
      }
    }
  }
}
