package lynceus;

import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One literal that the calculus knows of: who claims it, and how it shows in the wrapped base.
 *
 * <p>The stored literal has two kinds of annotation. Those of plain beliefs are Jason's, and are
 * left alone. The rest are <em>shown</em> by this class while the literal is accepted.
 */
final class Standing implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * What one source says of the literal.
   *
   * @param isPlain whether it is a plain Jason belief, which the wrapped base holds by itself
   * @param annotations those to show, with the source and without the degree
   */
  record Claim(boolean isPlain, double degree, List<Term> annotations) implements Serializable {
    static final Claim PLAIN = new Claim(true, 1, List.of());
  }

  final Literal literal;

  /** Its code in a native formula. */
  final int code;

  private final LinkedHashMap<Term, Claim> claims = new LinkedHashMap<>(2);
  private final LinkedHashSet<Term> shown = new LinkedHashSet<>(4);

  /** False for a percept that is written straight into the base, as CArtAgO does, not in frames. */
  boolean isSubjectToUpdate = true;

  private boolean accepted;
  private double bel;
  private transient boolean awaitsJudgement;

  Standing(Literal literal, int code) {
    this.literal = literal;
    this.code = code;
  }

  Standing copy() {
    Standing copy = new Standing(literal, code);
    copy.claims.putAll(claims);
    copy.shown.addAll(shown);
    copy.accepted = accepted;
    copy.bel = bel;
    copy.isSubjectToUpdate = isSubjectToUpdate;
    return copy;
  }

  /** By source. */
  Map<Term, Claim> claims() {
    return claims;
  }

  boolean isPlain() {
    return claims.values().stream().anyMatch(Claim::isPlain);
  }

  boolean isGraded() {
    return claims.values().stream().anyMatch(claim -> !claim.isPlain);
  }

  boolean isGradedBy(Term source) {
    Claim claim = claims.get(source);
    return claim != null && !claim.isPlain;
  }

  double bel() {
    return bel;
  }

  void judge(boolean accepted, double bel) {
    this.accepted = accepted;
    this.bel = bel;
    awaitsJudgement = false;
  }

  /** Hands annotations over to Jason, because a plain belief now has them. */
  void disown(List<Term> annotations) {
    annotations.forEach(shown::remove);
  }

  /** The stored annotations that plain beliefs put there. */
  List<Term> plainAnnotations(BeliefBase base) {
    List<Term> annotations = Literals.annotations(base.contains(literal));
    annotations.removeAll(shown);
    return annotations;
  }

  /** The annotations of the claims that have a degree. */
  List<Term> gradedAnnotations() {
    List<Term> annotations = new ArrayList<>();
    claims.values().forEach(claim -> annotations.addAll(claim.annotations));
    return annotations;
  }

  /** Forgets a source's claim. If it was plain, the next {@link #show} takes it out of the base. */
  void drop(Term source, BeliefBase base) {
    Claim claim = claims.remove(source);
    if (claim != null && claim.isPlain) {
      List<Term> annotations = plainAnnotations(base);
      annotations.removeIf(annotation -> !source.equals(Literals.sourceIn(annotation)));
      shown.addAll(annotations);
    }
    awaitsJudgement = true;
  }

  /**
   * Brings the stored literal up to date.
   *
   * @param index where a new belief goes, as in {@link BeliefBase#add(int, Literal)}
   * @return the literal of the event, if it has just come or gone; otherwise null
   */
  Literal show(BeliefBase base, int index) {
    if (awaitsJudgement) {
      // Only the calculus could say that a literal which nobody claims still follows.
      judge(accepted && !claims.isEmpty(), bel);
    }
    Literal stored = base.contains(literal);
    Set<Term> present = new HashSet<>(Literals.annotations(stored));
    Set<Term> wanted = accepted ? new LinkedHashSet<>(wanted()) : Set.of();
    List<Term> fresh = new ArrayList<>(wanted);
    fresh.removeAll(present);
    shown.retainAll(present);
    List<Term> stale = new ArrayList<>(shown);
    stale.removeAll(wanted);
    stale.forEach(shown::remove);
    shown.addAll(fresh);

    // Adding first keeps a source on the literal, and so its place in the base.
    if (!fresh.isEmpty()) {
      base.add(index, Literals.annotated(literal, fresh));
    }
    if (!stale.isEmpty()) {
      base.remove(Literals.annotated(literal, stale));
    }
    if (stored == null) {
      return fresh.isEmpty() ? null : Literals.annotated(literal, fresh);
    } else if (accepted || base.contains(literal) != null) {
      return null;
    }
    stale.replaceAll(old -> Literals.isDegree(old) ? Literals.degree(bel) : old);
    return Literals.annotated(literal, stale);
  }

  private List<Term> wanted() {
    List<Term> wanted = gradedAnnotations();
    if (claims.isEmpty()) {
      // It follows from other evidence: the agent's own conclusion, as with a rule.
      wanted.add(BeliefBase.TSelf);
    }
    if (!isPlain()) {
      wanted.add(Literals.degree(bel));
    }
    return wanted;
  }
}
