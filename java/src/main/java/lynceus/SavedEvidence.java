package lynceus;

import static jason.asSyntax.ASSyntax.createAtom;
import static jason.asSyntax.ASSyntax.createList;
import static jason.asSyntax.ASSyntax.createLiteral;
import static jason.asSyntax.ASSyntax.createNumber;

import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.NumberTermImpl;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import lynceus.Standing.Claim;

/**
 * Evidence as the terms of a state file, which {@code docs/state.md} lists. They hold no numbering
 * and nothing of a calculus. Plain beliefs are Jason's, and percepts are perceived anew, so neither
 * is saved or replaced.
 */
final class SavedEvidence {
  private static final Term REPLACE = createAtom("replace");
  private static final Term ACCUMULATE = createAtom("accumulate");

  private record Said(Literal literal, Term source, Claim claim) {}

  private final List<List<Literal>> frames = new ArrayList<>();
  private final Map<Term, Double> reliabilities = new LinkedHashMap<>();

  /** The claims that have taken the place of any plain belief from their source. */
  private final List<Said> replacing = new ArrayList<>();

  private final List<Consumer<Ledger>> pieces = new ArrayList<>();

  /** Reads what {@link #statements} gave. */
  SavedEvidence(List<Literal> statements) {
    for (Literal statement : statements) {
      try {
        read(statement.getFunctor(), statement.getTermsArray());
      } catch (RuntimeException malformed) {
        throw LynceusException.input("a statement of its evidence is damaged; use a copy of it");
      }
    }
  }

  private void read(String kind, Term[] parts) {
    switch (kind) {
      case "one_of" -> frames.add(items(parts[0]).stream().map(Literal.class::cast).toList());
      case "reliability" -> reliabilities.put(parts[0], Literals.unit("reliability", parts[1]));
      case "claim" -> {
        Claim claim = new Claim(false, Literals.unit("degree", parts[1]), items(parts[3]));
        Said said = new Said((Literal) parts[0], parts[2], claim);
        pieces.add(ledger -> say(said, Stance.ACCUMULATE, ledger));
        if (parts[4].equals(REPLACE)) {
          replacing.add(said);
        }
      }
      case "piece" -> {
        Ledger.Piece piece =
            new Ledger.Piece(
                items(parts[0]).stream().map(SavedEvidence::fromPostfix).toList(),
                items(parts[1]).stream().mapToDouble(mass -> Literals.unit("mass", mass)).toArray(),
                parts[2]);
        pieces.add(ledger -> ledger.add(piece));
      }
      default -> throw new IllegalArgumentException(kind);
    }
  }

  /** Takes the place of the ledger's own evidence. The caller settles the ledger. */
  void replace(Ledger ledger) {
    for (Ledger.Piece piece : saveable(ledger)) {
      // Retracting by a literal that the source also believes plainly would take that belief too.
      Formula focal =
          piece.formulae().stream()
              .filter(each -> !isPlain(each, piece.source(), ledger))
              .findFirst()
              .orElse(piece.formulae().get(0));
      ledger.retract(ledger.encode(List.of(focal)), piece.source());
    }
    frames.forEach(ledger::oneOf);
    ledger.resetReliabilities();
    reliabilities.forEach(ledger::setReliability);
    for (Said said : replacing) {
      say(said, Stance.REPLACE, ledger);
      ledger.withdraw(ledger.track(said.literal), said.source);
    }
    pieces.forEach(piece -> piece.accept(ledger));
  }

  private static boolean isPlain(Formula formula, Term source, Ledger ledger) {
    return formula instanceof Formula.Leaf leaf
        && Claim.PLAIN.equals(ledger.track(leaf.literal()).claims().get(source));
  }

  private static void say(Said said, Stance stance, Ledger ledger) {
    ledger.claim(ledger.track(said.literal), said.source, said.claim, stance);
  }

  /** The ledger's evidence, a term for each statement. */
  static List<Literal> statements(Ledger ledger) {
    List<Literal> statements = new ArrayList<>();
    Set<Term> plainInFrames = new HashSet<>();
    for (List<Literal> frame : ledger.frames()) {
      statements.add(createLiteral("one_of", createList(new ArrayList<Term>(frame))));
      frame.forEach(atom -> plainInFrames.addAll(plainSources(ledger.vocabulary.find(atom))));
    }
    ledger
        .ownReliabilities()
        .forEach(
            (source, share) ->
                statements.add(createLiteral("reliability", source, createNumber(share))));
    for (Ledger.Piece piece : saveable(ledger)) {
      Literal literal = onlyLiteral(piece);
      statements.add(literal == null ? piece(piece) : claim(literal, piece, plainInFrames, ledger));
    }
    return statements;
  }

  private static Literal claim(
      Literal literal, Ledger.Piece piece, Set<Term> plainInFrames, Ledger ledger) {
    Proposition proposition = ledger.vocabulary.find(literal);
    Term source = piece.source();
    boolean isBesidePlain =
        proposition.framed
            ? plainInFrames.contains(source)
            : plainSources(proposition).contains(source);
    return createLiteral(
        "claim",
        literal,
        createNumber(piece.masses()[0]),
        source,
        createList(proposition.like(literal).claims().get(source).annotations()),
        isBesidePlain ? ACCUMULATE : REPLACE);
  }

  private static Literal piece(Ledger.Piece piece) {
    List<Term> formulae = new ArrayList<>();
    piece.formulae().forEach(each -> formulae.add(createList(postfix(each, new ArrayList<>()))));
    List<Term> masses = Arrays.stream(piece.masses()).<Term>mapToObj(NumberTermImpl::new).toList();
    return createLiteral("piece", createList(formulae), createList(masses), piece.source());
  }

  private static List<Term> plainSources(Proposition proposition) {
    return Arrays.stream(proposition.both())
        .flatMap(standing -> standing.claims().entrySet().stream())
        .filter(claim -> claim.getValue().isPlain())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static List<Ledger.Piece> saveable(Ledger ledger) {
    return ledger.graded().stream()
        .filter(piece -> onlyLiteral(piece) == null || !piece.source().equals(BeliefBase.APercept))
        .toList();
  }

  /** Null unless the piece is {@code literal : degree}. */
  private static Literal onlyLiteral(Ledger.Piece piece) {
    return piece.formulae().size() == 1 && piece.formulae().get(0) instanceof Formula.Leaf leaf
        ? leaf.literal()
        : null;
  }

  /** A flat list, since a formula may nest deeper than a term can cross. Evidence has no `not`. */
  private static List<Term> postfix(Formula formula, List<Term> steps) {
    if (formula instanceof Formula.Join join) {
      join.operands().forEach(operand -> postfix(operand, steps));
      steps.add(createLiteral(join.isAnd() ? "and" : "or", createNumber(join.operands().size())));
    } else {
      steps.add(createLiteral("is", ((Formula.Leaf) formula).literal()));
    }
    return steps;
  }

  private static Formula fromPostfix(Term steps) {
    List<Formula> stack = new ArrayList<>();
    for (Term each : items(steps)) {
      Literal step = (Literal) each;
      if (step.getFunctor().equals("is")) {
        stack.add(new Formula.Leaf((Literal) step.getTerm(0)));
        continue;
      }
      int count = (int) ((NumberTermImpl) step.getTerm(0)).solve();
      List<Formula> operands = stack.subList(stack.size() - count, stack.size());
      Formula join = new Formula.Join(step.getFunctor().equals("and"), List.copyOf(operands));
      operands.clear();
      stack.add(join);
    }
    return stack.get(0);
  }

  private static List<Term> items(Term list) {
    return ((ListTerm) list).getAsList();
  }
}
