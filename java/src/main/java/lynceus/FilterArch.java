package lynceus;

import jason.architecture.AgArch;
import jason.asSemantics.ActionExec;
import jason.asSemantics.Agent;
import jason.asSemantics.TransitionSystem;
import jason.asSyntax.Literal;
import jason.infra.local.LocalAgArch;
import jason.runtime.RuntimeServicesFactory;
import jason.runtime.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Corrects an agent's percepts before Jason's belief update.
 *
 * <pre>
 * agents: miner [lynceus="miner.toml"] agentArchClass lynceus.FilterArch;
 * </pre>
 *
 * <p>List it after an architecture that adds percepts, and before one that consumes them.
 */
public final class FilterArch extends AgArch {
  private static final long serialVersionUID = 1L;

  /** Null without a model, after stopping, and in a serialized snapshot. */
  private transient volatile Corrector corrector;

  private final transient ActionWatch actions = new ActionWatch();
  private final transient Bypass bypass = new Bypass();
  private final transient CycleMeter meter = new CycleMeter();
  private transient Agent equipped;
  private transient Future<?> alarm;
  private transient Runnable atExit;
  private transient volatile boolean refused;
  private transient boolean hasComplained;
  private transient boolean hasSoughtWriters;

  /** Null unless an architecture writes percepts to the belief base itself. */
  private transient DirectPercepts direct;

  /** Jason calls this. */
  public FilterArch() {}

  /** The architecture of the agent that runs {@code ts}, or null if it has none of ours. */
  static FilterArch of(TransitionSystem ts) {
    for (AgArch arch = ts.getAgArch().getFirstAgArch(); arch != null; arch = arch.getNextAgArch()) {
      if (arch instanceof FilterArch ours) {
        return ours;
      }
    }
    return null;
  }

  /** The filters of the agent that runs {@code ts}; an error if it has none. */
  static Corrector correctorOf(TransitionSystem ts) {
    FilterArch arch = of(ts);
    Corrector corrector = arch == null ? null : arch.corrector;
    if (corrector == null) {
      throw new LynceusException(
          LynceusException.Code.INPUT,
          "this agent has no filters; give it [lynceus=\"MODEL.toml\"] agentArchClass"
              + " lynceus.FilterArch");
    }
    return corrector;
  }

  /** Null if the agent has no filters. */
  Corrector corrector() {
    return corrector;
  }

  CycleMeter meter() {
    return meter;
  }

  @Override
  public void init() {
    Settings settings = Options.of(getTS());
    String model = settings.getUserParameter(Options.MODEL);
    String recordFolder = settings.getUserParameter(Options.RECORD);
    try {
      Options.check(settings);
      equip(getTS().getAg());
      if (model == null && recordFolder == null) {
        logger()
            .warning(
                "Lynceus: this agent has no [lynceus=\"MODEL.toml\"] option, so its percepts pass"
                    + " uncorrected.");
        return;
      }
      corrector = new Corrector(model, getAgName(), recordFolder, logger());
      CloneAgent.inherit(corrector);
      setAlarm();
      if (recordFolder != null || wantsSummary()) {
        atExit = this::finish;
        Background.atExit(atExit);
      }
    } catch (RuntimeException | LinkageError failure) {
      refuse(failure instanceof LynceusException ? failure.getMessage() : failure.toString());
    }
  }

  /** Jason would only log an exception from {@link #init}, and run the agent unfiltered. */
  private void refuse(String reason) {
    refused = true;
    String name = getAgName();
    logger().severe("Lynceus: agent " + name + " does not start: " + reason);
    getTS().getC().clearEvents();
    if (innermost() instanceof LocalAgArch local) {
      local.stopAg();
    }
    // The infrastructure lists the agent only after this returns.
    Background.TIMER.schedule(
        () -> RuntimeServicesFactory.get().killAgent(name, "lynceus", 0),
        500,
        TimeUnit.MILLISECONDS);
  }

  /** Makes the agents that this one creates or clones filtered as it is. */
  private void equip(Agent agent) {
    equipped = agent;
    create_agent.install(agent);
    CloneAgent.install(agent);
  }

  /** An idle agent hardly perceives, and a pooled one never, so a periodic clock has to wake it. */
  synchronized void setAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
    }
    long periodMicros = corrector == null ? 0 : corrector.periodMicros();
    if (periodMicros > 0) {
      long micros = Math.max(periodMicros, 1000);
      alarm =
          Background.TIMER.scheduleAtFixedRate(
              this::wakeUpSense, micros, micros, TimeUnit.MICROSECONDS);
    }
  }

  /**
   * An exception from here would make Jason erase the agent's intentions, so none of ours leaves.
   */
  @Override
  public Collection<Literal> perceive() {
    Corrector filters = corrector;
    if (refused) {
      return null;
    } else if (filters == null) {
      return super.perceive();
    }
    if (!hasSoughtWriters && !seekWriters(filters)) {
      return null;
    }
    return direct == null
        ? correctOrPass(filters, super.perceive())
        : direct.publish(correctOrPass(filters, direct.gather(super::perceive)));
  }

  /** Not in {@link #init}, since the architectures outside ours start after it. */
  private boolean seekWriters(Corrector filters) {
    hasSoughtWriters = true;
    try {
      direct = DirectPercepts.attach(this, filters);
    } catch (LynceusException failure) {
      refuse(failure.getMessage());
    }
    return !refused;
  }

  private List<Literal> correctOrPass(Corrector filters, Collection<Literal> percepts) {
    try {
      return correct(filters, percepts);
    } catch (RuntimeException | StackOverflowError failure) {
      complain(failure);
      return percepts == null || corrector == null ? null : new ArrayList<>(percepts);
    }
  }

  private List<Literal> correct(Corrector filters, Collection<Literal> percepts) {
    if (actions.isWatching()) {
      actions.reportEnded(getTS().getC(), filters);
    }
    if (bypass.isDue()) {
      bypass.look(getTS().getAg().getBB(), filters, logger());
    }
    List<Literal> corrected = filters.update(percepts);
    if (percepts == null) {
      return corrected;
    }
    meter.frame();
    // A plan may have removed a percept, and Jason's own update would put it back.
    return corrected == null && !believesAtLeast(filters.latestSize())
        ? filters.latest()
        : corrected;
  }

  private boolean believesAtLeast(int percepts) {
    Iterator<Literal> each = getTS().getAg().getBB().getPercepts();
    for (int missing = percepts; missing > 0; missing--) {
      if (each == null || !each.hasNext()) {
        return false;
      }
      each.next();
    }
    return true;
  }

  @Override
  public void act(ActionExec action) {
    Corrector filters = corrector;
    if (filters != null && filters.usesActions()) {
      try {
        actions.started(action, filters);
      } catch (RuntimeException | StackOverflowError failure) {
        complain(failure);
      }
    }
    super.act(action);
  }

  private void complain(Throwable failure) {
    // Stopping, from another thread, may close the filters in the middle of a cycle.
    if (corrector != null && !hasComplained) {
      hasComplained = true;
      logger().log(Level.SEVERE, "Lynceus: a frame passed uncorrected, and others may.", failure);
    }
  }

  @Override
  public void reasoningCycleStarting() {
    if (getTS().getAg() != equipped) {
      equip(getTS().getAg());
    }
    meter.cycleStarting();
    super.reasoningCycleStarting();
  }

  @Override
  public void reasoningCycleFinished() {
    super.reasoningCycleFinished();
    meter.cycleFinished();
  }

  @Override
  public boolean isRunning() {
    return !refused && super.isRunning();
  }

  /** Taking a snapshot gives the agent a new transition system, and tells only the innermost. */
  @Override
  public TransitionSystem getTS() {
    AgArch innermost = innermost();
    return innermost == this ? super.getTS() : innermost.getTS();
  }

  private AgArch innermost() {
    AgArch arch = this;
    while (arch.getNextAgArch() != null) {
      arch = arch.getNextAgArch();
    }
    return arch;
  }

  /** Adds each filter's latency to what the mind inspector shows. */
  @Override
  public synchronized Map<String, Object> getStatus() {
    Map<String, Object> status = super.getStatus();
    for (Timing timing : corrector == null ? List.<Timing>of() : corrector.timings()) {
      status.put("lynceus." + timing.name(), meter.describe(timing));
    }
    return status;
  }

  @Override
  public void stop() {
    finish();
    super.stop();
  }

  private synchronized void finish() {
    Corrector filters = corrector;
    if (filters == null) {
      return;
    }
    corrector = null;
    setAlarm();
    if (atExit != null) {
      Background.cancel(atExit);
    }
    try (filters) {
      for (Timing timing : wantsSummary() ? filters.timings() : List.<Timing>of()) {
        // The JVM may be exiting, and its logging closed.
        System.err.println(
            "["
                + getAgName()
                + "] Lynceus latency, "
                + timing.name()
                + ": "
                + meter.describe(timing));
      }
    }
  }

  private boolean wantsSummary() {
    return Boolean.parseBoolean(getTS().getSettings().getUserParameter(Options.SUMMARY));
  }

  private Logger logger() {
    return getTS().getLogger();
  }
}
