package goldminers;

import jason.NoValueException;
import jason.asSyntax.Literal;
import jason.asSyntax.NumberTerm;

/** A cell of the map; y grows downwards. */
record Place(int x, int y) {
  /** The place that a literal's first two arguments name, as in {@code gold(3,4)}. */
  static Place of(Literal literal) {
    try {
      return new Place(
          (int) ((NumberTerm) literal.getTerm(0)).solve(),
          (int) ((NumberTerm) literal.getTerm(1)).solve());
    } catch (NoValueException e) {
      throw new IllegalArgumentException(literal + " does not start with two numbers", e);
    }
  }

  Place plus(int dx, int dy) {
    return new Place(x + dx, y + dy);
  }
}
