//! Possibility theory: `bel` is a formula's necessity, and `pl` its possibility.
//!
//! The evidence `F : P` leaves each world where F is false possible only to the degree 1 - P.

#[cfg(test)]
mod tests;

use lynceus_core::prelude::*;

#[derive(serde::Deserialize)]
struct Possibility {
    #[serde(default)]
    rule: Rule,
}

/// How the possibilities that two pieces give a world are joined.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Rule {
    /// The stronger objection counts, so sources that repeat each other add nothing.
    Min,
    /// Independent sources reinforce each other.
    #[default]
    Product,
}

impl Calculus for Possibility {
    type Settings = Self;

    fn new(settings: Self) -> Result<Self, ConfigError> {
        Ok(settings)
    }

    fn degree(&mut self, query: Formula, evidence: &Evidence) -> Result<Degree, BeliefError> {
        let linked = evidence.linked(query.atoms());
        let worlds = Worlds::new(&linked, evidence)?;
        let mut cut = worlds.all();
        let mut possible = vec![1.0_f64; cut.len()];
        for piece in linked.pieces.iter().map(|&id| evidence.testimony(id)) {
            let mut allowed = vec![piece.ignorance(); cut.len()];
            for (formula, mass) in piece.masses() {
                worlds.models(formula).ones().for_each(|world| allowed[world] += mass);
            }
            for (possible, allowed) in possible.iter_mut().zip(allowed) {
                *possible = match self.rule {
                    Rule::Min => possible.min(allowed),
                    Rule::Product => *possible * allowed,
                };
            }
        }
        let height = possible.iter().copied().fold(0.0, f64::max);
        if height == 0.0 {
            return Err(BeliefError::TotalConflict);
        }

        // Raise a level from 0 to the height. Necessity is the share of the way on which the worlds
        // above it entail the query; this also gives `not` its meaning.
        let mut rising: Vec<_> = possible.into_iter().enumerate().collect();
        rising.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut bel, mut pl, mut level) = (0.0, 1.0, 0.0);
        for (world, possible) in rising {
            let share = (possible - level) / height;
            if share > 0.0 && worlds.entails(&cut, query) {
                bel += share;
            } else if share > 0.0 && worlds.refutes(&cut, query) {
                pl -= share;
            }
            cut.remove(world);
            level = possible;
        }
        Ok(Degree { bel, pl, conflict: 1.0 - height })
    }
}

export_beliefs!("possibility", Possibility);
