package lynceus;

import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.Term;

/** A corrected percept that {@link DirectPercepts} keeps up, and Jason's belief update spares. */
final class Published extends LiteralImpl {
  private static final long serialVersionUID = 1L;

  Published(Literal percept) {
    super(percept);
  }

  @Override
  public boolean subjectToBUF() {
    return false;
  }

  /** A belief base stores a copy. */
  @Override
  public Term clone() {
    return new Published(this);
  }
}
