package lynceus;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.Term;

/**
 * {@code lynceus.deviation(Percept, SD)}: the current estimate of a percept that carries numbers,
 * and its standard deviation; a list of them, if it carries several. It backtracks over the known
 * keys.
 */
public final class deviation extends EstimateAction {
  private static final long serialVersionUID = 1L;

  /** Jason calls this. */
  public deviation() {}

  @Override
  Term figure(Estimate estimate) {
    Term[] numbers =
        estimate.deviations().stream().map(ASSyntax::createNumber).toArray(Term[]::new);
    return numbers.length == 0
        ? null
        : numbers.length == 1 ? numbers[0] : ASSyntax.createList(numbers);
  }
}
