package bench;

import jason.architecture.AgArch;

/** Keeps an agent from sleeping when it has dealt with a frame, so that it asks for the next. */
public final class Awake extends AgArch {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean canSleep() {
    return false;
  }
}
