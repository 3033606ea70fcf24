package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import java.util.ArrayList;
import java.util.List;

/** {@code lynceus.one_of([A, B, …])}: exactly one of these atoms is true. */
public final class one_of extends BeliefAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public one_of() {
    super(1, 1);
  }

  @Override
  Object run(UncertainBB beliefs, Agent agent, Unifier unifier, Term[] arguments) {
    List<Literal> atoms = atoms(arguments[0]);
    return revise(beliefs, agent, revisions -> revisions.oneOf(atoms));
  }

  static List<Literal> atoms(Term term) {
    if (!(term instanceof ListTerm list) || !list.isGround()) {
      throw LynceusException.input("expected a list of ground atoms, found " + term);
    }
    List<Literal> atoms = new ArrayList<>();
    for (Term item : list) {
      if (!(Formula.of(item) instanceof Formula.Leaf leaf) || leaf.literal().negated()) {
        throw LynceusException.input("expected an atom without ~, found " + item);
      }
      atoms.add(leaf.literal());
    }
    return atoms;
  }
}
