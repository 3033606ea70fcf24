//! Settings that may differ between the variables of `value`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::config::{ConfigError, unknown};

/// One setting for all variables, such as `0.5`, or a table such as `{ X = 0.5, Heading = 3 }`.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected one value, or a table by variable such as { X = 0.5 }")]
pub enum PerVariable<T> {
    /// The same for each.
    All(T),
    /// By the variable's name.
    Each(BTreeMap<String, T>),
}

impl<T: Clone> PerVariable<T> {
    /// What the setting `key` says of each of `variables`. Naming another variable is an error.
    pub fn resolve(
        setting: Option<&Self>,
        key: &str,
        variables: &[String],
    ) -> Result<Vec<Option<T>>, ConfigError> {
        match setting {
            None => Ok(vec![None; variables.len()]),
            Some(Self::All(all)) => Ok(vec![Some(all.clone()); variables.len()]),
            Some(Self::Each(table)) => match table.keys().find(|name| !variables.contains(name)) {
                Some(name) => {
                    let known = variables.iter().map(String::as_str);
                    Err(ConfigError::new(key, unknown("variable", name, known)).at(name))
                }
                None => Ok(variables.iter().map(|name| table.get(name).cloned()).collect()),
            },
        }
    }
}
