//! The plugin: its settings, and the cache of compiled queries.

use crate::Rule;
use crate::choice::lone_support;
use crate::frame::Combination;
use crate::plan::Plan;
use crate::solver::Solver;
use crate::support::Support;
use foldhash::HashMap;
use lynceus_core::beliefs::{BeliefError, Calculus, Degree, Evidence, Formula, FormulaBuf};
use lynceus_core::config::ConfigError;
use serde::Deserialize;

/// The keys of `[beliefs]` that belong to this plugin.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The rule of combination.
    pub rule: Rule,
    /// The most decision-diagram nodes that one query may build.
    pub max_nodes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { rule: Rule::default(), max_nodes: 1_000_000 }
    }
}

/// Exact Dempster-Shafer belief and plausibility of formulae.
///
/// ```
/// use lynceus_core::beliefs::{Atom, BeliefRevision, Calculus, Piece, Policy, Reviser};
/// use lynceus_ds::{DempsterShafer, Settings};
///
/// let mut beliefs = Reviser::new(DempsterShafer::new(Settings::default())?, Policy::default());
/// let (bomb, no_bomb) = (Atom(0).literal(true), Atom(0).literal(false));
/// beliefs.add(Piece::new(bomb.formula(), 0.7)?)?;
/// beliefs.add(Piece::new(no_bomb.formula(), 0.3)?)?;
/// assert_eq!(beliefs.query(bomb.formula())?.conflict, 0.21);
/// # Ok::<(), lynceus_core::Error>(())
/// ```
pub struct DempsterShafer {
    solver: Solver,
    plans: HashMap<Box<[u32]>, Plan>,
    /// The total size of the plans.
    cached: usize,
}

impl DempsterShafer {
    /// Past this size (some 8 MB), the cache starts afresh.
    const MAX_CACHED: usize = 1 << 19;
    /// What a plan costs the cache beyond its own size.
    const PLAN_OVERHEAD: usize = 16;

    fn support(&mut self, query: Formula<'_>, evidence: &Evidence) -> Result<Support, BeliefError> {
        if let Some(literal) = query.as_literal().filter(|l| evidence.is_alone(l.atom())) {
            return Ok(lone_support(literal, evidence, self.solver.rule));
        }
        if let Some(support) = self.solver.on_kept_frame(query, evidence) {
            return Ok(support);
        }
        if let Some(plan) = self.plans.get(query.codes()).filter(|plan| plan.is_current(evidence)) {
            return plan.support(evidence, &mut self.solver);
        }
        let plan = Plan::new(query, evidence, &mut self.solver)?;
        let support = plan.support(evidence, &mut self.solver);
        self.keep(query, plan);
        support
    }

    fn keep(&mut self, query: Formula<'_>, plan: Plan) {
        let cost = |plan: &Plan| Self::PLAN_OVERHEAD + query.codes().len() / 4 + plan.size();
        self.cached -= self.plans.remove(query.codes()).as_ref().map_or(0, cost);
        if self.cached + cost(&plan) > Self::MAX_CACHED {
            self.plans.clear();
            self.cached = 0;
        }
        self.cached += cost(&plan);
        self.plans.insert(query.codes().into(), plan);
    }
}

impl Calculus for DempsterShafer {
    type Settings = Settings;

    fn new(settings: Settings) -> Result<Self, ConfigError> {
        // An edge keeps one of its 32 bits for negation.
        let max_nodes = settings.max_nodes.min(1 << 30) as usize;
        Ok(Self {
            solver: Solver::new(settings.rule, max_nodes),
            plans: HashMap::default(),
            cached: 0,
        })
    }

    fn degree(&mut self, query: Formula<'_>, evidence: &Evidence) -> Result<Degree, BeliefError> {
        self.support(query, evidence)?.degree(self.solver.rule)
    }

    fn combined(&mut self, evidence: &Evidence) -> Result<Vec<(FormulaBuf, f64)>, BeliefError> {
        let everything = evidence.linked(evidence.atoms());
        Combination::new(&everything, evidence, self.solver.rule)?.table(self.solver.rule)
    }
}
