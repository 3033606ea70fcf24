package lynceus;

/** The 64-bit cells that terms are made of, as {@code cell.rs} lays them out. */
final class Cells {
  static final int STRUCTURE = 0;
  static final int NEGATED = 1;
  static final int STRING = 2;
  static final int LIST = 3;
  static final int NAMESPACE = 4;
  static final int ANNOTATED = 5;
  static final int VARIABLE = 6;
  static final int OPAQUE = 7;

  static final int MAX_CHILDREN = 0xFFFF;
  private static final long TAGGED = 0xFFF8L << 48;
  static final long EMPTY_LIST = of(LIST, 0, 0);
  static final long LIST_PAIR = of(LIST, 2, 0);

  private Cells() {}

  static long of(int kind, int children, int symbol) {
    return TAGGED | (long) kind << 48 | (long) children << 32 | symbol;
  }

  /** Both zeros give one cell, and so do all NaNs. */
  static long number(double value) {
    return Double.doubleToLongBits(value + 0.0);
  }

  static boolean isNumber(long cell) {
    return (cell & TAGGED) != TAGGED;
  }

  static int kind(long cell) {
    return (int) (cell >>> 48) & 7;
  }

  static int children(long cell) {
    return (int) (cell >>> 32) & MAX_CHILDREN;
  }
}
