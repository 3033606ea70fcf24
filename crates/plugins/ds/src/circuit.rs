//! A decision diagram flattened for weighted model counting.

use crate::bdd::{Bdd, Decision, Edge};

/// Decisions in an order that puts each after both of its branches.
#[derive(Debug)]
pub struct Circuit<const ROOTS: usize> {
    /// A variable and the positions of its low and high branch. True is at 0 and false at 1.
    decisions: Vec<[u32; 3]>,
    roots: [u32; ROOTS],
}

impl<const ROOTS: usize> Circuit<ROOTS> {
    pub fn new(bdd: &Bdd, roots: [Edge; ROOTS]) -> Self {
        const UNSEEN: u32 = u32::MAX;
        let mut position = vec![UNSEEN; bdd.index_bound()];
        (position[Edge::TRUE.index()], position[Edge::FALSE.index()]) = (0, 1);
        let mut reached = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(function) = pending.pop() {
            if position[function.index()] == UNSEEN {
                position[function.index()] = 0;
                let top = bdd.top(function);
                reached.push((function, top));
                pending.extend([top.low, top.high]);
            }
        }
        // Level by level, so that the processor can overlap neighbours.
        reached.sort_unstable_by_key(|(_, top)| std::cmp::Reverse(top.variable));
        let mut decisions = Vec::with_capacity(reached.len());
        for (function, Decision { variable, low, high }) in reached {
            position[function.index()] = 2 + decisions.len() as u32;
            decisions.push([variable, position[low.index()], position[high.index()]]);
        }
        Self { decisions, roots: roots.map(|root| position[root.index()]) }
    }

    pub fn size(&self) -> usize {
        self.decisions.len()
    }

    /// The value of each root, when `blend(variable, low, high)` gives that of a decision.
    #[inline]
    pub fn count<V: Copy>(
        &self,
        [one, zero]: [V; 2],
        blend: impl Fn(usize, V, V) -> V,
    ) -> [V; ROOTS] {
        let mut values = vec![zero; 2 + self.decisions.len()];
        values[0] = one;
        for (at, &[variable, low, high]) in self.decisions.iter().enumerate() {
            values[2 + at] = blend(variable as usize, values[low as usize], values[high as usize]);
        }
        self.roots.map(|root| values[root as usize])
    }
}
