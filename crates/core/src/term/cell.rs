use super::Symbol;

/// One node of a term, in 64 bits: a number, or a tag hidden in the bits of a NaN.
///
/// The layout is part of the plugin ABI, and `Cells.java` writes it too: 13 set bits, 3 bits of
/// kind, 16 bits that count the children, 32 bits of symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Cell(u64);

/// What a [`Cell`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A number. Jason has only doubles.
    Number(f64),
    /// An atom or a structure; its arguments follow.
    Structure {
        /// The name, without any `~`.
        functor: Symbol,
        /// Whether `~` stands before it.
        negated: bool,
    },
    /// A string.
    String(Symbol),
    /// A list: the empty one, or a first item and the rest, which follow.
    List,
    /// `namespace::`; the literal follows.
    Namespace(Symbol),
    /// A literal and its annotations, which follow in that order.
    Annotated,
    /// A pattern's variable, by its number.
    Variable(u32),
    /// Something that only Java can hold, such as an object, known here by how it prints.
    Opaque(Symbol),
}

const TAGGED: u64 = 0xFFF8 << 48;
const STRUCTURE: u64 = 0;
const NEGATED: u64 = 1;
const STRING: u64 = 2;
const LIST: u64 = 3;
const NAMESPACE: u64 = 4;
const ANNOTATED: u64 = 5;
const VARIABLE: u64 = 6;

impl Cell {
    /// `[]`.
    pub const EMPTY_LIST: Self = Self::tagged(LIST, 0, 0);
    /// `[First | Rest]`.
    pub const LIST_PAIR: Self = Self::tagged(LIST, 2, 0);

    const fn tagged(kind: u64, children: u16, payload: u32) -> Self {
        Self(TAGGED | kind << 48 | (children as u64) << 32 | payload as u64)
    }

    /// A number. Both zeros give one cell, and so do all NaNs.
    #[inline]
    pub fn number(value: f64) -> Self {
        Self(if value.is_nan() { 0x7FF8 << 48 } else { (value + 0.0).to_bits() })
    }

    /// An atom.
    pub const fn atom(name: Symbol) -> Self {
        Self::structure(name, 0, false)
    }

    /// The head of a structure with `arity` arguments.
    pub const fn structure(functor: Symbol, arity: u16, negated: bool) -> Self {
        Self::tagged(if negated { NEGATED } else { STRUCTURE }, arity, functor.0)
    }

    /// A string.
    pub const fn string(text: Symbol) -> Self {
        Self::tagged(STRING, 0, text.0)
    }

    /// The prefix `name::`.
    pub const fn namespace(name: Symbol) -> Self {
        Self::tagged(NAMESPACE, 1, name.0)
    }

    /// The head of an annotated literal. `children` counts the literal and its annotations.
    pub const fn annotated(children: u16) -> Self {
        Self::tagged(ANNOTATED, children, 0)
    }

    /// A pattern's variable.
    pub const fn variable(index: u32) -> Self {
        Self::tagged(VARIABLE, 0, index)
    }

    #[inline]
    const fn is(self, kind: u64) -> bool {
        self.0 >> 48 == TAGGED >> 48 | kind
    }

    /// What the cell holds.
    #[inline]
    pub fn kind(self) -> Kind {
        if let Some(value) = self.as_number() {
            return Kind::Number(value);
        }
        let symbol = Symbol(self.0 as u32);
        match self.0 >> 48 & 7 {
            STRUCTURE => Kind::Structure { functor: symbol, negated: false },
            NEGATED => Kind::Structure { functor: symbol, negated: true },
            STRING => Kind::String(symbol),
            LIST => Kind::List,
            NAMESPACE => Kind::Namespace(symbol),
            ANNOTATED => Kind::Annotated,
            VARIABLE => Kind::Variable(symbol.0),
            _ => Kind::Opaque(symbol),
        }
    }

    /// The number, if it is one.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        (self.0 < TAGGED).then(|| f64::from_bits(self.0))
    }

    /// The variable's number, if it is one.
    #[inline]
    pub fn as_variable(self) -> Option<u32> {
        self.is(VARIABLE).then_some(self.0 as u32)
    }

    #[inline]
    pub(super) fn is_annotated(self) -> bool {
        self.is(ANNOTATED)
    }

    /// How many terms follow as this cell's children.
    #[inline]
    pub fn children(self) -> usize {
        if self.0 < TAGGED { 0 } else { usize::from((self.0 >> 32) as u16) }
    }

    /// The symbol, for the kinds that have one.
    #[inline]
    pub fn symbol(self) -> Option<Symbol> {
        let bare = self.0 < TAGGED || self.is(LIST) || self.is(ANNOTATED) || self.is(VARIABLE);
        (!bare).then_some(Symbol(self.0 as u32))
    }

    /// The same cell with another symbol. Only for the kinds that have one.
    pub(crate) fn with_symbol(self, symbol: Symbol) -> Self {
        Self(self.0 >> 32 << 32 | u64::from(symbol.0))
    }

    /// Whether it is a number, or an atom among `symbols` symbols. Their bits lie below all
    /// others'.
    #[inline(always)]
    pub(super) fn is_plain_leaf(self, symbols: usize) -> bool {
        self.0 < TAGGED + (symbols as u64).min(1 << 32)
    }

    /// Whether the constructors above could have made this cell, given `symbols` symbols.
    #[inline(always)]
    pub(super) fn is_valid(self, symbols: usize) -> bool {
        self.is(STRUCTURE) && (self.0 as u32 as usize) < symbols || self.is_valid_rarity(symbols)
    }

    fn is_valid_rarity(self, symbols: usize) -> bool {
        let known = |symbol: Symbol| symbol.index() < symbols;
        match self.kind() {
            Kind::Number(_) => true,
            Kind::Structure { functor, .. } => known(functor),
            Kind::String(text) | Kind::Opaque(text) => known(text) && self.children() == 0,
            Kind::List => self == Self::EMPTY_LIST || self == Self::LIST_PAIR,
            Kind::Namespace(name) => known(name) && self.children() == 1,
            Kind::Annotated => self.children() >= 2,
            Kind::Variable(_) => self.children() == 0,
        }
    }
}

impl std::fmt::Debug for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}/{}", self.kind(), self.children())
    }
}
