package lynceus;

import jason.asSemantics.Unifier;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.LogicalFormula;
import jason.asSyntax.Term;
import jason.bb.DefaultBeliefBase;
import java.nio.file.Path;
import java.util.List;

/**
 * Degrees of belief without an agent, for environments and other agent platforms. Formulae are
 * ground. It is safe for use by several threads. Its methods throw {@link LynceusException}.
 *
 * <pre>{@code
 * try (Beliefs beliefs = Beliefs.withDefaults()) {
 *   beliefs.believe(ASSyntax.parseFormula("bomb(3)"), 0.7, "scout");
 *   double bel = beliefs.query(ASSyntax.parseFormula("bomb(3)")).bel();
 * }
 * }</pre>
 */
public final class Beliefs implements AutoCloseable {
  /**
   * How far the evidence bears a formula out.
   *
   * @param bel the weight of the evidence that proves it
   * @param pl the weight of the evidence that allows it
   * @param conflict the weight on which the evidence that bears on it disagrees
   */
  public record Degree(double bel, double pl, double conflict) {}

  private final Ledger ledger;
  private final Revisions revisions;

  private Beliefs(String model) {
    ledger = new Ledger(new DefaultBeliefBase(), new NativeBeliefs(model));
    revisions = new Revisions(ledger, new AgentLink(ledger.base));
  }

  /** {@return a body with no evidence, under Dempster's rule} */
  public static Beliefs withDefaults() {
    return new Beliefs(null);
  }

  /**
   * Loads a model's {@code [beliefs]} table.
   *
   * @param model the model file
   * @return a body with no evidence
   */
  public static Beliefs load(Path model) {
    return new Beliefs(model.toAbsolutePath().toString());
  }

  /**
   * Adds evidence with no source, which accumulates.
   *
   * @param formula literals joined by {@code &} and {@code |}
   * @param degree its mass, from 0 to 1
   */
  public void believe(LogicalFormula formula, double degree) {
    add(formula, degree, Vocabulary.ANONYMOUS);
  }

  /**
   * Adds evidence that replaces what its source said on the same subject.
   *
   * @param formula literals joined by {@code &} and {@code |}
   * @param degree its mass, from 0 to 1
   * @param source who says so
   */
  public void believe(LogicalFormula formula, double degree, String source) {
    add(formula, degree, new Atom(source));
  }

  private synchronized void add(LogicalFormula formula, double degree, Term source) {
    double[] masses = {Literals.unit("degree", ASSyntax.createNumber(degree))};
    revisions.believe(new Ledger.Piece(List.of(read(formula)), masses, source));
  }

  /**
   * Withdraws evidence.
   *
   * @param formula what was believed
   * @param source who said so, or null for anybody
   */
  public synchronized void retract(LogicalFormula formula, String source) {
    revisions.retract(
        read(formula).toTerm(), source == null ? ASSyntax.createVar() : new Atom(source));
  }

  /**
   * States that exactly one of some atoms is true.
   *
   * @param atoms ground literals without {@code ~}
   */
  public synchronized void oneOf(List<Literal> atoms) {
    revisions.oneOf(
        one_of.atoms(ASSyntax.createList(List.<Term>copyOf(atoms)).capply(new Unifier())));
  }

  /**
   * Weighs the evidence.
   *
   * @param formula literals joined by {@code &}, {@code |} and {@code not}
   * @return its degree; total conflict is an exception with the code {@code CONFLICT}
   */
  public synchronized Degree query(LogicalFormula formula) {
    ledger.sweep();
    double[] measures = ledger.query(ledger.encode(List.of(read(formula))));
    return new Degree(measures[0], measures[1], measures[2]);
  }

  /** Works out arithmetic, as Jason does before an internal action: it parses -1 as such. */
  private static Formula read(LogicalFormula formula) {
    return Formula.of(Formula.apply(formula, new Unifier()));
  }

  /** Frees the native memory. Closing twice is harmless. */
  @Override
  public synchronized void close() {
    ledger.calculus.close();
  }
}
