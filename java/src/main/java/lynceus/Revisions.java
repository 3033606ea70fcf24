package lynceus;

import jason.asSemantics.Unifier;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.Pred;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.util.ArrayList;
import java.util.List;
import lynceus.Standing.Claim;

/** What Jason's belief operations and our internal actions mean for the evidence. */
final class Revisions {
  private final Ledger ledger;
  private final BeliefBase base;
  private final AgentLink agent;

  Revisions(Ledger ledger, AgentLink agent) {
    this.ledger = ledger;
    this.base = ledger.base;
    this.agent = agent;
  }

  /** {@code +belief}. Returns whether Jason should raise the event. */
  boolean add(int index, Literal belief) {
    if (belief.isRule()) {
      // A variable degree is the rule's own result, as in `p[degree(D)] :- lynceus.bel(q, D)`.
      if (Literals.annotations(belief).stream()
          .anyMatch(a -> Literals.isDegree(a) && a.isGround())) {
        throw LynceusException.input(
            "evidence must be ground, and cannot be a rule; state a doubtful rule as a formula,"
                + " such as lynceus.believe(~rain | wet, 0.9)");
      }
      return base.add(index, belief);
    } else if (Literals.hasDegree(belief)) {
      return addGraded(index, belief);
    }
    Standing standing = ledger.find(belief);
    if (standing == null) {
      return base.add(index, belief);
    }
    Stance stance = agent.isLoading() ? Stance.ACCUMULATE : Stance.PLAIN;
    for (Term source : Literals.sources(belief)) {
      ledger.claim(standing, source, Claim.PLAIN, stance);
    }
    standing.disown(Literals.annotations(belief));
    boolean added = base.add(index, belief);
    settle(index, standing);
    return added;
  }

  private boolean addGraded(int index, Literal belief) {
    double degree = Literals.degreeOf(belief);
    if (!belief.isGround()) {
      throw LynceusException.input("evidence must be ground; bind its variables first");
    }
    ledger.sweep();
    Standing standing = ledger.track(belief);
    if (belief.hasAnnot(BeliefBase.TPercept)) {
      standing.isSubjectToUpdate = belief.subjectToBUF();
    }
    claim(standing, belief, degree, agent.isLoading() ? Stance.ACCUMULATE : Stance.REPLACE);
    Literal event = settle(index, standing);
    if (event == null) {
      return false;
    } else if (base.contains(event) == null) {
      agent.raise(event, false);
      return false;
    }
    Literals.annotations(belief).stream().filter(Literals::isDegree).forEach(belief::delAnnot);
    belief.addAnnot(Literals.degree(standing.bel()));
    return true;
  }

  private void claim(Standing standing, Literal belief, double degree, Stance stance) {
    List<Term> sources = Literals.sources(belief);
    for (Term source : sources.isEmpty() ? List.of(BeliefBase.ASelf) : sources) {
      ledger.claim(standing, source, claimBy(source, belief, degree), stance);
    }
  }

  private static Claim claimBy(Term source, Literal belief, double degree) {
    List<Term> annotations = new ArrayList<>();
    for (Term annotation : Literals.annotations(belief)) {
      Term other = Literals.sourceIn(annotation);
      if (!Literals.isDegree(annotation) && (other == null || other.equals(source))) {
        annotations.add(annotation.clone());
      }
    }
    if (annotations.stream().allMatch(annotation -> Literals.sourceIn(annotation) == null)) {
      annotations.add(Pred.createSource(source));
    }
    return new Claim(false, degree, annotations);
  }

  /** Takes the new word of standing percepts, and withdraws those that are gone. */
  void perceive(List<Literal> restated, List<Standing> gone) {
    gone.forEach(standing -> ledger.withdraw(standing, BeliefBase.APercept));
    restated.removeIf(percept -> !percept.isGround());
    for (Literal percept : restated) {
      Standing standing = ledger.track(percept);
      try {
        Claim claim = claimBy(BeliefBase.APercept, percept, Literals.degreeOf(percept));
        if (!claim.equals(standing.claims().get(BeliefBase.APercept))) {
          ledger.claim(standing, BeliefBase.APercept, claim, Stance.REPLACE);
        }
      } catch (LynceusException refusal) {
        agent.warn("ignored the percept " + percept + ": " + refusal.getMessage());
      }
    }
    settle();
  }

  /** {@code -belief}, for a ground one. Returns whether Jason should raise the event. */
  boolean remove(Literal belief) {
    List<Term> annotations = Literals.annotations(belief);
    annotations.removeIf(Literals::isDegree);
    Standing standing = ledger.find(belief);
    if (standing == null) {
      return base.remove(
          Literals.hasDegree(belief) ? Literals.annotated(belief, annotations) : belief);
    }
    List<Term> graded = Literals.sources(belief);
    graded.removeIf(source -> !standing.isGradedBy(source));
    if (!graded.isEmpty()) {
      annotations.retainAll(standing.plainAnnotations(base));
    }
    Literal plain = Literals.annotated(belief, annotations);
    boolean isPlain = standing.plainAnnotations(base).containsAll(annotations);
    boolean removed = isPlain && (graded.isEmpty() || plain.hasSource()) && base.remove(plain);
    if (removed) {
      Literals.sources(plain).forEach(source -> ledger.withdraw(standing, source));
    }
    graded.forEach(source -> ledger.withdraw(standing, source));
    Literal event = settle(0, standing);
    if (event != null && base.contains(event) != null) {
      // It follows from other evidence, so it was taken out only for a moment.
      return false;
    }
    return removed || event != null;
  }

  /** Withdraws the claims of a literal that is already out of the wrapped base. */
  void removed(Standing standing, List<Term> sources) {
    sources.forEach(source -> ledger.withdraw(standing, source));
    settle(0, standing);
  }

  /** Withdraws all claims on a predicate that the wrapped base has abolished. */
  void abolished(Atom namespace, PredicateIndicator predicate) {
    for (Proposition proposition : ledger.vocabulary.all()) {
      for (Standing standing : proposition.both()) {
        if (standing.literal.getNS().equals(namespace)
            && standing.literal.getPredicateIndicator().equals(predicate)) {
          ledger.retract(new int[] {standing.code}, null);
        }
      }
    }
    settle();
  }

  /** Withdraws each claim with a degree that unifies with a pattern, accepted or not. */
  void abolish(Literal pattern, Unifier unifier) {
    for (Proposition proposition : ledger.vocabulary.candidates(pattern)) {
      for (Standing standing : proposition.both()) {
        for (Term source : List.copyOf(standing.claims().keySet())) {
          Claim claim = standing.claims().get(source);
          Literal stated = Literals.annotated(standing.literal, claim.annotations());
          stated.addAnnot(Literals.degree(claim.degree()));
          if (!claim.isPlain() && unifier.clone().unifiesNoUndo(pattern, stated)) {
            ledger.withdraw(standing, source);
          }
        }
      }
    }
    settle();
  }

  /** Adds a piece of evidence. */
  void believe(Ledger.Piece piece) {
    ledger.sweep();
    if (piece.formulae().size() == 1 && piece.formulae().get(0) instanceof Formula.Leaf leaf) {
      Term source = piece.source();
      Claim claim = claimBy(source, leaf.literal(), piece.masses()[0]);
      Stance stance = source.equals(Vocabulary.ANONYMOUS) ? Stance.ACCUMULATE : Stance.REPLACE;
      ledger.claim(ledger.track(leaf.literal()), source, claim, stance);
    } else {
      ledger.add(piece);
    }
    settle();
  }

  /** Withdraws the evidence whose formula and source unify with those given. */
  void retract(Term formula, Term source) {
    ledger.sweep();
    if (formula.isGround() && (source.isGround() || source.isVar())) {
      ledger.retract(ledger.encode(List.of(Formula.of(formula))), source.isVar() ? null : source);
    } else {
      // Plain beliefs are evidence too, once the calculus knows of them.
      for (Literal belief : base) {
        if (!belief.isRule()
            && belief.isGround()
            && Literals.sources(belief).stream()
                .anyMatch(said -> unify(formula, Literals.bare(belief), source, said))) {
          ledger.track(belief);
        }
      }
      for (Ledger.Piece piece : ledger.explain(null)) {
        for (Formula focal : piece.formulae()) {
          if (unify(formula, focal.toTerm(), source, piece.source())) {
            ledger.retract(ledger.encode(List.of(focal)), piece.source());
          }
        }
      }
    }
    settle();
  }

  private static boolean unify(Term formula, Term focal, Term source, Term said) {
    Unifier unifier = new Unifier();
    return unifier.unifiesNoUndo(formula, focal) && unifier.unifiesNoUndo(source, said);
  }

  void oneOf(List<Literal> atoms) {
    ledger.oneOf(atoms);
    settle();
  }

  void setReliability(Term source, double reliability) {
    ledger.setReliability(source, reliability);
    settle();
  }

  /** Judges the same evidence under the model as it is now. */
  void reload() {
    ledger
        .reload()
        .forEach((source, reliability) -> ledger.setReliability(new Atom(source), reliability));
    settle();
  }

  /** The evidence, for a state file. */
  List<Literal> statements() {
    return SavedEvidence.statements(ledger);
  }

  void restore(SavedEvidence evidence) {
    evidence.replace(ledger);
    settle();
  }

  private void settle() {
    settle(0, null);
  }

  /** Raises the events of all literals but {@code own}, and returns that one's, if it has one. */
  private Literal settle(int index, Standing own) {
    Literal[] ownEvent = {null};
    ledger.settle(
        index,
        new Ledger.Observer() {
          @Override
          public void crossed(Standing standing, Literal event, boolean isAddition) {
            if (standing == own) {
              ownEvent[0] = event;
            } else {
              agent.raise(event, isAddition);
            }
          }

          @Override
          public void undecided(String reason) {
            agent.warn(reason);
          }
        });
    return ownEvent[0];
  }
}
