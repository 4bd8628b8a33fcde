//! Work stops once its allowance has run out, and what was built until then gets no answer.

use crate::ir::DataLayout;
use crate::semantics::{InputModel, LaneModel, Machine, Unmodelled};
use crate::solve::{Answer, Query, Stop, solve};
use crate::term::{Allowance, Overrun, Sort, Term, Terms, term};

use super::plenty;

#[test]
fn a_graph_that_has_overrun_gets_no_answer() {
    let mut terms = Terms::default();
    terms.limit(&Allowance::of_work(0));
    let x = terms.var("x", Sort::bits(8));
    let satisfiable = term!(terms, (eq (mul x x) x));
    for formula in [Term::FALSE, Term::TRUE, satisfiable] {
        let answer = solve(&mut terms, &Query { formula, choices: Vec::new() }, &plenty());
        assert!(matches!(answer, Answer::Unknown(Stop::Steps)), "{answer:?}");
    }
}

#[test]
fn an_encoding_stops_within_a_value() {
    let (layout, lanes) = (DataLayout::default(), LaneModel::VScale(1));
    let mut machine = Machine::new(Terms::default(), layout, InputModel::DEFINED, lanes);
    machine.terms.limit(&Allowance::of_work(100));
    let ty = crate::ir::Type::Array(10_000, crate::ir::Type::Int(8).into());
    let mut sum = machine.terms.var("x", Sort::bits(8));
    let encoded = machine.each_slot(&ty, |machine, _, _| {
        sum = machine.terms.udiv(sum, sum);
        Ok(sum)
    });
    assert_eq!(encoded, Err(Unmodelled::Stopped(Overrun::Work)));
    assert!(machine.terms.node_count() < 200);
}
