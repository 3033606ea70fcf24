package lynceus;

import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.Term;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/**
 * The beliefs that {@code -b(_)} or {@code -+b(1)} may take.
 *
 * <p>Jason's {@code brf} strips the pattern's annotations from the first match, in place, and tells
 * the belief base only if no source is left. So beliefs with evidence are handed out as stand-ins
 * that turn the stripping into a proper removal. Evidence below the threshold is offered too, and a
 * degree in the pattern matches any.
 */
final class RemovalCandidates implements Iterator<Literal> {
  private final UncertainBB owner;
  private final Ledger ledger;
  private final Literal pattern;
  private final Iterator<Literal> stored;
  private Iterator<Standing> unaccepted;
  private Literal current;

  RemovalCandidates(UncertainBB owner, Ledger ledger, Literal pattern) {
    this.owner = owner;
    this.ledger = ledger;
    this.pattern = pattern;
    Iterator<Literal> found = ledger.base.getCandidateBeliefs(pattern.getPredicateIndicator());
    this.stored = found == null ? Collections.emptyIterator() : found;
  }

  @Override
  public boolean hasNext() {
    return stored.hasNext() || unaccepted().hasNext();
  }

  private Iterator<Standing> unaccepted() {
    if (unaccepted == null) {
      unaccepted =
          ledger.vocabulary.candidates(pattern).stream()
              .map(proposition -> proposition.like(pattern))
              .filter(each -> each.isGraded() && ledger.base.contains(each.literal) == null)
              .iterator();
    }
    return unaccepted;
  }

  @Override
  public Literal next() {
    Literal belief = stored.hasNext() ? stored.next() : unaccepted().next().literal;
    Standing standing = belief.isRule() ? null : ledger.find(belief);
    boolean isOrdinary = belief.isRule() || standing == null && !Literals.hasDegree(pattern);
    current = isOrdinary ? belief : new StandIn(belief, standing);
    return current;
  }

  @Override
  public void remove() {
    if (!(current instanceof StandIn)) {
      stored.remove();
    }
  }

  private final class StandIn extends LiteralImpl {
    private static final long serialVersionUID = 1L;
    private boolean isGone;

    StandIn(Literal belief, Standing standing) {
      super(standing == null ? belief : standing.literal);
      if (standing != null) {
        addAnnots(standing.plainAnnotations(ledger.base));
        addAnnots(standing.gradedAnnotations());
      }
      Term bel = Literals.degree(standing == null ? 1 : standing.bel());
      for (Term annotation : Literals.annotations(pattern)) {
        if (Literals.isDegree(annotation)) {
          addAnnot(annotation.isGround() ? annotation : bel);
        }
      }
    }

    @Override
    public boolean delAnnots(List<Term> annotations) {
      Literal belief = Literals.annotated(this, annotations == null ? List.of() : annotations);
      isGone = owner.remove(belief) && owner.contains(belief) == null;
      return true;
    }

    /** Jason raises the event just when this is false. */
    @Override
    public boolean hasSource() {
      return !isGone;
    }
  }
}
