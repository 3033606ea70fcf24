package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Answers one query of an agent, for each binding of its variables. */
final class Questions {
  private final Agent agent;
  private final Ledger ledger;
  private final Set<PredicateIndicator> ruleHeads;
  private final Posteriors posteriors;

  Questions(Agent agent, Ledger ledger, Set<PredicateIndicator> ruleHeads) {
    this.agent = agent;
    this.ledger = ledger;
    this.ruleHeads = ruleHeads;
    this.posteriors = Posteriors.of(agent);
  }

  /** The bindings for which one of the formula's numbers unifies with {@code result}. */
  Object measure(Term query, Unifier unifier, NativeBeliefs.Measure measure, Term result) {
    if (isOneAtom(query)) {
      ledger.sweep();
      double number = ledger.measure(ledger.track((Literal) query), measure);
      return unifier.unifies(result, ASSyntax.createNumber(number));
    }
    return where(
        query,
        unifier,
        codes -> ASSyntax.createNumber(ledger.query(codes)[measure.ordinal()]),
        (bound, number) -> bound.unifies(result, number));
  }

  /** The common case, which needs no proof search. */
  private boolean isOneAtom(Term query) {
    return (query instanceof LiteralImpl ? Literals.isBelief(query) : query.isAtom())
        && query instanceof Literal literal
        && literal != Literal.LTrue
        && literal != Literal.LFalse
        && !literal.hasAnnot()
        && literal.isGround()
        && posteriors.alternatives(literal).isEmpty()
        && (posteriors.areAbsent() || ledger.isUnlinked(literal))
        && (ruleHeads.isEmpty() || !ruleHeads.contains(literal.getPredicateIndicator()));
  }

  /** The bindings for which Bel ≥ lower and Pl ≤ upper. */
  Object holds(Term query, Unifier unifier, double lower, double upper) {
    return where(
        query,
        unifier,
        ledger::query,
        (bound, degree) -> NativeBeliefs.within(degree[0], degree[1], lower, upper));
  }

  /** The bindings for which the evidence that bears on the formula unifies with {@code result}. */
  Object why(Term query, Unifier unifier, Term result) {
    return where(
        query,
        unifier,
        codes -> ledger.explain(codes).stream().<Term>map(Ledger.Piece::toTerm).toList(),
        (bound, pieces) -> bound.unifies(result, ASSyntax.createList(pieces)));
  }

  /** All are found at once: an error while Jason backtracks could not fail the plan cleanly. */
  private <T> Object where(
      Term query, Unifier unifier, Function<int[], T> judge, BiPredicate<Unifier, T> accept) {
    List<Unifier> solutions = new ArrayList<>();
    Prover prover = new Prover(agent, new Facts(ledger, posteriors, ruleHeads));
    for (Prover.Answer answer : prover.answers(query, unifier)) {
      ledger.sweep();
      int[] codes = ledger.encode(List.of(answer.formula()));
      T verdict = posteriors.asEvidence(ledger, codes, judge);
      Unifier bound = answer.unifier().clone();
      if (accept.test(bound, verdict)) {
        solutions.add(bound);
      }
    }
    return solutions.iterator();
  }
}
