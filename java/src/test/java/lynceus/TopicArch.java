package lynceus;

import jason.RevisionFailedException;
import jason.asSemantics.Agent;
import jason.asSyntax.Literal;
import jason.asSyntax.Trigger;
import java.util.Iterator;

/** Treats the belief base as jason_ros does: a message replaces the beliefs of its kind. */
public class TopicArch extends ScriptedArch {
  private static final long serialVersionUID = 1L;

  @Override
  protected void write(Literal message) throws RevisionFailedException {
    Agent agent = getTS().getAg();
    Iterator<Literal> each = agent.getBB().getCandidateBeliefs(message.getPredicateIndicator());
    while (each != null && each.hasNext()) {
      Literal old = each.next();
      if (!old.equals(message)) {
        each.remove();
        getTS()
            .getC()
            .addExternalEv(new Trigger(Trigger.TEOperator.del, Trigger.TEType.belief, old));
      }
    }
    agent.addBel(message);
  }
}
