//! Posteriors on seeded random networks agree with enumeration of every joint state.

use std::collections::HashMap;
use std::fmt::Write;

use lynceus_dbn::network::{Bif, Inference, Sliced};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::TOLERANCE;

/// A parent: a variable, and whether it is taken one tick back.
type Parent = (usize, bool);

struct Table {
    parents: Vec<Parent>,
    rows: Vec<Vec<f64>>,
}

/// A network whose first `constants` variables have no later table.
struct Network {
    sizes: Vec<usize>,
    constants: usize,
    first: Vec<Table>,
    later: Vec<Option<Table>>,
}

impl Network {
    fn random(rng: &mut Pcg64, sizes: Vec<usize>, constants: usize, density: f64) -> Self {
        let count = sizes.len();
        let mut table = |variable: usize, later: bool| {
            let now = (0..variable).map(|parent| (parent, false));
            let before = (constants..count).filter(|_| later).map(|p| (p, true));
            let parents: Vec<Parent> = (now.chain(before))
                .filter(|&p| rng.random_bool(if p == (variable, true) { 0.9 } else { density }))
                .collect();
            let height = parents.iter().map(|parent| sizes[parent.0]).product();
            let mut row = |_| {
                let weights = (0..sizes[variable]).map(|_| rng.random::<f64>());
                normalised(weights.collect())
            };
            let rows = (0..height).map(&mut row).collect();
            Table { parents, rows }
        };
        Self {
            first: (0..count).map(|v| table(v, false)).collect(),
            later: (0..count).map(|v| (v >= constants).then(|| table(v, true))).collect(),
            sizes,
            constants,
        }
    }

    fn bif(&self) -> String {
        let name = |variable: usize, later: bool| match later {
            _ if variable < self.constants => format!("V{variable}_"),
            false => format!("V{variable}_0"),
            true => format!("V{variable}_t"),
        };
        let mut text = String::new();
        for (variable, &size) in self.sizes.iter().enumerate() {
            let tables = [Some(&self.first[variable]), self.later[variable].as_ref()];
            for (table, later) in tables.into_iter().flatten().zip([false, true]) {
                let states: Vec<_> = (0..size).map(|state| format!("s{state}")).collect();
                let mut family = vec![name(variable, later)];
                family.extend(table.parents.iter().map(|p| name(p.0, later && !p.1)));
                let numbers: Vec<_> = (0..size)
                    .flat_map(|state| table.rows.iter().map(move |row| row[state].to_string()))
                    .collect();
                let (child, states) = (&family[0], states.join(", "));
                let (family, numbers) = (family.join(", "), numbers.join(" "));
                writeln!(text, "variable {child} {{ type discrete[{size}] {{{states}}}; }}")
                    .unwrap();
                writeln!(text, "probability ({family}) {{ table {numbers}; }}").unwrap();
            }
        }
        text
    }

    fn joint_states(&self) -> Vec<Vec<usize>> {
        self.sizes.iter().fold(vec![vec![]], |states, &size| {
            let longer = |state: &Vec<usize>| -> Vec<_> {
                (0..size).map(|s| [&state[..], &[s]].concat()).collect()
            };
            states.iter().flat_map(longer).collect()
        })
    }

    /// The probability of a joint state, given the one before it if there is one.
    fn probability(&self, before: Option<&[usize]>, now: &[usize]) -> f64 {
        let factor = |variable: usize| {
            let table = match (before, &self.later[variable]) {
                (None, _) => &self.first[variable],
                (Some(_), Some(table)) => table,
                (Some(before), None) => return f64::from(before[variable] == now[variable]),
            };
            let row = table.parents.iter().fold(0, |row, &(parent, back)| {
                row * self.sizes[parent] + if back { before.unwrap() } else { now }[parent]
            });
            table.rows[row][now[variable]]
        };
        (0..now.len()).map(factor).product()
    }
}

fn normalised(weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

fn check(rng: &mut Pcg64, network: &Network, ticks: usize) {
    let count = network.sizes.len();
    let is_static = network.constants == count;
    let observed: Vec<usize> = (0..count).filter(|_| rng.random_bool(0.4)).collect();
    let reported: Vec<usize> = (0..count).filter(|_| rng.random_bool(0.7)).collect();
    let text = network.bif();
    let sliced = Sliced::new(Bif::parse(&text).unwrap(), ["0", "t"], &[]).unwrap();
    let by_name: HashMap<_, _> = sliced.variables.iter().map(|v| &*v.name).zip(0..).collect();
    let indices =
        |of: &[usize]| -> Vec<_> { of.iter().map(|v| by_name[&*format!("V{v}_")]).collect() };
    let inference = Inference::plan(&sliced, &indices(&observed), &indices(&reported)).unwrap();
    let mut state = vec![0.0; inference.state_len()];

    let joint_states = network.joint_states();
    let mut belief: Vec<f64> = Vec::new();
    for tick in 0..ticks {
        // A constant always reads the same, or its readings would be impossible.
        let mut read = |&v: &usize| match v < network.constants && !is_static {
            _ if rng.random_bool(0.3) => None,
            true => Some(0),
            false => Some(rng.random_range(0..network.sizes[v] as u32)),
        };
        let readings: Vec<Option<u32>> = observed.iter().map(&mut read).collect();
        let weight = |now: &Vec<usize>| {
            let mut pairs = observed.iter().zip(&readings);
            if pairs.any(|(&v, reading)| reading.is_some_and(|read| read as usize != now[v])) {
                0.0
            } else if tick == 0 || is_static {
                network.probability(None, now)
            } else {
                let paths = joint_states.iter().zip(&belief);
                paths.map(|(before, p)| p * network.probability(Some(before), now)).sum()
            }
        };
        belief = normalised(joint_states.iter().map(weight).collect());

        assert!(inference.tick(&mut state, tick == 0, &readings));
        for (index, &variable) in reported.iter().enumerate() {
            for (value, actual) in inference.marginal(&state, index).iter().enumerate() {
                let matching = joint_states.iter().zip(&belief);
                let expected: f64 = matching.filter(|m| m.0[variable] == value).map(|m| m.1).sum();
                assert!(
                    (actual - expected).abs() < TOLERANCE,
                    "tick {tick}, V{variable} = s{value}: {actual}, not {expected}, in\n{text}"
                );
            }
        }
    }
}

#[test]
fn small_dynamic_networks_agree_with_enumeration() {
    let rng = &mut Pcg64::seed_from_u64(1);
    for _ in 0..300 {
        let sizes: Vec<usize> =
            (0..rng.random_range(1..=5)).map(|_| rng.random_range(1..=3)).collect();
        let constants = rng.random_range(0..sizes.len()).min(2);
        let density = rng.random_range(0.0..0.7);
        let network = Network::random(rng, sizes, constants, density);
        check(rng, &network, 5);
    }
}

#[test]
fn networks_large_enough_for_vector_code_agree_with_enumeration() {
    let rng = &mut Pcg64::seed_from_u64(2);
    for sizes in [vec![2; 10], vec![3; 6], vec![2, 5, 3, 17, 2], vec![37, 21]] {
        for density in [0.15, 0.3] {
            let network = Network::random(rng, sizes.clone(), 0, density);
            check(rng, &network, 3);
        }
    }
}

#[test]
fn static_networks_agree_with_enumeration_and_start_afresh_each_tick() {
    let rng = &mut Pcg64::seed_from_u64(3);
    for _ in 0..40 {
        let sizes: Vec<usize> =
            (0..rng.random_range(1..=9)).map(|_| rng.random_range(2..=3)).collect();
        let (constants, density) = (sizes.len(), rng.random_range(0.1..0.8));
        let network = Network::random(rng, sizes, constants, density);
        check(rng, &network, 3);
    }
}
