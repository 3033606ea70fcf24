package lynceus;

import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * The standing percepts, as Jason's belief update walks them.
 *
 * <p>That update compares each with the new frame and ignores annotations, so it would never pass
 * on a changed degree. The literals handed out here notice what they are found equal to. The
 * evidence is revised when the walk ends, since the wrapped base must not change under its own
 * iterator.
 */
final class PerceptWatch implements Iterator<Literal> {
  /**
   * Renames a withdrawn percept, whose event depends on the other evidence and is ours to raise.
   */
  private static final String WITHDRAWN = "lynceus.withdrawn";

  private final UncertainBB owner;
  private final Ledger ledger;
  private final Iterator<Literal> stored;
  private final Iterator<Standing> graded;
  private final List<Literal> restated = new ArrayList<>(0);
  private final List<Standing> withdrawn = new ArrayList<>(0);
  private final List<Standing> removed = new ArrayList<>(0);
  private Watcher upcoming;
  private Watcher current;

  PerceptWatch(UncertainBB owner, Ledger ledger, Iterator<Literal> stored) {
    this.owner = owner;
    this.ledger = ledger;
    this.stored = stored;
    this.graded =
        ledger.perceived().isEmpty()
            ? Collections.emptyIterator()
            : List.copyOf(ledger.perceived()).iterator();
  }

  @Override
  public boolean hasNext() {
    while (upcoming == null && stored.hasNext()) {
      Literal percept = stored.next();
      if (ledger.perceived().isEmpty() || !ledger.perceived().contains(ledger.find(percept))) {
        upcoming = new Watcher(percept, null);
      }
    }
    if (upcoming == null && graded.hasNext()) {
      Standing standing = graded.next();
      List<Term> annotations = standing.claims().get(BeliefBase.APercept).annotations();
      upcoming = new Watcher(Literals.annotated(standing.literal, annotations), standing);
    }
    if (upcoming == null && !(restated.isEmpty() && withdrawn.isEmpty() && removed.isEmpty())) {
      finish();
    }
    return upcoming != null;
  }

  private void finish() {
    owner.link().dropEvents(literal -> WITHDRAWN.equals(literal.getFunctor()));
    owner.reviseOrWarn(
        revisions -> {
          removed.forEach(standing -> revisions.removed(standing, List.of(BeliefBase.APercept)));
          revisions.perceive(restated, withdrawn);
        });
    restated.clear();
    withdrawn.clear();
    removed.clear();
  }

  @Override
  public Literal next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    current = upcoming;
    upcoming = null;
    return current;
  }

  @Override
  public void remove() {
    if (current.standing != null) {
      withdrawn.add(current.standing);
      current.isWithdrawn = true;
      return;
    }
    stored.remove();
    Standing standing = ledger.isIdle() ? null : ledger.find(current.percept);
    if (standing != null) {
      removed.add(standing);
    }
  }

  /** Stands for a percept, without the cost of copying it. */
  private final class Watcher extends LiteralImpl {
    private static final long serialVersionUID = 1L;
    private final Literal percept;

    /** Null for a plain percept. */
    private final Standing standing;

    private boolean isWithdrawn;

    Watcher(Literal percept, Standing standing) {
      super(percept.getNS(), !percept.negated(), percept.getFunctor());
      setTerms(percept.getTerms());
      this.percept = percept;
      this.standing = standing;
    }

    @Override
    public boolean equalsAsStructure(Object other) {
      boolean isSame = percept.equalsAsStructure(other);
      if (isSame && other instanceof Literal now && (standing != null || Literals.hasDegree(now))) {
        restated.add(now);
      }
      return isSame;
    }

    @Override
    public String getFunctor() {
      return isWithdrawn ? WITHDRAWN : super.getFunctor();
    }

    @Override
    public PredicateIndicator getPredicateIndicator() {
      return percept.getPredicateIndicator();
    }

    @Override
    public boolean subjectToBUF() {
      return standing == null ? percept.subjectToBUF() : standing.isSubjectToUpdate;
    }

    @Override
    public ListTerm getAnnots() {
      return percept.getAnnots();
    }

    @Override
    public boolean hasAnnot() {
      return percept.hasAnnot();
    }

    @Override
    public boolean hasAnnot(Term annotation) {
      return percept.hasAnnot(annotation);
    }

    @Override
    public Term clone() {
      return percept.clone();
    }

    @Override
    public boolean equals(Object other) {
      return percept.equals(other);
    }

    @Override
    public int hashCode() {
      return percept.hashCode();
    }

    @Override
    public String toString() {
      return percept.toString();
    }

    private Object writeReplace() {
      return percept;
    }
  }
}
