//! Constant expressions on floats, as `APFloat`.

use num_traits::ToPrimitive;

use super::cases::Form;
use super::code::{Expr, call, word};
use super::source::Refusable;
use super::spell;
use super::writer::Writer;
use crate::ir::{Comparison, IntOp};
use crate::rule::{ConstFunction, NodeId, NodeKind, operator};
use crate::semantics::precondition::float_order;

impl Writer<'_> {
    /// The number that a float literal is before it is rounded to its type.
    pub fn float_literal(&self, node: NodeId) -> Option<f64> {
        match &self.rule[self.lane(node)].kind {
            _ if !self.source.is_float(node) => None,
            NodeKind::Float(value) => Some(*value),
            NodeKind::Integer { value, hexadecimal: false } => value.to_f64(),
            NodeKind::Zero => Some(0.0),
            _ => None,
        }
    }

    /// An `APFloat`. What it needs in order to have a value is added to `defined`.
    pub fn float(&mut self, node: NodeId) -> Refusable<Expr> {
        self.count_part(node)?;
        if let Some(value) = self.float_literal(node) {
            let format = self.float_format(node)?;
            let special = |name: &str| {
                let sign = value.is_sign_negative().then(|| word("/*Negative=*/true"));
                call(
                    format!("APFloat::get{name}"),
                    Vec::from_iter([format.clone()].into_iter().chain(sign)),
                )
            };
            return Ok(match value {
                _ if value.is_nan() => special("QNaN"),
                _ if value.is_infinite() => special("Inf"),
                0.0 => special("Zero"),
                _ => call("toFloat", [call("APFloat", [word(format!("{value:?}"))]), format]),
            });
        }
        match &self.rule[node].kind {
            NodeKind::Symbol => Ok(self.symbol(node)),
            NodeKind::Integer { value, .. } => {
                let bits = call("APInt", [word(64), word(format!("{:#x}", value.magnitude()))]);
                let bits = bits.dot("trunc", [self.width_of(node)?]);
                let bits =
                    if value.sign() == num_bigint::Sign::Minus { bits.prefixed("-") } else { bits };
                Ok(call("APFloat", [self.float_format(node)?, bits]))
            }
            NodeKind::Copy(inner) if self.rule[node].name.is_some() => {
                self.named(node, "APFloat ", |writer| writer.float(*inner))
            }
            NodeKind::Copy(inner) | NodeKind::Splat(inner) => self.float(*inner),
            NodeKind::Function(function, arguments) => {
                self.float_function(node, *function, arguments)
            }
            _ => self.source.refuse(node, "this is not one number"),
        }
    }

    fn float_function(
        &mut self,
        node: NodeId,
        function: ConstFunction,
        arguments: &[NodeId],
    ) -> Refusable<Expr> {
        use ConstFunction::*;
        let first = arguments[0];
        let rounded = match function {
            Negate => return Ok(self.float(first)?.prefixed("-")),
            Abs => return Ok(call("abs", [self.float(first)?])),
            SiToFp | UiToFp => {
                let is_signed = spell::argument("IsSigned", word(function == SiToFp));
                return Ok(call(
                    "fromInteger",
                    [self.integer(first)?, is_signed, self.float_format(node)?],
                ));
            }
            Binary(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::SDiv)) => {
                self.float(first)?.binary(operator(op), self.float(arguments[1])?)
            }
            Binary(IntOp::SRem) => {
                call("remainderOf", [self.float(first)?, self.float(arguments[1])?])
            }
            FpExt | FpTrunc => call("toFloat", [self.float(first)?, self.float_format(node)?]),
            _ => return self.source.refuse(node, "`APFloat` has no such operation"),
        };
        // `APFloat` may give another NaN than the one that the proof has.
        self.defined.push(rounded.clone().dot("isNaN", []).negated());
        Ok(rounded)
    }

    pub fn compare_floats(
        &mut self,
        predicate: Comparison,
        a: NodeId,
        b: NodeId,
    ) -> Refusable<Expr> {
        let predicate = match predicate {
            Comparison::Int(order) => Comparison::Float(float_order(order)),
            float => float,
        };
        let form = Form::ValueLast("FCmpInst::compare");
        Ok(spell::comparison(predicate, form.clone(), form).of([self.float(a)?, self.float(b)?]))
    }
}
