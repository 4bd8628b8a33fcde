//! The source's choices, each with the picks that are worth trying.

use rustc_hash::FxHashMap;

use super::obligations::Observed;
use crate::ir::FloatKind;
use crate::semantics::{Machine, Origin, Resolution, Side, Variable};
use crate::solve::Choice;
use crate::term::{FloatTermOp, Sort, Term, TermOp, Terms, Width, term};

/// More than these rarely helps, and each costs the solver an evaluation.
const MAX_CANDIDATES: usize = 8;

/// The choices that `roots` depend on, and whether each is made in a symbolic lane. Reads of inputs
/// in the candidates are still placeholders.
pub(super) fn source_choices(
    machine: &mut Machine,
    roots: &[Term],
    observed: &[Observed],
    resolution: &Resolution,
) -> Vec<(Choice, bool)> {
    let mut groups: FxHashMap<_, [Vec<Term>; 2]> = FxHashMap::default();
    let mut own = Vec::new();
    for (term, variable) in machine.variables_in(roots) {
        if matches!(variable.origin, Origin::Input { .. }) {
            continue;
        }
        let key = (variable.origin, machine.terms.sort(term), variable.in_symbolic_lane);
        let group = &mut groups.entry(key).or_default()[variable.side as usize];
        if variable.side == Side::Source {
            own.push((term, variable, key, group.len()));
        }
        group.push(variable.offer);
    }
    let mut wanted =
        if own.is_empty() { FxHashMap::default() } else { wanted_results(machine, observed) };
    let mut choices = Vec::new();
    for (var, variable, key, order) in own {
        let [ours, theirs] = &groups[&key];
        let counterpart = theirs.get(order).or(theirs.last()).copied();
        let results = wanted.remove(&var).unwrap_or_default();
        // Where the two sides choose equally often, they most likely choose in the same places.
        let mut candidates: Vec<Term> = match ours.len() == theirs.len() {
            true => counterpart.into_iter().chain(results).collect(),
            false => results.into_iter().chain(counterpart).collect(),
        };
        candidates.extend(
            theirs.iter().filter(|&&offer| Some(offer) != counterpart).take(MAX_CANDIDATES),
        );
        candidates.truncate(MAX_CANDIDATES);
        candidates.retain(|&it| machine.terms.check().is_ok() && !depends_on_source(machine, it));
        candidates.extend(match machine.terms.sort(var) {
            Sort::Bool => [Term::FALSE, Term::TRUE],
            Sort::Bits(width) => [0, -1].map(|value| machine.terms.int(width, value)),
        });
        choices.push((Choice { var, candidates }, variable.in_symbolic_lane));
    }
    choices.extend(resolution.picks.iter().map(|pick| {
        let in_symbolic_lane =
            machine.variable(pick.read).is_some_and(|read| read.in_symbolic_lane);
        (Choice { var: pick.var, candidates: pick.candidates.clone() }, in_symbolic_lane)
    }));
    choices
}

fn depends_on_source(machine: &Machine, term: Term) -> bool {
    machine.variables_in(&[term]).iter().any(|(_, variable)| variable.side == Side::Source)
}

/// For each choice, what the target gives where the choice shows in the source.
fn wanted_results(machine: &mut Machine, observed: &[Observed]) -> FxHashMap<Term, Vec<Term>> {
    let mut wanted: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    for pair in observed {
        if machine.terms.check().is_err() {
            break;
        }
        let sort = machine.terms.sort(pair.target);
        let mut results = vec![pair.target];
        let kind = pair.ty.float_kind().filter(|it| sort == Sort::bits(it.width()));
        if let Some(kind) = kind {
            results.push(machine.terms.float(FloatTermOp::Neg, kind, &[pair.target]));
        }
        // What is chosen for all lanes at once cannot follow one of them.
        let may_follow = |variable: &Variable| variable.in_symbolic_lane || !pair.in_symbolic_lane;
        for (term, variable) in machine.variables_in(&[pair.source]) {
            let terms = &mut machine.terms;
            match (kind, terms.op(variable.offer)) {
                _ if !may_follow(&variable) => {}
                _ if terms.sort(term) == sort => wanted.entry(term).or_default().extend(&results),
                (Some(from), &TermOp::Float(FloatTermOp::NanAs, to))
                    if variable.origin == Origin::Float =>
                {
                    let nans =
                        results.iter().map(|&result| with_same_payload(terms, result, from, to));
                    wanted.entry(term).or_default().extend(nans);
                }
                _ => {}
            }
        }
    }
    wanted
}

/// A float of another kind with this sign, and with the high bits of this fraction.
fn with_same_payload(terms: &mut Terms, float: Term, from: FloatKind, to: FloatKind) -> Term {
    let (have, want) = (from.fraction_bits(), to.fraction_bits());
    let mut fraction = terms.extract(float, have.saturating_sub(want), have.min(want));
    if want > have {
        fraction = term!(terms, (concat fraction (int {Width::Fixed(want - have)} 0)));
    }
    let exponent = terms.int(Width::Fixed(to.exponent_bits()), -1);
    term!(terms, (concat (concat (extract float {from.width() - 1} 1) exponent) fraction))
}
