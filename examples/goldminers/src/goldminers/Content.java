package goldminers;

import jason.asSyntax.Atom;
import java.util.Locale;

/** What a miner can see in a cell. */
enum Content {
  EMPTY,
  OBSTACLE,
  GOLD,
  MINER;

  final Atom atom = new Atom(name().toLowerCase(Locale.ROOT));
}
