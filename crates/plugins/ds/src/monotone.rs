//! Formulae over unlinked atoms, each of which occurs with one sign only.
//!
//! Such a formula is entailed just when the entailed literals make it true, and refuted just when
//! the unrefuted ones leave it false. So one diagram of the formula itself, counted with two sets
//! of weights, gives both.

use crate::Rule;
use crate::bdd::{Bdd, Built, Edge, Leaves, OverBudget};
use crate::choice::lone_support;
use crate::circuit::Circuit;
use crate::support::{Support, Verdict};
use foldhash::HashMap;
use lynceus_core::beliefs::{Atom, Evidence, Formula, Literal};
use smallvec::SmallVec;

#[derive(Debug)]
pub struct Monotone {
    /// By variable.
    literals: Vec<Literal>,
    circuit: Circuit<1>,
    a_priori: Verdict,
}

struct Variables(HashMap<Atom, u32>);

impl Leaves for Variables {
    fn literal(&self, bdd: &mut Bdd, literal: Literal) -> Built {
        bdd.variable(self.0[&literal.atom()])
    }

    fn unproved(&self, _: &mut Bdd, _: Formula<'_>) -> Built {
        unreachable!("a monotone formula has no `not`")
    }
}

impl Monotone {
    /// The distinct literals of `formula`, if it is of this kind.
    pub fn literals(formula: Formula<'_>, evidence: &Evidence) -> Option<Vec<Literal>> {
        let mut seen = HashMap::default();
        let mut literals = Vec::new();
        for literal in formula.literals() {
            match seen.insert(literal.atom(), literal) {
                None if evidence.is_alone(literal.atom()) => literals.push(literal),
                Some(earlier) if earlier == literal => {}
                _ => return None,
            }
        }
        (!formula.has_not()).then_some(literals)
    }

    /// Compiles `formula` with its `literals` as variables, in their order.
    pub fn new(
        formula: Formula,
        literals: &[Literal],
        max_nodes: usize,
    ) -> Result<Self, OverBudget> {
        let mut bdd = Bdd::new(max_nodes);
        let variables = Variables(literals.iter().map(|literal| literal.atom()).zip(0..).collect());
        let root = bdd.formula(formula, &variables)?;
        Ok(Self {
            literals: literals.to_vec(),
            circuit: Circuit::new(&bdd, [root]),
            a_priori: Verdict::certain(root == Edge::TRUE, root == Edge::FALSE),
        })
    }

    pub fn size(&self) -> usize {
        self.circuit.size()
    }

    pub fn support(&self, evidence: &Evidence, rule: Rule) -> Support {
        let mut joint = Support::TRUE;
        let mut chances = SmallVec::<[[f64; 2]; 64]>::with_capacity(self.literals.len());
        for &literal in &self.literals {
            let support = lone_support(literal, evidence, rule);
            joint = joint.and(support);
            chances.push([support.verdict.proved, 1.0 - support.verdict.refuted]);
        }
        let chances = &chances[..];
        let [[proved, unrefuted]] =
            self.circuit.count([[1.0; 2], [0.0; 2]], |variable, low, high| {
                let chance = chances[variable];
                [0, 1].map(|side| low[side] + chance[side] * (high[side] - low[side]))
            });
        let verdict = Verdict { proved, refuted: 1.0 - unrefuted };
        Support { verdict, a_priori: self.a_priori, ..joint }
    }
}
