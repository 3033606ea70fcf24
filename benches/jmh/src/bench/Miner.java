package bench;

import jason.architecture.AgArch;
import jason.asSemantics.Agent;
import jason.asSemantics.TransitionSystem;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Literal;
import jason.runtime.Settings;
import jason.util.Config;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;

/** A real Jason agent that stands still, and is handed a new frame in each cycle. */
final class Miner {
  static final String MODEL = "../miner.toml";
  private static final String[] CONTENTS = {"empty", "obstacle", "gold", "miner"};
  private static final int[] TRUTH = {0, 0, 1, 0, 0, 2, 0};

  private Miner() {}

  /** Frames of cells, a tenth of them misread, and three percepts that are not filtered. */
  static List<List<Literal>> frames(int percepts) {
    Random random = new Random(percepts);
    int side = (int) Math.ceil(Math.sqrt(percepts - 3));
    List<List<Literal>> frames = new ArrayList<>();
    for (int step = 0; step < Math.max(16, 3000 / percepts); step++) {
      List<Literal> frame = new ArrayList<>();
      for (int cell = 0; cell < percepts - 3; cell++) {
        int error = random.nextInt(10) == 0 ? 1 + random.nextInt(3) : 0;
        frame.add(
            ASSyntax.createLiteral(
                "cell",
                ASSyntax.createNumber(cell / side),
                ASSyntax.createNumber(cell % side),
                ASSyntax.createAtom(
                    CONTENTS[(TRUTH[cell % TRUTH.length] + error) % CONTENTS.length])));
      }
      frame.add(Literal.parseLiteral("pos(1,1)"));
      frame.add(Literal.parseLiteral("carrying(2)"));
      frame.add(Literal.parseLiteral("step(" + step + ")"));
      frames.add(frame);
    }
    return frames;
  }

  /** An agent with {@code program}, which is given {@code frames} in turn. */
  static TransitionSystem agent(List<List<Literal>> frames, String program, boolean filtered)
      throws Exception {
    Config.get().put(Config.START_WEB_MI, "false");
    AgArch sensors = new Sensors(frames);
    Settings settings = new Settings();
    settings.addOption("lynceus", MODEL);
    Agent agent = Agent.create(sensors, Agent.class.getName(), null, null, settings);
    agent.parseAS(new StringReader(program), "miner");
    sensors.createCustomArchs(filtered ? List.of("lynceus.FilterArch") : List.of());
    return agent.getTS();
  }

  private static final class Sensors extends AgArch {
    private static final long serialVersionUID = 1L;
    private final transient List<List<Literal>> frames;
    private int next;

    Sensors(List<List<Literal>> frames) {
      this.frames = frames;
    }

    @Override
    public Collection<Literal> perceive() {
      next = next + 1 == frames.size() ? 0 : next + 1;
      return frames.get(next);
    }
  }
}
