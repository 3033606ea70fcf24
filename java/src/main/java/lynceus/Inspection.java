package lynceus;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import java.util.List;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Shows the evidence in the mind inspector, as beliefs of the namespace {@code lynceus}. */
final class Inspection {
  private static final Atom NAMESPACE = new Atom("lynceus");

  /** The inspector redraws the whole page each time, so it gets the newest pieces only. */
  private static final int MAX_PIECES = 1000;

  private Inspection() {}

  static void append(Ledger ledger, Element beliefs) {
    List<Ledger.Piece> pieces = ledger.calculus.isClosed() ? List.of() : ledger.graded();
    Document document = beliefs.getOwnerDocument();
    Node namespaces = beliefs.getElementsByTagName("namespaces").item(0);
    if (namespaces != null && !pieces.isEmpty()) {
      Element namespace = document.createElement("namespace");
      namespace.setAttribute("id", NAMESPACE.getFunctor());
      namespaces.appendChild(namespace);
    }
    for (Ledger.Piece piece :
        pieces.subList(Math.max(0, pieces.size() - MAX_PIECES), pieces.size())) {
      Literal evidence = piece.toTerm();
      Term[] arguments = evidence.getTermsArray();
      beliefs.appendChild(
          ASSyntax.createLiteral(NAMESPACE, true, evidence.getFunctor(), arguments)
              .getAsDOM(document));
    }
  }
}
