package lynceus;

import jason.asSyntax.Literal;
import java.io.Serializable;

/** An atom that the calculus knows of, with its two literals. */
final class Proposition implements Serializable {
  private static final long serialVersionUID = 1L;

  final int number;
  final Standing positive;
  final Standing negative;

  /** Whether a {@code one_of} holds it. */
  boolean framed;

  /** Whether evidence beyond single literals has ever named it. */
  boolean mayBeInFormula;

  Proposition(int number, Literal atom) {
    this(
        number,
        new Standing(Literals.signed(atom, true), Codes.literal(number, true)),
        new Standing(Literals.signed(atom, false), Codes.literal(number, false)));
  }

  private Proposition(int number, Standing positive, Standing negative) {
    this.number = number;
    this.positive = positive;
    this.negative = negative;
  }

  Proposition copy() {
    Proposition copy = new Proposition(number, positive.copy(), negative.copy());
    copy.framed = framed;
    copy.mayBeInFormula = mayBeInFormula;
    return copy;
  }

  /** The one of its literals that has the sign of {@code literal}. */
  Standing like(Literal literal) {
    return literal.negated() ? negative : positive;
  }

  Standing[] both() {
    return new Standing[] {positive, negative};
  }
}
