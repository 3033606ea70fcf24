package lynceus;

import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.NumberTermImpl;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;

/** Numbers atoms and sources for the calculus, so that no text crosses to it. */
final class Vocabulary implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Stands for no source; such evidence accumulates. Its number is 0. */
  static final Term ANONYMOUS = new Atom("anonymous");

  private final HashMap<Key, Proposition> byAtom = new HashMap<>();
  private final HashMap<PredicateIndicator, Set<Proposition>> byPredicate = new HashMap<>();
  private final Slots<Proposition> propositions = new Slots<>();
  private final HashMap<Term, Integer> sourceNumbers = new HashMap<>();
  private final Slots<Term> sources = new Slots<>();

  Vocabulary() {
    addSource(ANONYMOUS);
  }

  Vocabulary copy() {
    Vocabulary copy = new Vocabulary();
    byPredicate.values().forEach(all -> all.forEach(each -> copy.put(each.copy())));
    sourceNumbers.forEach((source, number) -> copy.sources.put(number, source));
    copy.sourceNumbers.putAll(sourceNumbers);
    return copy;
  }

  int size() {
    return byAtom.size() + sourceNumbers.size();
  }

  boolean hasNoAtoms() {
    return byAtom.isEmpty();
  }

  /** The atom of a literal, or null if it has no number. */
  Proposition find(Literal literal) {
    return byAtom.get(new Key(literal));
  }

  Proposition add(Literal literal) {
    return put(new Proposition(propositions.vacancy(), literal.copy()));
  }

  private Proposition put(Proposition proposition) {
    Literal atom = proposition.positive.literal;
    propositions.put(proposition.number, proposition);
    byAtom.put(new Key(atom), proposition);
    byPredicate
        .computeIfAbsent(atom.getPredicateIndicator(), absent -> new LinkedHashSet<>())
        .add(proposition);
    return proposition;
  }

  void remove(Proposition proposition) {
    Literal atom = proposition.positive.literal;
    propositions.put(proposition.number, null);
    byAtom.remove(new Key(atom));
    byPredicate.computeIfPresent(
        atom.getPredicateIndicator(),
        (predicate, all) -> all.remove(proposition) && all.isEmpty() ? null : all);
  }

  /** The atoms that might unify with a literal of either sign, oldest first; a live view. */
  Collection<Proposition> candidates(Literal pattern) {
    return pattern.isVar() || pattern.getNS().isVar()
        ? all()
        : byPredicate.getOrDefault(Literals.predicate(pattern), Set.of());
  }

  Collection<Proposition> all() {
    return byAtom.values();
  }

  Proposition proposition(int number) {
    return propositions.get(number);
  }

  Standing standing(int code) {
    Proposition proposition = propositions.get(Codes.atom(code));
    return Codes.isPositive(code) ? proposition.positive : proposition.negative;
  }

  /** The number of a source, or null if it has none. */
  Integer findSource(Term source) {
    return sourceNumbers.get(source);
  }

  int addSource(Term source) {
    int number = sources.vacancy();
    sources.put(number, source);
    sourceNumbers.put(source, number);
    return number;
  }

  Set<Term> sources() {
    return sourceNumbers.keySet();
  }

  Term source(int number) {
    return sources.get(number);
  }

  /** Frees the numbers of all other sources. */
  void retainSources(IntPredicate isUsed) {
    for (int number : List.copyOf(sourceNumbers.values())) {
      if (number != 0 && !isUsed.test(number)) {
        sourceNumbers.remove(sources.get(number));
        sources.put(number, null);
      }
    }
  }

  /** Items by number. Numbers are reused, so that the native tables stay dense. */
  private static final class Slots<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    private final ArrayList<T> items = new ArrayList<>();

    /** No slot before this one is free. */
    private int firstFree;

    int vacancy() {
      while (firstFree < items.size() && items.get(firstFree) != null) {
        firstFree++;
      }
      return firstFree;
    }

    T get(int number) {
      return items.get(number);
    }

    void put(int number, T item) {
      while (items.size() <= number) {
        items.add(null);
      }
      items.set(number, item);
      firstFree = item == null ? Math.min(firstFree, number) : firstFree;
    }
  }

  /** A literal's atom. Jason's own hash ignores fractions, and collides all over a grid. */
  private record Key(Literal literal) implements Serializable {
    @Override
    public int hashCode() {
      return hash(literal);
    }

    private static int hash(Term term) {
      if (term instanceof NumberTermImpl number) {
        return Long.hashCode(Double.doubleToLongBits(number.solve() + 0.0) * 0x9e3779b97f4a7c15L);
      } else if (!(term instanceof Literal) || term.isList()) {
        return term.hashCode();
      }
      Literal structure = (Literal) term;
      int hash = Objects.hashCode(structure.getFunctor());
      for (int at = 0; at < structure.getArity(); at++) {
        hash = Integer.rotateLeft(hash * 0x9e3779b9, 15) + hash(structure.getTerm(at));
      }
      return hash;
    }

    @Override
    public boolean equals(Object object) {
      if (!(object instanceof Key key)) {
        return false;
      }
      Literal other = key.literal;
      return literal.getArity() == other.getArity()
          && literal.getFunctor().equals(other.getFunctor())
          && literal.getNS().equals(other.getNS())
          && (literal.getArity() == 0 || literal.getTerms().equals(other.getTerms()));
    }
  }
}
