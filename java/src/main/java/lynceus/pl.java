package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.Term;
import lynceus.NativeBeliefs.Measure;

/**
 * {@code lynceus.pl(F, P)}: P is the plausibility of F: the weight of the evidence that does not
 * refute it. Backtracks over the variables of F.
 */
public final class pl extends BeliefAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public pl() {
    super(2, 2);
  }

  @Override
  Object run(UncertainBB beliefs, Agent agent, Unifier unifier, Term[] arguments) {
    return beliefs.ask(
        agent, questions -> questions.measure(arguments[0], unifier, Measure.PL, arguments[1]));
  }
}
