//! The possible worlds of a few atoms, spelled out: the simplest way to write a calculus.

use super::{Atom, BeliefError, Evidence, Formula, FormulaBuf, Linked, Literal, Shape};
use foldhash::HashMap;

/// A set of worlds, one bit for each.
pub type WorldSet = fixedbitset::FixedBitSet;

/// The truth assignments to some linked atoms that their `one_of` frames allow.
#[derive(Clone, Debug)]
pub struct Worlds {
    count: usize,
    /// The worlds in which each atom is true.
    true_in: HashMap<Atom, WorldSet>,
}

impl Worlds {
    /// The most worlds that are spelled out.
    pub const LIMIT: usize = 1 << 16;
    /// The most bits that the table of atoms by worlds may take.
    const TABLE_LIMIT: usize = 1 << 26;

    /// Lists the worlds of `linked`. Fails if there are over [`Worlds::LIMIT`].
    pub fn new(linked: &Linked, evidence: &Evidence) -> Result<Self, BeliefError> {
        let limit = Self::LIMIT.min(Self::TABLE_LIMIT / linked.atoms.len().max(1));
        let too_many = || {
            BeliefError::TooHard(format!(
                "{} atoms give over {limit} possible worlds to list; use fewer atoms",
                linked.atoms.len()
            ))
        };
        // A world is the list of its true atoms.
        let mut worlds: Vec<Vec<Atom>> = vec![Vec::new()];
        for (done, &frame) in linked.frames.iter().enumerate() {
            let atoms = evidence.frame(frame);
            let is_open = |atom: &&Atom| {
                !evidence.frames_on(**atom).iter().any(|f| linked.frames[..done].contains(f))
            };
            let open: Vec<&Atom> = atoms.iter().filter(is_open).collect();
            for world in std::mem::take(&mut worlds) {
                match world.iter().filter(|atom| atoms.binary_search(atom).is_ok()).count() {
                    0 => worlds.extend(open.iter().map(|&&atom| [&world[..], &[atom]].concat())),
                    1 => worlds.push(world),
                    _ => {}
                }
                if worlds.len() > limit {
                    return Err(too_many());
                }
            }
        }
        for &atom in linked.atoms.iter().filter(|&&atom| evidence.frames_on(atom).is_empty()) {
            let without = worlds.len();
            if 2 * without > limit {
                return Err(too_many());
            }
            worlds.extend_from_within(..);
            worlds[without..].iter_mut().for_each(|world| world.push(atom));
        }
        let count = worlds.len();
        let mut true_in: HashMap<_, _> =
            linked.atoms.iter().map(|&atom| (atom, WorldSet::with_capacity(count))).collect();
        for (index, world) in worlds.iter().enumerate() {
            for atom in world {
                true_in.entry(*atom).and_modify(|set| set.insert(index));
            }
        }
        Ok(Self { count, true_in })
    }

    /// Whether `atom` is one of those listed.
    pub fn has(&self, atom: Atom) -> bool {
        self.true_in.contains_key(&atom)
    }

    /// Every world.
    pub fn all(&self) -> WorldSet {
        complement(self.none())
    }

    /// The worlds in which `formula` holds; its atoms must be among those listed.
    pub fn models(&self, formula: Formula<'_>) -> WorldSet {
        self.models_given(formula, &self.all())
    }

    /// The worlds in which `formula` holds, for one who knows that the true world is in `known`.
    /// Only `not` depends on what is known.
    pub fn models_given(&self, formula: Formula<'_>, known: &WorldSet) -> WorldSet {
        match formula.shape() {
            Shape::Literal(literal) => {
                let true_in = self.true_in[&literal.atom()].clone();
                if literal.is_positive() { true_in } else { complement(true_in) }
            }
            Shape::And(operands) => operands.fold(self.all(), |mut models, operand| {
                models &= self.models_given(operand, known);
                models
            }),
            Shape::Or(operands) => operands.fold(self.none(), |mut models, operand| {
                models |= self.models_given(operand, known);
                models
            }),
            Shape::Not(operand) if self.entails(known, operand) => self.none(),
            Shape::Not(_) => self.all(),
        }
    }

    /// Whether `formula` holds in every world of `known`.
    pub fn entails(&self, known: &WorldSet, formula: Formula<'_>) -> bool {
        known.is_subset(&self.models_given(formula, known))
    }

    /// Whether `formula` holds in no world of `known`.
    pub fn refutes(&self, known: &WorldSet, formula: Formula<'_>) -> bool {
        known.is_disjoint(&self.models_given(formula, known))
    }

    /// A short formula whose models are `set`: a disjunction of prime implicants.
    pub fn describe(&self, set: &WorldSet) -> FormulaBuf {
        let mut uncovered = set.clone();
        let mut cubes = Vec::new();
        while let Some(world) = uncovered.minimum() {
            let values = self.true_in.iter();
            let mut cube: Vec<Literal> =
                values.map(|(atom, true_in)| atom.literal(true_in.contains(world))).collect();
            // Dropping negations first leaves `a` rather than `~b & ~c` of a one_of.
            cube.sort_unstable_by_key(|&literal| (literal.is_positive(), literal));
            let models = |cube: &[Literal]| self.models(FormulaBuf::and(cube.to_vec()).formula());
            for literal in cube.clone() {
                let shorter: Vec<_> = cube.iter().copied().filter(|&l| l != literal).collect();
                if models(&shorter).is_subset(set) {
                    cube = shorter;
                }
            }
            uncovered.difference_with(&models(&cube));
            cube.sort_unstable();
            cubes.push(cube);
        }
        cubes.sort_unstable();
        FormulaBuf::or(cubes.into_iter().map(FormulaBuf::and))
    }

    fn none(&self) -> WorldSet {
        WorldSet::with_capacity(self.count)
    }
}

fn complement(mut set: WorldSet) -> WorldSet {
    set.toggle_range(..);
    set
}
