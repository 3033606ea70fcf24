package goldminers;

import java.util.ArrayList;
import java.util.List;

/** The state of a match and its rules, with nothing left to chance. */
final class World {
  static final int CAPACITY = 3;

  /** A miner of either side. */
  static final class Miner {
    final String name;
    final boolean opponent;
    Place place;
    int load;
    int delivered;

    Miner(String name, boolean opponent, Place place) {
      this.name = name;
      this.opponent = opponent;
      this.place = place;
    }

    /** The chance that an action fails, and that a cell is left out of a frame. */
    double fatigue() {
      return 0.05 + 0.093 * load;
    }
  }

  final int width;
  final int height;
  final List<Miner> miners = new ArrayList<>();
  private final Content[][] ground;
  private Place depot;

  /** Reads a map: # obstacle, $ gold, D the depot, a one of the team, b an opponent, . empty. */
  World(List<String> rows) {
    height = rows.size();
    width = rows.get(0).length();
    ground = new Content[height][width];
    for (int y = 0; y < height; y++) {
      if (rows.get(y).length() != width) {
        throw new IllegalArgumentException("map line " + (y + 1) + " is not " + width + " wide");
      }
      for (int x = 0; x < width; x++) {
        place(rows.get(y).charAt(x), new Place(x, y));
      }
    }
    if (depot == null) {
      throw new IllegalArgumentException("the map has no depot; mark one cell with D");
    }
  }

  private void place(char mark, Place place) {
    set(place, Content.EMPTY);
    switch (mark) {
      case '#' -> set(place, Content.OBSTACLE);
      case '$' -> set(place, Content.GOLD);
      case 'D' -> depot = place;
      case 'a' -> miners.add(new Miner("miner" + (side(false).size() + 1), false, place));
      case 'b' -> miners.add(new Miner("opponent" + (side(true).size() + 1), true, place));
      case '.' -> {}
      default ->
          throw new IllegalArgumentException(
              "map line " + (place.y() + 1) + " holds '" + mark + "'; use one of . # $ D a b");
    }
  }

  Place depot() {
    return depot;
  }

  List<Miner> side(boolean opponents) {
    return miners.stream().filter(miner -> miner.opponent == opponents).toList();
  }

  int score(boolean opponents) {
    return side(opponents).stream().mapToInt(miner -> miner.delivered).sum();
  }

  boolean contains(Place place) {
    return place.x() >= 0 && place.x() < width && place.y() >= 0 && place.y() < height;
  }

  Content ground(Place place) {
    return ground[place.y()][place.x()];
  }

  /** What a perfect sensor shows. Other miners hide the ground; the viewer does not. */
  Content seenBy(Miner viewer, Place place) {
    for (Miner miner : miners) {
      if (miner != viewer && miner.place.equals(place)) {
        return Content.MINER;
      }
    }
    return ground(place);
  }

  /** Carries out an action. One that is not possible does nothing. */
  void apply(Miner miner, String action) {
    switch (action) {
      case "up" -> move(miner, 0, -1);
      case "down" -> move(miner, 0, 1);
      case "left" -> move(miner, -1, 0);
      case "right" -> move(miner, 1, 0);
      case "pick" -> pick(miner);
      case "drop" -> drop(miner);
      case "skip" -> {}
      default -> throw new IllegalArgumentException(miner.name + " cannot " + action);
    }
  }

  private void move(Miner miner, int dx, int dy) {
    Place next = miner.place.plus(dx, dy);
    if (contains(next)
        && ground(next) != Content.OBSTACLE
        && seenBy(miner, next) != Content.MINER) {
      miner.place = next;
    }
  }

  private void pick(Miner miner) {
    if (ground(miner.place) == Content.GOLD && miner.load < CAPACITY) {
      set(miner.place, Content.EMPTY);
      miner.load++;
    }
  }

  private void drop(Miner miner) {
    if (miner.place.equals(depot)) {
      miner.delivered += miner.load;
      miner.load = 0;
    } else if (miner.load > 0 && ground(miner.place) == Content.EMPTY) {
      set(miner.place, Content.GOLD);
      miner.load--;
    }
  }

  private void set(Place place, Content content) {
    ground[place.y()][place.x()] = content;
  }
}
