//! Action rules: what an action does to the keys that it selects.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::KeyedFilter;
use super::engine::{Keyed, Knowledge};
use super::layout::Layout;
use super::setup::{condition, unbound};
use super::table::{Dated, UNSTARTED};
use crate::config::{Config, ConfigError, Strings, TermText, unknown};
use crate::filter::Step;
use crate::term::{
    Bindings, Cell, Condition, Expr, Frame, Pattern, Scope, Terms, Variable, Variables,
};

#[derive(Deserialize)]
struct Settings {
    action: Option<String>,
    after: Option<Strings>,
    when: Option<String>,
    success: Option<f64>,
    from: Option<BTreeMap<String, TermText>>,
}

pub(super) struct Rule {
    scope: Scope,
    action: Option<Pattern>,
    after: Condition,
    when: Condition,
    /// For each part of the key, the rule's variable for it, and what `from` puts in its place.
    parts: Vec<(Option<Variable>, Option<Expr>)>,
    /// Solving the rule gives whole keys, so the others need not be looked at.
    lists_keys: bool,
    /// The rule says nothing of any key, so it holds alike for those never reported.
    ignores_keys: bool,
    success: f64,
    has_effect: bool,
}

impl Rule {
    pub fn new<F: KeyedFilter>(
        config: &mut Config<'_>,
        layout: &Layout,
        filter: &mut F,
    ) -> Result<Self, ConfigError> {
        let settings: Settings = config.part()?;
        let mut scope = Scope::default();
        let names = layout.key.iter().map(|part| scope.declare(layout.scope.name(part.name?)));
        let mut parts: Vec<_> = names.map(|name| (name, None)).collect();
        let of_key: Variables = parts.iter().filter_map(|(name, _)| *name).collect();

        let parse_action = |text: &String| {
            Pattern::parse(text, &mut scope, config.symbols())
                .map_err(|error| ConfigError::syntax("action", text, &error))
        };
        let action = settings.action.as_ref().map(parse_action).transpose()?;
        let mut parse = |key, text: Option<String>| {
            text.map_or(Ok(Condition::default()), |text| condition(key, &text, &mut scope, config))
        };
        let all = |after: &Strings| format!("({})", after.as_slice().join(") & ("));
        let after = parse("after", settings.after.as_ref().map(all))?;
        let when = parse("when", settings.when)?;

        let of_action = action.as_ref().map(Pattern::variables).unwrap_or_default();
        let fired =
            after.binds(of_action).map_err(|variable| unbound("after", &scope, variable))?;
        let bound =
            when.binds(fired | of_key).map_err(|variable| unbound("when", &scope, variable))?;
        let lists_keys = when.binds(fired).is_ok_and(|bound| {
            parts.iter().all(|(name, _)| name.is_some_and(|name| bound.contains(name)))
        });
        let mentioned = of_action | after.variables() | when.variables();
        check_names(layout, &scope, mentioned)?;

        for (name, TermText(text)) in settings.from.iter().flatten() {
            let Some(part) =
                parts.iter_mut().find(|(part, _)| part.is_some() && *part == scope.find(name))
            else {
                let message = unknown(
                    "key variable",
                    name,
                    of_key.iter().map(|variable| scope.name(variable)),
                );
                return Err(ConfigError::new("from", message).at(name));
            };
            let expr = Expr::parse(text, &mut scope, config.symbols())
                .map_err(|error| ConfigError::syntax("from", text, &error).at(name))?;
            if let Some(variable) = (expr.variables() - bound).iter().next() {
                return Err(unbound("from", &scope, variable).at(name));
            }
            part.1 = Some(expr);
        }
        let has_effect = filter.add_rule(config, &scope)?;
        let success = settings.success.unwrap_or(1.0);
        if action.is_none() && settings.after.is_none() {
            return Err(ConfigError::new(
                "action",
                "say when the rule applies, with `action` or `after`",
            ));
        } else if !has_effect && settings.from.is_none() {
            return Err(ConfigError::new(
                "action",
                "this rule does nothing; give it an effect, or remove it",
            ));
        } else if !(0.0..=1.0).contains(&success) {
            return Err(ConfigError::new(
                "success",
                format!("`success` is {success}; expected a chance from 0 to 1"),
            ));
        }
        let ignores_keys = (mentioned & of_key).is_empty();
        Ok(Self {
            scope,
            action,
            after,
            when,
            parts,
            lists_keys,
            ignores_keys,
            success,
            has_effect,
        })
    }

    pub fn moves_keys(&self) -> bool {
        self.parts.iter().any(|(_, from)| from.is_some())
    }

    /// Whether it does the same to a key that is watched but not in the table as to one that is.
    pub fn reaches_unseen_keys(&self) -> bool {
        !self.moves_keys() && (self.lists_keys || self.ignores_keys)
    }

    /// Calls `fire` once for each time that the rule applies in this tick, with the frame before.
    fn each_firing<'a>(
        &'a self,
        step: &Step<'a>,
        mut fire: impl FnMut(&mut Bindings<'a>, Frame<'a>),
    ) {
        let mut bindings = self.scope.bindings();
        let mut if_after = |bindings: &mut Bindings<'a>, before| {
            self.after.solve(step.frame, bindings, |bindings| {
                fire(bindings, before);
                true
            });
        };
        let Some(pattern) = &self.action else { return if_after(&mut bindings, step.previous) };
        for action in step.actions.iter().filter(|action| action.succeeded) {
            bindings.keep(Variables::default());
            if pattern.matches(action.term, &mut bindings) {
                if_after(&mut bindings, action.before);
            }
        }
    }

    /// The key that `bindings` name or, if `moved`, the one that it takes its belief from. Parts
    /// that have no name are those of `own`.
    fn key(&self, bindings: &Bindings<'_>, own: &[Cell], moved: bool) -> Option<Vec<Cell>> {
        let (mut key, mut own) = (Vec::new(), Terms::new(own));
        for (name, from) in &self.parts {
            let own = own.next();
            match from.as_ref().filter(|_| moved).map(|expr| (expr, expr.as_variable())) {
                Some((expr, None)) => key.push(Cell::number(expr.evaluate(bindings)?)),
                Some((_, Some(variable))) => key.extend(bindings.get(variable)?.cells()),
                None => key.extend(own.or_else(|| bindings.get((*name)?))?.cells()),
            }
        }
        Some(key)
    }
}

/// With `key = ["PX + X"]`, `when = "pos(PX)"` would select every key, which nobody means.
fn check_names(layout: &Layout, scope: &Scope, mentioned: Variables) -> Result<(), ConfigError> {
    let is_mentioned = |variable| {
        scope.find(layout.scope.name(variable)).is_some_and(|own| mentioned.contains(own))
    };
    for part in layout.key.iter().filter(|part| !part.name.is_some_and(is_mentioned)) {
        if let Some((name, other)) =
            part.name.zip(part.expr.variables().iter().find(|&v| is_mentioned(v)))
        {
            let (name, other) = (layout.scope.name(name), layout.scope.name(other));
            let message = format!(
                "in a rule, `{name}` stands for a whole part of the key, and `{other}` selects nothing; \
                 write `{name}` to select by it, or another name if the rule is for all keys"
            );
            return Err(ConfigError::new("when", message));
        }
    }
    Ok(())
}

/// What the rules have done in this tick, so that a later frame can undo it.
#[derive(Serialize, Deserialize)]
pub(super) struct Applied<S> {
    /// Each firing's rule and bindings, and the number of keys that there were.
    firings: Vec<Cell>,
    undo: Vec<(usize, Dated<S>)>,
}

impl<S> Applied<S> {
    pub fn new() -> Self {
        Self { firings: Vec::new(), undo: Vec::new() }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.firings.clear();
        self.undo.clear();
    }
}

impl<F: KeyedFilter> Keyed<F> {
    /// Brings the entries up to date with the tick's actions, as far as they are known.
    pub(super) fn apply_rules(
        &self,
        known: &mut Knowledge<F>,
        step: &Step<'_>,
        firings: &mut Vec<Cell>,
    ) {
        firings.clear();
        for (index, rule) in self.rules.iter().enumerate() {
            rule.each_firing(step, |bindings, _| {
                firings.push(Cell::number(index as f64));
                firings.extend(
                    bindings
                        .bound()
                        .iter()
                        .filter_map(|v| bindings.get(v))
                        .flat_map(|term| term.cells()),
                );
            });
        }
        if !firings.is_empty() {
            firings.push(Cell::number(known.table.keys.entries.len() as f64));
        }
        if *firings == known.applied.firings {
            return;
        }
        std::mem::swap(firings, &mut known.applied.firings);
        known.unseen.rules.clear();
        while let Some((slot, before)) = known.applied.undo.pop() {
            known.table.keys.entries[slot].known = before;
        }
        known.table.parts().1.iter_mut().for_each(|touch| touch.stale = true);

        // Actions take effect in the order in which they ended, whatever the order of their rules.
        for action in 0..step.actions.terms.len() {
            let mut single = *step;
            single.actions.terms = step.actions.terms.slice(action..action + 1);
            single.actions.results = &step.actions.results[action..=action];
            self.fire_all(known, &single, true);
        }
        self.fire_all(known, step, false);
    }

    fn fire_all(&self, known: &mut Knowledge<F>, step: &Step<'_>, on_action: bool) {
        for (index, rule) in
            self.rules.iter().enumerate().filter(|(_, rule)| rule.action.is_some() == on_action)
        {
            rule.each_firing(step, |bindings, before| self.fire(known, index, bindings, before));
        }
    }

    fn fire<'a>(
        &'a self,
        known: &mut Knowledge<F>,
        index: usize,
        bindings: &mut Bindings<'a>,
        before: Frame<'a>,
    ) {
        let rule = &self.rules[index];
        // All new states come from the old ones, since keys may take over each other's.
        let mut changes = Vec::new();
        let mut change = |known: &Knowledge<F>, slot: usize, bindings: &Bindings<'_>| {
            let entry = &known.table.keys.entries[slot];
            let source = rule.moves_keys().then(|| rule.key(bindings, &entry.key, true)).flatten();
            let source = source
                .and_then(|key| known.table.keys.find(&key))
                .map(|slot| &known.table.keys.entries[slot].known);
            let source = source.filter(|source| source.tick != UNSTARTED);
            if entry.known.tick != UNSTARTED || source.is_some() {
                changes
                    .push((slot, self.effect(known.tick, index, &entry.known, source, bindings)));
            }
        };
        if rule.lists_keys {
            rule.when.solve(before, bindings, |bindings| {
                let key = rule.key(bindings, &[], false).unwrap_or_default();
                let watched = self.absence.is_some().then(|| self.slot(known, &key));
                watched
                    .or_else(|| known.table.keys.find(&key))
                    .inspect(|&slot| change(known, slot, bindings));
                false
            });
        } else {
            for (slot, entry) in known.table.keys.entries.iter().enumerate() {
                let mut bindings: Bindings<'_> = bindings.clone();
                let mut parts = rule.parts.iter().zip(Terms::new(&entry.key));
                if parts
                    .all(|((name, _), value)| name.is_none_or(|name| bindings.unify(name, value)))
                {
                    rule.when.solve(before, &mut bindings, |bindings| {
                        change(known, slot, bindings);
                        true
                    });
                }
            }
        }
        changes.sort_by_key(|(slot, _)| *slot);
        changes.dedup_by_key(|(slot, _)| *slot);
        for (slot, after) in changes {
            known
                .applied
                .undo
                .push((slot, std::mem::replace(&mut known.table.keys.entries[slot].known, after)));
        }
        if self.absence.is_some() && rule.ignores_keys && rule.when.holds(before, bindings) {
            known.unseen.rules.push(index);
        }
    }

    /// Applies `rules`, which belong to `tick`, to a key that was never reported.
    pub(super) fn apply_to_unseen(&self, rules: &[usize], tick: u64, known: &mut Dated<F::State>) {
        for &index in rules {
            if known.tick < tick {
                *known = self.effect(
                    tick,
                    index,
                    known,
                    Some(known),
                    &self.rules[index].scope.bindings(),
                );
            }
        }
    }

    /// A key's state after a rule, just before the transition of `tick`.
    fn effect(
        &self,
        tick: u64,
        index: usize,
        own: &Dated<F::State>,
        source: Option<&Dated<F::State>>,
        bindings: &Bindings<'_>,
    ) -> Dated<F::State> {
        let (rule, tick) = (&self.rules[index], tick.saturating_sub(1));
        let mut state = match (rule.moves_keys(), source) {
            (false, _) => self.caught_up(own, tick),
            (true, Some(source)) => self.caught_up(source, tick),
            (true, None) => self.filter.start(),
        };
        if rule.has_effect {
            self.filter.act(&mut state, index, bindings);
        }
        if rule.success < 1.0 {
            self.filter.blend(&mut state, &self.caught_up(own, tick), 1.0 - rule.success);
        }
        Dated { state, tick }
    }
}
