//! Expected counts of a network's table entries, by forward-backward over whatever a log leaves
//! unknown in each tick. With everything known that is one case a tick, and so plain counting.
//!
//! Ticks with the same evidence share their products of table entries, so a round of EM costs
//! what it would for a hidden Markov model of that many states.

use foldhash::HashMap;

use super::{Slice, Sliced};

/// A variable's state where the log does not have it.
pub const UNKNOWN: u32 = u32::MAX;
/// The most joint states that the unknown variables of a tick may have.
pub const MAX_CASES: usize = 256;
/// The most table entries that all blocks together may refer to.
const MAX_FACTORS: usize = 1 << 26;

/// Two numbers stand before the tables, for the factors that are 0 and 1.
const NEVER: u32 = 0;
const ALWAYS: u32 = 1;

/// The state of each variable in one tick.
pub type Evidence = Vec<u32>;

/// Which nodes a block multiplies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    First,
    /// Those of a later tick that do not look back.
    Local,
    /// Those that do, and the constants' staying the same.
    Link,
}

/// For each case of the tick before and each of this one, the numbers to multiply.
struct Block {
    cases: usize,
    factors_each: usize,
    factors: Vec<u32>,
}

/// A tick's own block, and the one that leads to it from the tick before.
#[derive(Clone, Copy)]
pub struct Tick {
    own: usize,
    link: Option<usize>,
}

pub struct Trellis<'a> {
    network: &'a Sliced,
    /// Where each node's table starts among the numbers.
    pub starts: Vec<usize>,
    /// Whether a variable is a parent or a constant. The others sum to 1 where they are unknown.
    is_inner: Vec<bool>,
    blocks: Vec<Block>,
    known: HashMap<(Part, Evidence, Evidence), usize>,
    factors: usize,
}

impl<'a> Trellis<'a> {
    pub fn new(network: &'a Sliced) -> Self {
        let nodes = &network.bif.nodes;
        let starts =
            nodes.iter().scan(2, |end, node| Some(std::mem::replace(end, *end + node.table.len())));
        let is_constant =
            |variable: &super::Variable| network.is_dynamic() && variable.later.is_none();
        let mut is_inner: Vec<bool> = network.variables.iter().map(is_constant).collect();
        nodes
            .iter()
            .flat_map(|node| &node.parents)
            .for_each(|&parent| is_inner[network.places[parent].0] = true);
        let (blocks, known, factors) = Default::default();
        Self { network, starts: starts.collect(), is_inner, blocks, known, factors }
    }

    /// The network's tables as the numbers that [`counts`](Self::counts) takes.
    pub fn numbers(&self) -> Vec<f64> {
        let tables = self.network.bif.nodes.iter().flat_map(|node| &node.table);
        [0.0, 1.0].iter().chain(tables).copied().collect()
    }

    /// Whether the node has a parent in the tick before.
    pub fn looks_back(&self, node: usize) -> bool {
        let is_in = |node: usize, slice| self.network.places[node].1 == slice;
        is_in(node, Slice::Later)
            && self.network.bif.nodes[node].parents.iter().any(|&p| is_in(p, Slice::First))
    }

    fn open_variables(&self, evidence: &Evidence) -> impl Iterator<Item = usize> {
        (0..evidence.len())
            .filter(|&variable| self.is_inner[variable] && evidence[variable] == UNKNOWN)
    }

    /// Whether few enough cases are left open by `evidence`.
    pub fn can_take(&self, evidence: &Evidence) -> bool {
        let sizes =
            self.open_variables(evidence).map(|variable| self.network.states(variable).len());
        sizes.fold(1, usize::saturating_mul) <= MAX_CASES
    }

    /// The tick with `evidence`, after one with `before`; `None` once memory has run out.
    pub fn tick(&mut self, before: Option<&Evidence>, evidence: &Evidence) -> Option<Tick> {
        let Some(before) = before else {
            return Some(Tick {
                own: self.block(Part::First, Vec::new(), evidence.clone())?,
                link: None,
            });
        };
        let looks_back = |variable: usize| {
            self.network.variables[variable].later.is_some_and(|node| self.looks_back(node))
        };
        let only = |evidence: &Evidence, is_kept: &dyn Fn(usize) -> bool| -> Evidence {
            evidence
                .iter()
                .enumerate()
                .map(|(v, &state)| if is_kept(v) { state } else { UNKNOWN })
                .collect()
        };
        let from = only(before, &|variable| self.is_inner[variable]);
        let to = only(evidence, &|variable| self.is_inner[variable] || looks_back(variable));
        let link = Some(self.block(Part::Link, from, to)?);
        Some(Tick { own: self.block(Part::Local, Vec::new(), evidence.clone())?, link })
    }

    fn cases(&self, evidence: &Evidence) -> Vec<Evidence> {
        self.open_variables(evidence).fold(vec![evidence.clone()], |cases, variable| {
            let with = |case: &Evidence, state: usize| {
                let mut case = case.clone();
                case[variable] = state as u32;
                case
            };
            let states = self.network.states(variable).len();
            cases.iter().flat_map(|case| (0..states).map(move |state| with(case, state))).collect()
        })
    }

    fn block(&mut self, part: Part, before: Evidence, evidence: Evidence) -> Option<usize> {
        let key = (part, before, evidence);
        if let Some(&known) = self.known.get(&key) {
            return Some(known);
        }
        let (befores, cases) = (self.cases(&key.1), self.cases(&key.2));
        let factors_each = self.network.variables.len();
        self.factors += befores.len() * cases.len() * factors_each;
        if self.factors > MAX_FACTORS {
            return None;
        }
        let mut factors = Vec::new();
        for (before, case) in
            befores.iter().flat_map(|before| cases.iter().map(move |case| (before, case)))
        {
            factors.extend(
                (0..factors_each).map(|variable| self.factor(part, variable, before, case)),
            );
        }
        self.blocks.push(Block { cases: cases.len(), factors_each, factors });
        self.known.insert(key, self.blocks.len() - 1);
        Some(self.blocks.len() - 1)
    }

    /// The number that `variable` contributes.
    fn factor(&self, part: Part, variable: usize, before: &Evidence, case: &Evidence) -> u32 {
        let Sliced { bif, variables, places } = self.network;
        let node = match (part, variables[variable].later) {
            (Part::First, _) => variables[variable].first,
            (Part::Link, None) if before[variable] != case[variable] => return NEVER,
            (_, later) => later.filter(|&node| self.looks_back(node) == (part == Part::Link)),
        };
        let Some(node) = node.filter(|_| case[variable] != UNKNOWN) else { return ALWAYS };
        let entry = bif.nodes[node].parents.iter().chain([&node]).fold(0, |entry, &member| {
            let (variable, slice) = places[member];
            let tick = if part == Part::Link && slice == Slice::First { before } else { case };
            entry * bif.nodes[member].states.len() + tick[variable] as usize
        });
        (self.starts[node] + entry) as u32
    }

    /// How often each of `numbers` is expected to have been used, and the log-likelihood.
    pub fn counts(&self, numbers: &[f64], sequences: &[&[Tick]]) -> (Vec<f64>, f64) {
        let product = |factors: &[u32]| factors.iter().map(|&at| numbers[at as usize]).product();
        let products: Vec<Vec<f64>> = self
            .blocks
            .iter()
            .map(|block| block.factors.chunks_exact(block.factors_each).map(product).collect())
            .collect();
        let mut weights: Vec<Vec<f64>> =
            products.iter().map(|cells| vec![0.0; cells.len()]).collect();
        let passes = sequences.iter().map(|ticks| self.pass(ticks, &products, &mut weights));
        let log_likelihood = passes.sum();
        let mut counts = vec![0.0; numbers.len()];
        for (block, weights) in self.blocks.iter().zip(&weights) {
            for (factors, weight) in block.factors.chunks_exact(block.factors_each).zip(weights) {
                factors.iter().for_each(|&at| counts[at as usize] += weight);
            }
        }
        (counts, log_likelihood)
    }

    /// Adds each cell's posterior to `weights`, and returns the log-likelihood.
    fn pass(&self, ticks: &[Tick], products: &[Vec<f64>], weights: &mut [Vec<f64>]) -> f64 {
        let cases = |tick: &Tick| self.blocks[tick.own].cases;
        let (mut beliefs, mut scales, mut last) = (Vec::<f64>::new(), Vec::new(), 0);
        for tick in ticks {
            let start = beliefs.len();
            beliefs.resize(start + cases(tick), if tick.link.is_some() { 0.0 } else { 1.0 });
            let (before, belief) = beliefs[last..].split_at_mut(start - last);
            let rows = tick.link.iter().flat_map(|&link| products[link].chunks_exact(cases(tick)));
            for (row, p) in rows.zip(&*before) {
                belief.iter_mut().zip(row).for_each(|(sum, step)| *sum += p * step);
            }
            belief.iter_mut().zip(&products[tick.own]).for_each(|(p, own)| *p *= own);
            let total = belief.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            belief.iter_mut().for_each(|p| *p /= total);
            scales.push(total);
            last = start;
        }
        let (mut adjoint, mut earlier) = (vec![1.0; beliefs.len() - last], Vec::new());
        for (tick, total) in ticks.iter().zip(&scales).rev() {
            let start = beliefs.len() - cases(tick);
            for (case, g) in adjoint.iter_mut().enumerate() {
                weights[tick.own][case] += beliefs[start + case] * *g;
                *g *= products[tick.own][case] / total;
            }
            beliefs.truncate(start);
            let Some(link) = tick.link else { break };
            let rows = products[link].chunks_exact(cases(tick));
            let before = &beliefs[start - rows.len()..];
            earlier.clear();
            for ((row, weights), p) in
                rows.zip(weights[link].chunks_exact_mut(cases(tick))).zip(before)
            {
                let flows = row.iter().zip(&adjoint).map(|(step, g)| step * g);
                weights
                    .iter_mut()
                    .zip(flows.clone())
                    .for_each(|(weight, flow)| *weight += p * flow);
                earlier.push(flows.sum());
            }
            std::mem::swap(&mut adjoint, &mut earlier);
        }
        scales.iter().map(|total| total.ln()).sum()
    }
}
