//! Compiling linked evidence, and queries against it.

use super::{Choice, Diagram};
use crate::Rule;
use crate::bdd::{Bdd, Built, Edge, Leaves, OverBudget, Projections};
use crate::choice::{Group, for_each_option, groups};
use crate::circuit::Circuit;
use crate::support::Verdict;
use crate::weight::{Log, Weight};
use foldhash::HashMap;
use lynceus_core::beliefs::{Atom, Evidence, Formula, Linked, Literal, Shape};
use std::cell::RefCell;
use std::sync::Arc;

/// Linked evidence as a diagram over its atoms and selections. It serves any number of queries.
pub struct Theory {
    bdd: Bdd,
    variables: Variables,
    choices: Arc<[Choice]>,
    /// The frames and the selected formulae hold.
    full: Edge,
    /// The frames hold.
    frames: Edge,
}

#[derive(Default)]
struct Variables {
    of_atom: HashMap<Atom, u32>,
    /// By variable.
    is_atom: Vec<bool>,
    /// When each literal of an unlinked atom is selected. Nothing else can entail it.
    lone_literals: HashMap<Literal, Edge>,
    projections: RefCell<Projections>,
}

/// Reads formulae for one who knows `theory`.
struct Reader<'a> {
    variables: &'a Variables,
    theory: Edge,
    /// Whether the theory includes the selections.
    selecting: bool,
}

impl Leaves for Reader<'_> {
    fn literal(&self, bdd: &mut Bdd, literal: Literal) -> Built {
        let atom = bdd.variable(self.variables.of_atom[&literal.atom()])?;
        Ok(atom.negated_if(!literal.is_positive()))
    }

    fn unproved(&self, bdd: &mut Bdd, operand: Formula<'_>) -> Built {
        if let Some(literal) = operand.as_literal()
            && let Some(&selected) = self.variables.lone_literals.get(&literal)
        {
            return Ok(if self.selecting { !selected } else { Edge::TRUE });
        }
        let function = bdd.formula(operand, self)?;
        if is_settled(operand) { Ok(!function) } else { self.allows(bdd, !function) }
    }
}

/// Whether each literal lies under a `not`, so that the selection alone decides the formula.
fn is_settled(formula: Formula<'_>) -> bool {
    match formula.shape() {
        Shape::Literal(_) => false,
        Shape::Not(_) => true,
        Shape::And(mut operands) | Shape::Or(mut operands) => operands.all(is_settled),
    }
}

impl Reader<'_> {
    /// The selections under which the theory and `function` can both hold.
    fn allows(&self, bdd: &mut Bdd, function: Edge) -> Built {
        let both = bdd.and(self.theory, function)?;
        bdd.exists(both, &self.variables.is_atom, &mut self.variables.projections.borrow_mut())
    }

    /// The selections that prove `formula`, those that refute it, and all consistent ones.
    fn judge(&self, bdd: &mut Bdd, formula: Formula<'_>) -> Result<[Edge; 3], OverBudget> {
        let consistent = self.allows(bdd, Edge::TRUE)?;
        let function = bdd.formula(formula, self)?;
        let [can_fail, can_hold] = match is_settled(formula) {
            true => [!function, function],
            false => [self.allows(bdd, !function)?, self.allows(bdd, function)?],
        };
        Ok([bdd.and(consistent, !can_fail)?, bdd.and(consistent, !can_hold)?, consistent])
    }
}

impl Theory {
    /// Compiles `linked`, with its atoms in their order.
    pub fn new(
        linked: &Linked,
        evidence: &Evidence,
        rule: Rule,
        max_nodes: usize,
    ) -> Result<Self, OverBudget> {
        let mut bdd = Bdd::new(max_nodes);
        let (mut variables, choices) = lay_out(linked, evidence, rule);
        let mut parts = Vec::new();
        for &frame in &linked.frames {
            let atoms = evidence.frame(frame).iter().map(|atom| variables.of_atom[atom]);
            parts.push(exactly_one(&mut bdd, atoms.collect())?);
        }
        let frames = bdd.all(&mut parts)?;
        parts = vec![frames];
        for choice in &choices {
            let reader = Reader { variables: &variables, theory: frames, selecting: false };
            let options = match choice.atom {
                Some(atom) => {
                    let is_true = reader.literal(&mut bdd, atom.literal(true))?;
                    vec![is_true, !is_true, Edge::TRUE]
                }
                None => {
                    let mut options = Vec::new();
                    for_each_option(&choice.pieces, evidence, |formula, _| {
                        options.push(formula.map_or(Ok(Edge::TRUE), |f| bdd.formula(f, &reader)));
                    });
                    options.into_iter().collect::<Result<_, _>>()?
                }
            };
            parts.push(select(&mut bdd, choice, &options)?);
            if let Some(atom) = choice.atom.filter(|&atom| evidence.is_alone(atom)) {
                for positive in [true, false] {
                    let is_it = [positive, !positive, false].map(|it| Edge::FALSE.negated_if(it));
                    let selected = select(&mut bdd, choice, &is_it)?;
                    variables.lone_literals.insert(atom.literal(positive), selected);
                }
            }
        }
        let full = bdd.all(&mut parts)?;
        Ok(Self { bdd, variables, choices: choices.into(), full, frames })
    }

    /// Compiles a query, whose atoms must be among the theory's.
    pub fn diagram(&mut self, formula: Formula<'_>, rule: Rule) -> Result<Diagram, OverBudget> {
        let Self { bdd, variables, .. } = self;
        let roots = Reader { variables, theory: self.full, selecting: true }.judge(bdd, formula)?;
        let mut a_priori = Verdict::UNKNOWN;
        if rule == Rule::Yager {
            let ignorant = Reader { variables, theory: self.frames, selecting: false };
            let [proved, refuted, _] = ignorant.judge(bdd, formula)?;
            a_priori = Verdict::certain(proved == Edge::TRUE, refuted == Edge::TRUE);
        }
        Ok(Diagram {
            choices: self.choices.clone(),
            variables: variables.is_atom.len(),
            circuit: Circuit::new(bdd, roots),
            a_priori,
        })
    }

    pub fn size(&self) -> usize {
        self.bdd.index_bound() / 2
    }
}

/// Numbers the variables. Each choice comes right after the last of its atoms, so that the diagram
/// has little to remember.
fn lay_out(linked: &Linked, evidence: &Evidence, rule: Rule) -> (Variables, Vec<Choice>) {
    let place: HashMap<Atom, usize> = linked.atoms.iter().copied().zip(0..).collect();
    let mut on_atom = vec![Group::new(); linked.atoms.len()];
    let mut others = Vec::new();
    for &id in &linked.pieces {
        let mut atoms = evidence.testimony(id).stated.atoms();
        let first = atoms.next().expect("a piece names an atom");
        let fused_with_frame = rule == Rule::Consensus && !evidence.frames_on(first).is_empty();
        match !fused_with_frame && atoms.all(|atom| atom == first) {
            true => on_atom[place[&first]].push(id),
            false => others.push(id),
        }
    }
    let mut after_atom = vec![Vec::new(); linked.atoms.len()];
    for group in groups(&others, evidence, rule) {
        let atoms = group.iter().flat_map(|&id| evidence.testimony(id).stated.atoms());
        after_atom[atoms.map(|atom| place[&atom]).max().unwrap_or(0)].push((group, None));
    }

    let (mut variables, mut choices) = (Variables::default(), Vec::new());
    let mut masses = Vec::<Log>::new();
    for ((&atom, own), after) in linked.atoms.iter().zip(on_atom).zip(after_atom) {
        variables.of_atom.insert(atom, variables.is_atom.len() as u32);
        variables.is_atom.push(true);
        for (pieces, atom) in std::iter::once((own, Some(atom))).chain(after) {
            let first_variable = variables.is_atom.len() as u32;
            let mut choice = Choice { pieces, atom, live: Default::default(), first_variable };
            choice.masses(evidence, rule, &mut masses);
            choice
                .live
                .extend((0..masses.len() as u32).filter(|&at| !masses[at as usize].is_zero()));
            variables.is_atom.extend(choice.live.iter().skip(1).map(|_| false));
            choices.push(choice);
        }
    }
    (variables, choices)
}

/// The function that is `options[i]` where `choice` selects option `i`.
fn select(bdd: &mut Bdd, choice: &Choice, options: &[Edge]) -> Built {
    let mut live = choice.live.iter().map(|&at| options[at as usize]).enumerate().rev();
    let last = live.next().map_or(Edge::FALSE, |(_, option)| option);
    live.try_fold(last, |otherwise, (place, option)| {
        let selected = bdd.variable(choice.first_variable + place as u32)?;
        let (taken, passed) = (bdd.and(selected, option)?, bdd.and(!selected, otherwise)?);
        bdd.or(taken, passed)
    })
}

fn exactly_one(bdd: &mut Bdd, mut variables: Vec<u32>) -> Built {
    variables.sort_unstable();
    let (mut none, mut one) = (Edge::TRUE, Edge::FALSE);
    for &variable in variables.iter().rev() {
        one = bdd.decide(variable, one, none)?;
        none = bdd.decide(variable, none, Edge::FALSE)?;
    }
    Ok(one)
}
