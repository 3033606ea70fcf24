package lynceus;

import static lynceus.JasonSystem.said;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Jason systems whose agents have the filter. */
class FilterArchTest {
  static final String WORLD = "environment: lynceus.ScriptedWorld\n";
  static final String FILTERED = " [lynceus=\"model.toml\"] agentArchClass lynceus.FilterArch";
  static final String MODEL =
      """
      clock = "step(_)"
      [filter.cells]
      plugin = "dbn"
      percept = "cell(X, Content)"
      value = "Content"
      values = ["empty", "obstacle", "gold", "miner"]
      noise = 0.1
      change = 0
      """;
  static final String WATCHER =
      """
      +step(_) : cell(_, C) <- lynceus.confidence(cell(-1, gold), P); .print(C, " ", math.round(1000 * P)); next.
      +end <- .stopMAS.
      """;

  JasonSystem system;

  @BeforeEach
  void writeProject(@TempDir Path folder) throws IOException {
    system = new JasonSystem(folder).file("model.toml", MODEL).file("a.asl", WATCHER);
    system.file("frames.txt", "cell(-1,gold)\ncell(-1,gold)\ncell(-1,empty)\ncell(-1,empty)\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Local", "Local(pool, 2)", "Local(asynch_shared, 2)"})
  void eachAgentHasItsOwnPosteriorDespiteRepeatedAndHalfWrittenFrames(String infrastructure)
      throws Exception {
    system.file("a.asl", WATCHER.replace(".stopMAS", ".send(boss, tell, done)"));
    system.file("boss.asl", "+done : .count(done[source(_)], 2) <- .stopMAS.");
    String output =
        system.run(
            "infrastructure: "
                + infrastructure
                + "\n"
                + WORLD
                + "agents: boss; a"
                + FILTERED
                + " #2;");
    for (String agent : List.of("a1", "a2")) {
      assertEquals(List.of("gold 900", "gold 996", "gold 962", "empty 499"), said(agent, output));
    }
  }

  @Test
  void aCorrectedReadingRaisesNoEvents() throws Exception {
    system.file(
        "a.asl",
        "+step(_) <- next. +cell(X, C) <- .print(X, C). -cell(_, C) <- .print(no, C). +end <-"
            + " .stopMAS.");
    assertEquals(
        List.of("-1gold", "nogold", "-1empty"),
        said("a", system.run(WORLD + "agents: a" + FILTERED + ";")));
  }

  @Test
  void aModelThatDoesNotLoadStopsOnlyItsAgent() throws Exception {
    system
        .file("model.toml", MODEL.replace("noise", "nosie"))
        .file("a.asl", "!go. +!go <- .print(running).");
    system.file("b.asl", "!go. +!go : .all_names([b]) <- .stopMAS. +!go <- .wait(20); !go.");
    String output = system.run(WORLD + "agents: a" + FILTERED + "; b;");
    assertEquals(
        List.of("Lynceus: agent a does not start: unknown key `nosie`; did you mean `noise`?"),
        said("a", output));
    assertTrue(output.contains("model.toml:7:1"), output);
  }

  /** Adds a subclass to the project, and returns its name. */
  private String own(String name, String parent, String body) throws IOException {
    system.compile(
        name,
        "public class %s extends %s { static final long serialVersionUID = 1; %s }"
            .formatted(name, parent, body));
    return name;
  }

  /**
   * An architecture that calls {@code method} of each frame, with a percept of the filtered kind.
   */
  private String architecture(String name, String method) throws IOException {
    String body =
        """
        @Override public java.util.Collection<jason.asSyntax.Literal> perceive() {
          var percepts = super.perceive();
          if (percepts != null) { percepts.%s(jason.asSyntax.Literal.parseLiteral("cell(7,miner)")); }
          return percepts;
        }
        """;
    return " agentArchClass " + own(name, "jason.architecture.AgArch", body.formatted(method));
  }

  @Test
  void worksBesideTheUsersOwnClasses() throws Exception {
    system.file(
        "a.asl",
        WATCHER.replace(
            "+end <-",
            "+end <- lynceus.confidence(cell(7, miner), P); if (P > 0.999) { .print(sure) };"));
    String architectures =
        architecture("Adds", "add")
            + " agentArchClass lynceus.FilterArch"
            + architecture("Consumes", "remove");
    String others =
        " agentClass "
            + own("OwnAgent", "jason.asSemantics.Agent", "")
            + " beliefBaseClass "
            + own("OwnBase", "jason.bb.DefaultBeliefBase", "");
    String output =
        system.run(WORLD + "agents: a [lynceus=\"model.toml\"]" + architectures + others + ";");
    assertEquals(
        List.of("gold 900", "gold 996", "gold 962", "empty 499", "sure"), said("a", output));
  }

  @Test
  void aPerceptThatBypassesTheFilterIsReportedOnce() throws Exception {
    String output = system.run(WORLD + "agents: a" + FILTERED + architecture("Adds", "add") + ";");
    assertEquals(
        1,
        said("a", output).stream()
            .filter(line -> line.contains("cell(7,miner)[source(percept)] reached"))
            .count(),
        output);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Local", "Local(pool, 2)", "Local(asynch_shared, 2)"})
  void actionsCountByTheirResultsAndARecordingReplaysToWhatWasBelieved(String infrastructure)
      throws Exception {
    String rule =
        "[[filter.cells.on]]\naction = '%s'\nwhen = 'at(X)'\nbecomes = { gold = 'empty' }\n";
    system.file(
        "model.toml", MODEL + "hold = 9\n" + rule.formatted("pick") + rule.formatted("slip"));
    system.file("frames.txt", "at(1), cell(1,gold), cell(2,gold)\nat(2)\nat(3)\nat(3)\n");
    system.file(
        "a.asl",
        """
        !mine.
        +!mine <- .wait(step(0)); slip.
        -!mine <- .wait(step(1)); pick; .wait(step(2)); next; .wait(step(3));
                  .findall(cell(X, C), cell(X, C), Cells); .sort(Cells, Sorted); .print(Sorted); .stopMAS.
        """);
    String options =
        " [lynceus=\"model.toml\", lynceus_record=\"log\"] agentArchClass lynceus.FilterArch;";
    String output =
        system.run("infrastructure: " + infrastructure + "\n" + WORLD + "agents: a" + options);
    assertEquals(List.of("[cell(1,gold),cell(2,empty)]"), said("a", output));

    assertTrue(
        Files.readString(system.folder.resolve("log/a.jsonl")).contains("\"failed\":[\"slip\"]"));
    List<String> replayed = system.lynceus("replay", "model.toml", "log/a.jsonl").lines().toList();
    assertEquals(
        "{\"percepts\":[\"at(3)\",\"step(3)\",\"cell(1,gold)\",\"cell(2,empty)\"]}",
        replayed.get(replayed.size() - 1));
  }

  @Test
  void aPeriodicClockWakesAPooledAgentToReadTheStandingFrame() throws Exception {
    system.compile(
        "Still",
        """
        public class Still extends jason.environment.Environment {
          @Override public void init(String[] args) { addPercept(jason.asSyntax.Literal.parseLiteral("cell(1,gold)")); }
        }
        """);
    system.file(
        "model.toml",
        MODEL.replace("\"step(_)\"", "{ every = \"10ms\" }") + "min_confidence = 0.999999999\n");
    system.file(
        "a.asl",
        "+cell(1, C) <- lynceus.latency(cells, P50, _, Max); if (P50 > 0 & Max >= P50) { .print(C)"
            + " }; .stopMAS.");
    assertEquals(
        List.of("gold"),
        said(
            "a",
            system.run(
                "infrastructure: Local(pool, 1)\nenvironment: Still\nagents: a" + FILTERED + ";")));
  }

  @Test
  void reloadKeepsUnchangedFiltersAndTheOldModelAfterAnError() throws Exception {
    String edited = MODEL.replace('"', '\'').replace("\n", "\\n");
    system.file(
        "a.asl",
        """
        +step(1) <- !edit("clock = 7"); !edit("# a comment\\n%s"); !edit("%smin_confidence = 0.5"); .stopMAS.
        +step(_) <- next.
        +!edit(Model) <- write("model.toml", Model); lynceus.reload; !show(reloaded).
        -!edit(_)[error(model)] <- !show(kept).
        +!show(What) <- lynceus.confidence(cell(-1, gold), P); .print(What, " ", math.round(1000 * P)).
        """
            .formatted(edited, edited));
    assertEquals(
        List.of("kept 996", "reloaded 996", "reloaded 250"),
        said("a", system.run(WORLD + "agents: a" + FILTERED + ";")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Local", "Local(pool, 2)", "Local(asynch_shared, 2)"})
  void createdAndClonedAgentsAreFilteredLikeTheirParent(String infrastructure) throws Exception {
    system.file("other.toml", MODEL.replace("0.1", "0.4"));
    system.file(
        "a.asl",
        """
        +step(0) : not started <- +started; next.
        +step(1) <- .create_agent(child, "b.asl"); .create_agent(other, "b.asl", [lynceus("other.toml")]); .clone("twin").
        +step(0) <- lynceus.confidence(cell(-1, gold), P); .print(math.round(1000 * P)); .send(a, tell, done).
        +done : .count(done[source(_)], 3) <- .stopMAS.
        """);
    system.file(
        "b.asl",
        "+step(0) <- lynceus.confidence(cell(-1, gold), P); .print(math.round(1000 * P)); .send(a,"
            + " tell, done).");
    String output =
        system.run(
            "infrastructure: " + infrastructure + "\n" + WORLD + "agents: a" + FILTERED + ";");
    assertEquals(List.of("900"), said("child", output), output);
    assertEquals(List.of("600"), said("other", output), output);
    assertEquals(List.of("1000"), said("twin", output), output);
  }

  @Test
  void anAgentStaysFilteredAfterItsSnapshotIsTaken() throws Exception {
    system.compile(
        "Snapshots",
        """
        public class Snapshots extends lynceus.ScriptedWorld {
          public Snapshots() throws Exception {}
          @Override public synchronized boolean executeAction(String agent, jason.asSyntax.Structure action) {
            try (var out = new java.io.ObjectOutputStream(java.io.OutputStream.nullOutputStream())) {
              if (action.getFunctor().equals("snapshot")) {
                out.writeObject(jason.runtime.RuntimeServicesFactory.get().getAgentSnapshot(agent));
              }
            } catch (java.io.IOException failure) {
              System.out.println("[a] " + failure);
            }
            return super.executeAction(agent, action);
          }
        }
        """);
    system.file("a.asl", "+step(0) <- snapshot.\n" + WATCHER);
    assertEquals(
        List.of("gold 996", "gold 962", "empty 499"),
        said("a", system.run("environment: Snapshots\nagents: a" + FILTERED + ";")));
  }
}
