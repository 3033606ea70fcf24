package lynceus;

import jason.asSemantics.Unifier;
import jason.asSyntax.Literal;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Rule;
import jason.asSyntax.Term;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lynceus.Prover.Footing;
import lynceus.Standing.Claim;

/** What a proof can draw on: beliefs, evidence below the threshold, posteriors and rules. */
final class Facts {
  private final Ledger ledger;
  private final Posteriors posteriors;
  private final Set<PredicateIndicator> ruleHeads;

  Facts(Ledger ledger, Posteriors posteriors, Set<PredicateIndicator> ruleHeads) {
    this.ledger = ledger;
    this.posteriors = posteriors;
    this.ruleHeads = ruleHeads;
  }

  List<Rule> rulesFor(Literal goal) {
    if (!goal.getNS().isVar() && !ruleHeads.contains(goal.getPredicateIndicator())) {
      return List.of();
    }
    return stored(goal).stream().filter(Literal::isRule).map(Rule.class::cast).toList();
  }

  /** The literals that might unify with a goal and of which something is known, for or against. */
  List<Literal> candidates(Literal goal) {
    List<Literal> candidates = new ArrayList<>();
    boolean positive = !goal.negated();
    Literal bare = Literals.bare(goal);
    candidates.addAll(stored(bare));
    candidates.removeIf(Literal::isRule);
    Proposition only = bare.isGround() ? ledger.vocabulary.find(bare) : null;
    for (Proposition proposition :
        !bare.isGround()
            ? ledger.vocabulary.candidates(bare)
            : only == null ? List.<Proposition>of() : List.of(only)) {
      if (ledger.isInformed(proposition)) {
        Standing standing = proposition.like(goal);
        candidates.add(Literals.annotated(standing.literal, standing.gradedAnnotations()));
      }
    }
    if (!goal.hasAnnot()) {
      for (Literal contrary : stored(Literals.signed(goal, !positive))) {
        if (!contrary.isRule() && contrary.isGround()) {
          candidates.add(Literals.signed(contrary, positive));
        }
      }
      posteriors.matching(goal).forEach(each -> candidates.add(Literals.signed(each, positive)));
    }
    return candidates;
  }

  Footing footing(Literal fact) {
    if (!fact.isGround()) {
      return Footing.SURE;
    } else if (!posteriors.alternatives(fact).isEmpty()) {
      return Footing.UNCERTAIN;
    }
    Proposition proposition = ledger.vocabulary.find(fact);
    Map<Term, Claim> claims = proposition == null ? null : proposition.like(fact).claims();
    List<Term> plainSources = Literals.sources(ledger.base.contains(fact));
    plainSources.removeIf(source -> claims != null && !Claim.PLAIN.equals(claims.get(source)));
    if (!plainSources.isEmpty()) {
      return plainSources.stream().allMatch(ledger::doubts) ? Footing.UNCERTAIN : Footing.SURE;
    }
    boolean isUnsupported = claims == null || claims.isEmpty() && ledger.hasOnlyClaims(proposition);
    return isUnsupported ? Footing.ASSUMED : Footing.UNCERTAIN;
  }

  private List<Literal> stored(Literal pattern) {
    List<Literal> stored = new ArrayList<>();
    if (pattern.isGround() && !ruleHeads.contains(pattern.getPredicateIndicator())) {
      Literal belief = ledger.base.contains(pattern);
      return belief == null ? stored : List.of(belief);
    }
    Iterator<Literal> found = ledger.base.getCandidateBeliefs(pattern, new Unifier());
    if (found != null) {
      found.forEachRemaining(stored::add);
    }
    return stored;
  }
}
