package lynceus;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.ArithFunctionTerm;
import jason.asSyntax.Atom;
import jason.asSyntax.BinaryStructure;
import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.NumberTermImpl;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Reads and builds the literals and annotations that carry degrees. */
final class Literals {
  private static final String DEGREE = "degree";
  private static final String SOURCE = "source";

  private Literals() {}

  /** Whether the term is a literal that a belief base could hold. */
  static boolean isBelief(Term term) {
    return term instanceof Literal literal
        && !(literal.isVar() || literal.isList() || literal.isInternalAction() || literal.isRule())
        && !(literal instanceof BinaryStructure || literal instanceof ArithFunctionTerm)
        && !literal.isPlanBody();
  }

  /** A copy without annotations. It shares the arguments. */
  static Literal bare(Literal literal) {
    return signed(literal, !literal.negated());
  }

  /** A copy with the sign given and no annotations. It shares the arguments. */
  static Literal signed(Literal literal, boolean positive) {
    Literal copy = new LiteralImpl(literal.getNS(), positive, literal.getFunctor());
    return literal.hasTerm() ? copy.setTerms(new ArrayList<>(literal.getTerms())) : copy;
  }

  /** A copy with just these annotations. */
  static Literal annotated(Literal literal, Collection<Term> annotations) {
    Literal copy = bare(literal);
    annotations.forEach(copy::addAnnot);
    return copy;
  }

  /** The annotations, in a list of the caller's own; none for null. */
  static List<Term> annotations(Literal literal) {
    List<Term> annotations = new ArrayList<>(4);
    if (literal != null && literal.hasAnnot()) {
      literal.getAnnots().forEach(annotations::add);
    }
    return annotations;
  }

  /** The name and arity, whatever the sign. */
  static PredicateIndicator predicate(Literal literal) {
    return (literal.negated() ? signed(literal, true) : literal).getPredicateIndicator();
  }

  static Term degree(double degree) {
    return ASSyntax.createStructure(DEGREE, ASSyntax.createNumber(degree));
  }

  static boolean isDegree(Term annotation) {
    return isUnary(annotation, DEGREE);
  }

  static boolean hasDegree(Literal literal) {
    ListTerm rest = literal.getAnnots();
    for (; rest != null && !rest.isEmpty(); rest = rest.getNext()) {
      if (isDegree(rest.getTerm())) {
        return true;
      }
    }
    return false;
  }

  static boolean isUndecorated(Literal literal) {
    return literal.getAnnots() == null && literal.getNS() == Literal.DefaultNS;
  }

  /** Whether the term is a literal of numbers and atoms alone, which no unifier can change. */
  static boolean isFlat(Term term) {
    if (term.getClass() != LiteralImpl.class) {
      return false;
    }
    LiteralImpl literal = (LiteralImpl) term;
    boolean isFlat = isUndecorated(literal);
    for (int at = 0; isFlat && at < literal.getArity(); at++) {
      Term argument = literal.getTerm(at);
      isFlat =
          argument instanceof NumberTermImpl
              || argument.getClass() == Atom.class && isUndecorated((Atom) argument);
    }
    return isFlat;
  }

  /** The degree that a literal states; 1 if it states none. */
  static double degreeOf(Literal literal) {
    List<Term> degrees = annotations(literal);
    degrees.removeIf(annotation -> !isDegree(annotation));
    if (degrees.size() > 1) {
      throw LynceusException.input("it has more than one degree; give just one");
    }
    return degrees.isEmpty() ? 1 : unit("degree", ((Literal) degrees.get(0)).getTerm(0));
  }

  /** The value of a term that must be a number from 0 to 1. */
  static double unit(String what, Term term) {
    Term value = term instanceof ArithFunctionTerm && term.isGround() ? term.capply(null) : term;
    if (value instanceof NumberTermImpl number && number.solve() >= 0 && number.solve() <= 1) {
      return number.solve();
    }
    throw LynceusException.input(
        "the " + what + " is " + value + "; expected a number from 0 to 1");
  }

  /** The source that an annotation names, or null if it is not {@code source(S)}. */
  static Term sourceIn(Term annotation) {
    return isUnary(annotation, SOURCE) ? ((Literal) annotation).getTerm(0) : null;
  }

  /** The sources of a literal; none for null. */
  static List<Term> sources(Literal literal) {
    List<Term> sources = annotations(literal);
    sources.replaceAll(Literals::sourceIn);
    sources.removeIf(source -> source == null);
    return sources;
  }

  private static boolean isUnary(Term term, String functor) {
    return term instanceof Literal literal
        && functor.equals(literal.getFunctor())
        && literal.getArity() == 1;
  }
}
