package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.InternalAction;
import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.StringTerm;
import jason.asSyntax.Term;
import jason.runtime.RuntimeServicesFactory;
import java.util.List;

/** Jason's {@code .clone}, which also gives the clone what the original's filters know. */
final class CloneAgent extends jason.stdlib.clone {
  private static final long serialVersionUID = 1L;

  /** The clone's architecture is built on this thread, and Jason does not tell it whose it is. */
  private static final ThreadLocal<Corrector> ORIGINAL = new ThreadLocal<>();

  static void install(Agent agent) {
    replace(agent, jason.stdlib.clone.class, new CloneAgent());
  }

  /** Puts {@code ours} in the place of a standard action, unless the user has done the like. */
  static void replace(Agent agent, Class<?> standard, InternalAction ours) {
    try {
      if (agent.getIA(standard.getName()).getClass() == standard) {
        agent.setIA(standard.getName(), ours);
      }
    } catch (ReflectiveOperationException missing) {
      throw new IllegalStateException(missing);
    }
  }

  /**
   * An agent's architectures, the outermost first, without the infrastructure's own. In a pool
   * Jason would hand that on too, and the copy, which has no environment, would leave the new agent
   * blind.
   */
  static List<String> heritableArchitectures(TransitionSystem ts) {
    List<String> chain = ts.getAgArch().getAgArchClassesChain();
    return chain.subList(0, chain.size() - 1);
  }

  /** Gives {@code corrector} the original's state, if its agent is being cloned. */
  static void inherit(Corrector corrector) {
    Corrector original = ORIGINAL.get();
    if (original == null) {
      return;
    }
    try {
      corrector.restore(original.save());
    } catch (LynceusException edited) {
      // The model file has changed since the original loaded it, so the clone starts afresh.
      if (edited.code() != LynceusException.Code.STATE) {
        throw edited;
      }
    }
  }

  @Override
  public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
    FilterArch arch = FilterArch.of(ts);
    ORIGINAL.set(arch == null ? null : arch.corrector());
    try {
      String name = ((StringTerm) args[0]).getString();
      RuntimeServicesFactory.get().clone(ts.getAg(), heritableArchitectures(ts), name);
      return true;
    } finally {
      ORIGINAL.remove();
    }
  }
}
