package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.Term;
import lynceus.NativeBeliefs.Measure;

/**
 * {@code lynceus.bel(F, B)}: B is the belief in F: the weight of the evidence that proves it.
 * Backtracks over the variables of F.
 */
public final class bel extends BeliefAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public bel() {
    super(2, 2);
  }

  @Override
  Object run(UncertainBB beliefs, Agent agent, Unifier unifier, Term[] arguments) {
    return beliefs.ask(
        agent, questions -> questions.measure(arguments[0], unifier, Measure.BEL, arguments[1]));
  }
}
