package goldminers;

import jason.asSemantics.Agent;
import jason.asSemantics.DefaultInternalAction;
import jason.asSemantics.TransitionSystem;
import jason.asSemantics.Unifier;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Atom;
import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;

/**
 * {@code goldminers.route(Places, Nearest, Distance, Move)}: of a list of {@code at(X, Y)}, the
 * nearest by a shortest path around the obstacles that the agent believes in, and the first move on
 * that path. It also goes round the miners in view; where only they bar the way, Move is {@code
 * blocked}. It fails if no place can be reached.
 */
public final class route extends DefaultInternalAction {
  private static final long serialVersionUID = 1L;
  private static final Atom[] MOVES = {
    new Atom("up"), new Atom("left"), new Atom("down"), new Atom("right")
  };

  private record Route(Term place, int distance, Atom move) {}

  /** Jason makes internal actions by name. */
  public route() {}

  @Override
  public Object execute(TransitionSystem ts, Unifier unifier, Term[] args) {
    ListTerm places = (ListTerm) args[0];
    if (places.isEmpty()) {
      return false;
    }
    Route route = search(ts.getAg(), places, true);
    Atom move = route == null ? new Atom("blocked") : route.move();
    if (route == null) {
      route = search(ts.getAg(), places, false);
    }
    return route != null
        && unifier.unifies(args[1], route.place())
        && unifier.unifies(args[2], ASSyntax.createNumber(route.distance()))
        && unifier.unifies(args[3], move);
  }

  /** Breadth first, which finds the nearest of many places in one search. */
  private static Route search(Agent agent, ListTerm places, boolean avoidMiners) {
    Place size = Beliefs.only(agent, "size");
    int width = size.x();
    int cells = width * size.y();
    Term[] wanted = new Term[cells];
    for (Term place : places) {
      wanted[index(Place.of((Literal) place), width)] = place;
    }
    boolean[] closed = new boolean[cells];
    for (Literal obstacle : Beliefs.of(agent, "obstacle", 2)) {
      closed[index(Place.of(obstacle), width)] = true;
    }
    for (Literal cell : Beliefs.of(agent, "cell", 3)) {
      if (avoidMiners && cell.getTerm(2).equals(Content.MINER.atom)) {
        closed[index(Place.of(cell), width)] = true;
      }
    }

    int start = index(Beliefs.only(agent, "pos"), width);
    int[] offsets = {-width, -1, width, 1};
    int[] queue = new int[cells];
    int[] distance = new int[cells];
    Atom[] firstMove = new Atom[cells];
    firstMove[start] = new Atom("skip");
    closed[start] = true;
    queue[0] = start;
    for (int head = 0, tail = 1; head < tail; head++) {
      int cell = queue[head];
      if (wanted[cell] != null) {
        return new Route(wanted[cell], distance[cell], firstMove[cell]);
      }
      int column = cell % width;
      for (int move = 0; move < MOVES.length; move++) {
        int next = cell + offsets[move];
        boolean offTheSide =
            offsets[move] == -1 && column == 0 || offsets[move] == 1 && column == width - 1;
        if (!offTheSide && next >= 0 && next < cells && !closed[next]) {
          closed[next] = true;
          distance[next] = distance[cell] + 1;
          firstMove[next] = cell == start ? MOVES[move] : firstMove[cell];
          queue[tail++] = next;
        }
      }
    }
    return null;
  }

  private static int index(Place place, int width) {
    return place.y() * width + place.x();
  }
}
