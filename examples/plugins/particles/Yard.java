import jason.NoValueException;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.NumberTerm;
import jason.asSyntax.Structure;
import jason.environment.Environment;
import java.util.Locale;
import java.util.Random;

/** A robot whose wheels slip, and three beacons whose ranges are noisy. */
public final class Yard extends Environment {
  private static final double NOISE = 0.5;
  private static final double SLIP = 0.1;

  private final Random random = new Random(1);
  private double x = 2;
  private double y = 3;
  private int step;

  @Override
  public void init(String[] args) {
    show();
  }

  /** Acts on the agent's own thread, so that each run is the same. */
  @Override
  public void scheduleAction(String agent, Structure action, Object request) {
    getEnvironmentInfraTier().actionExecuted(agent, action, executeAction(agent, action), request);
  }

  @Override
  public boolean executeAction(String agent, Structure action) {
    double first;
    double second;
    try {
      first = ((NumberTerm) action.getTerm(0)).solve();
      second = ((NumberTerm) action.getTerm(1)).solve();
    } catch (NoValueException unbound) {
      return false;
    }
    if (action.getFunctor().equals("claim")) {
      double error = Math.hypot(x - first, y - second);
      System.out.printf(
          Locale.ROOT, "The robot is at (%.2f, %.2f), %.2f from where it thinks.%n", x, y, error);
    } else {
      x += first + SLIP * random.nextGaussian();
      y += second + SLIP * random.nextGaussian();
      step++;
      show();
    }
    return true;
  }

  private void show() {
    clearPercepts();
    range("north", 5, 10);
    range("west", 0, 0);
    range("east", 10, 0);
    addPercept(ASSyntax.createLiteral("step", ASSyntax.createNumber(step)));
  }

  private void range(String beacon, double beaconX, double beaconY) {
    double range = Math.hypot(x - beaconX, y - beaconY) + NOISE * random.nextGaussian();
    addPercept(
        ASSyntax.createLiteral("range", ASSyntax.createAtom(beacon), ASSyntax.createNumber(range)));
  }
}
