package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.LogExpr;
import jason.asSyntax.LogicalFormula;
import jason.asSyntax.Rule;
import jason.asSyntax.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns a query into ground formulae over beliefs, through the agent's rules.
 *
 * <p>A rule's head stands for the disjunction of all its proofs. They go to the calculus as one
 * formula, so proofs that share a belief are not taken as independent. Comparisons and internal
 * actions are left to Jason, and simply hold or fail.
 */
final class Prover {
  private static final int MAX_RULE_DEPTH = 200;
  private static final int MAX_STEPS = 1_000_000;

  /** One way to bind the query's variables, and the formula that it then stands for. */
  record Answer(Unifier unifier, Formula formula) {}

  /** How far the agent holds a formula, as much as can be told without the calculus. */
  enum Footing {
    /** Nothing speaks for it, so it matters to plausibility only. */
    ASSUMED,
    UNCERTAIN,
    /** It rests on plain beliefs alone. */
    SURE
  }

  private record Proof(Unifier unifier, Formula formula, Footing footing) {}

  /** A conjunction under way: its latest conjunct, after the earlier ones. */
  private record Steps(Proof latest, Steps earlier, Footing footing) {}

  /** The goals whose rules are being tried, innermost first. */
  private record Call(Literal goal, Call caller, int depth) {}

  private final Agent agent;
  private final Facts facts;
  private int steps;

  Prover(Agent agent, Facts facts) {
    this.agent = agent;
    this.facts = facts;
  }

  List<Answer> answers(Term query, Unifier unifier) {
    if (query.isGround()) {
      return List.of(new Answer(unifier, anyOf(prove(query, unifier, null, false)).formula));
    }
    // Proved again once bound, since `a(X) | b(X)` must count both sides for each X.
    Map<String, Answer> answers = new LinkedHashMap<>();
    for (Proof proof : prove(query, unifier, null, false)) {
      Unifier bound = proof.unifier;
      answers.computeIfAbsent(
          query.capply(bound).toString(),
          instance -> new Answer(bound, anyOf(prove(query, bound, null, false)).formula));
    }
    return List.copyOf(answers.values());
  }

  /** The proofs of a goal. {@code assuming} tells whether an assumption led here. */
  private List<Proof> prove(Term goal, Unifier unifier, Call call, boolean assuming) {
    if (++steps > MAX_STEPS) {
      throw LynceusException.input(
          "the proofs take over " + MAX_STEPS + " steps; bind more of the query");
    }
    goal = goal.isVar() ? goal.capply(unifier) : goal;
    if (goal instanceof LogExpr compound) {
      return switch (compound.getOp()) {
        case not -> proveNot(compound.getLHS(), unifier, call, assuming);
        case and -> proveAll(Formula.operands(compound), unifier, call, assuming);
        default -> proveAny(Formula.operands(compound), unifier, call, assuming);
      };
    } else if (Literals.isBelief(goal) && goal != Literal.LTrue && goal != Literal.LFalse) {
      return proveLiteral((Literal) goal.capply(unifier), unifier, call, assuming);
    } else if (goal.isVar() || goal.isList() || !(goal instanceof LogicalFormula)) {
      throw LynceusException.input(goal + " is not a formula; use literals with &, |, ~ and not");
    }
    List<Proof> proofs = new ArrayList<>();
    Iterator<Unifier> solutions =
        ((LogicalFormula) goal).logicalConsequence(agent, unifier.clone());
    while (solutions.hasNext() && ++steps <= MAX_STEPS) {
      proofs.add(new Proof(solutions.next(), Formula.TRUE, Footing.SURE));
    }
    return steps > MAX_STEPS ? prove(goal, unifier, call, assuming) : proofs;
  }

  private List<Proof> proveNot(Term goal, Unifier unifier, Call call, boolean assuming) {
    Proof positive = anyOf(prove(goal, unifier, call, assuming));
    // In a rule it may be what ends a recursion.
    if (positive.footing == Footing.SURE && call != null) {
      return List.of();
    }
    Footing footing = positive.footing == Footing.ASSUMED ? Footing.SURE : Footing.UNCERTAIN;
    return List.of(new Proof(unifier, new Formula.Not(positive.formula), footing));
  }

  private List<Proof> proveAll(List<Term> goals, Unifier unifier, Call call, boolean assuming) {
    Proof start = new Proof(unifier, Formula.TRUE, Footing.SURE);
    List<Steps> open = List.of(new Steps(start, null, Footing.SURE));
    for (Term goal : goals) {
      List<Steps> extended = new ArrayList<>();
      for (Steps sofar : open) {
        boolean assumed = assuming || sofar.footing == Footing.ASSUMED;
        for (Proof proof : prove(goal, sofar.latest.unifier, call, assumed)) {
          Footing weakest = Collections.min(List.of(sofar.footing, proof.footing));
          extended.add(new Steps(proof, sofar, weakest));
        }
      }
      open = extended;
    }
    List<Proof> proofs = new ArrayList<>();
    for (Steps done : open) {
      List<Formula> conjuncts = new ArrayList<>();
      for (Steps step = done; step != null; step = step.earlier) {
        conjuncts.add(step.latest.formula);
      }
      Collections.reverse(conjuncts);
      proofs.add(new Proof(done.latest.unifier, Formula.join(true, conjuncts), done.footing));
    }
    return proofs;
  }

  private List<Proof> proveAny(List<Term> goals, Unifier unifier, Call call, boolean assuming) {
    List<Proof> proofs = new ArrayList<>();
    List<Proof> bindingNothing = new ArrayList<>();
    for (Term goal : goals) {
      for (Proof proof : prove(goal, unifier, call, assuming)) {
        (proof.unifier.size() == unifier.size() ? bindingNothing : proofs).add(proof);
      }
    }
    if (!bindingNothing.isEmpty()) {
      proofs.add(anyOf(bindingNothing));
    }
    return proofs;
  }

  /** The disjunction of proofs that bind alike. */
  private static Proof anyOf(List<Proof> proofs) {
    if (proofs.size() == 1) {
      return proofs.get(0);
    }
    return new Proof(
        proofs.isEmpty() ? null : proofs.get(0).unifier,
        Formula.join(false, proofs.stream().map(Proof::formula).toList()),
        proofs.stream().map(Proof::footing).max(Footing::compareTo).orElse(Footing.ASSUMED));
  }

  private List<Proof> proveLiteral(Literal goal, Unifier unifier, Call call, boolean assuming) {
    boolean isAtom = goal.isGround() && !goal.hasAnnot();
    List<Rule> rules = facts.rulesFor(goal);
    if (isAtom && (rules.isEmpty() || facts.footing(goal) == Footing.SURE)) {
      return List.of(new Proof(unifier, new Formula.Leaf(goal), facts.footing(goal)));
    }
    Map<Literal, List<Proof>> byInstance = new LinkedHashMap<>();
    for (Literal fact : facts.candidates(goal)) {
      Unifier bound = unifier.clone();
      if (bound.unifiesNoUndo(goal, fact)) {
        Formula formula = fact.isGround() ? new Formula.Leaf(fact) : Formula.TRUE;
        List<Proof> proofs =
            new ArrayList<>(List.of(new Proof(bound, formula, facts.footing(fact))));
        byInstance.putIfAbsent((Literal) goal.capply(bound), proofs);
      }
    }
    boolean isDefined = isOwnSubgoal(goal, call);
    for (Rule rule : isDefined || assuming && mayNeverEnd(goal, call) ? List.<Rule>of() : rules) {
      isDefined |= apply(rule, goal, unifier, call, assuming, byInstance);
    }
    if (isAtom && !isDefined) {
      return List.of(new Proof(unifier, new Formula.Leaf(goal), facts.footing(goal)));
    }
    return byInstance.values().stream().map(Prover::anyOf).toList();
  }

  /** A proof that needs its own conclusion adds nothing. */
  private static boolean isOwnSubgoal(Literal goal, Call call) {
    for (Call outer = goal.isGround() ? call : null; outer != null; outer = outer.caller) {
      if (outer.goal.equals(goal)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a goal recurses without getting smaller. Past an assumption, where plain Jason would
   * have stopped, such a goal is left unknown.
   */
  private static boolean mayNeverEnd(Literal goal, Call call) {
    for (Call outer = call; outer != null; outer = outer.caller) {
      if (outer.goal.getPredicateIndicator().equals(goal.getPredicateIndicator())) {
        return size(goal) >= size(outer.goal);
      }
    }
    return false;
  }

  private static int size(Term term) {
    List<Term> parts =
        term instanceof ListTerm list
            ? list.getAsList()
            : term instanceof Literal literal && literal.hasTerm() ? literal.getTerms() : List.of();
    return 1 + parts.stream().mapToInt(Prover::size).sum();
  }

  /** Adds the proofs of a goal by one rule, and returns whether the rule's head fits. */
  private boolean apply(
      Rule rule,
      Literal goal,
      Unifier unifier,
      Call call,
      boolean assuming,
      Map<Literal, List<Proof>> byInstance) {
    // The rule's variables get a unifier of their own, as in Jason.
    Literal renamed = goal.copy().makeVarsAnnon();
    Unifier local = new Unifier();
    if (!local.unifiesNoUndo(renamed, rule)) {
      return false;
    }
    Call inner = new Call(goal, call, call == null ? 1 : call.depth + 1);
    if (inner.depth > MAX_RULE_DEPTH) {
      throw LynceusException.input(
          "the rules for %s recurse over %d deep; bind its variables, or end the recursion sooner"
              .formatted(goal.getPredicateIndicator(), MAX_RULE_DEPTH));
    }
    for (Proof proof : prove(rule.getBody(), local, inner, assuming)) {
      Literal head = rule.headCApply(proof.unifier).makeVarsAnnon(proof.unifier);
      Unifier bound = unifier.clone();
      if (bound.unifiesNoUndo(goal, head)) {
        byInstance
            .computeIfAbsent((Literal) goal.capply(bound), instance -> new ArrayList<>())
            .add(new Proof(bound, proof.formula, proof.footing));
      }
    }
    return true;
  }
}
