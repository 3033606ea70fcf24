use smallvec::SmallVec;

use super::{Bindings, Cell, ParseError, Parser, Scope, Symbols, Variable, Variables};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// One step of an expression in postfix order, so that a long sum does not nest.
#[derive(Clone, Copy, Debug)]
enum Op {
    Number(f64),
    Variable(Variable),
    Unary(Unary),
    Binary(Binary),
}

const SUMS: &[(&str, Binary)] = &[("+", |a, b| a + b), ("-", |a, b| a - b)];
const PRODUCTS: &[(&str, Binary)] = &[
    ("*", |a, b| a * b),
    ("/", |a, b| a / b),
    ("div", |a, b| (a.trunc() / b.trunc()).trunc()),
    ("mod", |a, b| a % b),
];
const FUNCTIONS: &[(&str, Op)] = &[
    ("math.abs", Op::Unary(f64::abs)),
    ("math.sqrt", Op::Unary(f64::sqrt)),
    ("math.floor", Op::Unary(f64::floor)),
    ("math.ceil", Op::Unary(f64::ceil)),
    // Jason rounds halves upwards, also below zero.
    ("math.round", Op::Unary(|a| (a + 0.5).floor())),
    ("math.sin", Op::Unary(f64::sin)),
    ("math.cos", Op::Unary(f64::cos)),
    ("math.min", Op::Binary(f64::min)),
    ("math.max", Op::Binary(f64::max)),
];

/// Arithmetic as in AgentSpeak, such as `math.abs(X - PX) + 1`.
#[derive(Clone, Debug)]
pub struct Expr(Vec<Op>);

impl Expr {
    /// Parses arithmetic, adding its variables to `scope`.
    pub fn parse(
        text: &str,
        scope: &mut Scope,
        symbols: &mut dyn Symbols,
    ) -> Result<Self, ParseError> {
        Parser::with_scope(text, scope, symbols).whole(Parser::expr)
    }

    /// A number.
    pub fn constant(value: f64) -> Self {
        Self(vec![Op::Number(value)])
    }

    /// A variable alone.
    pub fn variable(variable: Variable) -> Self {
        Self(vec![Op::Variable(variable)])
    }

    /// The variable, if the expression is nothing more.
    #[inline]
    pub fn as_variable(&self) -> Option<Variable> {
        match self.0[..] {
            [Op::Variable(variable)] => Some(variable),
            _ => None,
        }
    }

    /// The cell of a lone variable, or of the value of ground arithmetic.
    pub(super) fn as_cell(&self) -> Option<Cell> {
        let value = || self.evaluate(&Scope::default().bindings()).map(Cell::number);
        self.as_variable().map(Variable::cell).or_else(value)
    }

    /// Its variables.
    pub fn variables(&self) -> Variables {
        let variable =
            |op: &Op| if let Op::Variable(variable) = op { Some(*variable) } else { None };
        self.0.iter().filter_map(variable).collect()
    }

    /// Its value; `None` if a variable is free or not a number.
    #[inline]
    pub fn evaluate(&self, bindings: &Bindings<'_>) -> Option<f64> {
        let mut stack = SmallVec::<[f64; 8]>::new();
        for op in &self.0 {
            let value = match *op {
                Op::Number(value) => value,
                Op::Variable(variable) => bindings.number(variable)?,
                Op::Unary(apply) => apply(stack.pop()?),
                Op::Binary(apply) => {
                    let right = stack.pop()?;
                    apply(stack.pop()?, right)
                }
            };
            stack.push(value);
        }
        stack.pop()
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr, ParseError> {
        let mut ops = Vec::new();
        self.sum(&mut ops)?;
        Ok(Expr(ops))
    }

    #[inline]
    pub(super) fn operator_follows(&mut self) -> bool {
        matches!(self.peek(), Some(b'+' | b'-' | b'*' | b'/' | b'd' | b'm'))
    }

    fn sum(&mut self, ops: &mut Vec<Op>) -> Result<(), ParseError> {
        self.chain(SUMS, ops, |parser, ops| parser.chain(PRODUCTS, ops, Self::power))
    }

    fn chain(
        &mut self,
        operators: &[(&str, Binary)],
        ops: &mut Vec<Op>,
        operand: fn(&mut Self, &mut Vec<Op>) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        operand(self, ops)?;
        // `//` starts a comment.
        while !self.rest().starts_with("//")
            && let Some(&(_, apply)) = operators.iter().find(|(token, _)| self.eat(token))
        {
            operand(self, ops)?;
            ops.push(Op::Binary(apply));
        }
        Ok(())
    }

    /// As in Jason, a sign binds more tightly than `**`.
    fn power(&mut self, ops: &mut Vec<Op>) -> Result<(), ParseError> {
        let negative = !self.eat("+") && self.eat("-");
        self.operand(ops)?;
        ops.extend(negative.then_some(Op::Unary(|a| -a)));
        if self.eat("**") {
            self.nested(|parser| parser.power(ops))?;
            ops.push(Op::Binary(f64::powf));
        }
        Ok(())
    }

    fn operand(&mut self, ops: &mut Vec<Op>) -> Result<(), ParseError> {
        let op = if let Some(value) = self.number() {
            Op::Number(value)
        } else if self.eat_word("NaN") {
            Op::Number(f64::NAN)
        } else if self.eat_word("Infinity") {
            Op::Number(f64::INFINITY)
        } else if let Some(variable) = self.variable()? {
            Op::Variable(variable)
        } else if self.eat("(") {
            self.nested(|parser| parser.sum(ops))?;
            return self.expect(")");
        } else if let Some(&(_, function)) = FUNCTIONS.iter().find(|(name, _)| self.eat_word(name))
        {
            self.expect("(")?;
            self.nested(|parser| parser.sum(ops))?;
            if matches!(function, Op::Binary(_)) {
                self.expect(",")?;
                self.nested(|parser| parser.sum(ops))?;
            }
            self.expect(")")?;
            function
        } else if self.rest().starts_with("math.") {
            let names: Vec<_> = FUNCTIONS.iter().map(|(name, _)| *name).collect();
            return Err(self.expected(&format!("one of {}", names.join(", "))));
        } else {
            return Err(self.expected("a term"));
        };
        ops.push(op);
        Ok(())
    }
}
