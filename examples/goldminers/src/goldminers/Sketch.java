package goldminers;

import jason.asSemantics.Agent;
import jason.asSyntax.Literal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A map in the marks of mine.txt, which prints as a JSON list of rows. */
final class Sketch {
  private final char[][] rows;

  private Sketch(World world) {
    rows = new char[world.height][world.width];
    for (char[] row : rows) {
      Arrays.fill(row, '.');
    }
    mark(world.depot(), 'D');
  }

  /** The obstacles and the gold as they are. */
  static Sketch ofGround(World world) {
    var sketch = new Sketch(world);
    for (int y = 0; y < world.height; y++) {
      for (int x = 0; x < world.width; x++) {
        var place = new Place(x, y);
        switch (world.ground(place)) {
          case OBSTACLE -> sketch.mark(place, '#');
          case GOLD -> sketch.mark(place, '$');
          default -> {}
        }
      }
    }
    return sketch;
  }

  /** The obstacles and the gold that any of the agents believes in. */
  static Sketch ofBeliefs(World world, List<Agent> agents) {
    var sketch = new Sketch(world);
    sketch.markBeliefs(agents, "gold", '$');
    sketch.markBeliefs(agents, "obstacle", '#');
    return sketch;
  }

  private void markBeliefs(List<Agent> agents, String functor, char mark) {
    for (Agent agent : agents) {
      for (Literal belief : Beliefs.of(agent, functor, 2)) {
        mark(Place.of(belief), mark);
      }
    }
  }

  private void mark(Place place, char mark) {
    rows[place.y()][place.x()] = mark;
  }

  @Override
  public String toString() {
    return Arrays.stream(rows).map(String::new).collect(Collectors.joining("\", \"", "[\"", "\"]"));
  }
}
