//! The Language Reference read a second time, in machine arithmetic on scalars of up to 64 bits.

mod conditions;
mod float;
mod integer;

pub use conditions::{constant_function, fact, passes};
pub use float::encode;
pub use integer::{Int, compare};

use crate::ir::{Flags, Intrinsic, Op, Type};

/// The bits of a scalar. Absent for poison.
pub type Lane = Option<u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UndefinedBehaviour,
    /// This interpreter cannot tell.
    Beyond,
}

/// Every result that is allowed.
pub type Allowed = Result<Vec<Lane>, Fault>;

pub fn width(ty: &Type) -> Result<u32, Fault> {
    match ty {
        Type::Int(width @ ..=64) => Ok(*width),
        Type::Float(kind) => Ok(kind.width()),
        _ => Err(Fault::Beyond),
    }
}

pub fn every_value(ty: &Type) -> Allowed {
    match width(ty)? {
        width @ ..=8 => Ok((0..1 << width).map(Some).collect()),
        _ => Err(Fault::Beyond),
    }
}

/// One scalar operation. Where it gives a pair, `member` says which part is wanted.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub op: &'a Op,
    pub flags: Flags,
    pub operands: &'a [Type],
    pub result: &'a Type,
    pub member: usize,
}

impl Step<'_> {
    pub fn apply(&self, lanes: &[Lane]) -> Allowed {
        width(self.result)?;
        self.operands.iter().try_for_each(|ty| width(ty).map(drop))?;
        match self.op {
            Op::Freeze if lanes[0].is_none() => return every_value(self.result),
            Op::Freeze | Op::Intrinsic(Intrinsic::Expect) => return Ok(vec![lanes[0]]),
            Op::Select => {
                let arm = lanes[0].and_then(|condition| lanes[2 - condition as usize]);
                return Ok(match (self.result, arm) {
                    (&Type::Float(kind), Some(arm)) => float::moved(kind, self.flags, &[], arm),
                    _ => vec![arm],
                });
            }
            Op::Int(op) => integer::check_division(*op, width(self.result)?, lanes)?,
            _ => {}
        }
        let Some(bits) = lanes.iter().copied().collect::<Option<Vec<u64>>>() else {
            return Ok(vec![None]);
        };
        if self.operands.iter().chain([self.result]).any(|ty| matches!(ty, Type::Float(_))) {
            float::apply(self, &bits)
        } else {
            integer::apply(self, &bits)
        }
    }
}
