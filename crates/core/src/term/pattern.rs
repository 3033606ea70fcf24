use super::{Cell, ParseError, Parser, Symbols, Term};

/// How many variables, `_` included, the patterns of one [`Scope`] may have.
pub const MAX_VARIABLES: usize = 64;

/// A variable of a [`Scope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(u8);

impl Variable {
    #[inline]
    pub(crate) fn of(cell: Cell) -> Option<Self> {
        cell.as_variable().map(|index| Self(index as u8))
    }

    pub(super) fn cell(self) -> Cell {
        Cell::variable(self.0.into())
    }
}

/// A set of variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variables(u64);

impl Variables {
    /// Whether `variable` is in the set.
    #[inline]
    pub fn contains(self, variable: Variable) -> bool {
        self.0 >> variable.0 & 1 == 1
    }

    /// Whether the set is empty.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members, in the order in which they were declared.
    pub fn iter(self) -> impl Iterator<Item = Variable> {
        let end = (u64::BITS - self.0.leading_zeros()) as u8;
        (0..end).map(Variable).filter(move |&variable| self.contains(variable))
    }
}

impl FromIterator<Variable> for Variables {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        Self(variables.into_iter().fold(0, |set, variable| set | 1 << variable.0))
    }
}

impl std::ops::BitOr for Variables {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Variables {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::Sub for Variables {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The variables that several patterns share. Each `_` is a variable of its own.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    names: Vec<String>,
}

impl Scope {
    /// The variable of this name, if some pattern has it.
    pub fn find(&self, name: &str) -> Option<Variable> {
        let index = self.names.iter().position(|known| known == name && name != "_")?;
        Some(Variable(index as u8))
    }

    /// The variable of this name, added if it is new; `None` past [`MAX_VARIABLES`].
    pub fn declare(&mut self, name: &str) -> Option<Variable> {
        self.find(name).or_else(|| {
            (self.names.len() < MAX_VARIABLES).then(|| {
                self.names.push(name.to_owned());
                Variable(self.names.len() as u8 - 1)
            })
        })
    }

    /// A variable's name.
    pub fn name(&self, variable: Variable) -> &str {
        &self.names[usize::from(variable.0)]
    }

    /// Those of `variables` that are not `_`.
    pub fn named(&self, variables: Variables) -> Variables {
        variables.iter().filter(|&variable| self.name(variable) != "_").collect()
    }

    /// Bindings in which every variable is free.
    #[inline]
    pub fn bindings<'a>(&self) -> Bindings<'a> {
        let free = Bound::Cells(&[]);
        let rest = vec![free; self.names.len().saturating_sub(INLINE)];
        Bindings { first: [free; INLINE], rest, bound: Variables(0) }
    }
}

/// How many variables are bound without allocating.
const INLINE: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Bound<'a> {
    Cell(Cell),
    Cells(&'a [Cell]),
}

/// What the variables of a [`Scope`] stand for.
#[derive(Clone, Debug)]
pub struct Bindings<'a> {
    // Not a `SmallVec`, which would make the lifetime invariant.
    first: [Bound<'a>; INLINE],
    rest: Vec<Bound<'a>>,
    bound: Variables,
}

impl<'a> Bindings<'a> {
    /// The variables that have a value.
    #[inline]
    pub fn bound(&self) -> Variables {
        self.bound
    }

    /// Frees every variable but those in `kept`.
    #[inline]
    pub fn keep(&mut self, kept: Variables) {
        self.bound.0 &= kept.0;
    }

    /// A variable's value, if it has one.
    #[inline]
    pub fn get(&self, variable: Variable) -> Option<Term<'_>> {
        self.bound.contains(variable).then(|| match self.slot(variable) {
            Bound::Cell(cell) => Term::new(std::slice::from_ref(cell)),
            Bound::Cells(cells) => Term::new(cells),
        })
    }

    /// A variable's value, if it is a number.
    #[inline]
    pub fn number(&self, variable: Variable) -> Option<f64> {
        self.get(variable)?.as_number()
    }

    #[inline]
    fn slot(&self, variable: Variable) -> &Bound<'a> {
        let index = usize::from(variable.0);
        self.first.get(index).unwrap_or_else(|| &self.rest[index - INLINE])
    }

    #[inline]
    fn set(&mut self, variable: Variable, value: Bound<'a>) {
        let index = usize::from(variable.0);
        *self.first.get_mut(index).unwrap_or_else(|| &mut self.rest[index - INLINE]) = value;
        self.bound.0 |= 1 << variable.0;
    }

    /// Gives a variable a value, in place of any that it had.
    #[inline]
    pub fn bind(&mut self, variable: Variable, term: Term<'a>) {
        self.set(variable, Bound::Cells(term.cells()));
    }

    /// Gives a variable a number, in place of any value that it had.
    #[inline]
    pub fn bind_number(&mut self, variable: Variable, value: f64) {
        self.set(variable, Bound::Cell(Cell::number(value)));
    }

    /// Gives `variable` the value of `source`, which must have one.
    pub(super) fn alias(&mut self, variable: Variable, source: Variable) {
        self.set(variable, *self.slot(source));
    }

    /// Takes over each value of `other` that is ground.
    pub(crate) fn adopt_ground(&mut self, other: &Self) {
        for variable in other.bound.iter().filter(|&v| other.get(v).is_some_and(Term::is_ground)) {
            self.set(variable, *other.slot(variable));
        }
    }

    /// Binds a free variable; for a bound one, says whether `term` is its value.
    #[inline]
    pub fn unify(&mut self, variable: Variable, term: Term<'a>) -> bool {
        match self.get(variable) {
            Some(value) => value == term,
            None => {
                self.bind(variable, term);
                true
            }
        }
    }
}

/// A term with variables, such as `cell(X, Y, _)`. It matches whatever the annotations.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    cells: Vec<Cell>,
    variables: Variables,
    head: Cell,
    /// How many cells a term has that matches in place; 0 if a variable stands twice.
    length_in_place: usize,
    /// Each cell after the head that is not a variable, with its place.
    constants: Vec<(usize, Cell)>,
}

impl Pattern {
    /// Parses a literal, adding its variables to `scope`.
    pub fn parse(
        text: &str,
        scope: &mut Scope,
        symbols: &mut dyn Symbols,
    ) -> Result<Self, ParseError> {
        Parser::with_scope(text, scope, symbols).whole(Parser::pattern)
    }

    pub(super) fn from_cells(cells: Vec<Cell>) -> Self {
        let variables: Variables = cells.iter().copied().filter_map(Variable::of).collect();
        let constants: Vec<_> = cells
            .iter()
            .copied()
            .enumerate()
            .skip(1)
            .filter(|(_, cell)| cell.as_variable().is_none())
            .collect();
        let is_linear = 1 + constants.len() + variables.iter().count() == cells.len();
        let length_in_place = if is_linear { cells.len() } else { 0 };
        Self { head: cells[0], cells, variables, length_in_place, constants }
    }

    /// The pattern as a term, variables and all.
    pub fn as_term(&self) -> Term<'_> {
        Term::new(&self.cells)
    }

    /// Its variables.
    #[inline]
    pub fn variables(&self) -> Variables {
        self.variables
    }

    /// Whether `term` has the pattern's name and arity, or else its namespace.
    #[inline]
    pub fn may_match(&self, term: Term<'_>) -> bool {
        term.head() == self.head || term.is_annotated() && term.cells()[1] == self.head
    }

    /// Whether `term` matches with one cell for each variable, which then stands in the same
    /// [`place`](Self::place_of) as in the pattern. Most percepts do, and this is far quicker than
    /// binding them. False leaves the question open.
    #[inline(always)]
    pub fn matches_in_place(&self, term: Term<'_>) -> bool {
        // The constants alone call for this many cells, so no variable's cell can have children.
        let cells = term.cells();
        cells.len() == self.length_in_place
            && term.head() == self.head
            && self.constants.iter().all(|(at, cell)| cells.get(*at) == Some(cell))
    }

    /// Where a variable first stands among the pattern's cells.
    pub fn place_of(&self, variable: Variable) -> Option<usize> {
        self.cells.iter().position(|&cell| cell == variable.cell())
    }

    /// Matches `term`, binding the free variables. After a failure the bindings are as they were.
    #[inline]
    pub fn matches<'a>(&self, term: Term<'a>, bindings: &mut Bindings<'a>) -> bool {
        let before = bindings.bound;
        let mut rest = &term.cells()[usize::from(term.is_annotated())..];
        for &expected in &self.cells {
            let length = match Variable::of(expected) {
                None if rest[0] == expected => 1,
                Some(variable) if !bindings.bound.contains(variable) && rest[0].children() == 0 => {
                    bindings.set(variable, Bound::Cell(rest[0]));
                    1
                }
                Some(variable) if bindings.unify(variable, Term::first(rest)) => {
                    Term::first(rest).cells().len()
                }
                _ => {
                    bindings.bound = before;
                    return false;
                }
            };
            rest = &rest[length..];
        }
        true
    }

    /// Appends the pattern with each bound variable replaced by its value.
    #[inline]
    pub fn instantiate(&self, bindings: &Bindings<'_>, out: &mut Vec<Cell>) {
        for &cell in &self.cells {
            match Variable::of(cell).and_then(|variable| bindings.get(variable)) {
                Some(value) => value.append_to(out),
                None => out.push(cell),
            }
        }
    }
}

impl Parser<'_> {
    /// Reads a literal with variables.
    pub(super) fn pattern(&mut self) -> Result<Pattern, ParseError> {
        let mut cells = Vec::new();
        self.literal(&mut cells)?;
        if cells[0].is_annotated() {
            return Err(self.error("a pattern matches whatever the annotations; leave them out"));
        }
        Ok(Pattern::from_cells(cells))
    }
}
