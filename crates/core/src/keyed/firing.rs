//! Applying action rules to the keys, in a way that a later frame of the tick can undo.

use serde::{Deserialize, Serialize};

use super::KeyedFilter;
use super::engine::{Keyed, Knowledge};
use super::table::{Dated, UNSTARTED};
use crate::filter::Step;
use crate::term::{Bindings, Cell, Frame, Terms};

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
