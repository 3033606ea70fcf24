//! Kinds of setting that several plugins take.

/// A setting that is a number from 0 to 1. Any other is refused, with its line.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "f64")]
pub struct Fraction(pub f64);

impl TryFrom<f64> for Fraction {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        match number {
            0.0..=1.0 => Ok(Self(number)),
            _ => Err(format!("expected a number from 0 to 1, found {number}")),
        }
    }
}

/// A setting that is one string or a list of them.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Strings {
    /// `"X"`.
    One(String),
    /// `["X", "Y"]`.
    Many(Vec<String>),
}

impl Strings {
    /// The strings, however they were written.
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// A setting that is AgentSpeak text. Numbers and booleans may be written bare.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct TermText(pub String);

impl TryFrom<serde_json::Value> for TermText {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        match value {
            serde_json::Value::String(text) => Ok(Self(text)),
            bare if bare.is_number() || bare.is_boolean() => Ok(Self(bare.to_string())),
            _ => Err("expected a number, or a term in quotes"),
        }
    }
}
