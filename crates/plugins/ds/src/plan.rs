//! Splits a query into parts that share no evidence, and picks the cheapest exact method for each.
//!
//! Independent parts combine in one linear pass. A read-once formula over atomic evidence is the
//! case in which each part is a literal.

use crate::choice::lone_support;
use crate::diagram::Diagram;
use crate::monotone::Monotone;
use crate::solver::Solver;
use crate::support::Support;
use foldhash::HashMap;
use lynceus_core::beliefs::{Atom, BeliefError, Evidence, Formula, FormulaBuf, Literal, Shape};

/// How to answer one query. It holds good while only degrees change.
pub struct Plan {
    root: Part,
    /// Each atom that bears on the query, with its stamp at the time.
    stamps: Vec<(Atom, u64)>,
}

pub enum Part {
    /// A literal whose atom is linked to no other.
    Lone(Literal),
    And(Box<[Part]>),
    Or(Box<[Part]>),
    Not(Box<Part>),
    Monotone(Box<Monotone>),
    /// A formula over the atoms of one frame.
    Frame(Box<FormulaBuf>),
    Diagram(Box<Diagram>),
}

impl Plan {
    pub fn new(
        query: Formula,
        evidence: &Evidence,
        solver: &mut Solver,
    ) -> Result<Self, BeliefError> {
        let mut planner = Planner::new(query, evidence, solver);
        let root = planner.part(query)?;
        let atoms = planner.component.into_keys();
        Ok(Self { root, stamps: atoms.map(|atom| (atom, evidence.stamp(atom))).collect() })
    }

    pub fn is_current(&self, evidence: &Evidence) -> bool {
        self.stamps.iter().all(|&(atom, stamp)| evidence.stamp(atom) == stamp)
    }

    /// Roughly the number of 16-byte records that it holds.
    pub fn size(&self) -> usize {
        self.stamps.len() + self.root.size()
    }

    pub fn support(
        &self,
        evidence: &Evidence,
        solver: &mut Solver,
    ) -> Result<Support, BeliefError> {
        self.root.support(evidence, solver)
    }
}

impl Part {
    fn size(&self) -> usize {
        1 + match self {
            Self::Lone(_) => 0,
            Self::And(parts) | Self::Or(parts) => parts.iter().map(Self::size).sum(),
            Self::Not(part) => part.size(),
            Self::Monotone(monotone) => monotone.size(),
            Self::Frame(formula) => formula.formula().codes().len(),
            Self::Diagram(diagram) => diagram.size(),
        }
    }

    fn support(&self, evidence: &Evidence, solver: &mut Solver) -> Result<Support, BeliefError> {
        let rule = solver.rule;
        // A disjunction is the negated conjunction of its negated parts.
        let mut conjoin = |parts: &[Part], negate: bool| {
            let signed = |support: Support| if negate { support.negated() } else { support };
            let mut joint = Support::TRUE;
            for part in parts {
                joint = joint.and(signed(match part {
                    Self::Lone(literal) => lone_support(*literal, evidence, rule),
                    _ => part.support(evidence, solver)?,
                }));
            }
            Ok(signed(joint))
        };
        match self {
            Self::And(parts) => conjoin(parts, false),
            Self::Or(parts) => conjoin(parts, true),
            Self::Lone(literal) => Ok(lone_support(*literal, evidence, rule)),
            Self::Not(part) => Ok(part.support(evidence, solver)?.unproved()),
            Self::Monotone(monotone) => Ok(monotone.support(evidence, rule)),
            Self::Frame(formula) => solver.on_frame(formula.formula(), evidence),
            Self::Diagram(diagram) => Ok(diagram.support(evidence, rule)),
        }
    }
}

struct Planner<'a> {
    evidence: &'a Evidence,
    solver: &'a mut Solver,
    /// The independent component of the evidence that each atom lies in.
    component: HashMap<Atom, usize>,
    /// Whether any component is met twice in the query.
    repeats: bool,
}

impl<'a> Planner<'a> {
    fn new(query: Formula<'_>, evidence: &'a Evidence, solver: &'a mut Solver) -> Self {
        let mut component = HashMap::default();
        component.reserve(query.codes().len().min(1024));
        let mut repeats = false;
        for (number, atom) in query.atoms().enumerate() {
            if *component.entry(atom).or_insert(number) != number {
                repeats = true;
            } else if !evidence.is_alone(atom) {
                component.extend(evidence.linked([atom]).atoms.iter().map(|&atom| (atom, number)));
            }
        }
        Self { evidence, solver, component, repeats }
    }

    /// Plans a formula whose components occur nowhere else in the query.
    fn part(&mut self, formula: Formula<'_>) -> Result<Part, BeliefError> {
        let (operands, is_and) = match formula.shape() {
            Shape::Literal(literal) if self.evidence.is_alone(literal.atom()) => {
                return Ok(Part::Lone(literal));
            }
            Shape::Literal(_) => return self.solver.compile(formula, self.evidence),
            Shape::Not(operand) => return Ok(Part::Not(Box::new(self.part(operand)?))),
            Shape::And(operands) => (operands, true),
            Shape::Or(operands) => (operands, false),
        };
        let mut parts = Vec::new();
        if self.repeats {
            for group in self.entangled(operands.collect()) {
                parts.push(match group[..] {
                    [operand] => self.part(operand)?,
                    _ => self.compile_together(&group, is_and)?,
                });
            }
        } else {
            for operand in operands {
                parts.push(self.part(operand)?);
            }
        }
        Ok(if is_and { Part::And(parts.into()) } else { Part::Or(parts.into()) })
    }

    fn compile_together(
        &mut self,
        operands: &[Formula],
        is_and: bool,
    ) -> Result<Part, BeliefError> {
        let operands = operands.iter().map(|operand| operand.to_buf());
        let joined = if is_and { FormulaBuf::and(operands) } else { FormulaBuf::or(operands) };
        self.solver.compile(joined.formula(), self.evidence)
    }

    /// Groups the operands that share a component, directly or through others.
    fn entangled<'f>(&self, operands: Vec<Formula<'f>>) -> Vec<Vec<Formula<'f>>> {
        fn leader(towards: &mut [usize], mut operand: usize) -> usize {
            while towards[operand] != operand {
                towards[operand] = towards[towards[operand]];
                operand = towards[operand];
            }
            operand
        }
        let mut towards: Vec<usize> = (0..operands.len()).collect();
        let mut first_user = HashMap::default();
        for (at, operand) in operands.iter().enumerate() {
            for atom in operand.atoms() {
                let first = *first_user.entry(self.component[&atom]).or_insert(at);
                let (first, own) = (leader(&mut towards, first), leader(&mut towards, at));
                towards[first.max(own)] = first.min(own);
            }
        }
        let mut groups = vec![Vec::new(); operands.len()];
        for (at, operand) in operands.into_iter().enumerate() {
            groups[leader(&mut towards, at)].push(operand);
        }
        groups.retain(|group| !group.is_empty());
        groups
    }
}
