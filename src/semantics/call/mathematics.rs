//! The functions of `math.h` that are an operation of LLVM and may set `errno`.

use super::Caller;
use super::library_names::mathematical_stem;
use super::site::Site;
use crate::ir::{Effects, Elementary, Flags, FloatOp, Intrinsic, Op, Type};
use crate::semantics::long_float::as_ieee;
use crate::semantics::{Encoded, Need, Operation, Origin, Scalar, Value};
use crate::term::{Sort, Term};

pub const ERRNO_FACT: &str = "a function of `math.h` sets `errno` if it makes a NaN of numbers, or an \
    infinity or a zero of what is out of range";
/// The name of the event.
pub const SETS_ERRNO: &str = "sets errno";

/// The operation that computes what this function of the library does.
pub fn mathematical_operation(name: &str) -> Option<Op> {
    let intrinsic = match mathematical_stem(name)? {
        "fmod" => return Some(Op::Float(FloatOp::FRem)),
        "sqrt" => Intrinsic::Sqrt,
        "sin" => Intrinsic::Sin,
        "cos" => Intrinsic::Cos,
        "ldexp" => Intrinsic::Ldexp,
        stem => Intrinsic::Elementary(stem.parse().ok().filter(|&it| it != Elementary::Powi)?),
    };
    Some(Op::Intrinsic(intrinsic))
}

/// Whether a result may be too large for its type, and whether it may be too small.
fn may_leave_range(op: &Op) -> [bool; 2] {
    use Elementary::*;
    match op {
        Op::Intrinsic(Intrinsic::Ldexp | Intrinsic::Elementary(Exp | Exp2 | Exp10 | Pow)) => {
            [true; 2]
        }
        Op::Intrinsic(Intrinsic::Elementary(Sinh | Cosh | Log | Log2 | Log10)) => [true, false],
        _ => [false; 2],
    }
}

impl Caller<'_> {
    pub(super) fn mathematical_call(
        &mut self,
        op: &Op,
        call: &Operation,
        site: &Site,
    ) -> Encoded<Value> {
        let value = self.core.compute(&Operation { op, call: None, ..*call }, &site.arguments)?;
        if !site.promised.effects.contains(Effects::WRITE_ERRNO)
            || self.core.waived.contains(&Need::Errno)
        {
            return Ok(value);
        }
        self.core.facts.insert(ERRNO_FACT.into());
        let mut ieee = |it: &Value| as_ieee(&mut self.core.terms, &it.ty, it.scalars[0].bits);
        let Some((kind, bits)) = ieee(&value) else { return Ok(value) };
        let result = Scalar { bits, ..value.scalars[0] };
        let operands = Vec::from_iter(site.arguments.iter().filter_map(ieee).map(|it| it.1));
        let mut floats = self.core.floats(kind);
        let nans = Vec::from_iter(operands.iter().map(|&it| floats.is_nan(it)));
        let infinities = Vec::from_iter(operands.iter().map(|&it| floats.is_infinite(it)));
        let gives_nan = match op {
            Op::Intrinsic(Intrinsic::Sin | Intrinsic::Cos) => infinities[0],
            _ => floats.is_nan(result.bits),
        };
        let [overflows, underflows] = may_leave_range(op);
        let is_huge = if overflows { floats.is_infinite(result.bits) } else { Term::FALSE };
        let is_tiny = if underflows { floats.is_zero(result.bits) } else { Term::FALSE };
        let begins_at_zero = floats.is_zero(operands[0]);
        let terms = floats.terms;
        let (has_nan, has_infinity) = (terms.any(nans), terms.any(infinities));
        let is_tiny = terms.and_not(is_tiny, begins_at_zero);
        let is_extreme = terms.or(is_huge, is_tiny);
        let is_out_of_range = terms.and_not(is_extreme, has_infinity);
        let is_outside_domain = terms.and_not(gives_nan, has_nan);
        let is_error = terms.or(is_out_of_range, is_outside_domain);

        let is_underflow = self.core.terms.and(is_tiny, is_error);
        self.core.approximate_if(is_underflow, "whether an underflow sets `errno` is not modelled");

        // LLVM takes these flags to say that no error matters.
        let is_careless =
            call.flags.contains(Flags::NNAN | Flags::NINF) || call.flags.contains(Flags::AFN);
        let is_open = if is_careless { Term::TRUE } else { result.poison };
        let wants = self.core.choice(Origin::Unspecified, Sort::Bool);
        let may_set = self.core.terms.or(is_error, result.poison);
        let skips = self.core.terms.and_not(is_open, wants);
        let sets = self.core.terms.and_not(may_set, skips);
        self.set_errno(sets, is_out_of_range)?;
        Ok(value)
    }

    fn set_errno(&mut self, happens: Term, is_out_of_range: Term) -> Encoded<()> {
        if happens == Term::FALSE {
            return Ok(());
        }
        let (side, code) = (self.core.side, self.core.terms.bit_of(is_out_of_range));
        let before = *self.calls.position(side);
        let code = self.core.broadcast(&Type::BOOL, code)?;
        let site =
            self.intrinsic_site(SETS_ERRNO, vec![code], Effects::WRITE_ERRNO | Effects::RETURN)?;
        // Another call or a store might make up for it.
        let is_anchored = self.calls.program.as_ref().is_some_and(|it| it.has_one_effect);
        self.only_if(happens, |caller| {
            let mut turn = caller.begin_event(&site)?;
            let reach = caller.reach(&site, &mut turn.response)?;
            caller.end_event((site, reach), &mut turn, is_anchored, false)
        })?;
        let after = *self.calls.position(side);
        *self.calls.position(side) = after.if_else(self.core, happens, before);
        Ok(())
    }
}
