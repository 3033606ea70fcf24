//! Plans variable elimination: the order of the variables, and the tree of products.
//!
//! Marginals come from differentiating that tree (Darwiche, "A differential approach to inference
//! in Bayesian networks", 2003), so all of them together cost at most two more passes.

use std::collections::BTreeSet;

use super::MAX_ENTRIES;
use super::circuit::{Axis, Circuit, Table, TooLarge};

/// An order in which to sum out every axis of `scopes` but the `kept` ones: each time, the axis
/// that leaves the smallest table.
pub(super) fn order(
    sizes: &[usize],
    scopes: &[&[Axis]],
    kept: &[Axis],
) -> Result<Vec<Axis>, TooLarge> {
    let mut neighbours = vec![BTreeSet::new(); sizes.len()];
    let link = |neighbours: &mut [BTreeSet<Axis>], scope: &[Axis]| {
        for &axis in scope {
            neighbours[axis].extend(scope.iter().filter(|&&other| other != axis));
        }
    };
    scopes.iter().for_each(|scope| link(&mut neighbours, scope));
    let cost = |neighbours: &BTreeSet<Axis>| {
        let grow = |size: usize, &axis: &Axis| size.checked_mul(sizes[axis]);
        let size = (neighbours.iter()).try_fold(1, |s, a| grow(s, a).filter(|&s| s <= MAX_ENTRIES));
        size.unwrap_or(usize::MAX)
    };
    let mut costs: Vec<usize> = neighbours.iter().map(cost).collect();
    let axes = scopes.iter().copied().flatten();
    let mut waiting: BTreeSet<(usize, Axis)> =
        (axes.filter(|axis| !kept.contains(axis))).map(|&axis| (costs[axis], axis)).collect();

    let mut order = Vec::new();
    while let Some((size, axis)) = waiting.pop_first() {
        if size > MAX_ENTRIES {
            return Err(TooLarge(axis));
        }
        order.push(axis);
        let around: Vec<Axis> = std::mem::take(&mut neighbours[axis]).into_iter().collect();
        link(&mut neighbours, &around);
        for other in around {
            neighbours[other].remove(&axis);
            if waiting.remove(&(costs[other], other)) {
                costs[other] = cost(&neighbours[other]);
                waiting.insert((costs[other], other));
            }
        }
    }
    Ok(order)
}

/// The products that take some tables to their joint over the kept axes.
pub(super) struct Tree {
    /// The leaves, then each product with its two factors; the last is the root.
    nodes: Vec<(Table, Option<[usize; 2]>)>,
    /// Nodes that are not yet a factor of another.
    open: Vec<usize>,
    /// For each axis, how many open nodes have it, and one more if it is kept.
    holders: Vec<usize>,
}

impl Tree {
    /// Takes at least two leaves.
    pub fn grow(
        circuit: &mut Circuit,
        leaves: &[Table],
        order: &[Axis],
        kept: &[Axis],
    ) -> Result<Self, TooLarge> {
        let mut holders = vec![0; circuit.ranks.len()];
        let axes = leaves.iter().flat_map(|leaf| &leaf.axes);
        axes.chain(kept).for_each(|&axis| holders[axis] += 1);
        let mut tree = Self {
            nodes: leaves.iter().map(|leaf| (leaf.clone(), None)).collect(),
            open: (0..leaves.len()).collect(),
            holders,
        };
        for axis in order {
            tree.merge(circuit, |table| table.axes.contains(axis))?;
        }
        tree.merge(circuit, |_| true)?;
        Ok(tree)
    }

    pub fn root(&self) -> &Table {
        &self.nodes.last().expect("a tree has a leaf").0
    }

    /// Multiplies the open nodes that `wanted` picks, the small ones first.
    fn merge(
        &mut self,
        circuit: &mut Circuit,
        wanted: impl Fn(&Table) -> bool,
    ) -> Result<(), TooLarge> {
        let picked = self.open.extract_if(.., |node| wanted(&self.nodes[*node].0));
        let mut bucket: Vec<usize> = picked.collect();
        bucket.sort_by_key(|&node| circuit.size(&self.nodes[node].0.axes));
        let mut product = None;
        for mut node in bucket {
            // A table that adds no axis costs less to take in now than after this one has grown.
            let axes = self.nodes[node].0.axes.clone();
            let within = |other: &mut usize| {
                (self.nodes[*other].0.axes.iter()).all(|axis| axes.contains(axis))
            };
            let guests: Vec<usize> = self.open.extract_if(.., within).collect();
            for other in guests.into_iter().chain(product) {
                node = self.multiply(circuit, node, other)?;
            }
            product = Some(node);
        }
        self.open.extend(product);
        Ok(())
    }

    /// An axis is summed out as soon as no other table has it.
    fn multiply(&mut self, circuit: &mut Circuit, a: usize, b: usize) -> Result<usize, TooLarge> {
        let (first, second) = (&self.nodes[a].0, &self.nodes[b].0);
        (first.axes.iter().chain(&second.axes)).for_each(|&axis| self.holders[axis] -= 1);
        let product = circuit.contract(first, second, |axis| self.holders[axis] > 0)?;
        product.axes.iter().for_each(|&a| self.holders[a] += 1);
        self.nodes.push((product, Some([a, b])));
        Ok(self.nodes.len() - 1)
    }

    /// For each of these leaves, weights in proportion to the posterior over its axes.
    pub fn marginals(
        &self,
        circuit: &mut Circuit,
        leaves: &[usize],
    ) -> Result<Vec<Table>, TooLarge> {
        let mut needed = vec![false; self.nodes.len()];
        leaves.iter().for_each(|&leaf| needed[leaf] = true);
        for (node, (_, factors)) in self.nodes.iter().enumerate() {
            needed[node] |= factors.is_some_and(|[a, b]| needed[a] || needed[b]);
        }
        // For each node, the product of everything outside it, summed down to its own axes.
        let mut outside = vec![circuit.one(); self.nodes.len()];
        for (node, (_, factors)) in self.nodes.iter().enumerate().rev() {
            let Some([a, b]) = *factors else { continue };
            for (factor, sibling) in [(a, b), (b, a)] {
                if needed[factor] {
                    let keep = |axis| self.nodes[factor].0.axes.contains(&axis);
                    outside[factor] =
                        circuit.contract(&outside[node], &self.nodes[sibling].0, keep)?;
                }
            }
        }
        let weigh = |&leaf: &usize| circuit.contract(&outside[leaf], &self.nodes[leaf].0, |_| true);
        leaves.iter().map(weigh).collect()
    }
}
