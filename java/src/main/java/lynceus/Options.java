package lynceus;

import jason.asSemantics.TransitionSystem;
import jason.runtime.Settings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The agent options that Lynceus reads. */
final class Options {
  static final String MODEL = "lynceus";
  static final String RECORD = "lynceus_record";
  static final String SUMMARY = "lynceus_summary";
  static final String DIRECT = "lynceus_direct";
  static final List<String> ALL = List.of(MODEL, RECORD, SUMMARY, DIRECT);

  /** JADE drops the settings of an agent made at run time, so they wait here under its name. */
  private static final Map<String, Settings> HANDED_OVER = new ConcurrentHashMap<>();

  private Options() {}

  static void handOver(String agent, Settings settings) {
    HANDED_OVER.put(agent, settings);
  }

  /** The settings of the agent that runs {@code ts}, with any options that were left for it. */
  static Settings of(TransitionSystem ts) {
    Settings left = HANDED_OVER.isEmpty() ? null : HANDED_OVER.remove(ts.getAgArch().getAgName());
    if (left != null) {
      left.getUserParameters().forEach(ts.getSettings()::addOption);
    }
    return ts.getSettings();
  }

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
