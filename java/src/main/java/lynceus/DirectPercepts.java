package lynceus;

import jason.architecture.AgArch;
import jason.asSemantics.Agent;
import jason.asSemantics.Event;
import jason.asSemantics.Intention;
import jason.asSemantics.TransitionSystem;
import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.PredicateIndicator;
import jason.asSyntax.Term;
import jason.asSyntax.Trigger;
import jason.asSyntax.Trigger.TEOperator;
import jason.asSyntax.Trigger.TEType;
import jason.bb.BeliefBase;
import jason.bb.StructureWrapperForLiteral;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.logging.Level;

/**
 * Filters percepts that an architecture writes straight to the belief base, as CArtAgO's and
 * jason_ros's do. The writer is given a {@link Diversion} for a base; what stands in it is part of
 * each frame; and the corrections are written as the readings would have been.
 */
final class DirectPercepts {
  private static final String CARTAGO = "jaca.CAgentArch";

  /** Where CArtAgO's architecture keeps the base that it found when it started. */
  private static final String CARTAGO_BASE = "belBase";

  private final AgArch owner;
  private final Diversion diversion;

  /** Whether the writer asks the agent for its base each time, as jason_ros does. */
  private final boolean standsInForAgent;

  /** The latest frame that {@code perceive} returned, and all the kinds that it ever has. */
  private List<Literal> returned = List.of();

  private final Set<PredicateIndicator> returnedKinds = new HashSet<>();

  /** The percepts of the latest frame that the writer has put in the real base. */
  private final Set<StructureWrapperForLiteral> passed = new HashSet<>();

  /** The artifacts that have a property in the latest frame. */
  private final Set<Focus> inFocus = new HashSet<>();

  private record Focus(Term namespace, Term artifact) {
    /** Null unless {@code percept} is an observable property. */
    static Focus of(Literal percept) {
      Literal artifact = percept.getAnnot("artifact_name");
      return artifact == null ? null : new Focus(percept.getNS(), artifact);
    }
  }

  /** Our corrections in the belief base, as the filters gave them. */
  private Map<StructureWrapperForLiteral, Literal> published = new LinkedHashMap<>();

  private DirectPercepts(AgArch owner, Corrector filters, boolean standsInForAgent) {
    this.owner = owner;
    this.standsInForAgent = standsInForAgent;
    diversion = new Diversion(filters);
    diversion.real = owner.getTS().getAg().getBB();
    // A clone starts with the original's.
    for (Iterator<Literal> each = diversion.real.getPercepts(); each != null && each.hasNext(); ) {
      if (each.next() instanceof Published percept) {
        published.put(new StructureWrapperForLiteral(percept), percept.copy());
      }
    }
  }

  /** Null unless the agent has CArtAgO's architecture, or the option that asks for this. */
  static DirectPercepts attach(AgArch owner, Corrector filters) {
    boolean isAsked =
        Boolean.parseBoolean(owner.getTS().getSettings().getUserParameter(Options.DIRECT));
    DirectPercepts direct = isAsked ? new DirectPercepts(owner, filters, true) : null;
    for (AgArch arch = owner.getFirstAgArch(); arch != null; arch = arch.getNextAgArch()) {
      for (Class<?> type = arch.getClass(); type != null; type = type.getSuperclass()) {
        if (type.getName().equals(CARTAGO)) {
          direct = direct != null ? direct : new DirectPercepts(owner, filters, false);
          direct.divert(arch, type);
        }
      }
    }
    return direct;
  }

  private void divert(AgArch cartago, Class<?> type) {
    try {
      Field base = type.getDeclaredField(CARTAGO_BASE);
      base.setAccessible(true);
      base.set(cartago, diversion);
    } catch (ReflectiveOperationException | RuntimeException cause) {
      throw new LynceusException(
          LynceusException.Code.PLATFORM,
          "this CArtAgO's observable properties cannot be filtered ("
              + cause
              + "); use CArtAgO 3.1");
    }
  }

  /** Lets the inner architectures perceive. Returns the whole frame, or null if nothing is new. */
  Collection<Literal> gather(Supplier<Collection<Literal>> inner) {
    Agent agent = owner.getTS().getAg();
    diversion.real = agent.getBB();
    Collection<Literal> percepts = standsInForAgent ? standIn(agent, inner) : inner.get();
    if (percepts != null) {
      returned = new ArrayList<>(percepts);
      returned.removeIf(percept -> percept == null);
      returned.forEach(percept -> returnedKinds.add(percept.getPredicateIndicator()));
    } else if (!diversion.hasChanged) {
      return null;
    }
    diversion.hasChanged = false;
    List<Literal> frame = new ArrayList<>(returned);
    passed.clear();
    diversion.collect(frame, passed);
    inFocus.clear();
    frame.forEach(percept -> inFocus.add(Focus.of(percept)));
    return frame;
  }

  private Collection<Literal> standIn(Agent agent, Supplier<Collection<Literal>> inner) {
    Collection<Event> events = owner.getTS().getC().getEvents();
    Set<Event> earlier = Collections.newSetFromMap(new IdentityHashMap<>());
    earlier.addAll(events);
    diversion.writer = Thread.currentThread();
    agent.setBB(diversion);
    try {
      return inner.get();
    } finally {
      agent.setBB(diversion.real);
      if (!diversion.plucked.isEmpty()) {
        events.removeIf(event -> !earlier.contains(event) && isAboutPlucked(event));
        diversion.plucked.clear();
      }
    }
  }

  private boolean isAboutPlucked(Event event) {
    Trigger trigger = event.getTrigger();
    // jason_ros, like Jason, leaves the namespace and the sign out of such an event.
    return event.isExternal()
        && trigger.getOperator() == TEOperator.del
        && trigger.getType() == TEType.belief
        && diversion.plucked.stream().anyMatch(raw -> hasSameBody(raw, trigger.getLiteral()));
  }

  private static boolean hasSameBody(Literal one, Literal other) {
    return one.getFunctor().equals(other.getFunctor())
        && Arrays.equals(one.getTermsArray(), other.getTermsArray());
  }

  /** Writes our part of a corrected frame, and returns the part for Jason's belief update. */
  Collection<Literal> publish(Collection<Literal> corrected) {
    if (corrected == null) {
      return null;
    }
    List<Literal> forJason = new ArrayList<>();
    Map<StructureWrapperForLiteral, Literal> ours = new LinkedHashMap<>();
    for (Literal percept : corrected) {
      StructureWrapperForLiteral structure = new StructureWrapperForLiteral(percept);
      if (returnedKinds.contains(percept.getPredicateIndicator())) {
        forJason.add(percept);
      } else if (!passed.contains(structure) && !isOutOfFocus(percept)) {
        ours.put(structure, percept);
      }
    }
    published.forEach(
        (structure, old) -> {
          if (differs(old, ours.get(structure))) {
            write(TEOperator.del, old);
          }
        });
    ours.forEach(
        (structure, percept) -> {
          if (differs(percept, published.get(structure))) {
            write(TEOperator.add, percept);
          }
        });
    published = ours;
    // Any list would make Jason drop the writer's own percepts.
    return returnedKinds.isEmpty() ? null : forJason;
  }

  /** An artifact takes its clock with it, and without one the filters' last output would stand. */
  private boolean isOutOfFocus(Literal percept) {
    Focus focus = Focus.of(percept);
    return focus != null && !inFocus.contains(focus);
  }

  private static boolean differs(Literal percept, Literal namesake) {
    return namesake == null || !percept.equals(namesake);
  }

  private void write(TEOperator operator, Literal percept) {
    Literal belief = new Published(percept);
    Literal update = belief.getAnnot(Diversion.UPDATE);
    if (update != null) {
      belief.delAnnot(update);
    }
    belief.addAnnot(BeliefBase.TPercept);
    TransitionSystem ts = owner.getTS();
    BeliefBase base = ts.getAg().getBB();
    try {
      if (operator == TEOperator.add ? base.add(belief) : base.remove(belief.copy())) {
        Trigger trigger = new Trigger(operator, TEType.belief, new LiteralImpl(belief));
        ts.updateEvents(new Event(trigger, Intention.EmptyInt));
      }
    } catch (RuntimeException failure) {
      // Out of perceive, it would erase the agent's intentions.
      ts.getLogger().log(Level.SEVERE, "Lynceus: the belief base refused " + belief, failure);
    }
  }
}
