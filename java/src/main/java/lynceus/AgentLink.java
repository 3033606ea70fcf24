package lynceus;

import jason.JasonException;
import jason.asSemantics.Agent;
import jason.asSemantics.DefaultInternalAction;
import jason.asSemantics.Event;
import jason.asSemantics.IntendedMeans;
import jason.asSemantics.Intention;
import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.InternalActionLiteral;
import jason.asSyntax.Literal;
import jason.asSyntax.PlanBody;
import jason.asSyntax.PlanBody.BodyType;
import jason.asSyntax.PlanBodyImpl;
import jason.asSyntax.Term;
import jason.asSyntax.Trigger;
import jason.asSyntax.Trigger.TEOperator;
import jason.asSyntax.Trigger.TEType;
import jason.bb.BeliefBase;
import jason.infra.local.BaseLocalMAS;
import jason.infra.local.LocalAgArch;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.logging.Logger;

/** What a belief base needs of its agent: to raise events, fail a plan and warn. */
final class AgentLink {
  private static final Set<BodyType> ADDITIONS =
      EnumSet.of(
          BodyType.addBel,
          BodyType.addBelBegin,
          BodyType.addBelEnd,
          BodyType.addBelNewFocus,
          BodyType.delAddBel);

  /** The goals of Jason's own plans for {@code tell}. */
  private static final Set<String> RECEIVING = Set.of("kqml_received", "add_all_kqml_received");

  private final BeliefBase owner;
  private Agent agent;
  private boolean projectBeliefsMayCome;
  private String lastWarning;

  AgentLink(BeliefBase owner) {
    this.owner = owner;
  }

  /** For an agent that is about to load its program. */
  void start(Agent starting) {
    attach(starting);
    projectBeliefsMayCome = true;
  }

  void attach(Agent known) {
    if (agent != known) {
      agent = known;
      CloneAgent.replace(agent, jason.stdlib.abolish.class, new Abolish());
    }
  }

  /** The agent, or null if none runs on this base. A clone's base is never told of its agent. */
  Agent agent() {
    if (agent == null && BaseLocalMAS.getRunner() != null) {
      for (LocalAgArch running : BaseLocalMAS.getRunner().getAgs().values()) {
        TransitionSystem system = running.getTS();
        if (system != null && system.getAg().getBB() == owner) {
          attach(system.getAg());
        }
      }
    }
    return agent;
  }

  /** Whether the belief being added is an initial one, from the program or the project file. */
  boolean isLoading() {
    if (agent != null && !agent.getInitialBels().isEmpty()) {
      return true;
    }
    // Jason leaves no other trace of these. They come first, so the stack is soon left alone.
    projectBeliefsMayCome =
        projectBeliefsMayCome
            && StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(f -> f.getMethodName().equals("addInitBel")));
    return projectBeliefsMayCome;
  }

  void raise(Literal belief, boolean isAddition) {
    if (agent() != null) {
      Trigger trigger =
          new Trigger(isAddition ? TEOperator.add : TEOperator.del, TEType.belief, belief);
      agent.getTS().updateEvents(new Event(trigger, Intention.EmptyInt));
    }
  }

  void dropEvents(Predicate<Literal> test) {
    if (agent() != null) {
      agent
          .getTS()
          .getC()
          .getEvents()
          .removeIf(
              event -> event.getTrigger() != null && test.test(event.getTrigger().getLiteral()));
    }
  }

  /** Warns, unless that would only repeat the last warning. */
  void warn(String message) {
    if (!message.equals(lastWarning)) {
      lastWarning = message;
      (agent() == null ? Logger.getLogger("lynceus") : agent.getLogger()).warning(message);
    }
  }

  /** Fails the plan that is adding a belief. One from a message or a percept gets a warning. */
  void refuse(Literal belief, LynceusException refusal) {
    String reason = refusal.getMessage();
    IntendedMeans plan = planAdding(belief);
    if (plan == null) {
      warn("ignored " + belief + ": " + reason);
      return;
    }
    // Jason's brf swallows exceptions, so the failure is left as the plan's next step.
    InternalActionLiteral failure = new InternalActionLiteral("lynceus.believe");
    failure.addTerm(belief.copy());
    failure.setSrcInfo(plan.getCurrentStep().getSrcInfo());
    failure.setIA(new Failure("+" + belief + ": " + reason, refusal.code().toTerm()));
    PlanBody step = new PlanBodyImpl(BodyType.internalAction, failure);
    step.setSrcInfo(failure.getSrcInfo());
    plan.insertAsNextStep(step);
  }

  private IntendedMeans planAdding(Literal belief) {
    Intention intention = agent() == null ? null : agent.getTS().getC().getSelectedIntention();
    IntendedMeans plan = intention == null || intention.isFinished() ? null : intention.peek();
    PlanBody step = plan == null ? null : plan.getCurrentStep();
    boolean isAdding =
        step != null
            && ADDITIONS.contains(step.getBodyType())
            && !RECEIVING.contains(plan.getTrigger().getLiteral().getFunctor())
            && step.getBodyTerm().capply(plan.getUnif()) instanceof Literal added
            && Literals.hasDegree(added)
            && added.getPredicateIndicator().equals(belief.getPredicateIndicator());
    return isAdding ? plan : null;
  }

  private static final class Failure extends DefaultInternalAction {
    private static final long serialVersionUID = 1L;
    private final String message;
    private final Term code;

    Failure(String message, Term code) {
      this.message = message;
      this.code = code;
    }

    @Override
    public Object execute(TransitionSystem system, Unifier unifier, Term[] arguments)
        throws JasonException {
      throw new JasonException(message, code);
    }
  }

  /** Jason's {@code .abolish} sees only stored beliefs, and would leave weak evidence behind. */
  private static final class Abolish extends jason.stdlib.abolish {
    private static final long serialVersionUID = 1L;

    @Override
    public Object execute(TransitionSystem system, Unifier unifier, Term[] arguments)
        throws Exception {
      checkArguments(arguments);
      if (system.getAg().getBB() instanceof UncertainBB beliefs) {
        beliefs.abolishEvidence((Literal) arguments[0], unifier);
      }
      return super.execute(system, unifier, arguments);
    }
  }
}
