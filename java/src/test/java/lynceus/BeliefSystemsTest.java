package lynceus;

import static lynceus.JasonSystem.said;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Degrees of belief in whole Jason systems, run from the packaged jar. */
class BeliefSystemsTest {
  @TempDir Path folder;

  @Test
  void theChiefOfTheBombExampleCrossesByTheSafeRoute() throws Exception {
    String output = JasonSystem.example("bombs", folder).runProject("bombs.mas2j");
    List<String> said = said("chief", output);
    assertEquals(
        List.of("Taking the south route.", "Across."),
        said.subList(said.size() - 2, said.size()),
        output);
    assertTrue(said.contains("The south route may be safe. Ann will look."), output);
    // Nobody sure has been at 5: this follows from the informer's word, once 7 is found clear.
    assertTrue(said.stream().anyMatch(line -> line.startsWith("A bomb at 5")), output);
  }

  @Test
  void degreesTravelInMessagesAndBadOnesStopNobody() throws Exception {
    String output =
        new JasonSystem(folder)
            .file(
                "ann.asl",
                """
                own[degree(0.6)]. own[degree(0.5)].
                !go.
                +!go <- .send(bob, tell, b[degree(0.7)]); .send(bob, tell, b[degree(0.7)]);
                        .send(bob, tell, [x[degree(7)], y[degree(0.9)]]);
                        .send(bob, tell, b[degree(high)]);
                        .send(bob, tell, z[degree(0.2)]); .send(bob, untell, z);
                        .send(bob, achieve, report).
                """)
            .file(
                "bob.asl",
                """
                +!report <- .send(ann, askOne, own, Reply); +Reply;
                    for (.member(F, [b, x, y, z, own, early]) & lynceus.bel(F, B)) { .print(F, " ", B) };
                    .stopMAS.
                """)
            .run(
                """
                agents: ann beliefBaseClass lynceus.UncertainBB;
                  bob [beliefs="early[degree(0.5)], early[degree(0.5)]"] beliefBaseClass lynceus.UncertainBB;
                """);
    List<String> said = said("bob", output);
    assertTrue(output.contains("the degree is 7") && output.contains("the degree is high"), output);
    assertEquals(
        List.of("b 0.7", "x 0", "y 0.9", "z 0", "own 0.8", "early 0.75"),
        said.subList(2, said.size()),
        output);
  }

  @Test
  void aFiltersPosteriorIsEvidenceFromPercept() throws Exception {
    String output =
        new JasonSystem(folder)
            .file("frames.txt", "cell(1,gold)\n")
            .file(
                "model.toml",
                """
                clock = "step(_)"
                [filter.cells]
                plugin = "dbn"
                percept = "cell(X, V)"
                value = "V"
                values = ["empty", "obstacle", "gold", "miner"]
                noise = 0.3
                change = 0
                """)
            .file(
                "ann.asl",
                """
                rich :- cell(_, gold).
                +step(0) <- !say(cell(1,gold)); !say(cell(1,gold) | cell(1,miner));
                    !say(~cell(1,empty)); !say(cell(1,gold) & cell(1,empty)); !say(rich);
                    lynceus.why(cell(1,gold), [evidence(_, _, Source)]); .print(Source);
                    lynceus.believe(~cell(1,gold) | dig, 1); !say(dig);
                    +cell(1,empty)[degree(0.5), source(bob)]; !say(cell(1,gold));
                    .findall(V, cell(1,V), Seen); .print(Seen);
                    .stopMAS.
                +!say(F) <- lynceus.bel(F, B); .print(math.round(1000 * B)).
                """)
            .run(
                """
                environment: lynceus.ScriptedWorld
                agents: ann [lynceus="model.toml"] agentArchClass lynceus.FilterArch
                  beliefBaseClass lynceus.UncertainBB;
                """);
    // Bob's report leaves 0.7 * 0.5 of 1 - 0.9 * 0.5.
    assertEquals(
        List.of("700", "800", "900", "0", "700", "percept", "700", "636", "[gold]"),
        said("ann", output),
        output);
  }

  @Test
  void aCloneHasEvidenceOfItsOwnAndHearsItsEvents() throws Exception {
    String output =
        new JasonSystem(folder)
            .file(
                "ann.asl",
                """
                !go.
                +!go <- lynceus.believe(~rain | wet, 0.9); +faint[degree(0.2)];
                    .clone("twin"); .send(twin, tell, rain[degree(0.8)]).
                +wet[degree(D)] <- .abolish(faint); lynceus.bel(faint, F); .print(D, " ", F);
                    .send(ann, achieve, report).
                +!report <- lynceus.bel(wet, W); lynceus.bel(faint, F); .print(W, " ", F); .stopMAS.
                """)
            .run(
                "agents: ann beliefBaseClass lynceus.UncertainBB(\"jason.bb.DefaultBeliefBase\");");
    assertEquals(List.of("0.72 0"), said("twin", output), output);
    assertEquals(List.of("0 0.2"), said("ann", output), output);
  }
}
