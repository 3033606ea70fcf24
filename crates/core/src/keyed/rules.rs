//! Action rules: when each applies, and which keys it selects.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::KeyedFilter;
use super::layout::Layout;
use super::setup::{condition, unbound};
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
    pub scope: Scope,
    pub action: Option<Pattern>,
    after: Condition,
    pub when: Condition,
    /// For each part of the key, the rule's variable for it, and what `from` puts in its place.
    pub parts: Vec<(Option<Variable>, Option<Expr>)>,
    /// Solving the rule gives whole keys, so the others need not be looked at.
    pub lists_keys: bool,
    /// The rule says nothing of any key, so it holds alike for those never reported.
    pub ignores_keys: bool,
    pub success: f64,
    pub has_effect: bool,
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
    pub fn each_firing<'a>(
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
    pub fn key(&self, bindings: &Bindings<'_>, own: &[Cell], moved: bool) -> Option<Vec<Cell>> {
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
                "in a rule, `{name}` stands for a whole part of the key, and `{other}` selects \
                 nothing; write `{name}` to select by it, or another name if the rule is for all \
                 keys"
            );
            return Err(ConfigError::new("when", message));
        }
    }
    Ok(())
}
