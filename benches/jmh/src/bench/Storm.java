package bench;

import jason.asSemantics.Circumstance;
import jason.asSyntax.Literal;
import jason.environment.Environment;
import jason.infra.local.BaseLocalMAS;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Gives its agent a new frame in each cycle or, with {@code -Dpaced=true}, as soon as it has dealt
 * with the events of the last. After a warm-up it prints the nanoseconds per cycle and per frame,
 * and exits. With 0 seconds it exits at the first frame that the agent has taken in.
 */
public final class Storm extends Environment {
  /** Jason takes one event in a cycle. What it has not got to is dropped after so many frames. */
  private static final int PATIENCE = 20;

  private final List<List<Literal>> frames = Miner.frames(100);
  private final boolean isPaced = Boolean.getBoolean("paced");
  private long nanos;
  private long start;
  private long cycles;
  private long shown;
  private int next;

  @Override
  public void init(String[] arguments) {
    nanos = Long.parseLong(arguments[0]) * 1_000_000_000;
    start = System.nanoTime() + nanos;
  }

  @Override
  public Collection<Literal> getPercepts(String agent) {
    long elapsed = System.nanoTime() - start;
    if (elapsed > nanos && next > 0) {
      System.out.println((double) elapsed / cycles + " " + (double) elapsed / shown);
      Runtime.getRuntime().halt(0);
    }
    cycles += elapsed > 0 ? 1 : 0;
    Circumstance circumstance = BaseLocalMAS.getRunner().getAg(agent).getTS().getC();
    if (isPaced && (circumstance.hasEvent() || circumstance.hasRunningIntention())) {
      return null;
    }
    if (next % PATIENCE == PATIENCE - 1) {
      circumstance.clearEvents();
      circumstance.clearRunningIntentions();
    }
    shown += elapsed > 0 ? 1 : 0;
    return new ArrayList<>(frames.get(next++ % frames.size()));
  }
}
