package lynceus;

/** What new evidence does to its source's earlier word on the subject; in the native order. */
enum Stance {
  REPLACE,
  ACCUMULATE,
  /** Replaces all but other plain beliefs, since Jason keeps {@code p} beside {@code ~p}. */
  PLAIN
}
