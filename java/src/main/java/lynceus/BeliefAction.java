package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import java.util.function.Consumer;

/** An internal action on degrees of belief. */
abstract class BeliefAction extends LynceusAction {
  private static final long serialVersionUID = 1L;

  BeliefAction(int minArgs, int maxArgs) {
    super(minArgs, maxArgs);
  }

  abstract Object run(UncertainBB beliefs, Agent agent, Unifier unifier, Term[] arguments);

  @Override
  public final Term[] prepareArguments(Literal call, Unifier unifier) {
    Term[] arguments = new Term[call.getArity()];
    try {
      for (int at = 0; at < arguments.length; at++) {
        arguments[at] = Formula.apply(call.getTerm(at), unifier);
      }
    } catch (StackOverflowError tooDeep) {
      throw nestedTooDeeply();
    }
    return arguments;
  }

  private static LynceusException nestedTooDeeply() {
    return LynceusException.input("the formula or its proofs are nested too deeply; flatten them");
  }

  @Override
  final Object run(TransitionSystem system, Unifier unifier, Term[] arguments) {
    if (!(system.getAg().getBB() instanceof UncertainBB beliefs)) {
      throw LynceusException.input(
          "this agent keeps no degrees; give it beliefBaseClass lynceus.UncertainBB");
    }
    try {
      return run(beliefs, system.getAg(), unifier, arguments);
    } catch (StackOverflowError tooDeep) {
      throw nestedTooDeeply();
    }
  }

  /** Revises the evidence, and succeeds. */
  static boolean revise(UncertainBB beliefs, Agent agent, Consumer<Revisions> revision) {
    beliefs.link().attach(agent);
    beliefs.revise(revision);
    return true;
  }

  static Term source(Term source) {
    if (!source.isGround()) {
      throw LynceusException.input("the source " + source + " is not ground; bind it first");
    }
    return source;
  }
}
