package lynceus;

import jason.asSemantics.Agent;
import jason.asSemantics.Unifier;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import jason.bb.BeliefBase;
import jason.bb.DefaultBeliefBase;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/**
 * A belief base with degrees of belief.
 *
 * <pre>
 * agents: chief beliefBaseClass lynceus.UncertainBB;
 *         clerk beliefBaseClass lynceus.UncertainBB("their.Base", "its", "arguments");
 * </pre>
 *
 * <p>A belief such as {@code bomb(3)[degree(0.7)]} is evidence from its source. Plans see a literal
 * while its combined belief is above the model's {@code accept}. Beliefs without a degree go
 * straight to the wrapped base, and behave as in plain Jason.
 */
public final class UncertainBB extends BeliefBase implements Serializable {
  private static final long serialVersionUID = 1L;

  private BeliefBase base;
  private Ledger ledger;

  /** The predicates that have had rules. */
  private final HashSet<PredicateIndicator> ruleHeads = new HashSet<>();

  private transient AgentLink link;

  /** The pattern of the {@code -b(_)} under way, for which Jason asks for candidates next. */
  private transient Literal removing;

  /** Wraps Jason's default base, until {@link #init} names another. */
  public UncertainBB() {
    this(new Ledger(new DefaultBeliefBase(), new NativeBeliefs(null)));
  }

  private UncertainBB(Ledger ledger) {
    this.base = ledger.base;
    this.ledger = ledger;
  }

  /**
   * Reads the agent's model, if it has one, and starts the wrapped base.
   *
   * @param arguments none, or the class of the base to wrap and then its own arguments
   */
  @Override
  public void init(Agent agent, String[] arguments) {
    boolean wraps = arguments != null && arguments.length > 0;
    if (wraps) {
      base = instantiate(arguments[0]);
    }
    String model = null;
    if (agent != null) {
      Options.check(Options.of(agent.getTS()));
      model = agent.getTS().getSettings().getUserParameter(Options.MODEL);
      link().start(agent);
    }
    ledger = new Ledger(base, new NativeBeliefs(model));
    base.init(agent, wraps ? Arrays.copyOfRange(arguments, 1, arguments.length) : new String[0]);
    base.forEach(this::noteRule);
  }

  private static BeliefBase instantiate(String quotedName) {
    String name = quotedName.replace("\"", "");
    try {
      return Class.forName(name).asSubclass(BeliefBase.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException cause) {
      throw new IllegalArgumentException(
          "UncertainBB cannot wrap %s (%s); name a BeliefBase with a public constructor"
              .formatted(name, cause),
          cause);
    }
  }

  AgentLink link() {
    if (link == null) {
      link = new AgentLink(this);
    }
    return link;
  }

  /** Revises the evidence. */
  synchronized void revise(Consumer<Revisions> revision) {
    revision.accept(new Revisions(ledger, link()));
  }

  /** Revises during perception, where an exception would make Jason erase the intentions. */
  void reviseOrWarn(Consumer<Revisions> revision) {
    try {
      revise(revision);
    } catch (RuntimeException failure) {
      link().warn("the evidence from percepts is not up to date: " + failure.getMessage());
    }
  }

  /** Questions the evidence, for an agent that runs on this base. */
  synchronized <T> T ask(Agent agent, Function<Questions, T> question) {
    link().attach(agent);
    return question.apply(new Questions(agent, ledger, ruleHeads));
  }

  /** Revises on Jason's behalf, who expects no exception and may erase intentions on one. */
  private synchronized boolean reviseFor(Literal belief, Function<Revisions, Boolean> revision) {
    try {
      return revision.apply(new Revisions(ledger, link()));
    } catch (LynceusException refusal) {
      link().refuse(belief, refusal);
      return false;
    }
  }

  @Override
  public boolean add(Literal belief) {
    noteRule(belief);
    return isOrdinary(belief)
        ? base.add(belief)
        : reviseFor(belief, revisions -> revisions.add(0, belief));
  }

  @Override
  public boolean add(int index, Literal belief) {
    noteRule(belief);
    return isOrdinary(belief)
        ? base.add(index, belief)
        : reviseFor(belief, revisions -> revisions.add(index, belief));
  }

  private boolean isOrdinary(Literal belief) {
    return ledger.isIdle() && !Literals.hasDegree(belief) || belief.isVar();
  }

  private void noteRule(Literal belief) {
    if (belief.isRule()) {
      ruleHeads.add(belief.getPredicateIndicator());
    }
  }

  @Override
  public boolean remove(Literal belief) {
    if (isOrdinary(belief) || belief.isRule()) {
      return base.remove(belief);
    } else if (belief.isGround()) {
      return !hasBadDegree(belief) && reviseFor(belief, revisions -> revisions.remove(belief));
    }
    removing = base.remove(belief) ? null : belief;
    return removing == null;
  }

  /** {@code -+b[degree(2)]} is about to fail, and must not remove the old belief first. */
  private boolean hasBadDegree(Literal belief) {
    try {
      if (Literals.annotations(belief).stream().allMatch(Term::isGround)) {
        Literals.degreeOf(belief);
      }
      return false;
    } catch (LynceusException refusal) {
      return true;
    }
  }

  @Override
  public Iterator<Literal> getCandidateBeliefs(PredicateIndicator predicate) {
    Literal pattern = removing;
    removing = null;
    if (pattern == null || !pattern.getPredicateIndicator().equals(predicate)) {
      return reconciling(base.getCandidateBeliefs(predicate));
    }
    return hasBadDegree(pattern) ? null : new RemovalCandidates(this, ledger, pattern);
  }

  @Override
  public Iterator<Literal> getCandidateBeliefs(Literal pattern, Unifier unifier) {
    return reconciling(base.getCandidateBeliefs(pattern, unifier));
  }

  @Override
  public Iterator<Literal> iterator() {
    return reconciling(base.iterator());
  }

  /** Makes an iterator's {@code remove} withdraw the belief's evidence too. */
  private Iterator<Literal> reconciling(Iterator<Literal> beliefs) {
    if (beliefs == null || ledger.isIdle()) {
      return beliefs;
    }
    return new Iterator<>() {
      private Literal current;

      @Override
      public boolean hasNext() {
        return beliefs.hasNext();
      }

      @Override
      public Literal next() {
        current = beliefs.next();
        return current;
      }

      @Override
      public void remove() {
        beliefs.remove();
        Standing standing = current.isRule() ? null : ledger.find(current);
        if (standing != null) {
          revise(revisions -> revisions.removed(standing, List.copyOf(standing.claims().keySet())));
        }
      }
    };
  }

  @Override
  public Iterator<Literal> getPercepts() {
    Iterator<Literal> percepts = base.getPercepts();
    return percepts == null ? null : new PerceptWatch(this, ledger, percepts);
  }

  @Override
  public boolean abolish(Atom namespace, PredicateIndicator predicate) {
    boolean abolished = base.abolish(namespace, predicate);
    if (!ledger.isIdle()) {
      revise(revisions -> revisions.abolished(namespace, predicate));
    }
    return abolished;
  }

  void abolishEvidence(Literal pattern, Unifier unifier) {
    if (!ledger.isIdle()) {
      revise(revisions -> revisions.abolish(pattern, unifier));
    }
  }

  @Override
  public synchronized void clear() {
    base.clear();
    ledger = new Ledger(base, ledger.calculus.emptied());
  }

  @Override
  public Literal contains(Literal belief) {
    return base.contains(belief);
  }

  @Override
  public int size() {
    return base.size();
  }

  @Override
  public Set<Atom> getNameSpaces() {
    return base.getNameSpaces();
  }

  /** Overrides a method of Jason 3.3. */
  public void setNameSpaceProp(Atom namespace, Atom key, Term value) {
    NewerBase.setNameSpaceProp(base, namespace, key, value);
  }

  /** Overrides a method of Jason 3.3. */
  public Term getNameSpaceProp(Atom namespace, Atom key) {
    return NewerBase.getNameSpaceProp(base, namespace, key);
  }

  /** Overrides a method of Jason 3.3. */
  public Set<Atom> getNameSpaceProps(Atom namespace) {
    return NewerBase.getNameSpaceProps(base, namespace);
  }

  /** Overrides a method of Jason 3.3. */
  public boolean hasSelectOption() {
    return NewerBase.hasSelectOption(base);
  }

  /** The beliefs, then the evidence, as {@code evidence(Formula, Degree, Source)}. */
  @Override
  public Element getAsDOM(Document document) {
    Element beliefs = base.getAsDOM(document);
    if (beliefs != null && !ledger.isIdle()) {
      synchronized (this) {
        Inspection.append(ledger, beliefs);
      }
    }
    return beliefs;
  }

  @Override
  public synchronized BeliefBase clone() {
    UncertainBB copy = new UncertainBB(ledger.copy(base.clone()));
    copy.ruleHeads.addAll(ruleHeads);
    return copy;
  }

  @Override
  public synchronized void stop() {
    base.stop();
    ledger.calculus.close();
  }

  @Override
  public String toString() {
    return base.toString();
  }
}
