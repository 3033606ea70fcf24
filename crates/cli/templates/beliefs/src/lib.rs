use lynceus_core::prelude::*;

/// Each piece of evidence has an equal vote, and `trust` is how much of it counts.
#[derive(serde::Deserialize)]
struct Vote {
    trust: Fraction,
}

impl Calculus for Vote {
    type Settings = Self;

    fn new(settings: Self) -> Result<Self, ConfigError> {
        Ok(settings)
    }
    fn degree(&mut self, query: Formula, evidence: &Evidence) -> Result<Degree, BeliefError> {
        let linked = evidence.linked(query.atoms());
        let worlds = Worlds::new(&linked, evidence)?;
        let (mut bel, mut pl, pieces) = (0.0, 1.0, linked.pieces);
        for (said, mass) in pieces.iter().flat_map(|&id| evidence.testimony(id).masses()) {
            let vote = self.trust.0 * mass / pieces.len() as f64;
            match worlds.models(said) {
                known if worlds.refutes(&known, query) => pl -= vote,
                known if worlds.entails(&known, query) => bel += vote,
                _ => {}
            }
        }
        Ok(Degree { bel, pl, conflict: 0.0 })
    }
}

export_beliefs!("my_plugin", Vote);

#[cfg(test)]
mod tests;
