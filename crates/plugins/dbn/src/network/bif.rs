//! A Bayesian network as a BIF file gives it, checked: whole tables that sum to 1, and no cycle.

use std::collections::HashMap;

use winnow::stream::Offset;

use super::syntax::{self, Block, Entry, Rows};
use super::{MAX_ENTRIES, MAX_VARIABLES};

/// How far a row's sum may be from 1. Writers round, and people type 0.333 three times.
const ROUNDING: f64 = 1.001e-3;

/// A variable of the file with its table.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The name in the file, slice ending and all.
    pub name: String,
    /// The states, as the file spells them.
    pub states: Vec<String>,
    /// Indices into [`Bif::nodes`].
    pub parents: Vec<usize>,
    /// A row of `states.len()` probabilities for each choice of the parents' states, the last
    /// parent changing fastest.
    pub table: Vec<f64>,
}

/// A discrete Bayesian network.
#[derive(Clone, Debug, PartialEq)]
pub struct Bif {
    /// In the order of the file.
    pub nodes: Vec<Node>,
}

/// A place in the text, and what is wrong there.
type Fault<'a> = (&'a str, String);

impl Bif {
    /// Reads the text of a BIF file. An error names the line, the cause and the remedy.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let bif = Self::read(text).map_err(|(place, message)| {
            let line = text[..place.offset_from(&text)].matches('\n').count() + 1;
            format!("line {line}: {message}")
        })?;
        bif.parents_first()?;
        Ok(bif)
    }

    fn read(text: &str) -> Result<Self, Fault<'_>> {
        let blocks = syntax::blocks(text).map_err(|(rest, expected)| {
            let found = match rest.split_whitespace().next() {
                Some(word) => format!("`{word:.30}`"),
                None => "the end of the file".to_owned(),
            };
            (rest, format!("expected {expected}, found {found}"))
        })?;
        let mut reader = Reader::default();
        for block in &blocks {
            if let Block::Variable { name, size, states } = block {
                reader.declare(name, *size, states)?;
            }
        }
        for block in &blocks {
            if let Block::Probability { family, entries } = block {
                reader.define(family, entries)?;
            }
        }
        if reader.nodes.is_empty() {
            return Err((text, "the file declares no variable".to_owned()));
        }
        if let Some(node) = reader.nodes.iter().find(|node| node.table.is_empty()) {
            let (&name, _) = reader.by_name.get_key_value(&*node.name).expect("declared");
            let remedy = format!("add a `probability ( {name} )` block");
            return Err((name, format!("`{name}` has no table; {remedy}")));
        }
        Ok(Self { nodes: reader.nodes })
    }

    /// The nodes' indices, each after those of its parents. Fails on a cycle, and names it.
    pub fn parents_first(&self) -> Result<Vec<usize>, String> {
        let mut order = Vec::new();
        let mut placed = vec![false; self.nodes.len()];
        let mut on_path = placed.clone();
        for start in 0..self.nodes.len() {
            let mut path = vec![start];
            while let Some(&node) = path.last().filter(|&&node| !placed[node]) {
                on_path[node] = true;
                match self.nodes[node].parents.iter().find(|&&p| !placed[p]) {
                    Some(&parent) if on_path[parent] => return Err(self.cycle(&path, parent)),
                    Some(&parent) => path.push(parent),
                    None => {
                        placed[node] = true;
                        order.extend(path.pop());
                    }
                }
            }
        }
        Ok(order)
    }

    fn cycle(&self, path: &[usize], closing: usize) -> String {
        let between = path.iter().rev().take_while(|&&node| node != closing);
        let cycle = [&closing].into_iter().chain(between).chain([&closing]);
        let names: Vec<&str> = cycle.map(|&node| &*self.nodes[node].name).collect();
        format!(
            "the network has a cycle, {}; remove one of these arcs, or let it come from the \
             previous slice",
            names.join(" -> ")
        )
    }
}

#[derive(Default)]
struct Reader<'a> {
    nodes: Vec<Node>,
    by_name: HashMap<&'a str, usize>,
    /// For each node, its states by name.
    states: Vec<HashMap<&'a str, usize>>,
    entries: usize,
}

impl<'a> Reader<'a> {
    fn declare(&mut self, name: &'a str, size: usize, states: &[&'a str]) -> Result<(), Fault<'a>> {
        let fault = |problem: String| Err((name, format!("`{name}` {problem}")));
        if self.nodes.len() == MAX_VARIABLES {
            return fault(format!(
                "is past the limit of {MAX_VARIABLES} variables; split the network"
            ));
        }
        if self.by_name.insert(name, self.nodes.len()).is_some() {
            return fault("is declared twice; remove or rename one".to_owned());
        }
        let Some(states) = exactly(size, states) else {
            let listed = states.len();
            return fault(format!(
                "declares {size} states but lists {listed}; a state's name cannot hold a comma"
            ));
        };
        let mut by_name = HashMap::new();
        for (index, &state) in states.iter().enumerate() {
            if by_name.insert(state, index).is_some() {
                return fault(format!("lists the state `{state}` twice; rename one"));
            }
        }
        self.states.push(by_name);
        self.nodes.push(Node {
            name: name.to_owned(),
            states: states.into_iter().map(str::to_owned).collect(),
            parents: Vec::new(),
            table: Vec::new(),
        });
        Ok(())
    }

    fn define(&mut self, family: &[&'a str], entries: &[Entry<'a>]) -> Result<(), Fault<'a>> {
        let name = family[0];
        let mut members = Vec::new();
        for &member in family {
            let Some(&index) = self.by_name.get(member) else {
                let remedy = "declare it in a `variable` block";
                return Err((member, format!("`{member}` is not a variable; {remedy}")));
            };
            if members.iter().skip(1).any(|&parent| parent == index) {
                return Err((member, format!("`{name}` lists `{member}` twice; keep one")));
            }
            members.push(index);
        }
        let size = (members.iter())
            .fold(1usize, |size, &member| size.saturating_mul(self.nodes[member].states.len()));
        self.entries = self.entries.saturating_add(size);
        if self.entries > MAX_ENTRIES {
            let problem = format!("takes the tables past the limit of {MAX_ENTRIES} numbers");
            return Err((name, format!("`{name}` {problem}; give it fewer parents")));
        }
        let child = members.remove(0);
        if !self.nodes[child].table.is_empty() {
            return Err((name, format!("`{name}` has two tables; remove one")));
        }
        self.nodes[child].parents = members;
        self.nodes[child].table = self.table(name, size, entries)?;
        Ok(())
    }

    fn table(
        &self,
        name: &'a str,
        size: usize,
        entries: &[Entry<'a>],
    ) -> Result<Vec<f64>, Fault<'a>> {
        let node = &self.nodes[self.by_name[name]];
        let width = node.states.len();
        let height = size / width;
        let mut table = vec![0.0; size];
        let mut given = vec![false; height];
        let mut default = None;
        for entry in entries {
            let fault = |problem: String| (entry.place, problem);
            let (rows, expected) = match &entry.rows {
                Rows::All => (0..height, size),
                Rows::Unlisted => (0..0, width),
                Rows::Given(states) => {
                    let row = self.row(node, states).map_err(fault)?;
                    (row..row + 1, width)
                }
            };
            let found = entry.numbers.len();
            if found != expected {
                return Err(fault(format!(
                    "`{name}` needs {expected} probabilities here, not {found}"
                )));
            }
            if rows.is_empty() {
                let row = normalised(entry.numbers.clone());
                default = Some(row.map_err(|why| fault(format!("`{name}` by default {why}")))?);
            }
            for (offset, row) in rows.clone().enumerate() {
                let fault = |why| fault(format!("{} {why}", self.describe(node, row)));
                if std::mem::replace(&mut given[row], true) {
                    return Err(fault("is given twice; remove one".to_owned()));
                }
                // A whole `table` runs through the variable's own states slowest.
                let numbers = entry.numbers[offset..].iter().step_by(rows.len());
                let numbers = normalised(numbers.copied().collect()).map_err(fault)?;
                table[row * width..][..width].copy_from_slice(&numbers);
            }
        }
        for row in (0..height).filter(|&row| !given[row]) {
            let Some(default) = &default else {
                let row = self.describe(node, row);
                return Err((name, format!("{row} is missing; add it, or a `default`")));
            };
            table[row * width..][..width].copy_from_slice(default);
        }
        Ok(table)
    }

    fn row(&self, node: &Node, states: &[&str]) -> Result<usize, String> {
        let (name, count) = (&node.name, node.parents.len());
        let states = exactly(count, states)
            .ok_or_else(|| format!("`{name}` has {count} parents; name one state for each"))?;
        (node.parents.iter().zip(states)).try_fold(0, |row, (&parent, state)| {
            let Node { name, states, .. } = &self.nodes[parent];
            let index = self.states[parent].get(state).ok_or_else(|| {
                let states = states.join(", ");
                format!("`{state}` is not a state of `{name}`; use one of {states}")
            })?;
            Ok(row * states.len() + index)
        })
    }

    fn describe(&self, node: &Node, mut row: usize) -> String {
        let mut conditions = Vec::new();
        for &parent in node.parents.iter().rev() {
            let Node { name, states, .. } = &self.nodes[parent];
            conditions.insert(0, format!("{name} = {}", states[row % states.len()]));
            row /= states.len();
        }
        if conditions.is_empty() {
            format!("the table of `{}`", node.name)
        } else {
            format!("the row of `{}` for {}", node.name, conditions.join(", "))
        }
    }
}

/// A list of `count` names. BIF lets spaces stand for commas, yet writers put spaces in names:
/// the count tells which is meant.
fn exactly<'a>(count: usize, names: &[&'a str]) -> Option<Vec<&'a str>> {
    if names.len() == count {
        return Some(names.to_vec());
    }
    let words: Vec<&str> = names.iter().flat_map(|n| n.split_whitespace()).collect();
    (words.len() == count).then_some(words)
}

fn normalised(mut row: Vec<f64>) -> Result<Vec<f64>, String> {
    if let Some(bad) = row.iter().find(|p| !(0.0..=1.0 + ROUNDING).contains(*p)) {
        return Err(format!("holds {bad}; use probabilities from 0 to 1"));
    }
    let sum: f64 = row.iter().sum();
    if (sum - 1.0).abs() > ROUNDING {
        return Err(format!("sums to {}; make it sum to 1", sum as f32));
    }
    row.iter_mut().for_each(|p| *p /= sum);
    Ok(row)
}
