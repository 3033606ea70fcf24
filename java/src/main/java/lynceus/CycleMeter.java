package lynceus;

import java.util.Locale;

/** Times a sample of an agent's reasoning cycles, to give the filters' share of them. */
final class CycleMeter {
  /** So many cycles are all timed. After them it is one in {@link #STRIDE}. */
  private static final int FIRST_CYCLES = 4096;

  /** A prime, so that it does not fall into step with the agent. */
  private static final int STRIDE = 61;

  private int early = FIRST_CYCLES;
  private int skip;
  private boolean timing;
  private long startNanos;
  private long weight;
  private volatile long cycleNanos;
  private volatile long frames;

  void cycleStarting() {
    timing = skip-- == 0;
    if (timing) {
      weight = early > 0 ? 1 : STRIDE;
      early = Math.max(0, early - 1);
      skip = (int) weight - 1;
      startNanos = System.nanoTime();
    }
  }

  void frame() {
    if (timing) {
      frames += weight;
    }
  }

  void cycleFinished() {
    if (timing) {
      cycleNanos += weight * (System.nanoTime() - startNanos);
    }
  }

  /** From 0 to 1; 0 also if the infrastructure does not say when cycles start and end. */
  double share(Timing timing) {
    return cycleNanos == 0 ? 0 : Math.min(1, (double) timing.meanNanos() * frames / cycleNanos);
  }

  String describe(Timing timing) {
    return String.format(
            Locale.ROOT,
            "p50 %.2f us, p99 %.2f us, max %.0f us per frame",
            timing.p50Nanos() / 1e3,
            timing.p99Nanos() / 1e3,
            timing.maxNanos() / 1e3)
        + (cycleNanos == 0
            ? ""
            : String.format(Locale.ROOT, "; %.1f%% of the cycle", 100 * share(timing)));
  }
}
