package lynceus;

import jason.asSemantics.Agent;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The posteriors of an agent's filters, as evidence for one query.
 *
 * <p>They move with every tick, so they are never kept: each is added for the length of the query,
 * in place of the percept's certainty. What plans see stays what the filter reported.
 */
final class Posteriors {
  private static final Posteriors NONE = new Posteriors(null);
  private static final Term PERCEPT = BeliefBase.APercept;

  private final Corrector filters;
  private final Map<Literal, List<Estimate>> byAtom = new HashMap<>();

  private Posteriors(Corrector filters) {
    this.filters = filters;
  }

  static Posteriors of(Agent agent) {
    FilterArch architecture = FilterArch.of(agent.getTS());
    Corrector filters = architecture == null ? null : architecture.corrector();
    return filters == null ? NONE : new Posteriors(filters);
  }

  boolean areAbsent() {
    return filters == null;
  }

  /** The percepts, of either sign, that might unify with a pattern and have a probability. */
  List<Literal> matching(Literal pattern) {
    return estimates(pattern).stream()
        .map(Estimate::percept)
        .filter(percept -> percept.getFunctor().equals(pattern.getFunctor()))
        .toList();
  }

  /** All the values of the key that a ground literal is about; none if no filter knows it. */
  List<Estimate> alternatives(Literal literal) {
    if (filters == null) {
      return List.of();
    }
    return byAtom.computeIfAbsent(
        Literals.signed(literal, true),
        atom -> {
          List<Estimate> all = estimates(atom);
          for (Estimate own : all) {
            if (Literals.signed(own.percept(), true).equals(atom)) {
              return all.stream().filter(each -> each.group() == own.group()).toList();
            }
          }
          return List.of();
        });
  }

  private List<Estimate> estimates(Literal pattern) {
    for (boolean positive : filters == null ? new boolean[0] : new boolean[] {true, false}) {
      List<Estimate> estimates =
          new ArrayList<>(filters.estimates(Literals.signed(pattern, positive)));
      estimates.removeIf(each -> each.probability().isEmpty() || !each.percept().isGround());
      if (!estimates.isEmpty()) {
        return estimates;
      }
    }
    return List.of();
  }

  /** Judges a formula with the posteriors that bear on it among the evidence. */
  <T> T asEvidence(Ledger ledger, int[] formula, Function<int[], T> judge) {
    if (filters == null) {
      return judge.apply(formula);
    }
    List<List<Estimate>> keys = linkedKeys(ledger, formula);
    List<Standing> setAside = new ArrayList<>();
    int source = ledger.number(PERCEPT);
    try {
      for (List<Estimate> values : keys) {
        for (Estimate value : values) {
          for (Standing standing : ledger.vocabulary.find(value.percept()).both()) {
            if (standing.claims().containsKey(PERCEPT) && !setAside.contains(standing)) {
              ledger.calculus.retract(new int[] {standing.code}, source);
              setAside.add(standing);
            }
          }
        }
        ledger.calculus.addDistribution(
            literals(ledger, values),
            values.stream().mapToDouble(value -> value.probability().getAsDouble()).toArray(),
            source);
      }
      return judge.apply(formula);
    } finally {
      keys.forEach(values -> ledger.calculus.retract(firstChosen(ledger, values), source));
      for (Standing standing : setAside) {
        double[] degree = {standing.claims().get(PERCEPT).degree()};
        ledger.calculus.add(new int[] {standing.code}, degree, source, Stance.ACCUMULATE);
      }
    }
  }

  /** For each key linked to a formula, its values that the query or other evidence names. */
  private List<List<Estimate>> linkedKeys(Ledger ledger, int[] formula) {
    List<List<Estimate>> keys = new ArrayList<>();
    Set<Literal> covered = new HashSet<>();
    Deque<int[]> pending = new ArrayDeque<>(List.of(formula));
    while (!pending.isEmpty()) {
      for (int atom : ledger.linkedAtoms(pending.pop())) {
        Literal literal = ledger.vocabulary.proposition(atom).positive.literal;
        if (covered.contains(literal)) {
          continue;
        }
        List<Estimate> values = new ArrayList<>(alternatives(literal));
        // A value that nothing names needs no atom: it is part of "none of these".
        values.removeIf(
            value ->
                ledger.vocabulary.find(value.percept()) == null
                    && ledger.base.contains(value.percept()) == null
                    && ledger.base.contains(
                            Literals.signed(value.percept(), value.percept().negated()))
                        == null);
        if (!values.isEmpty()) {
          values.forEach(value -> covered.add(Literals.signed(value.percept(), true)));
          keys.add(values);
          pending.add(firstChosen(ledger, values));
        }
      }
    }
    return keys;
  }

  private static int[] literals(Ledger ledger, List<Estimate> values) {
    return values.stream().mapToInt(value -> ledger.track(value.percept()).code).toArray();
  }

  /** The first formula of a key's distribution, by which it is retracted. */
  private static int[] firstChosen(Ledger ledger, List<Estimate> values) {
    List<Formula> literals = new ArrayList<>();
    for (Estimate value : values) {
      boolean positive = literals.isEmpty() != value.percept().negated();
      literals.add(new Formula.Leaf(Literals.signed(value.percept(), positive)));
    }
    return ledger.encode(List.of(Formula.join(true, literals)));
  }
}
