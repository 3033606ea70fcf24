package lynceus;

import static org.junit.jupiter.api.Assertions.assertEquals;

import jason.bb.DefaultBeliefBase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A program without degrees, under UncertainBB and under Jason's default base. */
class PlainBeliefsTest {
  private static final int SEEDS = Integer.getInteger("lynceus.seeds", 15);
  private static final int OPERATIONS = 100;
  private static final String RULES = "r(X) :- p(X) & not q(X). p(1). q(2)[colour(red)].";

  @Test
  void randomOperationsGiveTheSameBeliefsEventsAndAnswers() throws Exception {
    compare("true");
  }

  @Test
  void unrelatedEvidenceMakesNoDifference() throws Exception {
    compare("lynceus.believe(elsewhere, 0.3)");
  }

  @Test
  void havingAskedAboutThemMakesNoDifference() throws Exception {
    compare(
        "for (.member(N, [p, q]) & .range(X, 1, 3) & L =.. [N, [X], []]) { lynceus.why(L | n::L, _)"
            + " }");
  }

  private static void compare(String prelude) throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      try (Mind plain = new Mind(new DefaultBeliefBase(), null, RULES);
          Mind ours = new Mind(RULES).run(prelude)) {
        List<String> history = new ArrayList<>();
        for (int step = 0; step < OPERATIONS; step++) {
          String operation = operation(random);
          history.add(operation);
          assertEquals(outcome(plain, operation), outcome(ours, operation), history::toString);
        }
      }
    }
  }

  private static List<Object> outcome(Mind mind, String operation) throws Exception {
    boolean failed = false;
    if (operation.startsWith("see ")) {
      mind.perceive(operation.substring(4));
    } else {
      failed = mind.attempt(operation) != null;
    }
    List<Object> outcome =
        List.of(failed, mind.events(), mind.log(), mind.beliefs(), mind.agent.getBB().size());
    // Jason numbers anonymous variables across agents.
    return outcome.stream().<Object>map(part -> part.toString().replaceAll("_\\d+", "_")).toList();
  }

  private static String operation(Random random) {
    String annotations =
        pick(
            random,
            "",
            "",
            "[source(ann)]",
            "[colour(red)]",
            "[source(ann),source(self)]",
            "[source(percept)]");
    String belief = literal(random, pick(random, "1", "2", "3")) + annotations;
    // Removing a percept by a pattern corrupts the default base's own index of percepts.
    String pattern = literal(random, "X") + annotations.replace("percept", "ann");
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> pick(random, "+", "+", "+>", "+<", "++") + belief;
      case 3, 4 -> pick(random, "-", "--") + belief;
      case 5 -> "-" + pattern + "; .print(X)";
      case 6 -> "-+" + belief.replace("percept", "ann");
      case 7 -> ".abolish(" + pick(random, belief, pattern, "_[source(ann)]") + ")";
      case 8 -> ".findall(X, " + pick(random, pattern, "r(X)") + ", All); .print(All)";
      case 9 -> pick(random, "?" + pattern + "; .print(X)", ".asserta(" + belief + ")");
      default -> {
        List<String> frame = new ArrayList<>();
        while (random.nextInt(4) > 0) {
          frame.add(
              literal(random, pick(random, "1", "2", "3")) + pick(random, "", "[colour(red)]"));
        }
        yield "see " + String.join(",", frame);
      }
    };
  }

  private static String literal(Random random, String argument) {
    return pick(random, "p", "p", "q", "~p", "n::p") + "(" + argument + ")";
  }

  private static String pick(Random random, String... options) {
    return options[random.nextInt(options.length)];
  }
}
