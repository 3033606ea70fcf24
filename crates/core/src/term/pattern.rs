//! Patterns, and matching percepts against them.

use super::{Bindings, Cell, ParseError, Parser, Scope, Symbols, Term, Variable, Variables};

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
        let before = bindings.bound();
        let mut rest = &term.cells()[usize::from(term.is_annotated())..];
        for &expected in &self.cells {
            let length = match Variable::of(expected) {
                None if rest[0] == expected => 1,
                Some(variable)
                    if !bindings.bound().contains(variable) && rest[0].children() == 0 =>
                {
                    bindings.bind_cell(variable, rest[0]);
                    1
                }
                Some(variable) if bindings.unify(variable, Term::first(rest)) => {
                    Term::first(rest).cells().len()
                }
                _ => {
                    bindings.keep(before);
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
