//! The elementary functions, on one lane. Each is an unknown function but for its special cases.

use super::context::Context;
use super::float::FloatUnit;
use super::float_intrinsic::{Symmetry, scaled};
use super::intrinsic::Lane;
use super::{Encoded, Origin, Scalar};
use crate::ir::{Elementary, FloatOp};
use crate::term::Signedness::Signed;
use crate::term::{FloatTermOp, Sort, Term, TermOp, Width, exact_float_value};

const FACT: &str = "the elementary functions have the special cases of Annex F of the C standard, \
    and are exact where they equal a basic operation or another such function";

const INFINITY: f64 = f64::INFINITY;
const ALL: [f64; 2] = [-INFINITY, INFINITY];

/// What Annex F says of a function of one argument.
struct Cases {
    symmetry: Option<Symmetry>,
    /// It gives a NaN exactly outside these bounds.
    domain: [f64; 2],
    /// Arguments and results. With a symmetry, no argument is negative.
    points: &'static [(f64, f64)],
    /// The sign bit of its result is clear; with a symmetry, for such an argument.
    is_positive: bool,
}

#[rustfmt::skip]
fn cases(function: Elementary) -> Cases {
    use Elementary::*;
    use Symmetry::{Even, Odd};
    let (symmetry, domain, points, is_positive): (_, _, &[_], _) = match function {
        Exp | Exp2 | Exp10 => (None, ALL, &[(0.0, 1.0), (INFINITY, INFINITY), (-INFINITY, 0.0)], true),
        Log | Log2 | Log10 => (None, [0.0, INFINITY], &[(1.0, 0.0), (0.0, -INFINITY), (INFINITY, INFINITY)], false),
        Tan => (Some(Odd), ALL, &[(0.0, 0.0), (INFINITY, f64::NAN)], false),
        Asin => (Some(Odd), [-1.0, 1.0], &[(0.0, 0.0)], true),
        Acos => (None, [-1.0, 1.0], &[(1.0, 0.0)], true),
        Atan => (Some(Odd), ALL, &[(0.0, 0.0)], true),
        Sinh => (Some(Odd), ALL, &[(0.0, 0.0), (INFINITY, INFINITY)], true),
        Cosh => (Some(Even), ALL, &[(0.0, 1.0), (INFINITY, INFINITY)], true),
        Tanh => (Some(Odd), ALL, &[(0.0, 0.0), (INFINITY, 1.0)], true),
        Pow | Powi | Atan2 => (None, ALL, &[], false),
    };
    Cases { symmetry, domain, points, is_positive }
}

pub(super) fn apply(
    context: &mut dyn Context,
    function: Elementary,
    lane: Lane,
) -> Encoded<Scalar> {
    let unit = &mut FloatUnit::new(context, lane.from, lane.flags)?;
    unit.context.rely_on(FACT);
    let count = if function == Elementary::Powi { 1 } else { lane.operands.len() };
    let (floats, exponent) = lane.operands.split_at(count);
    let mut input = |position: usize| {
        let [input] = unit.inputs(&floats[position..]);
        unit.with_free_zero(input)
    };
    let inputs = Vec::from_iter((0..count).map(&mut input));
    let number = match (function, &inputs[..]) {
        (Elementary::Pow, &[base, exponent]) => power(unit, base, exponent)?,
        (Elementary::Powi, _) => integer_power(unit, inputs[0], exponent[0].bits),
        (_, &[argument]) => unary(unit, function, argument)?,
        _ => unless_nan(unit, function, &inputs, &inputs, Term::FALSE),
    };
    let result = unit.math_result(floats, number);
    Ok(Scalar::computed(unit.terms(), result.bits, &[&[result], exponent].concat(), &[]))
}

/// The unknown value, which no counterexample may depend on unless the result `is_known`.
fn unknown(unit: &mut FloatUnit, function: Elementary, arguments: &[Term], is_known: Term) -> Term {
    let name: &str = function.into();
    let is_open = unit.terms().not(is_known);
    unit.context.approximate_if(is_open, format!("the values of `llvm.{name}` are not modelled"));
    let sorts = Vec::from_iter(arguments.iter().map(|&it| unit.terms().sort(it)));
    let symbol = unit.context.unknown_function(&format!("llvm.{name}.{}.{sorts:?}", unit.kind));
    unit.terms().apply(symbol, arguments, sorts[0])
}

/// The unknown value, or a NaN if one of the `floats` is.
fn unless_nan(
    unit: &mut FloatUnit,
    function: Elementary,
    arguments: &[Term],
    floats: &[Term],
    is_known: Term,
) -> Term {
    let nans = Vec::from_iter(floats.iter().map(|&it| unit.floats().is_nan(it)));
    let has_nan = unit.terms().any(nans);
    let is_known = unit.terms().or(is_known, has_nan);
    let (nan, value) =
        (unit.floats().number(f64::NAN), unknown(unit, function, arguments, is_known));
    unit.terms().ite(has_nan, nan, value)
}

fn equals(unit: &mut FloatUnit, a: Term, number: f64) -> Term {
    let number = unit.floats().number(number);
    unit.floats().apply(FloatTermOp::Equal, &[a, number])
}

fn literal(unit: &mut FloatUnit, a: Term) -> Option<f64> {
    let kind = unit.kind;
    unit.terms().as_bits(a).and_then(|bits| exact_float_value(kind, bits))
}

fn unary(unit: &mut FloatUnit, function: Elementary, a: Term) -> Encoded<Term> {
    // A power of two is exact. An integer that was rounded is out of range either way.
    if function == Elementary::Exp2
        && let &TermOp::Float(FloatTermOp::FromInt(signedness), _) = unit.terms().op(a)
        && let integer = unit.terms().node(a).args[0]
        && let Some(width) = unit.terms().fixed_width(integer)
    {
        let is_signed = signedness == Signed;
        let wide = Width::Fixed((width + u32::from(!is_signed)).max(32));
        let (one, power) =
            (unit.floats().number(1.0), unit.terms().resize(signedness, integer, wide));
        return scaled(unit.floats(), one, power);
    }
    let Cases { symmetry, domain, points, is_positive } = cases(function);
    let mut floats = unit.floats();
    let at = if symmetry.is_some() { floats.apply(FloatTermOp::Abs, &[a]) } else { a };
    let [least, most] = domain.map(|bound| floats.number(bound));
    let faults = [
        floats.is_nan(a),
        floats.apply(FloatTermOp::Less, &[a, least]),
        floats.apply(FloatTermOp::Less, &[most, a]),
    ];
    let mut special = vec![(floats.terms.any(faults), floats.number(f64::NAN))];
    special.extend(points.iter().map(|&(x, y)| (equals(unit, at, x), unit.floats().number(y))));
    let is_known = unit.terms().any(special.iter().map(|&(applies, _)| applies));
    let value = unknown(unit, function, &[at], is_known);
    let mut floats = unit.floats();
    let (is_nan, zero) = (floats.is_nan(value), floats.number(0.0));
    let mut value = floats.terms.ite(is_nan, zero, value);
    if is_positive {
        value = floats.apply(FloatTermOp::Abs, &[value]);
    }
    let value =
        special.iter().fold(value, |other, &(applies, own)| floats.terms.ite(applies, own, other));
    let flips =
        if symmetry == Some(Symmetry::Odd) { floats.terms.is_negative(a) } else { Term::FALSE };
    Ok(floats.negate_if(flips, value))
}

/// A power that one basic operation gives.
fn basic_power(unit: &mut FloatUnit, base: Term, exponent: f64) -> Option<Term> {
    let mut floats = unit.floats();
    let one = floats.number(1.0);
    Some(match exponent {
        1.0 => base,
        2.0 => floats.arithmetic(FloatOp::FMul, base, base),
        -1.0 => floats.arithmetic(FloatOp::FDiv, one, base),
        0.5 => {
            let (root, infinity) =
                (floats.apply(FloatTermOp::Sqrt, &[base]), floats.number(INFINITY));
            let root = floats.apply(FloatTermOp::Abs, &[root]);
            let is_lowest = equals(unit, base, -INFINITY);
            unit.terms().ite(is_lowest, infinity, root)
        }
        _ => return None,
    })
}

/// The magnitude of the base, where its sign does not matter.
fn base_for(unit: &mut FloatUnit, base: Term, exponent: Option<f64>) -> Term {
    let is_even = exponent.is_some_and(|it| it % 2.0 == 0.0);
    if is_even { unit.floats().apply(FloatTermOp::Abs, &[base]) } else { base }
}

/// One where that `is_one` whatever the other operand is, though a signaling NaN may be noticed.
fn one_or(unit: &mut FloatUnit, is_one: Term, floats: &[Term], otherwise: Term) -> Term {
    let signaling = Vec::from_iter(floats.iter().map(|&it| unit.floats().is_signaling(it)));
    let notices = unit.context.choice(Origin::Unspecified, Sort::Bool);
    let [one, nan] = [1.0, f64::NAN].map(|it| unit.floats().number(it));
    let terms = unit.terms();
    let signals = terms.any(signaling);
    let signals = terms.and(signals, notices);
    let one = terms.ite(signals, nan, one);
    terms.ite(is_one, one, otherwise)
}

fn power(unit: &mut FloatUnit, base: Term, exponent: Term) -> Encoded<Term> {
    let [known_base, known_exponent] = [base, exponent].map(|it| literal(unit, it));
    if let Some(basic) = known_exponent.and_then(|it| basic_power(unit, base, it)) {
        return Ok(basic);
    }
    if known_base == Some(10.0) {
        return unary(unit, Elementary::Exp10, exponent);
    }
    // To multiply by these is exact, or else overflows where the power does.
    for factor in [1, -1, 2, -2, 4, -4, 8, -8, 16, -16] {
        if known_base == Some(2_f64.powi(factor)) {
            let number = unit.floats().number(factor.into());
            let product = unit.floats().arithmetic(FloatOp::FMul, exponent, number);
            return unary(unit, Elementary::Exp2, if factor == 1 { exponent } else { product });
        }
    }
    let ones = [equals(unit, base, 1.0), equals(unit, exponent, 0.0)];
    let (is_one, floats) = (unit.terms().any(ones), [base, exponent]);
    let arguments = [base_for(unit, base, known_exponent), exponent];
    let value = unless_nan(unit, Elementary::Pow, &arguments, &floats, is_one);
    Ok(one_or(unit, is_one, &floats, value))
}

fn integer_power(unit: &mut FloatUnit, base: Term, exponent: Term) -> Term {
    let known = unit.terms().as_bits(exponent).and_then(|it| i32::try_from(it.to_i128()?).ok());
    let known = known.map(f64::from);
    if let Some(basic) = known.and_then(|it| basic_power(unit, base, it)) {
        return basic;
    }
    let is_one = unit.terms().eq_int(exponent, 0);
    let arguments = [base_for(unit, base, known), exponent];
    let value = unless_nan(unit, Elementary::Powi, &arguments, &[base], is_one);
    one_or(unit, is_one, &[base], value)
}
