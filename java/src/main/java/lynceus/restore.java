package lynceus;

import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.Term;

/**
 * {@code lynceus.restore(File)}: takes up what {@link save} wrote, in place of what the filters
 * know and of the evidence. A missing or damaged file, or one from another model, fails the plan
 * and changes nothing.
 */
public final class restore extends LynceusAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public restore() {
    super(1, 1);
  }

  @Override
  Object run(TransitionSystem ts, Unifier un, Term[] args) {
    StateFile.of(ts).restore(StateFile.path(args[0]));
    return true;
  }
}
