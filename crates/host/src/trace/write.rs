//! Terms and frames as JSON.

use lynceus_core::filter::Action;
use lynceus_core::term::{Frame, SymbolTable, Term};

use crate::pipeline::Micros;

/// Appends a term as a JSON string.
#[inline]
pub fn write_term(term: Term<'_>, symbols: &SymbolTable, out: &mut String) {
    let start = out.len();
    out.push('"');
    term.print(symbols, out);
    if out.as_bytes()[start + 1..]
        .iter()
        .fold(false, |any, &byte| any | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
    {
        let escaped = serde_json::Value::from(&out[start + 1..]).to_string();
        out.replace_range(start.., &escaped);
    } else {
        out.push('"');
    }
}

fn write_list<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut String,
    mut write: impl FnMut(T, &mut String),
) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(item, out);
    }
    out.push(']');
}

/// Appends terms as a JSON list of strings.
#[inline]
pub fn write_frame<'a>(
    terms: impl IntoIterator<Item = Term<'a>>,
    symbols: &SymbolTable,
    out: &mut String,
) {
    write_list(terms, out, |term, out| write_term(term, symbols, out));
}

/// What a recording keeps of one frame.
pub(crate) struct Entry<'a> {
    pub time: Option<Micros>,
    pub percepts: Frame<'a>,
    pub actions: Vec<Action<'a>>,
    /// The frame that a replay takes to be before each action, unless it is told another.
    pub previous: Frame<'a>,
    /// The percepts before noise was injected.
    pub truth: Option<Frame<'a>>,
    pub same_tick: bool,
}

impl Entry<'_> {
    pub fn to_line(&self, symbols: &SymbolTable) -> String {
        let mut line = String::with_capacity(64 + 32 * self.percepts.len());
        line.push('{');
        if let Some(time) = self.time {
            line += &format!("\"time\":{},", time as f64 / 1e6);
        }
        let actions = |succeeded: bool| {
            self.actions.iter().filter(move |action| action.succeeded == succeeded)
        };
        for (field, succeeded) in [("\"actions\":", true), ("\"failed\":", false)] {
            if actions(succeeded).next().is_some() {
                line += field;
                write_frame(actions(succeeded).map(|action| action.term), symbols, &mut line);
                line.push(',');
            }
        }
        let is_usual = |action: &Action<'_>| action.before.iter().eq(self.previous.iter());
        if !actions(true).all(is_usual) {
            line += "\"before\":";
            write_list(actions(true), &mut line, |action, out| match is_usual(action) {
                true => out.push_str("null"),
                false => write_frame(action.before.iter(), symbols, out),
            });
            line.push(',');
        }
        line += if self.same_tick { "\"same_tick\":true,\"percepts\":" } else { "\"percepts\":" };
        write_frame(self.percepts.iter(), symbols, &mut line);
        if let Some(truth) = self.truth {
            line += ",\"noisy\":true,\"truth\":";
            write_frame(truth.iter(), symbols, &mut line);
        }
        line + "}\n"
    }
}
