//! The percept-correction interface.
//!
//! Most filters follow one value for each key, and implement the smaller
//! [`KeyedFilter`](crate::keyed::KeyedFilter). [`Filter`] is for those that need the whole frame.

mod corrections;
mod description;
mod erased;
mod estimates;
mod step;

pub use corrections::Corrections;
pub use description::{Claim, Description};
pub(crate) use erased::AnyState;
pub use erased::{AnyFilter, FilterFactory};
pub use estimates::{Estimate, Estimates, Measure, Query};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use step::{Action, ActionLog, Actions, PerTick, Step};

use crate::Error;
use crate::config::{Config, ConfigError};
use crate::fit::Learning;
use crate::term::Symbols;

/// Corrects an agent's percepts, a frame at a time.
///
/// One filter serves all the agents that use a model; what it knows of one agent is its
/// [`State`](Self::State). An error or a panic takes the filter out of service for that agent, whose
/// percepts then pass uncorrected.
pub trait Filter: Sized + Send + Sync + 'static {
    /// What is remembered for one agent. It must serialize whole: it is saved and restored also
    /// while the agent runs, to reclaim symbols.
    type State: Send + Serialize + DeserializeOwned + 'static;

    /// Builds the filter from its table in a model file.
    fn new(config: &mut Config<'_>) -> Result<Self, ConfigError>;

    /// Says which percepts the filter corrects, and what it does.
    fn describe(&self) -> Description;

    /// The state of an agent that has perceived nothing yet.
    fn start(&self, agent: &str) -> Self::State;

    /// Takes in a frame and says what to change in it.
    ///
    /// A tick may bring several frames. Each must replace the one before as evidence, so that a
    /// frame given twice changes nothing; [`PerTick`] does that for any state.
    fn correct(
        &self,
        state: &mut Self::State,
        step: &Step<'_>,
        symbols: &mut dyn Symbols,
        out: &mut Corrections,
    ) -> Result<(), Error>;

    /// Says how sure the filter is. Estimates beyond those that `query` asks for do no harm.
    #[allow(unused_variables)]
    fn estimates(&self, state: &Self::State, query: Query<'_>, out: &mut Estimates) {}

    /// Starts fitting the filter's numbers, which `config` may lack, for `lynceus learn`.
    #[allow(unused_variables)]
    fn learner(config: &mut Config<'_>) -> Learning {
        Ok(None)
    }
}
