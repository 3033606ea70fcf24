package lynceus;

/** The native methods for state files. {@code state.rs} describes the replies. */
final class NativeState {
  /** In place of a request's length. */
  static final int NO_EVIDENCE = -1;

  private NativeState() {}

  static native long open();

  static native void write(long session, String path, byte[] filters, int length);

  static native byte[] read(long session, String path);

  static native int evidence(long session);
}
