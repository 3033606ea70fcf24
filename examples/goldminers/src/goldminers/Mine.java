package goldminers;

import static jason.asSyntax.ASSyntax.createLiteral;
import static jason.asSyntax.ASSyntax.createNumber;

import goldminers.World.Miner;
import jason.asSyntax.Literal;
import jason.asSyntax.Structure;
import jason.environment.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * The Jason environment. It takes a step once every miner has acted, and adds all that is left to
 * chance: the order of the actions, their failures, omitted cells and misreadings.
 */
public final class Mine extends Environment {
  private record Request(Structure action, Object ticket) {}

  private final Map<String, Request> requests = new HashMap<>();
  private final Map<String, List<Literal>> unreadFrames = new HashMap<>();
  private Runnable atTheEnd = this::stopJason;
  private World world;
  private double noise;
  private Random luck;
  private Random misreadings;
  private int steps;
  private int step;

  /** Jason makes the environment by name. */
  public Mine() {}

  /** Takes the map's file, the chance of a misreading, the seed and the number of steps. */
  @Override
  public synchronized void init(String[] args) {
    try {
      world = new World(Files.readString(Path.of(args[0])).strip().lines().toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    noise = Double.parseDouble(args[1]);
    // Random's first draws are alike for seeds that are close together.
    var seeds = new SplittableRandom(Long.parseLong(args[2]));
    luck = new Random(seeds.nextLong());
    misreadings = new Random(seeds.nextLong());
    steps = Integer.parseInt(args[3]);
    publishFrames();
  }

  @Override
  public synchronized Collection<Literal> getPercepts(String name) {
    return unreadFrames.remove(name);
  }

  @Override
  public synchronized void scheduleAction(String name, Structure action, Object ticket) {
    requests.put(name, new Request(action, ticket));
    if (requests.size() == world.miners.size() && !isOver()) {
      takeStep();
    }
  }

  /** Keeps the JVM running after the last step. */
  synchronized void leaveJasonRunning() {
    atTheEnd = () -> {};
  }

  World world() {
    return world;
  }

  synchronized int step() {
    return step;
  }

  synchronized boolean isOver() {
    return step == steps;
  }

  private void takeStep() {
    List<Miner> order = new ArrayList<>(world.miners);
    Collections.shuffle(order, luck);
    for (Miner miner : order) {
      String action = requests.get(miner.name).action().getFunctor();
      if (luck.nextDouble() >= miner.fatigue() || action.equals("drop")) {
        world.apply(miner, action);
      }
    }
    step++;
    publishFrames();
    for (Miner miner : world.miners) {
      // Nobody is told of a failure.
      Request request = requests.remove(miner.name);
      getEnvironmentInfraTier()
          .actionExecuted(miner.name, request.action(), true, request.ticket());
    }
    if (isOver()) {
      atTheEnd.run();
    }
  }

  private void stopJason() {
    getLogger()
        .info(
            "After %s steps: team %s, opponents %s"
                .formatted(step, world.score(false), world.score(true)));
    try {
      getEnvironmentInfraTier().getRuntimeServices().stopMAS();
    } catch (Exception e) {
      throw new IllegalStateException("Jason does not stop", e);
    }
  }

  private void publishFrames() {
    for (Miner miner : world.miners) {
      List<Literal> frame = new ArrayList<>();
      frame.add(pair("size", world.width, world.height));
      frame.add(pair("depot", world.depot().x(), world.depot().y()));
      frame.add(pair("pos", miner.place.x(), miner.place.y()));
      frame.add(createLiteral("load", createNumber(miner.load)));
      frame.add(createLiteral("steps", createNumber(steps)));
      frame.add(createLiteral("step", createNumber(step)));
      for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
          Place place = miner.place.plus(dx, dy);
          if (luck.nextDouble() >= miner.fatigue() && world.contains(place)) {
            frame.add(pair("cell", place.x(), place.y()).addTerms(read(miner, place).atom));
          }
        }
      }
      unreadFrames.put(miner.name, frame);
    }
  }

  /** The opponents never misread, so they are as hard to beat at every noise. */
  private Content read(Miner miner, Place place) {
    Content truth = world.seenBy(miner, place);
    if (miner.opponent || misreadings.nextDouble() >= noise) {
      return truth;
    }
    Content[] all = Content.values();
    return all[(truth.ordinal() + 1 + misreadings.nextInt(all.length - 1)) % all.length];
  }

  private static Literal pair(String functor, int x, int y) {
    return createLiteral(functor, createNumber(x), createNumber(y));
  }
}
