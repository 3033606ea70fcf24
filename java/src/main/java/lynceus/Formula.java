package lynceus;

import jason.asSemantics.Unifier;
import jason.asSyntax.Literal;
import jason.asSyntax.LogExpr;
import jason.asSyntax.LogExpr.LogicalOp;
import jason.asSyntax.LogicalFormula;
import jason.asSyntax.Term;
import jason.asSyntax.VarTerm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A ground formula over beliefs. Chains of one operator are flat, so length costs no stack. */
sealed interface Formula {
  Formula TRUE = new Join(true, List.of());
  Formula FALSE = new Join(false, List.of());

  /** The deepest nesting that is read; the native side has the same limit. */
  int MAX_DEPTH = 256;

  int SHORT_CHAIN = 64;

  /** A literal; its annotations mean nothing here. */
  record Leaf(Literal literal) implements Formula {}

  /** A conjunction or a disjunction. */
  record Join(boolean isAnd, List<Formula> operands) implements Formula {}

  /** Negation as failure. */
  record Not(Formula operand) implements Formula {}

  static Formula join(boolean isAnd, List<Formula> operands) {
    List<Formula> flat = new ArrayList<>();
    for (Formula operand : operands) {
      if (operand instanceof Join join && join.isAnd == isAnd) {
        flat.addAll(join.operands);
      } else {
        flat.add(operand);
      }
    }
    return flat.size() == 1 ? flat.get(0) : new Join(isAnd, flat);
  }

  /** Reads a term as it stands, without the agent's rules. */
  static Formula of(Term term) {
    return of(term, 0);
  }

  private static Formula of(Term term, int depth) {
    if (depth > MAX_DEPTH) {
      throw LynceusException.input("the formula is nested over " + MAX_DEPTH + " deep; flatten it");
    } else if (term instanceof LogExpr not && not.getOp() == LogicalOp.not) {
      return new Not(of(not.getLHS(), depth + 1));
    } else if (term instanceof LogExpr chain) {
      List<Formula> operands = operands(chain).stream().map(each -> of(each, depth + 1)).toList();
      return new Join(chain.getOp() == LogicalOp.and, operands);
    } else if (term == Literal.LTrue || term == Literal.LFalse) {
      return term == Literal.LTrue ? TRUE : FALSE;
    } else if (!term.isGround()) {
      throw LynceusException.input(term + " is not ground; bind its variables first");
    } else if (!Literals.isBelief(term)) {
      throw LynceusException.input(term + " is not a formula; use literals with &, | and ~");
    }
    return new Leaf((Literal) term);
  }

  /** The operands of a chain of {@code &} or of {@code |}, from left to right. */
  static List<Term> operands(LogExpr chain) {
    List<Term> operands = new ArrayList<>();
    Deque<Term> pending = new ArrayDeque<>(List.of(chain));
    while (!pending.isEmpty()) {
      Term next = pending.pop();
      if (next instanceof LogExpr link && link.getOp() == chain.getOp()) {
        pending.push(link.getRHS());
        pending.push(link.getLHS());
      } else {
        operands.add(next);
      }
    }
    return operands;
  }

  /**
   * Puts a unifier's values into a term. Jason's own methods recurse along a chain of one operator,
   * so a long one comes back as a balanced tree.
   */
  static Term apply(Term term, Unifier unifier) {
    Term value = term instanceof VarTerm variable ? unifier.get(variable) : term;
    if (value == null ? Literals.isUndecorated((Literal) term) : Literals.isFlat(term)) {
      // Nothing of ours changes an argument, so the plan's own term will do.
      return term;
    }
    if (!(value instanceof LogExpr compound)) {
      return term.capply(unifier);
    } else if (compound.isUnary()) {
      return new LogExpr(compound.getOp(), asFormula(apply(compound.getLHS(), unifier)));
    }
    List<Term> operands = operands(compound);
    operands.replaceAll(operand -> apply(operand, unifier));
    return chain(compound.getOp(), operands);
  }

  private static LogicalFormula asFormula(Term term) {
    if (term instanceof LogicalFormula formula) {
      return formula;
    }
    throw LynceusException.input(term + " is not a formula; use literals with &, | and ~");
  }

  /** A short chain nests to the right, as Jason's parser makes it, so that the two unify. */
  private static LogicalFormula chain(LogicalOp operator, List<? extends Term> operands) {
    int size = operands.size();
    if (size == 1) {
      return asFormula(operands.get(0));
    }
    int split = size > SHORT_CHAIN ? size / 2 : 1;
    return new LogExpr(
        chain(operator, operands.subList(0, split)),
        operator,
        chain(operator, operands.subList(split, size)));
  }

  /** The formula as AgentSpeak. */
  default LogicalFormula toTerm() {
    if (this instanceof Leaf leaf) {
      return Literals.bare(leaf.literal);
    } else if (this instanceof Not not) {
      return new LogExpr(LogicalOp.not, not.operand.toTerm());
    }
    Join join = (Join) this;
    if (join.operands.isEmpty()) {
      return join.isAnd ? Literal.LTrue : Literal.LFalse;
    }
    LogicalOp operator = join.isAnd ? LogicalOp.and : LogicalOp.or;
    return chain(operator, join.operands.stream().map(Formula::toTerm).toList());
  }
}
