//! Finds numbers for a rule's constants and inputs to which the rule applies.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{Encoder, Setting};
use crate::ir::{Bits, Type};
use crate::rule::{NodeId, NodeKind, Rule};
use crate::solve::{Budget, Limit, WidthAnswer};
use crate::term::{Simplification, Term, float_constant};
use crate::verify::{Options, Refinement};

/// For each question to the solver.
const STEPS: u64 = 30_000;
/// How many numbers are tried for a constant before the solver may choose.
const TRIES: usize = 4;

/// A number for each constant and each input of the source that has one number in a lane. With
/// them the precondition holds, and the source is defined and not poison. The constants are
/// ordinary ones where they can be, since 0 and 1 make most code fall apart.
pub fn sample(rule: &Rule, setting: &Setting, rng: &mut Rng) -> Option<FxHashMap<NodeId, Bits>> {
    let options = Options { undef_inputs: false, poison_inputs: false, ..Options::default() };
    let mut encoder = Encoder::new(rule, setting, &options, Simplification::Local);
    let obligations = encoder.obligations().ok()?;
    let in_source = rule.reached_from(rule.source.values());
    let mut numbers = Vec::new();
    for node in rule.node_ids().filter(|node| in_source[node.index()]) {
        let is_number = matches!(encoder.ty(node).scalar(), Type::Int(_) | Type::Float(_));
        if is_number && (rule.is_constant(node) || matches!(rule[node].kind, NodeKind::Input)) {
            numbers.push((node, encoder.ty(node), encoder.value(node).ok()?.scalars.first()?.bits));
        }
    }
    let result = encoder.value(rule.source.root).ok()?;
    let mut refinement = Refinement::new(encoder.machine, obligations, None);
    let ask = |refinement: &mut Refinement, formula| match refinement
        .ask(formula, &Budget::new(Limit::Steps(STEPS)))
    {
        WidthAnswer::Sat(model, _) => Some((formula, model)),
        _ => None,
    };
    let applies = refinement.source_defined;
    let is_poison = result.scalars.first().map_or(Term::FALSE, |scalar| scalar.poison);
    let gives_value = refinement.machine.terms.and_not(applies, is_poison);
    let mut found = ask(&mut refinement, gives_value).or_else(|| ask(&mut refinement, applies))?;

    let mut symbols =
        Vec::from_iter(numbers.iter().filter(|it| matches!(rule[it.0].kind, NodeKind::Symbol)));
    rng.shuffle(&mut symbols);
    for (_, ty, term) in symbols {
        let pinned = (0..TRIES).find_map(|_| {
            let terms = &mut refinement.machine.terms;
            let number = terms.constant(draw(ty.scalar(), rng)?);
            let is_it = terms.eq(*term, number);
            let formula = terms.and(found.0, is_it);
            ask(&mut refinement, formula)
        });
        found = pinned.unwrap_or(found);
    }
    let terms = Vec::from_iter(numbers.iter().map(|it| it.2));
    let values = refinement.machine.terms.evaluate(&terms, &found.1);
    Some(numbers.iter().map(|it| it.0).zip(values).collect())
}

/// Of the kinds that preconditions ask for: small, a power of two, a mask, or the negative of one.
fn draw(ty: &Type, rng: &mut Rng) -> Option<Bits> {
    let width = match *ty {
        Type::Int(width) => width,
        Type::Float(kind) => {
            let value = rng.choice([0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 42.0, f64::INFINITY])?;
            let signed = if rng.u8(..3) == 0 { -value } else { value };
            return Some(float_constant(kind, signed));
        }
        _ => return None,
    };
    let power = Bits::single(width, rng.u32(..width));
    let magnitude = match rng.u8(..6) {
        0 => power,
        1 => power.sub(&Bits::new(width, 1)),
        2 => Bits::new(width, rng.u64(..)),
        3 => Bits::new(width, rng.u64(2..100)),
        _ => Bits::new(width, rng.u64(1..8)),
    };
    Some(if rng.u8(..4) == 0 { magnitude.neg() } else { magnitude })
}
