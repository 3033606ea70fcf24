package goldminers;

import jason.asSemantics.Agent;
import jason.asSyntax.Literal;
import jason.asSyntax.PredicateIndicator;
import java.util.Collections;
import java.util.Iterator;

/** Reads an agent's belief base. */
final class Beliefs {
  private Beliefs() {}

  static Iterable<Literal> of(Agent agent, String functor, int arity) {
    return () -> {
      Iterator<Literal> found =
          agent.getBB().getCandidateBeliefs(new PredicateIndicator(functor, arity));
      return found == null ? Collections.emptyIterator() : found;
    };
  }

  /** The place named by a belief that the agent holds exactly once, such as {@code pos(3,4)}. */
  static Place only(Agent agent, String functor) {
    return Place.of(of(agent, functor, 2).iterator().next());
  }
}
