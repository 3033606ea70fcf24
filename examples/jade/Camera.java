import jason.architecture.AgArch;
import jason.asSemantics.ActionExec;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Literal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The camera on this agent's machine. It plays back the agent's option {@code frames}. */
public class Camera extends AgArch {
  private static final long serialVersionUID = 1L;

  private String[] frames;
  private int shown;

  @Override
  public void init() {
    frames = getTS().getSettings().getUserParameter("frames").split(" ");
  }

  @Override
  public Collection<Literal> perceive() {
    List<Literal> percepts = new ArrayList<>();
    percepts.add(ASSyntax.createLiteral("sky", ASSyntax.createAtom(frames[shown])));
    percepts.add(ASSyntax.createLiteral("frame", ASSyntax.createNumber(shown)));
    if (shown == frames.length - 1) {
      percepts.add(ASSyntax.createLiteral("last_frame"));
    }
    return percepts;
  }

  /** The only action is {@code next_frame}. */
  @Override
  public void act(ActionExec action) {
    shown = Math.min(shown + 1, frames.length - 1);
    action.setResult(true);
    actionExecuted(action);
  }
}
