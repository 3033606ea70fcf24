package lynceus;

import jason.asSyntax.Literal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Formulae in the flat form of {@code lynceus_core::beliefs::Formula}. */
final class Codes {
  private static final int KIND_BITS = 3;
  private static final int KIND_MASK = (1 << KIND_BITS) - 1;
  private static final int NEGATIVE = 1;
  private static final int AND = 2;
  private static final int OR = 3;
  private static final int NOT = 4;
  private static final int MAX_SIZE = 1 << 22;

  private final ToIntFunction<Literal> codeOf;
  private int[] codes = new int[8];
  private int size;

  private Codes(ToIntFunction<Literal> codeOf) {
    this.codeOf = codeOf;
  }

  static int literal(int atom, boolean positive) {
    return atom << KIND_BITS | (positive ? 0 : NEGATIVE);
  }

  /** Each occurrence of an atom. */
  static IntStream atoms(int[] codes) {
    return Arrays.stream(codes).filter(Codes::isLiteral).map(Codes::atom);
  }

  private static boolean isLiteral(int code) {
    return (code & KIND_MASK) <= NEGATIVE;
  }

  static int atom(int literal) {
    return literal >>> KIND_BITS;
  }

  static boolean isPositive(int literal) {
    return (literal & KIND_MASK) != NEGATIVE;
  }

  /** The codes of the formulae, one after another. */
  static int[] encode(List<Formula> formulae, ToIntFunction<Literal> codeOf) {
    Codes out = new Codes(codeOf);
    formulae.forEach(out::write);
    return Arrays.copyOf(out.codes, out.size);
  }

  private void write(Formula formula) {
    int head = size++;
    if (size > MAX_SIZE) {
      throw LynceusException.input(
          "the formula has over " + MAX_SIZE + " literals and operators; split it");
    } else if (size > codes.length) {
      codes = Arrays.copyOf(codes, 2 * size);
    }
    if (formula instanceof Formula.Leaf leaf) {
      codes[head] = codeOf.applyAsInt(leaf.literal());
      return;
    }
    int kind = NOT;
    if (formula instanceof Formula.Join join) {
      kind = join.isAnd() ? AND : OR;
      join.operands().forEach(this::write);
    } else {
      write(((Formula.Not) formula).operand());
    }
    codes[head] = (size - head - 1) << KIND_BITS | kind;
  }

  /** The formulae of evidence, which has no {@code not}, in {@code codes}. */
  static List<Formula> decode(int[] codes, IntFunction<Literal> literalOf) {
    return decode(codes, 0, codes.length, literalOf);
  }

  private static List<Formula> decode(
      int[] codes, int at, int end, IntFunction<Literal> literalOf) {
    List<Formula> formulae = new ArrayList<>();
    while (at < end) {
      int code = codes[at++];
      if (isLiteral(code)) {
        formulae.add(new Formula.Leaf(literalOf.apply(code)));
      } else {
        int after = at + (code >>> KIND_BITS);
        formulae.add(
            new Formula.Join((code & KIND_MASK) == AND, decode(codes, at, after, literalOf)));
        at = after;
      }
    }
    return formulae;
  }
}
