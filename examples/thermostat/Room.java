import jason.asSyntax.ASSyntax;
import jason.asSyntax.Structure;
import jason.environment.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;

/**
 * A room with a slow radiator and a cheap thermometer, which reads high, jitters and now and then
 * gives nonsense. The arguments are a seed and the file in which to log it beside a good one.
 */
public final class Room extends Environment {
  private static final int MINUTES = 3000;
  private static final double OUTSIDE = 5;
  private static final double WANTED = 20;

  private final StringBuilder log = new StringBuilder("minute,cheap,good\n");
  private Path logFile;
  private Random random;
  private int minute;
  private double temperature = WANTED;
  private double radiator = 0.5;
  private boolean isHeating;
  private int switches;
  private double discomfort;

  @Override
  public void init(String[] args) {
    random = new Random(Long.parseLong(args[0]));
    logFile = Path.of(args[1]);
    show();
  }

  /** Acts on the agent's own thread, so that a seed gives the same run each time. */
  @Override
  public void scheduleAction(String agent, Structure action, Object request) {
    getEnvironmentInfraTier().actionExecuted(agent, action, executeAction(agent, action), request);
  }

  @Override
  public boolean executeAction(String agent, Structure action) {
    if (action.getFunctor().equals("flip")) {
      isHeating = !isHeating;
      switches++;
    }
    radiator += 0.1 * ((isHeating ? 1 : 0) - radiator);
    temperature += 0.09 * radiator - 0.003 * (temperature - OUTSIDE) + 0.01 * random.nextGaussian();
    discomfort += Math.abs(temperature - WANTED);
    minute++;
    show();
    return true;
  }

  private void show() {
    clearPercepts();
    if (minute == MINUTES) {
      finish();
      return;
    }
    double error = 0.8 + random.nextGaussian() * (random.nextDouble() < 0.02 ? 5 : 0.4);
    double reading = Math.round(10 * (temperature + error)) / 10.0;
    log.append(String.format(Locale.ROOT, "%d,%.1f,%.3f\n", minute, reading, temperature));
    addPercept(ASSyntax.createLiteral("temperature", ASSyntax.createNumber(reading)));
    if (isHeating) {
      addPercept(ASSyntax.createLiteral("heating"));
    }
    addPercept(ASSyntax.createLiteral("minute", ASSyntax.createNumber(minute)));
  }

  private void finish() {
    try {
      Files.writeString(logFile, log);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    System.out.printf(
        Locale.ROOT, "%d switches, %.2f degrees off on average%n", switches, discomfort / MINUTES);
    addPercept(ASSyntax.createLiteral("done"));
  }
}
