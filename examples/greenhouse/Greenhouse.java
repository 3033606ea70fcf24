import jason.asSyntax.Literal;
import jason.asSyntax.Structure;
import jason.bb.BeliefBase;
import jason.environment.Environment;
import jason.infra.local.BaseLocalMAS;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;

/** Beds that dry out, and soil sensors that misread. The argument is the seed. */
public final class Greenhouse extends Environment {
  private static final String[] BEDS = {"beans", "herbs", "roses", "vines"};
  private static final String[] STATES = {"wet", "moist", "dry"};
  private static final int WET = 0;
  private static final int DRY = 2;
  private static final int STEPS = 20_000;
  private static final double DRYING = 0.03;
  private static final double NOISE = 0.2;

  private final int[] soil = new int[BEDS.length];
  private Random random;
  private int step;
  private int wrongBeliefs;
  private int needlessWatering;
  private int neglect;

  @Override
  public void init(String[] args) {
    random = new Random(Long.parseLong(args[0]));
    show();
  }

  /** Acts on the agent's own thread, so that a seed gives the same run each time. */
  @Override
  public void scheduleAction(String agent, Structure action, Object request) {
    getEnvironmentInfraTier().actionExecuted(agent, action, executeAction(agent, action), request);
  }

  @Override
  public boolean executeAction(String agent, Structure action) {
    BeliefBase beliefs = BaseLocalMAS.getRunner().getAg(agent).getTS().getAg().getBB();
    for (int bed = 0; bed < BEDS.length; bed++) {
      wrongBeliefs += beliefs.contains(percept(bed, soil[bed])) == null ? 1 : 0;
    }
    if (action.getFunctor().equals("water")) {
      int bed = Arrays.asList(BEDS).indexOf(action.getTerm(0).toString());
      needlessWatering += soil[bed] == DRY ? 0 : 1;
      soil[bed] = WET;
    } else if (Arrays.stream(soil).anyMatch(state -> state == DRY)) {
      neglect++;
    }
    step++;
    show();
    return true;
  }

  private void show() {
    clearPercepts();
    if (step == STEPS) {
      System.out.printf(
          Locale.ROOT,
          "wrong beliefs: %d of %d%nwrong actions: %d of %d (%d needless waterings, %d rests beside"
              + " a dry bed)%n",
          wrongBeliefs,
          STEPS * BEDS.length,
          needlessWatering + neglect,
          STEPS,
          needlessWatering,
          neglect);
      addPercept(Literal.parseLiteral("closing_time"));
      return;
    }
    // Each step draws the same numbers, whatever the gardener does.
    for (int bed = 0; bed < BEDS.length; bed++) {
      soil[bed] = Math.min(DRY, soil[bed] + (random.nextDouble() < DRYING ? 1 : 0));
      int error = random.nextDouble() < NOISE ? 1 + random.nextInt(2) : 0;
      addPercept(percept(bed, (soil[bed] + error) % STATES.length));
    }
    addPercept(Literal.parseLiteral("step(" + step + ")"));
  }

  private static Literal percept(int bed, int state) {
    return Literal.parseLiteral("soil(" + BEDS[bed] + "," + STATES[state] + ")");
  }
}
