package lynceus;

import java.nio.ByteBuffer;

/** The native methods that all sessions have. Call {@link NativeLibrary#load} first. */
final class Native {
  private Native() {}

  /** Gives a session its buffer, and puts the last reply into it. */
  static native void attach(long session, ByteBuffer buffer);

  static native int intern(long session, String name);

  static native String name(long session, int symbol);

  static native void close(long session);

  static native int openSessions();

  /** Runs the command line, and returns its exit code. */
  static native int command(String[] arguments);

  /** Called from native code. */
  static void fail(String code, String message) {
    throw new LynceusException(LynceusException.Code.valueOf(code), message);
  }
}
