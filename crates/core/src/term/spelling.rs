//! Which characters make up a name.

#[inline]
pub(super) fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace() && !is_mark(c)
}

/// Quotes and dashes that word processors put in place of ASCII ones, and invisible characters.
pub(super) fn is_mark(c: char) -> bool {
    matches!(c, '\u{200B}' | '\u{2010}'..='\u{201F}' | '\u{2212}' | '\u{FEFF}' | '\u{FF08}'..='\u{FF0C}')
}

#[inline]
pub(super) fn starts_atom(c: char) -> bool {
    is_name_part(c) && !c.is_ascii_digit() && !starts_variable(c)
}

#[inline]
pub(super) fn starts_variable(c: char) -> bool {
    c.is_ascii_uppercase() || c == '_'
}

/// The length of the name at the start of `text`. As in Jason, dots may join its parts.
#[inline]
pub(super) fn name_length(text: &str) -> usize {
    const IS_PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    let plain = text.bytes().position(|byte| !IS_PLAIN[usize::from(byte)]).unwrap_or(text.len());
    match text.as_bytes().get(plain) {
        Some(b'.' | 128..) => unusual_name_length(text),
        _ => plain,
    }
}

#[cold]
fn unusual_name_length(text: &str) -> usize {
    for (at, c) in text.char_indices() {
        if !(is_name_part(c) || c == '.' && text[at + 1..].starts_with(is_name_part)) {
            return at;
        }
    }
    text.len()
}

/// The length of the `'quoted atom'` at the start of `text`. Jason keeps the quotes in its name.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    Some(text.strip_prefix('\'')?.find('\'')? + 2)
}

/// Whether `name`, written as it is, reads back as the atom of that name.
#[inline]
pub(super) fn is_atom(name: &str) -> bool {
    name.starts_with(starts_atom) && name_length(name) == name.len()
        || quoted_length(name) == Some(name.len())
}
