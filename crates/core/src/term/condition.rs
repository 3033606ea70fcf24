use super::{
    Bindings, Cell, Expr, Frame, ParseError, Parser, Pattern, Scope, Symbols, Term, Variable,
    Variables,
};

/// Solving recurses once for each goal, on a JVM thread's stack.
const MAX_GOALS: usize = 200;

#[derive(Clone, Copy, Debug)]
enum Relation {
    Unifies,
    Same(bool),
    Ordered(fn(&f64, &f64) -> bool),
}

const RELATIONS: &[(&str, Relation)] = &[
    ("\\==", Relation::Same(false)),
    ("==", Relation::Same(true)),
    ("<=", Relation::Ordered(f64::le)),
    (">=", Relation::Ordered(f64::ge)),
    ("<", Relation::Ordered(f64::lt)),
    (">", Relation::Ordered(f64::gt)),
    ("=", Relation::Unifies),
];

#[derive(Clone, Debug)]
enum Operand {
    Arithmetic(Expr),
    Term(Pattern),
}

#[derive(Clone, Debug)]
enum Goal {
    Holds(Pattern),
    Compare(Operand, Relation, Operand),
    Not(Box<Goal>),
    All(Vec<Goal>),
    Any(Vec<Goal>),
}

/// A question about a frame, written like a plan's context: patterns and comparisons joined by
/// `&`, `|` and `not`, as in `pos(PX, PY) & math.abs(X - PX) <= 2`. The default always holds.
#[derive(Clone, Debug)]
pub struct Condition(Goal);

/// Told of each solution; answers whether to stop.
type Found<'f, 'a> = &'f mut dyn FnMut(&mut Bindings<'a>) -> bool;

impl Default for Condition {
    fn default() -> Self {
        Self(Goal::All(Vec::new()))
    }
}

impl Condition {
    /// Parses a condition, adding its variables to `scope`.
    pub fn parse(
        text: &str,
        scope: &mut Scope,
        symbols: &mut dyn Symbols,
    ) -> Result<Self, ParseError> {
        Parser::with_scope(text, scope, symbols)
            .whole(|parser| parser.disjunction(&mut 0))
            .map(Self)
    }

    /// The variables that every solution binds, starting from `bound`; or a variable that is
    /// needed before anything has bound it.
    pub fn binds(&self, bound: Variables) -> Result<Variables, Variable> {
        self.0.binds(bound)
    }

    /// Every variable in it.
    pub fn variables(&self) -> Variables {
        let mut all = Variables::default();
        self.0.each_leaf(&mut |goal| match goal {
            Goal::Holds(pattern) => all = all | pattern.variables(),
            Goal::Compare(left, _, right) => all = all | left.variables() | right.variables(),
            _ => {}
        });
        all
    }

    /// Whether `percept` could bear on the answer.
    pub fn mentions(&self, percept: Term<'_>) -> bool {
        let mut found = false;
        self.0
            .each_leaf(&mut |goal| found |= matches!(goal, Goal::Holds(p) if p.may_match(percept)));
        found
    }

    /// Calls `found` with each solution until it returns true, and says whether it did.
    /// Afterwards the bindings are as they were.
    pub fn solve<'a>(
        &'a self,
        frame: Frame<'a>,
        bindings: &mut Bindings<'a>,
        mut found: impl FnMut(&mut Bindings<'a>) -> bool,
    ) -> bool {
        self.0.solve(frame, bindings, &mut found)
    }

    /// Whether there is a solution.
    pub fn holds<'a>(&'a self, frame: Frame<'a>, bindings: &mut Bindings<'a>) -> bool {
        self.solve(frame, bindings, |_| true)
    }
}

impl Goal {
    fn each_leaf(&self, visit: &mut dyn FnMut(&Goal)) {
        match self {
            Self::Not(goal) => goal.each_leaf(visit),
            Self::All(goals) | Self::Any(goals) => {
                goals.iter().for_each(|goal| goal.each_leaf(visit))
            }
            leaf => visit(leaf),
        }
    }

    fn binds(&self, bound: Variables) -> Result<Variables, Variable> {
        match self {
            Self::Holds(pattern) => Ok(bound | pattern.variables()),
            Self::Compare(left, relation, right) => {
                let free = |operand: &Operand| (operand.variables() - bound).iter().next();
                let assigns = |to: &Operand| {
                    matches!(relation, Relation::Unifies) && to.as_variable().is_some()
                };
                match (free(left), free(right)) {
                    (Some(_), Some(needed)) => Err(needed),
                    (Some(needed), None) if !assigns(left) => Err(needed),
                    (None, Some(needed)) if !assigns(right) => Err(needed),
                    _ => Ok(bound | left.variables() | right.variables()),
                }
            }
            Self::Not(goal) => goal.binds(bound).map(|_| bound),
            Self::All(goals) => goals.iter().try_fold(bound, |bound, goal| goal.binds(bound)),
            Self::Any(goals) => goals[1..]
                .iter()
                .try_fold(goals[0].binds(bound)?, |common, goal| Ok(common & goal.binds(bound)?)),
        }
    }

    fn solve<'a>(
        &'a self,
        frame: Frame<'a>,
        bindings: &mut Bindings<'a>,
        found: Found<'_, 'a>,
    ) -> bool {
        let before = bindings.bound();
        let mut conclude = |holds: bool, bindings: &mut Bindings<'a>| {
            let stop = holds && found(bindings);
            bindings.keep(before);
            stop
        };
        match self {
            Self::Holds(pattern) => {
                frame.iter().any(|percept| conclude(pattern.matches(percept, bindings), bindings))
            }
            Self::Compare(left, relation, right) => {
                conclude(compare(left, *relation, right, bindings), bindings)
            }
            Self::Not(goal) => conclude(!goal.solve(frame, bindings, &mut |_| true), bindings),
            Self::All(goals) => solve_all(goals, frame, bindings, found),
            Self::Any(goals) => goals.iter().any(|goal| goal.solve(frame, bindings, found)),
        }
    }
}

fn solve_all<'a>(
    goals: &'a [Goal],
    frame: Frame<'a>,
    bindings: &mut Bindings<'a>,
    found: Found<'_, 'a>,
) -> bool {
    match goals.split_first() {
        None => found(bindings),
        Some((first, rest)) => {
            first.solve(frame, bindings, &mut |bindings| solve_all(rest, frame, bindings, found))
        }
    }
}

fn compare<'a>(
    left: &'a Operand,
    relation: Relation,
    right: &'a Operand,
    bindings: &mut Bindings<'a>,
) -> bool {
    let free = |operand: &Operand| operand.as_variable().filter(|&v| bindings.get(v).is_none());
    let numbers = left.number(bindings).zip(right.number(bindings));
    let same =
        || numbers.map_or_else(|| left.cells(bindings) == right.cells(bindings), |(a, b)| a == b);
    match (relation, free(left), free(right)) {
        (Relation::Ordered(holds), ..) => numbers.is_some_and(|(a, b)| holds(&a, &b)),
        (Relation::Same(wanted), ..) => same() == wanted,
        (Relation::Unifies, Some(variable), _) => right.assign_to(variable, bindings),
        (Relation::Unifies, _, Some(variable)) => left.assign_to(variable, bindings),
        (Relation::Unifies, ..) => same(),
    }
}

impl Operand {
    fn variables(&self) -> Variables {
        match self {
            Self::Arithmetic(expr) => expr.variables(),
            Self::Term(pattern) => pattern.variables(),
        }
    }

    fn as_variable(&self) -> Option<Variable> {
        match self {
            Self::Arithmetic(expr) => expr.as_variable(),
            Self::Term(_) => None,
        }
    }

    fn number(&self, bindings: &Bindings<'_>) -> Option<f64> {
        match self {
            Self::Arithmetic(expr) => expr.evaluate(bindings),
            Self::Term(_) => None,
        }
    }

    /// The term that it stands for, unless it is arithmetic.
    fn cells<'b>(&'b self, bindings: &'b Bindings<'_>) -> Option<&'b [Cell]> {
        match self {
            Self::Arithmetic(expr) => bindings.get(expr.as_variable()?).map(Term::cells),
            Self::Term(ground) => Some(ground.as_term().cells()),
        }
    }

    fn assign_to<'a>(&'a self, variable: Variable, bindings: &mut Bindings<'a>) -> bool {
        match (self, self.number(bindings), self.as_variable()) {
            (Self::Term(ground), ..) => bindings.bind(variable, ground.as_term()),
            (_, Some(value), _) => bindings.bind_number(variable, value),
            (_, _, Some(source)) if bindings.get(source).is_some() => {
                bindings.alias(variable, source)
            }
            _ => return false,
        }
        true
    }
}

impl Parser<'_> {
    fn disjunction(&mut self, count: &mut usize) -> Result<Goal, ParseError> {
        let mut options = Vec::new();
        while options.is_empty() || self.eat("|") {
            let mut goals = vec![self.goal(count)?];
            while self.eat("&") {
                goals.push(self.goal(count)?);
            }
            options.push(Goal::All(goals));
        }
        Ok(Goal::Any(options))
    }

    fn goal(&mut self, count: &mut usize) -> Result<Goal, ParseError> {
        *count += 1;
        if *count > MAX_GOALS {
            return Err(self.error(format!("a condition may have at most {MAX_GOALS} parts")));
        }
        if self.eat_word("not") {
            return Ok(Goal::Not(Box::new(self.nested(|parser| parser.goal(count))?)));
        }
        let start = self.at;
        let scope = self.scope.as_deref().cloned();
        if let Ok(left) = self.comparand()
            && let Some(&(_, relation)) = RELATIONS.iter().find(|(token, _)| self.eat(token))
        {
            return Ok(Goal::Compare(left, relation, self.comparand()?));
        }
        // Not a comparison: forget the attempt, and each `_` that it declared.
        self.at = start;
        if let Some((current, before)) = self.scope.as_deref_mut().zip(scope) {
            *current = before;
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.disjunction(count))?;
            return self.expect(")").map(|()| inner);
        }
        self.computed = Some(Vec::new());
        let pattern = self.pattern();
        let assign = |(stand_in, expr)| {
            let stand_in = Operand::Arithmetic(Expr::variable(stand_in));
            Goal::Compare(stand_in, Relation::Unifies, Operand::Arithmetic(expr))
        };
        let assignments = self.computed.take().into_iter().flatten().map(assign);
        Ok(Goal::All(assignments.chain([Goal::Holds(pattern?)]).collect()))
    }

    fn comparand(&mut self) -> Result<Operand, ParseError> {
        let start = self.at;
        self.expr().map(Operand::Arithmetic).or_else(|_| {
            self.at = start;
            let mut cells = Vec::new();
            self.term(&mut cells)?;
            if !Term::new(&cells).is_ground() {
                return Err(
                    self.error("compare a variable, arithmetic or a term without variables")
                );
            }
            Ok(Operand::Term(Pattern::from_cells(cells)))
        })
    }
}
