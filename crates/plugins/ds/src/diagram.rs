//! Any formula over any evidence, as a decision diagram over what the pieces select.
//!
//! With variables for both the atoms and the selections, the *theory* says that the frames and
//! each selected formula hold. A selection is consistent if some values of the atoms satisfy the
//! theory, and entails F if none satisfy the theory and ¬F. Quantifying the atoms away leaves
//! functions of the selection alone, whose weighted counts are the masses sought.

mod theory;

pub use theory::Theory;

use crate::Rule;
use crate::choice::{AtomMasses, Group, for_each_option};
use crate::circuit::Circuit;
use crate::support::{Support, Verdict};
use crate::weight::{Log, TRUSTED, Weight};
use lynceus_core::beliefs::{Atom, Evidence};
use smallvec::SmallVec;
use std::sync::Arc;

/// One independent choice among options. A chain of variables encodes it: the first that is true
/// names the option, and the last option needs none.
#[derive(Debug)]
struct Choice {
    pieces: Group,
    /// Set if the pieces name this atom alone. The options are then true, false and nothing.
    atom: Option<Atom>,
    /// The options that have mass, by position.
    live: SmallVec<[u32; 4]>,
    first_variable: u32,
}

impl Choice {
    fn masses<W: Weight>(&self, evidence: &Evidence, rule: Rule, masses: &mut Vec<W>) {
        masses.clear();
        if self.atom.is_some() {
            let on_atom = AtomMasses::<W>::of(&self.pieces, evidence, rule);
            masses.extend([on_atom.on_true, on_atom.on_false, on_atom.ignorance]);
        } else {
            for_each_option(&self.pieces, evidence, |_, mass| masses.push(W::of(mass)));
        }
    }
}

/// A compiled query. It holds good while only degrees change.
#[derive(Debug)]
pub struct Diagram {
    choices: Arc<[Choice]>,
    variables: usize,
    /// The selections that prove the formula, those that refute it, and all consistent ones.
    circuit: Circuit<3>,
    a_priori: Verdict,
}

impl Diagram {
    pub fn size(&self) -> usize {
        self.circuit.size() + self.variables
    }

    pub fn support(&self, evidence: &Evidence, rule: Rule) -> Support {
        let support = self.count::<f64>(evidence, rule);
        if support.consistent < TRUSTED { self.count::<Log>(evidence, rule) } else { support }
    }

    fn count<W: Weight>(&self, evidence: &Evidence, rule: Rule) -> Support {
        // The chance of each value of a variable, given that those before it in its chain are
        // false. The two total 1, so a variable that a path skips needs no factor.
        let mut chances = vec![[W::ZERO; 2]; self.variables];
        let mut masses = Vec::new();
        let mut scale = W::ONE;
        for choice in &*self.choices {
            choice.masses(evidence, rule, &mut masses);
            let mut options = choice.live.iter().map(|&at| masses[at as usize]).enumerate().rev();
            let last = options.next().map_or(W::ZERO, |(_, mass)| mass);
            let total = options.fold(last, |later, (place, mass)| {
                let whole = later + mass;
                let variable = choice.first_variable as usize + place;
                chances[variable] = [later.share_of(whole), mass.share_of(whole)];
                whole
            });
            scale = scale * total;
        }
        let counts = self.circuit.count([W::ONE, W::ZERO], |variable, low, high| {
            let [if_false, if_true] = chances[variable];
            low * if_false + high * if_true
        });
        let [proved, refuted, consistent] = counts.map(|count| count * scale);
        Support::from_masses(proved, refuted, consistent, self.a_priori)
    }
}
