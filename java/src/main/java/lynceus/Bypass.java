package lynceus;

import jason.asSyntax.Literal;
import jason.bb.BeliefBase;
import jason.bb.StructureWrapperForLiteral;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;

/** Notices a filtered kind of percept that reaches the belief base by another way. */
final class Bypass {
  private static final long LONGEST_GAP = 1 << 16;

  private long cycles;

  /** The looks get rarer as the run goes on. */
  private long nextLook = 4;

  boolean isDue() {
    return ++cycles == nextLook;
  }

  void look(BeliefBase base, Corrector corrector, Logger logger) {
    nextLook += Math.min(nextLook, LONGEST_GAP);
    Set<StructureWrapperForLiteral> ours = new HashSet<>();
    for (Literal percept : corrector.latest()) {
      ours.add(new StructureWrapperForLiteral(percept));
    }
    List<Literal> others = new ArrayList<>();
    for (Iterator<Literal> each = base.getPercepts(); each != null && each.hasNext(); ) {
      Literal percept = each.next();
      if (!ours.contains(new StructureWrapperForLiteral(percept))) {
        others.add(percept);
      }
    }
    List<Literal> uncorrected = corrector.filtered(others);
    if (!uncorrected.isEmpty()) {
      nextLook = 0;
      logger.warning(
          "Lynceus: "
              + uncorrected.get(0)
              + " reached the belief base without passing the filter. List lynceus.FilterArch after"
              + " the architecture that adds it; if that writes to the belief base itself, add the"
              + " option lynceus_direct=\"true\".");
    }
  }
}
