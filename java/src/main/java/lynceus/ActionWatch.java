package lynceus;

import jason.asSemantics.ActionExec;
import jason.asSemantics.Circumstance;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * Finds out how an agent's actions end. Jason hands results straight to the infrastructure's
 * architecture, never to ours, so they are looked for in each cycle.
 */
final class ActionWatch {
  /** As {@code REVISABLE_FAILURES} in {@code actions.rs}. */
  private static final int REVISABLE_FAILURES = 16;

  private record Started(ActionExec action, long id) {}

  private final List<Started> running = new ArrayList<>();

  /** An action whose intention was dropped looks failed, but it runs on and may succeed. */
  private final Deque<Started> vanished = new ArrayDeque<>();

  private volatile boolean watching;

  synchronized void started(ActionExec action, Corrector corrector) {
    running.add(new Started(action, corrector.actionStarted(action.getActionTerm())));
    watching = true;
  }

  boolean isWatching() {
    return watching;
  }

  synchronized void reportEnded(Circumstance circumstance, Corrector corrector) {
    for (Iterator<Started> each = vanished.iterator(); each.hasNext(); ) {
      Started started = each.next();
      if (started.action.getResult()) {
        each.remove();
        corrector.actionEnded(started.id, true);
      }
    }
    for (Iterator<Started> each = running.iterator(); each.hasNext(); ) {
      Started started = each.next();
      boolean answered = contains(circumstance.getFeedbackActions(), started.action);
      if (answered || !contains(circumstance.getPendingActions().values(), started.action)) {
        each.remove();
        boolean succeeded = started.action.getResult();
        corrector.actionEnded(started.id, succeeded);
        if (!answered
            && !succeeded
            && vanished.add(started)
            && vanished.size() > REVISABLE_FAILURES) {
          vanished.remove();
        }
      }
    }
    watching = !running.isEmpty() || !vanished.isEmpty();
  }

  /** By identity, since {@code equals} compares only the term. */
  private static boolean contains(Iterable<ActionExec> actions, ActionExec wanted) {
    for (ActionExec action : actions) {
      if (action == wanted) {
        return true;
      }
    }
    return false;
  }
}
