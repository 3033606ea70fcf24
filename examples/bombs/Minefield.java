import jason.asSyntax.ASSyntax;
import jason.asSyntax.ListTerm;
import jason.asSyntax.NumberTermImpl;
import jason.asSyntax.Structure;
import jason.asSyntax.Term;
import jason.environment.Environment;
import java.util.Map;
import java.util.Set;

/** A 3 by 3 field with two bombs, and detectors that do not all work. */
public final class Minefield extends Environment {
  private static final Set<Integer> BOMBS = Set.of(3, 5);

  /** How sure each scout's detector claims to be. */
  private static final Map<String, Double> CONFIDENCE = Map.of("ann", 0.9, "bob", 0.7, "cyd", 0.9);

  /** The cells at which a detector is wrong. */
  private static final Map<String, Set<Integer>> MISREAD = Map.of("cyd", Set.of(3, 7));

  @Override
  public boolean executeAction(String agent, Structure action) {
    return switch (action.getFunctor()) {
      case "scan" -> scan(agent, action.getTerm(0));
      case "walk" ->
          ((ListTerm) action.getTerm(0)).getAsList().stream().noneMatch(Minefield::hasBomb);
      default -> false;
    };
  }

  private boolean scan(String scout, Term cell) {
    boolean misreads = MISREAD.getOrDefault(scout, Set.of()).contains(number(cell));
    Term finding = ASSyntax.createAtom(hasBomb(cell) != misreads ? "bomb" : "clear");
    Term degree = ASSyntax.createNumber(CONFIDENCE.get(scout));
    addPercept(scout, ASSyntax.createLiteral("reading", cell, finding, degree));
    return true;
  }

  private static boolean hasBomb(Term cell) {
    return BOMBS.contains(number(cell));
  }

  private static int number(Term cell) {
    return (int) ((NumberTermImpl) cell).solve();
  }
}
