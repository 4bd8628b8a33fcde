//! The names of float classes, as in `fcNan | fcNegInf`. Together they make one `i32` literal.

use super::parser::RuleParser;
use crate::ir::{Immediate, IntOp, Type};
use crate::rule::{NodeId, Written};
use crate::syntax::cursor::Parsed;

/// The bits that `llvm.is.fpclass` gives these classes, under the names of LLVM's `FPClassTest`.
pub fn classes_named(word: &str) -> Option<u32> {
    Some(match word.strip_prefix("fc")? {
        "None" => 0,
        "SNan" => 0x001,
        "QNan" => 0x002,
        "NegInf" => 0x004,
        "NegNormal" => 0x008,
        "NegSubnormal" => 0x010,
        "NegZero" => 0x020,
        "PosZero" => 0x040,
        "PosSubnormal" => 0x080,
        "PosNormal" => 0x100,
        "PosInf" => 0x200,
        "Nan" => 0x003,
        "Inf" => 0x204,
        "Normal" => 0x108,
        "Subnormal" => 0x090,
        "Zero" => 0x060,
        "NegFinite" => 0x038,
        "PosFinite" => 0x1c0,
        "Finite" => 0x1f8,
        "Negative" => 0x03c,
        "Positive" => 0x3c0,
        "AllFlags" => Immediate::ALL_FLOAT_CLASSES,
        _ => return None,
    })
}

impl RuleParser<'_> {
    pub fn class_literal(&mut self, mask: u32, start: u32) -> Parsed<NodeId> {
        let id = self.integer(mask.into(), start)?;
        self.annotate(id, Written::Type(Type::Int(32)), start);
        self.class_masks.insert(id, mask);
        Ok(id)
    }

    /// What `op` makes of two sets of classes, if both are such and it works on sets.
    pub fn joined_classes(&self, op: IntOp, left: NodeId, right: NodeId) -> Option<u32> {
        let (a, b) = (self.class_masks.get(&left)?, self.class_masks.get(&right)?);
        match op {
            IntOp::And => Some(a & b),
            IntOp::Or => Some(a | b),
            IntOp::Xor => Some(a ^ b),
            _ => None,
        }
    }

    pub fn other_classes(&self, id: NodeId) -> Option<u32> {
        self.class_masks.get(&id).map(|mask| Immediate::ALL_FLOAT_CLASSES & !mask)
    }
}
