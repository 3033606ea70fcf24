//! Parsing, printing and matching of terms.

use lynceus_core::term::*;

fn reprint(text: &str) -> String {
    let mut symbols = SymbolTable::default();
    match TermBuf::parse(text, &mut symbols) {
        Ok(term) => term.as_term().to_text(&symbols),
        Err(error) => format!("{}: {error}", error.offset),
    }
}

#[test]
fn terms_print_without_spaces_and_read_back() {
    for (text, printed) in [
        (" cell( 3, 4.0 , gold ) ", "cell(3,4,gold)"),
        ("x((-1.5), -0.0, 1e3, .5, 2.5E-7)", "x(-1.5,0,1000,0.5,2.5e-7)"),
        ("x(1 + 2 * 3, 7 div 2, -7 mod 4, -2 ** 2)", "x(7,3,-3,4)"),
        ("x(NaN, Infinity, -Infinity)", "x(NaN,Infinity,-Infinity)"),
        ("ns::~p(a[b], [1, [], [c|d]])[k(1), j]", "ns::~p(a[b],[1,[],[c|d]])[k(1),j]"),
        ("default::p[]", "p"),
        (r#"say("a \"b\" \\ \n 🙂", 'Quoted atom')"#, r#"say("a \"b\" \\ \n 🙂",'Quoted atom')"#),
        ("комната(кухня, 温度, `Room 1`)", "комната(кухня,温度,`Room 1`)"),
    ] {
        assert_eq!(reprint(text), printed);
        assert_eq!(reprint(printed), printed);
    }
}

#[test]
fn bad_text_is_refused_with_its_place_and_cause() {
    for (text, error) in [
        ("p(a", "3: expected `,` or `)`, found the end"),
        ("p(Gold)", "2: `Gold` is a variable"),
        ("p(\"a)", "2: this `\"` is never closed"),
        ("p(“a”)", "2: expected a term, found `“` (U+201C)"),
        ("p(a) q", "5: expected nothing more"),
        (&"f(".repeat(100_000), "202: nested more than 100 levels"),
        (&"(".repeat(100_000), "101: nested more than 100 levels"),
    ] {
        assert!(reprint(text).starts_with(error), "{}", reprint(text));
    }
}

#[test]
fn a_long_list_is_not_deep_nesting() {
    let text = format!("scan([{}0])", "1,".repeat(100_000));
    assert_eq!(reprint(&text), text);
}

/// The solutions of `condition`, each printed as `answer`.
fn solutions(condition: &str, answer: &str, percepts: &[&str]) -> Vec<String> {
    let (mut symbols, mut scope) = (SymbolTable::default(), Scope::default());
    let condition = Condition::parse(condition, &mut scope, &mut symbols).unwrap();
    let answer = Pattern::parse(answer, &mut scope, &mut symbols).unwrap();
    let frame = FrameBuf::parse(percepts, &mut symbols).unwrap();
    let mut found = Vec::new();
    condition.solve(frame.as_frame(), &mut scope.bindings(), |bindings| {
        let mut cells = Vec::new();
        answer.instantiate(bindings, &mut cells);
        found.push(Term::new(&cells).to_text(&symbols));
        false
    });
    found
}

#[test]
fn conditions_solve_like_a_plans_context() {
    let frame =
        ["pos(1,2)[gps]", "c(1,1,wall)", "c(1,3,free)", "c(5,5,free)", "~on(a)", "n::l([1,2,3])"];
    for (condition, expected) in [
        ("c(A, A, _)", vec!["a(1)", "a(5)"]),
        ("pos(X, Y) & c(X, Y + 1, A)", vec!["a(free)"]),
        ("pos(X, Y) & c(A, B, _) & math.abs(A - X) + math.abs(B - Y) > 2", vec!["a(5)"]),
        ("c(_, A, C) & C \\== free", vec!["a(1)"]),
        ("c(_, A, _) & not (A == 1 | (A + 1) * 2 > 9)", vec!["a(3)"]),
        ("pos(X, Y) & not c(X, Y - 1, wall)", vec![]),
        ("on(A) | ~on(A) | A = b", vec!["a(a)", "a(b)"]),
        ("n::l([_|A])", vec!["a([2,3])"]),
        ("l(A)", vec![]),
    ] {
        assert_eq!(solutions(condition, "a(A)", &frame), expected, "{condition}");
    }
}

#[test]
fn cells_from_outside_are_checked() {
    let f = Cell::structure(Symbol(0), 2, false);
    assert_eq!(Term::checked(&[f, Cell::number(1.0)], 1), Err(Malformed::CutShort));
    assert_eq!(Term::checked(&[Cell::atom(Symbol(1))], 1), Err(Malformed::Cell));
}
