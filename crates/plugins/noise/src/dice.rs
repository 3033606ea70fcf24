//! Random numbers that depend only on what they are about.

use lynceus_core::term::{Cell, Symbols, Term};
use serde::{Deserialize, Serialize};

/// SplitMix64 (Steele, Lea and Flood, 2014), whose state can also take in data. It is written out
/// here because a seed has to give the same noise on every platform and in every release.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }

    pub(crate) fn with(self, word: u64) -> Self {
        Self(Self(self.0 ^ word).next())
    }

    pub(crate) fn with_text(self, text: &str) -> Self {
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        text.as_bytes().chunks(8).map(word).fold(self.with(text.len() as u64), Self::with)
    }

    /// Takes in symbols by name, since their ids depend on what else the agent has met.
    pub(crate) fn with_term(self, term: Term<'_>, symbols: &dyn Symbols) -> Self {
        let with_cell = |dice: Self, cell: &Cell| {
            let dice = dice.with(cell.as_number().map_or(cell.children() as u64, f64::to_bits));
            cell.symbol().map_or(dice, |symbol| dice.with_text(symbols.name(symbol)))
        };
        term.cells().iter().fold(self, with_cell)
    }

    /// From 0 up to, but never, 1.
    pub(crate) fn uniform(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    /// A standard normal number, by Box and Muller's method.
    pub(crate) fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// With probability `chance`, one of the `count` values other than `truth`.
    pub(crate) fn misread(&mut self, truth: usize, count: usize, chance: f64) -> Option<usize> {
        (self.uniform() < chance)
            .then(|| (truth + 1 + self.below(count as u64 - 1) as usize) % count)
    }
}
