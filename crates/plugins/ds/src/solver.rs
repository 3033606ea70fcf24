//! Solves the parts of a query that cannot be split further.
//!
//! After each revision, every literal linked to it is asked about in turn. So the last frame
//! combined and the last theory compiled are kept for the next question.

use crate::Rule;
use crate::bdd::OverBudget;
use crate::diagram::{Diagram, Theory};
use crate::frame::Combination;
use crate::monotone::Monotone;
use crate::plan::Part;
use crate::support::Support;
use lynceus_core::beliefs::{Atom, BeliefError, Evidence, Formula, Linked};

pub struct Solver {
    pub rule: Rule,
    max_nodes: usize,
    frame: Option<Kept<Option<Combination>>>,
    theory: Option<Kept<Theory>>,
}

/// Work done on some linked atoms at one revision of the evidence.
struct Kept<T> {
    revision: u64,
    /// In ascending order.
    atoms: Vec<Atom>,
    work: T,
}

impl<T> Kept<T> {
    fn new(linked: &Linked, evidence: &Evidence, work: T) -> Self {
        Self { revision: evidence.revision(), atoms: ascending(&linked.atoms), work }
    }

    fn is_for(&self, linked: &Linked, evidence: &Evidence) -> bool {
        self.revision == evidence.revision() && self.atoms == ascending(&linked.atoms)
    }
}

fn ascending<T: Ord + Clone>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort_unstable();
    items
}

impl Solver {
    /// A larger theory is not kept: it would hold much memory, and little of the budget is left.
    const MAX_KEPT_NODES: usize = 1 << 16;

    pub fn new(rule: Rule, max_nodes: usize) -> Self {
        Self { rule, max_nodes, frame: None, theory: None }
    }

    /// The answer, if the frame combined last has it.
    pub fn on_kept_frame(&self, formula: Formula<'_>, evidence: &Evidence) -> Option<Support> {
        let kept = self.frame.as_ref().filter(|kept| kept.revision == evidence.revision())?;
        let combination = kept.work.as_ref()?;
        let is_about_it = formula.atoms().next().is_some() && combination.covers(formula);
        is_about_it.then(|| combination.support(formula))
    }

    pub fn on_frame(
        &mut self,
        formula: Formula,
        evidence: &Evidence,
    ) -> Result<Support, BeliefError> {
        let linked = evidence.linked(formula.atoms());
        match self.combination(&linked, evidence) {
            Some(combination) => Ok(combination.support(formula)),
            None => Ok(self.diagram(formula, linked, evidence)?.support(evidence, self.rule)),
        }
    }

    pub fn compile(&mut self, formula: Formula, evidence: &Evidence) -> Result<Part, BeliefError> {
        if let Some(literals) = Monotone::literals(formula, evidence) {
            let monotone = Monotone::new(formula, &literals, self.max_nodes)
                .or_else(|_| Monotone::new(formula, &ascending(&literals), self.max_nodes))
                .map_err(|_| self.too_hard(literals.len()))?;
            return Ok(Part::Monotone(Box::new(monotone)));
        }
        let linked = evidence.linked(formula.atoms());
        if self.combination(&linked, evidence).is_some() {
            return Ok(Part::Frame(Box::new(formula.to_buf())));
        }
        Ok(Part::Diagram(Box::new(self.diagram(formula, linked, evidence)?)))
    }

    fn combination(&mut self, linked: &Linked, evidence: &Evidence) -> Option<&Combination> {
        if !self.frame.as_ref().is_some_and(|kept| kept.is_for(linked, evidence)) {
            let combination = Combination::of_frame(linked, evidence, self.rule);
            self.frame = Some(Kept::new(linked, evidence, combination));
        }
        self.frame.as_ref()?.work.as_ref()
    }

    fn diagram(
        &mut self,
        formula: Formula<'_>,
        mut linked: Linked,
        evidence: &Evidence,
    ) -> Result<Diagram, BeliefError> {
        let kept = self.theory.take().filter(|kept| kept.is_for(&linked, evidence));
        if let Some(Ok(diagram)) = kept.map(|kept| self.ask(kept, formula)) {
            return Ok(diagram);
        }
        let mut attempt = |solver: &mut Self, by_number: bool| {
            if by_number {
                // The order in which the atoms were first mentioned often has the problem's shape.
                linked.atoms.sort_unstable();
            }
            let theory = Theory::new(&linked, evidence, solver.rule, solver.max_nodes)?;
            solver.ask(Kept::new(&linked, evidence, theory), formula)
        };
        let diagram = attempt(self, false).or_else(|_| attempt(self, true));
        diagram.map_err(|_| self.too_hard(linked.atoms.len()))
    }

    fn ask(&mut self, mut theory: Kept<Theory>, formula: Formula) -> Result<Diagram, OverBudget> {
        let diagram = theory.work.diagram(formula, self.rule)?;
        self.theory = (theory.work.size() <= Self::MAX_KEPT_NODES).then_some(theory);
        Ok(diagram)
    }

    fn too_hard(&self, atoms: usize) -> BeliefError {
        BeliefError::TooHard(format!(
            "an exact answer over {atoms} interlinked atoms passes the budget of {} diagram \
             nodes; simplify the query or the evidence, or raise max_nodes in [beliefs]",
            self.max_nodes
        ))
    }
}
