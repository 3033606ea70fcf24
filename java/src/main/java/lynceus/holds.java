package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.Term;

/** {@code lynceus.holds(F, L, U)}: Bel(F) ≥ L and Pl(F) ≤ U. Backtracks over the variables of F. */
public final class holds extends BeliefAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public holds() {
    super(3, 3);
  }

  @Override
  Object run(UncertainBB beliefs, Agent agent, Unifier unifier, Term[] arguments) {
    double lower = Literals.unit("lower bound", arguments[1]);
    double upper = Literals.unit("upper bound", arguments[2]);
    return beliefs.ask(agent, questions -> questions.holds(arguments[0], unifier, lower, upper));
  }
}
