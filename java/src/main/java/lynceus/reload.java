package lynceus;

import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.Term;

/**
 * {@code lynceus.reload}: reads the agent's model and its plugins again. Filters that are unchanged
 * keep their state. If the model does not load, the old one stays and the plan fails with the
 * reason.
 */
public final class reload extends LynceusAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public reload() {
    super(0, 0);
  }

  @Override
  Object run(TransitionSystem ts, Unifier un, Term[] args) {
    FilterArch.correctorOf(ts).reload();
    FilterArch.of(ts).setAlarm();
    return true;
  }
}
