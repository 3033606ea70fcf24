package lynceus;

import jason.runtime.Settings;
import java.util.List;

/** The agent options that Lynceus reads. */
final class Options {
  static final String MODEL = "lynceus";
  static final String RECORD = "lynceus_record";
  static final String SUMMARY = "lynceus_summary";
  static final List<String> ALL = List.of(MODEL, RECORD, SUMMARY);

  private Options() {}

  /** Refuses an option that is meant for us and is none of ours. */
  static void check(Settings settings) {
    for (String key : settings.getUserParameters().keySet()) {
      if (key.startsWith("lync") && !ALL.contains(key)) {
        throw new LynceusException(
            LynceusException.Code.INPUT,
            "unknown option `" + key + "`; use one of " + String.join(", ", ALL));
      }
    }
  }
}
