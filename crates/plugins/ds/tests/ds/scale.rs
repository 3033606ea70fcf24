//! Large inputs: exact, on a JVM-sized stack, or refused.

use crate::{Base, assert_close};
use lynceus_core::beliefs::{BeliefError, BeliefRevision, Policy};
use lynceus_ds::Settings;

fn joined(range: std::ops::Range<usize>, by: &str, item: impl Fn(usize) -> String) -> String {
    range.map(item).collect::<Vec<_>>().join(by)
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_flat_chain_of_5000_atoms_is_not_deep_nesting() {
    on_a_small_stack(|| {
        let mut base = Base::new(&joined(0..5000, "\n", |n| format!("a({n}) : 0.9999")));
        let all = joined(0..5000, " & ", |n| format!("a({n})"));
        assert_close(base.bel(&all), 0.9999f64.powi(5000));
        // Repeats take it off the linear pass, and onto diagrams thousands of levels deep.
        let pairs = joined(1..5000, " & ", |n| format!("(a({}) & a({n}) | b)", n - 1));
        assert_close(base.bel(&pairs), 0.9999f64.powi(5000));
        assert_close(base.bel(&format!("({all}) | (~a(0) & b)")), 0.9999f64.powi(5000));
    });
}

#[test]
fn the_deepest_formula_fits_the_stack() {
    on_a_small_stack(|| {
        let open = joined(0..99, "", |n| format!("b({n}) | a & ("));
        assert_close(Base::new("a : 0.7").bel(&format!("{open}a{}", ")".repeat(99))), 0.7);
    });
}

#[test]
fn belief_passes_along_a_long_chain_of_implications() {
    let links = joined(0..2000, "\n", |n| format!("~a({n}) | a({}) : 0.999", n + 1));
    assert_close(Base::new(&format!("a(0) : 1\n{links}")).bel("a(2000)"), 0.999f64.powi(2000));
}

#[test]
fn thousands_of_opposed_reports_neither_underflow_nor_resist_retraction() {
    let reports = "a : 0.5\n".repeat(3001) + &"~a : 0.5\n".repeat(3000);
    for link in ["", "one_of [a, b]", "~a | b : 0.5"] {
        let mut base = Base::new(&format!("{reports}{link}"));
        assert_close(base.bel("a"), 2.0 / 3.0);
        base.retract("a");
        assert_close(base.bel("~a"), 1.0);
        base.retract("~a");
        assert_close(base.ask("a").unwrap().pl, 1.0);
    }
    assert_close(Base::new(&("a : 0.5\n".repeat(3000) + "~a & b : 1")).bel("b"), 1.0);
    assert_close(Base::new(&"a : 0.001\n".repeat(1000)).bel("a"), 1.0 - 0.999f64.powi(1000));
}

#[test]
fn a_large_frame_is_narrowed_by_elimination() {
    let frame = format!("one_of [{}]\n", joined(0..200, ", ", |n| format!("at({n})")));
    let mut base = Base::new(&(frame + &joined(1..200, "\n", |n| format!("~at({n}) : 0.999"))));
    assert_close(base.bel("at(0)"), 0.999f64.powi(199));
    assert_eq!(base.beliefs.changes().unwrap().literals.len(), 200);
}

#[test]
fn a_query_past_the_node_budget_is_refused_and_others_go_on() {
    let evidence = joined(0..60, "\n", |n| format!("a({n}) : 0.5"));
    let settings = Settings { max_nodes: 2000, ..Settings::default() };
    let mut base = Base::with(settings, Policy::default(), &evidence);
    let term = |n| format!("a({}) & a({}) & a({})", n % 60, n * 7 % 59, n * n % 53);
    let refusal = base.ask(&joined(0..150, " | ", term)).unwrap_err();
    assert!(matches!(&refusal, BeliefError::TooHard(why) if why.contains("max_nodes")));
    assert_close(base.bel("a(0) | a(1)"), 0.75);
}
