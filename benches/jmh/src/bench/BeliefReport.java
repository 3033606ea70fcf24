package bench;

import jason.architecture.AgArch;
import jason.asSemantics.Agent;
import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Literal;
import jason.asSyntax.LogicalFormula;
import jason.mas2j.ClassParameters;
import jason.runtime.Settings;
import jason.util.Config;
import java.io.StringReader;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** {@code UncertainBB} beside Jason's default belief base. */
@State(Scope.Thread)
public class BeliefReport {
  private static final String DEFAULT = "jason.bb.DefaultBeliefBase";
  private static final String OURS = "lynceus.UncertainBB";

  /** Perceives, tests, adds and removes beliefs, and uses no degree. */
  private static final String PLAIN_PROGRAM =
      """
      count(0). !work.
      rich :- cell(_, _, gold).
      +!work : count(N) & (rich | true) <- -+count(N + 1); +seen(N); -seen(N); !!work.
      """;

  @Param({DEFAULT, OURS})
  String base;

  private TransitionSystem working;
  private Agent asked;
  private LogicalFormula question;

  @Setup
  public void createAgents() throws Exception {
    working = agent(PLAIN_PROGRAM).getTS();
    // The plain base holds nothing else of its kind to search through, which favours it.
    asked = agent("bomb(3)[degree(0.7)].");
    question = ASSyntax.parseFormula(base.equals(OURS) ? "lynceus.bel(bomb(3), B)" : "bomb(3)");
  }

  private Agent agent(String program) throws Exception {
    Config.get().put(Config.START_WEB_MI, "false");
    ClassParameters beliefs = new ClassParameters(base);
    Agent agent = Agent.create(new Body(), Agent.class.getName(), beliefs, null, new Settings());
    agent.parseAS(new StringReader(program), "program");
    agent.addInitialBelsInBB();
    agent.addInitialGoalsInTS();
    return agent;
  }

  @Benchmark
  public void cycle() {
    working.reasoningCycle();
  }

  @Benchmark
  public Unifier ask() {
    return question.logicalConsequence(asked, new Unifier()).next();
  }

  /** Gives a new frame of 12 percepts in every tenth cycle, so that its events get handled. */
  private static final class Body extends AgArch {
    private static final long serialVersionUID = 1L;
    private final transient List<List<Literal>> frames = Miner.frames(12);
    private long cycles;

    @Override
    public Collection<Literal> perceive() {
      return ++cycles % 10 == 0 ? frames.get((int) (cycles / 10 % frames.size())) : null;
    }
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, Double> nanos = Rows.jmh(BeliefReport.class);
    Rows.row(
        "`lynceus.bel`",
        "an atom",
        nanos.get("ask " + OURS),
        "a plain `?b`",
        nanos.get("ask " + DEFAULT),
        0.5);
    Rows.row(
        "A cycle under `UncertainBB`",
        "no degrees",
        nanos.get("cycle " + OURS),
        "Jason's default base",
        nanos.get("cycle " + DEFAULT),
        1 / 1.05);
  }
}
