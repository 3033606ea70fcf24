package lynceus;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import lynceus.Standing.Claim;

/**
 * One agent's evidence, in Jason's terms. It keeps the native calculus, the claims on each literal
 * and the wrapped belief base in step.
 *
 * <p>The calculus hears of a plain belief only once evidence or a query names its atom, so beliefs
 * that have nothing to do with degrees cost nothing.
 */
final class Ledger implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Unused numbers are first looked for when there are this many. */
  private static final int FIRST_SWEEP = 1024;

  private static final int MAX_SOURCES_NAMED = 10;

  /** A piece of evidence: masses on formulae. */
  record Piece(List<Formula> formulae, double[] masses, Term source) {
    /** {@code evidence(Formula, Degree, Source)}, with lists for a general mass function. */
    Literal toTerm() {
      List<Term> sets = formulae.stream().<Term>map(Formula::toTerm).toList();
      List<Term> degrees = Arrays.stream(masses).<Term>mapToObj(ASSyntax::createNumber).toList();
      return sets.size() == 1
          ? ASSyntax.createLiteral("evidence", sets.get(0), degrees.get(0), source)
          : ASSyntax.createLiteral(
              "evidence", ASSyntax.createList(sets), ASSyntax.createList(degrees), source);
    }
  }

  /** Hears what a revision did to the wrapped base. */
  interface Observer {
    void crossed(Standing standing, Literal event, boolean isAddition);

    void undecided(String reason);
  }

  final BeliefBase base;
  final Vocabulary vocabulary;
  NativeBeliefs calculus;

  /** Those below 1, by the source's name. */
  private final HashMap<String, Double> reliabilities;

  /** The literals whose claims have changed since they were last shown. */
  private final LinkedHashSet<Standing> unsettled = new LinkedHashSet<>();

  /** The literals that a percept with a degree claims. */
  private final LinkedHashSet<Standing> perceived = new LinkedHashSet<>();

  /** The atoms of each {@code one_of}. */
  private final LinkedHashSet<List<Literal>> frames = new LinkedHashSet<>();

  private int nextSweep = FIRST_SWEEP;

  Ledger(BeliefBase base, NativeBeliefs calculus) {
    this(base, new Vocabulary(), calculus, calculus.modelReliabilities());
    number(Vocabulary.ANONYMOUS);
  }

  private Ledger(
      BeliefBase base, Vocabulary vocabulary, NativeBeliefs calculus, Map<String, Double> doubts) {
    this.base = base;
    this.vocabulary = vocabulary;
    this.calculus = calculus;
    this.reliabilities = new HashMap<>(doubts);
  }

  /** An independent copy, over a copy of the wrapped base. */
  Ledger copy(BeliefBase baseCopy) {
    Ledger copy = new Ledger(baseCopy, vocabulary.copy(), calculus.copy(), reliabilities);
    perceived.forEach(standing -> copy.perceived.add(copy.vocabulary.standing(standing.code)));
    copy.frames.addAll(frames);
    return copy;
  }

  /** Takes up the model as it is now, and returns the reliabilities that it changes. */
  Map<String, Double> reload() {
    Map<String, Double> before = calculus.modelReliabilities();
    calculus = calculus.reloaded();
    Map<String, Double> changed = calculus.modelReliabilities();
    before.keySet().forEach(source -> changed.putIfAbsent(source, 1.0));
    changed.entrySet().removeAll(before.entrySet());
    return changed;
  }

  /** Whether beliefs without a degree can go straight to the wrapped base. */
  boolean isIdle() {
    return vocabulary.hasNoAtoms();
  }

  boolean doubts(Term source) {
    return !reliabilities.isEmpty() && reliabilities.containsKey(source.toString());
  }

  Set<Standing> perceived() {
    return perceived;
  }

  /** The standing of a literal, or null if the calculus does not know its atom. */
  Standing find(Literal literal) {
    Proposition proposition = vocabulary.find(literal);
    return proposition == null ? null : proposition.like(literal);
  }

  /** The standing of a ground literal. A new atom's plain beliefs become evidence. */
  Standing track(Literal literal) {
    Proposition proposition = vocabulary.find(literal);
    if (proposition == null) {
      proposition = vocabulary.add(literal);
      for (Standing standing : proposition.both()) {
        for (Term source : Literals.sources(base.contains(standing.literal))) {
          state(standing, source, 1, Stance.PLAIN);
          standing.claims().put(source, Claim.PLAIN);
        }
      }
    }
    return proposition.like(literal);
  }

  int[] encode(List<Formula> formulae) {
    return Codes.encode(formulae, literal -> track(literal).code);
  }

  /** Records what a source says of a literal. */
  void claim(Standing standing, Term source, Claim claim, Stance stance) {
    if (source.equals(BeliefBase.APercept)) {
      // A frame speaks as a whole: its percepts count side by side until they are gone.
      withdraw(standing, source);
      stance = Stance.ACCUMULATE;
      if (!claim.isPlain()) {
        perceived.add(standing);
      }
    }
    forget(state(standing, source, claim.degree(), stance));
    if (stance == Stance.REPLACE) {
      standing.drop(source, base);
    }
    standing.claims().merge(source, claim, (old, next) -> old.isPlain() ? old : next);
    unsettled.add(standing);
  }

  private int[] state(Standing standing, Term source, double degree, Stance stance) {
    return calculus.add(new int[] {standing.code}, new double[] {degree}, number(source), stance);
  }

  /** Adds a piece that is more than one literal. */
  void add(Piece piece) {
    int[] codes = encode(piece.formulae);
    Codes.atoms(codes).forEach(atom -> vocabulary.proposition(atom).mayBeInFormula = true);
    forget(calculus.add(codes, piece.masses, number(piece.source), Stance.REPLACE));
  }

  /** Withdraws what a source says of a literal. */
  void withdraw(Standing standing, Term source) {
    if (standing.claims().containsKey(source)) {
      retract(new int[] {standing.code}, source);
    }
  }

  /** Withdraws the pieces that give mass to a formula and come from a source; null is any. */
  void retract(int[] formula, Term source) {
    Integer number = source == null ? (Integer) NativeBeliefs.ANY : vocabulary.findSource(source);
    if (number != null) {
      forget(calculus.retract(formula, number));
    }
  }

  void oneOf(List<Literal> atoms) {
    forget(calculus.oneOf(atoms.stream().mapToInt(atom -> Codes.atom(track(atom).code)).toArray()));
    atoms.forEach(atom -> vocabulary.find(atom).framed = true);
    frames.add(atoms.stream().map(atom -> vocabulary.find(atom).positive.literal).toList());
  }

  Set<List<Literal>> frames() {
    return frames;
  }

  /** The reliabilities that are not as the model gives them. */
  Map<Term, Double> ownReliabilities() {
    Map<String, Double> ofModel = calculus.modelReliabilities();
    Map<String, Term> sources = new TreeMap<>();
    ofModel.keySet().forEach(name -> sources.put(name, new Atom(name)));
    vocabulary.sources().forEach(source -> sources.put(source.toString(), source));
    Map<Term, Double> own = new LinkedHashMap<>();
    sources.forEach(
        (name, source) -> {
          if (!Objects.equals(reliabilities.get(name), ofModel.get(name))) {
            own.put(source, reliabilities.getOrDefault(name, 1.0));
          }
        });
    return own;
  }

  /** Makes the reliabilities those of the model again. */
  void resetReliabilities() {
    Map<String, Double> ofModel = calculus.modelReliabilities();
    for (Term source : ownReliabilities().keySet()) {
      setReliability(source, ofModel.getOrDefault(source.toString(), 1.0));
    }
  }

  void setReliability(Term source, double reliability) {
    calculus.setReliability(number(source), reliability);
    reliabilities.compute(source.toString(), (name, old) -> reliability < 1 ? reliability : null);
  }

  /** The number of a source, which is given one if it is new. */
  int number(Term source) {
    Integer known = vocabulary.findSource(source);
    int number = known != null ? known : vocabulary.addSource(source);
    if ((known == null || number == 0) && doubts(source)) {
      calculus.setReliability(number, reliabilities.get(source.toString()));
    }
    return number;
  }

  /** Drops the claims that the calculus has let go: pairs of a literal's code and a source. */
  private void forget(int[] claims) {
    for (int at = 0; at < claims.length; at += 2) {
      Standing standing = vocabulary.standing(claims[at]);
      Term source = vocabulary.source(claims[at + 1]);
      standing.drop(source, base);
      if (source.equals(BeliefBase.APercept)) {
        perceived.remove(standing);
      }
      unsettled.add(standing);
    }
  }

  /** The pieces that bear on a formula, or all for null, oldest first. */
  List<Piece> explain(int[] formula) {
    return calculus.explain(formula).stream().map(this::decode).toList();
  }

  /** All pieces but the plain beliefs, oldest first. */
  List<Piece> graded() {
    return calculus.explain(null).stream()
        .filter(each -> !isPlain(each))
        .map(this::decode)
        .toList();
  }

  private Piece decode(NativeBeliefs.Piece piece) {
    List<Formula> formulae = Codes.decode(piece.codes(), code -> vocabulary.standing(code).literal);
    return new Piece(formulae, piece.masses(), vocabulary.source(piece.source()));
  }

  /** The belief, plausibility and conflict of a formula. */
  double[] query(int[] formula) {
    double[] degree = calculus.query(formula);
    if (degree == null) {
      throw new LynceusException(LynceusException.Code.CONFLICT, describeConflict(formula));
    }
    return degree;
  }

  double measure(Standing standing, NativeBeliefs.Measure measure) {
    double number = calculus.measure(standing.code, measure);
    return Double.isNaN(number) ? query(new int[] {standing.code})[measure.ordinal()] : number;
  }

  /** Whether any evidence names the atom, or a {@code one_of} does. */
  boolean isInformed(Proposition proposition) {
    return !proposition.positive.claims().isEmpty()
        || !proposition.negative.claims().isEmpty()
        || !hasOnlyClaims(proposition);
  }

  /** Whether a literal's atom surely shares no evidence with another. */
  boolean isUnlinked(Literal literal) {
    Proposition proposition = vocabulary.find(literal);
    return proposition == null || !proposition.framed && !proposition.mayBeInFormula;
  }

  /** The atoms of a formula, and those of the evidence that bears on it. */
  int[] linkedAtoms(int[] formula) {
    IntStream named =
        calculus.explain(formula).stream().flatMapToInt(piece -> Codes.atoms(piece.codes()));
    return IntStream.concat(Codes.atoms(formula), named).distinct().toArray();
  }

  /** Whether the atom is in no {@code one_of}, and in no evidence beyond single literals. */
  boolean hasOnlyClaims(Proposition proposition) {
    return !proposition.framed
        && (!proposition.mayBeInFormula
            || calculus.explain(new int[] {proposition.positive.code}).stream()
                .allMatch(piece -> piece.codes().length == 1));
  }

  private String describeConflict(int[] formula) {
    String sources =
        calculus.explain(formula).stream()
            .map(piece -> vocabulary.source(piece.source()).toString())
            .distinct()
            .limit(MAX_SOURCES_NAMED)
            .collect(Collectors.joining(", "));
    return "total conflict among "
        + (sources.isEmpty() ? "the one_of frames" : "the evidence from " + sources)
        + "; retract some of it, or give a source a reliability below 1";
  }

  /** Shows the effect of the latest revisions in the wrapped base. New beliefs go at index. */
  void settle(int index, Observer observer) {
    for (NativeBeliefs.Change change : calculus.changes()) {
      Standing standing = vocabulary.standing(change.literal());
      switch (change.kind()) {
        case ACCEPTED, REJECTED -> {
          standing.judge(change.kind() == NativeBeliefs.Change.Kind.ACCEPTED, change.bel());
          unsettled.add(standing);
        }
        case IN_CONFLICT -> reportUndecided(standing, true, observer);
        default -> reportUndecided(standing, false, observer);
      }
    }
    // Losses first, so that -b comes before +~b.
    List<Runnable> additions = new ArrayList<>();
    for (Standing standing : unsettled) {
      Literal event = standing.show(base, index);
      if (event != null && base.contains(event) == null) {
        observer.crossed(standing, event, false);
      } else if (event != null) {
        additions.add(() -> observer.crossed(standing, event, true));
      }
    }
    unsettled.clear();
    additions.forEach(Runnable::run);
  }

  private void reportUndecided(Standing standing, boolean inConflict, Observer observer) {
    int[] atom = {standing.code};
    // Plain beliefs may contradict each other in silence, as in Jason.
    if (!calculus.explain(atom).stream().allMatch(this::isPlain)) {
      String reason = inConflict ? describeConflict(atom) : calculus.whyUndecided();
      observer.undecided(
          "the beliefs linked to " + standing.literal + " stay as they were: " + reason);
    }
  }

  private boolean isPlain(NativeBeliefs.Piece piece) {
    return piece.codes().length == 1
        && Claim.PLAIN.equals(
            vocabulary.standing(piece.codes()[0]).claims().get(vocabulary.source(piece.source())));
  }

  /**
   * Frees the numbers of atoms that have only plain evidence, and of silent sources, once enough
   * have piled up to pay for the search. No code may be held across this call.
   */
  void sweep() {
    if (vocabulary.size() < nextSweep) {
      return;
    }
    BitSet atoms = new BitSet();
    BitSet sources = new BitSet();
    for (NativeBeliefs.Piece piece : calculus.explain(null)) {
      sources.set(piece.source());
      if (!isPlain(piece)) {
        Codes.atoms(piece.codes()).forEach(atoms::set);
      }
    }
    List<Proposition> unused = new ArrayList<>(vocabulary.all());
    unused.removeIf(proposition -> proposition.framed || atoms.get(proposition.number));
    for (Proposition proposition : unused) {
      calculus.retract(new int[] {proposition.positive.code}, NativeBeliefs.ANY);
      calculus.retract(new int[] {proposition.negative.code}, NativeBeliefs.ANY);
      vocabulary.remove(proposition);
    }
    vocabulary.retainSources(number -> sources.get(number) || doubts(vocabulary.source(number)));
    // All that can have changed since the last settling is plain, and shows as it is.
    calculus.changes();
    nextSweep = FIRST_SWEEP + 2 * vocabulary.size();
  }
}
