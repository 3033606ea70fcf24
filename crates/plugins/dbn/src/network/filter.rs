//! A network as a keyed filter: its settings, and one key's course through the ticks.

use std::collections::BTreeMap;

use lynceus_core::config::{ConfigError, Strings, unknown};
use lynceus_core::keyed::{Estimator, KeyedFilter, Observed, Report, Setup, Source, Value};
use lynceus_core::term::Term;
use serde::Deserialize;
use smallvec::{SmallVec, smallvec};

use super::channels::{self, Channel, Link};
use super::{Bif, Inference, MAX_FILE_BYTES, Sliced};
use crate::chances::{self, chance};

/// Probabilities that differ by less than this share are the same but for rounding.
const ROUNDING: f64 = 1e-14;
/// A belief within this share of the prior holds no knowledge.
const FORGOTTEN: f64 = 1e-11;

/// A network's table in a model file.
#[derive(Deserialize)]
pub struct Settings {
    network: String,
    slices: Option<[String; 2]>,
    #[serde(default)]
    observe: BTreeMap<String, Observation>,
    #[serde(default)]
    report: BTreeMap<String, Strings>,
    #[serde(default)]
    min_confidence: f64,
    /// Rows that take the place of the file's, by the name of their node.
    #[serde(default)]
    tables: BTreeMap<String, Vec<Vec<f64>>>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a pattern, a list of literals, or a table such as { action = \
                     \"move(V)\" }")]
enum Observation {
    Percept(Strings),
    Action { action: Strings },
}

/// Filters each key with the network of a BIF file.
pub struct Network {
    inference: Inference,
    channels: Vec<Channel>,
    observed: usize,
    /// A key's state after a first tick with no readings.
    prior: Vec<f64>,
    min_confidence: f64,
    /// Whether a key whose belief is the prior goes on exactly as a new one would.
    can_forget: bool,
    summary: String,
}

impl Settings {
    fn load(&self, setup: &mut Setup<'_, '_>) -> Result<Sliced, ConfigError> {
        let endings = self.slices.as_ref().map_or(["0", "t"], |[first, later]| [first, later]);
        if endings[0].ends_with(endings[1]) || endings[1].ends_with(endings[0]) {
            let message =
                "one ending holds the other; give two that differ, as in [\"_0\", \"_1\"]";
            return Err(ConfigError::new("slices", message));
        }
        let path = setup.config.file(&self.network);
        if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(self.error(format!("past the limit of {limit} MB; split the network")));
        }
        let text = std::fs::read_to_string(&path).map_err(|error| {
            let message = format!(
                "cannot read {}: {error}; name a BIF file in UTF-8, from the model's folder",
                path.display()
            );
            ConfigError::new("network", message)
        })?;
        let named: Vec<&str> =
            self.observe.keys().chain(self.report.keys()).map(|n| &**n).collect();
        let mut bif = Bif::parse(&text).map_err(|e| self.error(e))?;
        for (name, rows) in &self.tables {
            let Some(node) = bif.nodes.iter_mut().find(|node| node.name == *name) else {
                let names = bif.nodes.iter().map(|node| &*node.name);
                return Err(ConfigError::new("tables", unknown("node", name, names)).at(name));
            };
            let (height, width) = (node.table.len() / node.states.len(), node.states.len());
            if rows.len() != height {
                let message = format!(
                    "`{name}` has {} rows; expected {height}, one for each choice of its parents' \
                     states",
                    rows.len()
                );
                return Err(ConfigError::new("tables", message).at(name));
            }
            let rows = chances::rows(name, rows.clone(), height, width);
            node.table = rows.map_err(|error| error.within("tables"))?.concat();
        }
        Sliced::new(bif, endings, &named).map_err(|e| self.error(e))
    }

    fn error(&self, problem: String) -> ConfigError {
        ConfigError::new("network", format!("{}: {problem}", self.network))
    }
}

/// The variables that the lines of one setting name, and those lines.
fn links<'a>(
    network: &'a Sliced,
    setting: &'static str,
    lines: impl Iterator<Item = (&'a String, &'a Strings, Source)>,
) -> Result<(Vec<usize>, Vec<Link<'a>>), ConfigError> {
    let names = || network.variables.iter().map(|variable| &*variable.name);
    let link = |(name, patterns, source): (&'a String, _, _)| {
        let Some(variable) = names().position(|known| known == name) else {
            let mut message = unknown("variable", name, names());
            if !network.is_dynamic() && names().any(|known| known.starts_with(&**name)) {
                message +=
                    " If the network has slices, name their endings: `slices = [\"_0\", \"_1\"]`";
            }
            return Err(ConfigError::new(setting, message).at(name));
        };
        Ok((variable, Link { setting, name, patterns, source, states: network.states(variable) }))
    };
    lines.map(link).collect()
}

/// A network, tied to the percepts that the model names.
pub(super) struct Wiring {
    pub network: Sliced,
    pub channels: Vec<Channel>,
    /// The variable at each place of `observe`.
    pub observed: Vec<usize>,
    /// The variable at each place of `report`.
    pub reported: Vec<usize>,
}

impl Wiring {
    pub fn new(settings: &Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let network = settings.load(setup)?;
        let observe = settings.observe.iter().map(|(name, observation)| match observation {
            Observation::Percept(patterns) => (name, patterns, Source::Percept),
            Observation::Action { action } => (name, action, Source::Action),
        });
        let report = settings.report.iter().map(|(name, list)| (name, list, Source::Nothing));
        let (observed, observe) = links(&network, "observe", observe)?;
        let (reported, report) = links(&network, "report", report)?;
        if reported.is_empty() {
            let message = "say what to report, as in `report = { Rain = \"rain(V)\" }`";
            return Err(ConfigError::new("report", message));
        }
        let channels = channels::channels(&observe, &report, setup)?;
        for channel in &channels {
            setup.add_channel(channel.spec.clone());
        }
        setup.always_on_without_key();
        Ok(Self { network, channels, observed, reported })
    }
}

fn summary(settings: &Settings, network: &Sliced) -> String {
    let list =
        |names: Vec<&str>| if names.is_empty() { "nothing".into() } else { names.join(", ") };
    let constants = network.variables.iter().filter(|variable| variable.later.is_none());
    let course = match network.is_dynamic() {
        true => format!("Constant over time: {}.", list(constants.map(|v| &*v.name).collect())),
        false => "The network has no slices, so it starts afresh each tick.".to_owned(),
    };
    format!(
        "Infers {} from {}, exactly, in {} ({} variables).\n{course}",
        list(settings.report.keys().map(String::as_str).collect()),
        list(settings.observe.keys().map(String::as_str).collect()),
        settings.network,
        network.variables.len(),
    )
}

fn same(a: &[f64], b: &[f64], share: f64) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= share * a)
}

impl KeyedFilter for Network {
    type Settings = Settings;
    type State = Vec<f64>;
    /// Places in `observe`, each with the state that was read.
    type Reading = SmallVec<[(u32, u32); 2]>;

    fn new(settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let Wiring { network, channels, observed, reported } = Wiring::new(&settings, setup)?;
        let inference =
            Inference::plan(&network, &observed, &reported).map_err(|e| settings.error(e))?;
        let mut prior = vec![0.0; inference.state_len()];
        inference.tick(&mut prior, true, &[]);
        Ok(Self {
            inference,
            channels,
            observed: observed.len(),
            prior,
            min_confidence: chance("min_confidence", settings.min_confidence)?,
            can_forget: network.first_tick_is_like_the_others(),
            summary: summary(&settings, &network),
        })
    }

    fn start(&self) -> Vec<f64> {
        self.prior.clone()
    }

    #[inline]
    fn read(&self, value: &Value<'_>) -> Option<Self::Reading> {
        let (place, spelling) = self.channels[value.channel].observed.as_ref()?;
        Some(smallvec![(*place as u32, spelling.state(value)?)])
    }

    #[inline]
    fn merge(&self, earlier: &mut Self::Reading, later: &Self::Reading) {
        for &(place, state) in later {
            match earlier.iter_mut().find(|earlier| earlier.0 == place) {
                Some(earlier) => earlier.1 = state,
                None => earlier.push((place, state)),
            }
        }
    }

    fn step(&self, state: &mut Vec<f64>, ticks: u64, reading: Option<&Self::Reading>) -> Observed {
        self.advance(state, ticks.saturating_sub(1));
        let mut readings: SmallVec<[Option<u32>; 32]> = smallvec![None; self.observed];
        for &(place, state) in reading.into_iter().flatten() {
            readings[place as usize] = Some(state);
        }
        match self.inference.tick(state, ticks == 0, &readings) {
            true => Observed::Used,
            false => Observed::Restarted,
        }
    }

    fn observe(&self, state: &mut Vec<f64>, reading: &Self::Reading) -> Observed {
        self.step(state, 0, Some(reading))
    }

    /// Most beliefs settle within some hundred silent ticks, and then stay as they are.
    fn advance(&self, state: &mut Vec<f64>, ticks: u64) {
        let mut before = Vec::new();
        for left in (0..ticks).rev() {
            if left > 0 {
                before.clone_from(state);
            }
            self.inference.tick(state, false, &[]);
            if left > 0 && same(&before, state, ROUNDING) {
                break;
            }
        }
    }

    #[inline]
    fn report(&self, state: &mut Vec<f64>, out: &mut Report<'_, Self::Reading>) {
        let channel = &self.channels[out.channel];
        let Some((place, spelling)) = &channel.reported else { return };
        let marginal = self.inference.marginal(state, *place);
        let most = marginal.iter().copied().fold(0.0, f64::max);
        if most == 0.0 || most < self.min_confidence - ROUNDING {
            return;
        }
        let read = channel.observed.as_ref().and_then(|(place, sensor)| {
            let read = out.reading?.iter().find(|reading| reading.0 as usize == *place)?;
            spelling.counterpart(sensor, read.1 as usize)
        });
        // A tie goes to the reading.
        let mut candidates = read.into_iter().chain(0..marginal.len());
        let best = candidates.find(|&state| marginal[state] >= most - ROUNDING).unwrap_or(0);
        match spelling.term(best) {
            Some(cells) => out.term(Term::new(cells)),
            None => out.pattern(best),
        }
    }

    fn estimates(&self, state: &Vec<f64>, out: &mut Estimator<'_>) {
        let Some((place, spelling)) = &self.channels[out.channel].reported else { return };
        let marginal = self.inference.marginal(state, *place);
        if marginal.iter().all(|&probability| probability == 0.0) {
            return;
        }
        for (state, &probability) in marginal.iter().enumerate() {
            match spelling.term(state) {
                Some(cells) => out.term(Term::new(cells)).probability(probability),
                None => out.pattern(state).probability(probability),
            }
        }
    }

    fn indistinguishable(&self, a: &Vec<f64>, b: &Vec<f64>) -> bool {
        self.can_forget && same(a, b, FORGOTTEN)
    }

    fn summary(&self) -> String {
        self.summary.clone()
    }
}
