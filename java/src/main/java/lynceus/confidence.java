package lynceus;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.Term;

/**
 * {@code lynceus.confidence(Percept, P)}: the filter's probability for a percept, also one that is
 * out of view or withheld. It backtracks over the known keys and their values.
 */
public final class confidence extends EstimateAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public confidence() {}

  @Override
  Term figure(Estimate estimate) {
    return estimate.probability().isEmpty()
        ? null
        : ASSyntax.createNumber(estimate.probability().getAsDouble());
  }
}
