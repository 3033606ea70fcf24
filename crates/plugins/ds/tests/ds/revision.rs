//! Sources, retraction, explanation, saving and bad input.

use crate::{Base, assert_close};
use lynceus_core::beliefs::{BeliefError, BeliefRevision, Formula};

impl Base {
    fn why(&mut self, formula: &str) -> Vec<String> {
        let formula = self.notation.formula(formula).unwrap();
        let pieces = self.beliefs.explain(Some(formula.formula())).unwrap();
        pieces.iter().map(|piece| self.notation.write_piece(piece)).collect()
    }
}

#[test]
fn a_named_source_replaces_itself_and_unnamed_evidence_accumulates() {
    assert_close(Base::new("b : 0.5 @ ann\nb : 0.5 @ ann").bel("b"), 0.5);
    assert_close(Base::new("b : 0.5 @ ann\n~b : 0.2 @ ann").bel("~b"), 0.2);
    assert_close(Base::new("b : 0.5\nb : 0.5").bel("b"), 0.75);
}

#[test]
fn a_late_one_of_merges_subjects() {
    let mut base = Base::new("peter : 0.9 @ ann\npaul : 0.6 @ ann");
    base.tell("one_of [peter, paul]");
    assert_eq!(base.why("peter"), ["paul : 0.6 @ ann"]);
}

#[test]
fn reliability_discounts_past_and_future_reports() {
    let mut base = Base::new("a | b : 1 @ ann");
    assert_close(base.bel("a | b"), 1.0);
    base.tell("reliability ann : 0.5\nc : 0.8 @ ann");
    assert_close(base.bel("a | b"), 0.5);
    assert_close(base.bel("c"), 0.4);
}

#[test]
fn retraction_takes_the_formula_in_any_order_but_not_its_negation() {
    let mut base = Base::new("a & (b | ~c) : 0.8\nd : 0.6");
    base.retract("(~c | b) & a");
    base.retract("~d");
    assert_eq!(base.why("a | d"), ["d : 0.6"]);
}

#[test]
fn an_explanation_holds_the_linked_evidence_only() {
    let mut base = Base::new("~a | b : 0.9 @ law\nother : 0.5\na : 0.7 @ \"Ann B\"");
    assert_eq!(base.why("b"), ["~a | b : 0.9 @ law", "a : 0.7 @ \"Ann B\""]);
}

#[test]
fn restored_evidence_takes_the_place_of_later_evidence() {
    let mut base = Base::new("one_of [a, b]\nreliability ann : 0.5\na : 0.8 @ ann\n~a | c : 1");
    let saved = base.beliefs.save().unwrap();
    base.tell("b & d : 0.9");
    assert_close(base.bel("d"), 0.9 * 0.6 / (1.0 - 0.9 * 0.4));
    assert!(base.beliefs.restore(&saved[..saved.len() - 3]).is_err());
    base.beliefs.restore(&saved).unwrap();
    assert_close(base.bel("d"), 0.0);
    assert_close(base.bel("c & ~b"), 0.4);
    base.tell("b : 0.2 @ ann");
    assert_close(base.bel("a"), 0.0);
}

#[test]
fn bad_evidence_names_its_line_and_changes_nothing() {
    for (line, cause) in [
        ("b : 1.5", "the degree is 1.5; expected a number from 0 to 1"),
        ("b : -0.1", "the degree is -0.1"),
        ("b : 0,7", "written like 0.7"),
        ("b : 70%", "written like 0.7"),
        ("b", "`:` and a degree"),
        ("b : 0.7 ; c : 0.6", "the masses sum to 1.3; expected at most 1"),
        ("b(X) : 0.5", "`X` is a variable"),
        ("not b : 0.5", "`not` belongs in queries"),
        ("~(a & b) : 0.5", "`~` applies to atoms only"),
        ("b[degree(0.5)]", "no annotations"),
        ("one_of [a, ~b]", "without `~`"),
        ("reliability ann : 2", "the reliability is 2"),
        (&format!("{}b : 1", "(".repeat(100_000)), "nested more than"),
    ] {
        let mut base = Base::new("a : 0.5");
        let error = base.notation.read(&format!("a : 0.5\n{line}"), &mut base.beliefs).unwrap_err();
        assert_eq!(error.line, 2);
        assert!(error.message.contains(cause), "{error}");
        assert_close(base.bel("a"), 0.5);
    }
}

#[test]
fn malformed_codes_are_refused() {
    let (and, not) = (|span: u32| span << 3 | 2, |span: u32| span << 3 | 4);
    let deep: Vec<u32> = (0..1000).rev().map(and).collect();
    for codes in [&[][..], &[0, 0], &[7], &[not(0)], &[not(2), 0, 0], &[and(2), and(2), 0], &deep] {
        assert!(matches!(Formula::from_codes(codes), Err(BeliefError::Invalid(_))), "{codes:?}");
    }
}
