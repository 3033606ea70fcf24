use super::{Cell, Expr, Scope, Symbol, Symbols, Variable};

/// How deeply terms and brackets may nest. The items of a list do not count as nested.
pub const MAX_DEPTH: usize = 100;

/// Text that is not the AgentSpeak that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// Where in the text, in bytes.
    pub offset: usize,
    /// What is wrong, and what to write instead.
    pub message: String,
}

type Parsed<T = ()> = Result<T, ParseError>;

/// A cursor over AgentSpeak text. Grammars that hold terms, such as formulae, build on it.
///
/// Beyond Jason's syntax, atoms may use letters of any script, and an atom that Java built and
/// AgentSpeak cannot spell stands in backticks: `` `Room 1` ``.
pub struct Parser<'a> {
    text: &'a str,
    pub(super) at: usize,
    depth: usize,
    symbols: &'a mut dyn Symbols,
    /// Where variables go; without it, only ground terms are read.
    pub(super) scope: Option<&'a mut Scope>,
    /// Arithmetic found inside patterns, where the grammar allows it, with its stand-in.
    pub(super) computed: Option<Vec<(Variable, Expr)>>,
}

#[inline]
fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace() && !is_mark(c)
}

/// Quotes and dashes that word processors put in place of ASCII ones, and invisible characters.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{200B}' | '\u{2010}'..='\u{201F}' | '\u{2212}' | '\u{FEFF}' | '\u{FF08}'..='\u{FF0C}')
}

#[inline]
fn starts_atom(c: char) -> bool {
    is_name_part(c) && !c.is_ascii_digit() && !starts_variable(c)
}

#[inline]
fn starts_variable(c: char) -> bool {
    c.is_ascii_uppercase() || c == '_'
}

/// The length of the name at the start of `text`. As in Jason, dots may join its parts.
#[inline]
fn name_length(text: &str) -> usize {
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
fn quoted_length(text: &str) -> Option<usize> {
    Some(text.strip_prefix('\'')?.find('\'')? + 2)
}

/// Whether `name`, written as it is, reads back as the atom of that name.
#[inline]
pub(super) fn is_atom(name: &str) -> bool {
    name.starts_with(starts_atom) && name_length(name) == name.len()
        || quoted_length(name) == Some(name.len())
}

impl<'a> Parser<'a> {
    /// A parser of ground terms.
    pub fn new(text: &'a str, symbols: &'a mut dyn Symbols) -> Self {
        Self { text, at: 0, depth: 0, symbols, scope: None, computed: None }
    }

    /// A parser that also reads variables, and numbers them in `scope`.
    pub fn with_scope(text: &'a str, scope: &'a mut Scope, symbols: &'a mut dyn Symbols) -> Self {
        Self { scope: Some(scope), ..Self::new(text, symbols) }
    }

    /// The text that is left, after skipping white space.
    #[inline(always)]
    pub fn rest(&mut self) -> &'a str {
        self.peek();
        &self.text[self.at..]
    }

    /// The next byte, after skipping white space.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Option<u8> {
        match self.text.as_bytes().get(self.at) {
            Some(byte) if !byte.is_ascii_graphic() => self.skip_space(),
            byte => byte.copied(),
        }
    }

    fn skip_space(&mut self) -> Option<u8> {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest.bytes().next()
    }

    /// Takes `token` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token.bytes().next()
            && (token.len() == 1 || self.rest().starts_with(token));
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Takes `word` if it comes next and is not the start of a longer name.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let rest = self.rest();
        rest.starts_with(word) && name_length(rest) == word.len() && self.eat(word)
    }

    /// Takes `token`, or fails.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// Reads the whole text with `grammar`.
    pub fn whole<T>(mut self, grammar: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = grammar(&mut self)?;
        self.end().map(|()| parsed)
    }

    /// Fails unless the text is used up.
    #[inline]
    pub fn end(&mut self) -> Parsed {
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    /// An error at the current place.
    #[cold]
    pub fn error(&mut self, message: impl Into<String>) -> ParseError {
        self.rest();
        ParseError { offset: self.at, message: message.into() }
    }

    /// An error that says what should have come next, and what did.
    #[cold]
    pub fn expected(&mut self, what: &str) -> ParseError {
        let found = match self.rest().chars().next() {
            None => "the end".to_owned(),
            Some(c) if is_mark(c) => format!("`{c}` (U+{:04X}); type plain ASCII there", c as u32),
            Some(_) => format!("`{}`", self.rest().chars().take(12).collect::<String>()),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Runs `inner` one level deeper, up to [`MAX_DEPTH`].
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(self.error(format!("nested more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// Reads a number with an optional sign, if one comes next.
    #[inline]
    pub fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let sign_at = |at: usize| usize::from(matches!(bytes.get(at), Some(b'-' | b'+')));
        let digits_from = |at: usize| (at..).find(|&at| !digit_at(at)).unwrap_or(at);
        let whole = digits_from(sign_at(0));
        let mut end = whole;
        if bytes.get(end) == Some(&b'.') && digit_at(end + 1) {
            end = digits_from(end + 1);
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) && digit_at(end + 1 + sign_at(end + 1)) {
            end = digits_from(end + 1 + sign_at(end + 1));
        }
        let digits = &bytes[..end];
        let value = if end == whole && (1..16).contains(&end) && digit_at(0) {
            digits.iter().fold(0, |value: i64, digit| value * 10 + i64::from(digit - b'0')) as f64
        } else {
            rest[..end].parse().ok()?
        };
        self.at += end;
        Some(value)
    }

    /// Reads any term and appends its cells.
    pub fn term(&mut self, out: &mut Vec<Cell>) -> Parsed {
        let start = self.at;
        let cell = match self.peek() {
            Some(b'"') => Cell::string(self.quoted('"')?),
            Some(b'[') => return self.nested(|parser| parser.list(out)),
            Some(b'a'..=b'z') if !self.rest().starts_with("math.") => return self.literal(out),
            Some(128..) if self.rest().starts_with(starts_atom) => return self.literal(out),
            Some(b'~' | b'\'' | b'`') => return self.literal(out),
            _ => match self.number() {
                Some(value) if !self.operator_follows() => Cell::number(value),
                _ => {
                    self.at = start;
                    self.arithmetic()?
                }
            },
        };
        out.push(cell);
        Ok(())
    }

    /// A variable, or arithmetic. Ground arithmetic is worked out, as Jason does.
    fn arithmetic(&mut self) -> Parsed<Cell> {
        let expr = self.expr()?;
        if let Some(cell) = expr.as_cell() {
            return Ok(cell);
        }
        if self.computed.is_none() {
            return Err(self.error("a pattern cannot hold arithmetic on variables"));
        }
        let stand_in = self.declare("_")?;
        self.computed.get_or_insert_default().push((stand_in, expr));
        Ok(stand_in.cell())
    }

    /// Reads a literal, `namespace::~name(arguments)[annotations]`, and appends its cells.
    pub fn literal(&mut self, out: &mut Vec<Cell>) -> Parsed {
        let start = out.len();
        let mut negated = self.eat("~");
        let mut functor = self.atom()?;
        if !negated && self.eat("::") {
            if self.symbols.name(functor) != "default" {
                out.push(Cell::namespace(functor));
            }
            negated = self.eat("~");
            functor = self.atom()?;
        }
        let head = out.len();
        out.push(Cell::structure(functor, 0, negated));
        if self.eat("(") {
            out[head] = Cell::structure(functor, self.terms_until::<b')'>(out)?, negated);
        }
        if self.eat("[") && !self.eat("]") {
            let annotations = self.terms_until::<b']'>(out)?;
            out.insert(start, Cell::annotated(annotations + 1));
        }
        Ok(())
    }

    fn terms_until<const CLOSE: u8>(&mut self, out: &mut Vec<Cell>) -> Parsed<u16> {
        self.nested(|parser| {
            for count in 1..u16::MAX {
                parser.term(out)?;
                if parser.peek() == Some(CLOSE) {
                    parser.at += 1;
                    return Ok(count);
                } else if !parser.eat(",") {
                    return Err(parser.expected(&format!("`,` or `{}`", char::from(CLOSE))));
                }
            }
            Err(parser.error(format!("more than {} arguments; use a list", u16::MAX - 1)))
        })
    }

    fn list(&mut self, out: &mut Vec<Cell>) -> Parsed {
        self.expect("[")?;
        let mut more = !self.rest().starts_with(']');
        while more {
            out.push(Cell::LIST_PAIR);
            self.term(out)?;
            if self.eat("|") {
                self.term(out)?;
                return self.expect("]");
            }
            more = self.eat(",");
        }
        out.push(Cell::EMPTY_LIST);
        self.expect("]")
    }

    #[inline(always)]
    fn atom(&mut self) -> Parsed<Symbol> {
        let rest = self.rest();
        let length = match rest.chars().next() {
            Some('a'..='z') => name_length(rest),
            Some(c) if starts_atom(c) => name_length(rest),
            Some('`') => return self.quoted('`'),
            Some('\'') => {
                quoted_length(rest).ok_or_else(|| self.error("this `'` is never closed"))?
            }
            _ => return Err(self.expected("a name that starts with a small letter")),
        };
        self.at += length;
        Ok(self.symbols.intern(&rest[..length]))
    }

    fn quoted(&mut self, quote: char) -> Parsed<Symbol> {
        let mut text = String::new();
        let mut chars = self.rest()[1..].chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => match chars.next() {
                    Some('n') => text.push('\n'),
                    Some('r') => text.push('\r'),
                    Some('t') => text.push('\t'),
                    Some(c @ ('\\' | '"' | '`')) => text.push(c),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                c if c == quote => {
                    self.at = self.text.len() - chars.as_str().len();
                    return Ok(self.symbols.intern(&text));
                }
                c => text.push(c),
            }
        }
        Err(self.error(format!("this `{quote}` is never closed")))
    }

    /// Reads a variable, if one comes next.
    pub(super) fn variable(&mut self) -> Parsed<Option<Variable>> {
        let rest = self.rest();
        if !rest.starts_with(starts_variable) {
            return Ok(None);
        }
        let name = &rest[..rest.find(|c| !is_name_part(c)).unwrap_or(rest.len())];
        let variable = self.declare(name)?;
        self.at += name.len();
        Ok(Some(variable))
    }

    fn declare(&mut self, name: &str) -> Parsed<Variable> {
        match self.scope.as_mut().map(|scope| scope.declare(name)) {
            Some(Some(variable)) => Ok(variable),
            Some(None) => Err(self.error(format!("more than {} variables", super::MAX_VARIABLES))),
            None => Err(self.error(format!(
                "`{name}` is a variable, and none is allowed here; \
                 start it with a small letter or put it in double quotes"
            ))),
        }
    }
}
