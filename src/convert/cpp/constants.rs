//! The constants of a rule as LLVM's `Constant`.

use num_traits::ToPrimitive;

use super::code::{Expr, call, word};
use super::source::Refusable;
use super::writer::Writer;
use crate::ir::Type;
use crate::rule::{NodeId, NodeKind};

impl Writer<'_> {
    /// The proof assumes that each constant has a value, even one that the result does not need.
    /// This also asks the analyses in them, while the flags are as the rule has them.
    pub fn check_target_constants(&mut self) -> Refusable<()> {
        let rule = self.rule;
        let is_function = |kind: &NodeKind| matches!(kind, NodeKind::Function(..));
        let values = rule.source.values().chain(rule.target.values());
        let is_needed = rule.reached_through(values, |kind| !is_function(kind));
        for node in rule.node_ids().filter(|node| is_needed[node.index()]) {
            if is_function(&rule[node].kind) && !self.source.is_matched(node) {
                let examined = self.examined.clone();
                self.number(node)?;
                if self.defined.is_empty() {
                    self.examined = examined;
                }
                self.require_defined();
            }
        }
        Ok(())
    }

    /// A constant, or a value that is matched.
    pub fn existing(&mut self, node: NodeId) -> Refusable<Expr> {
        if self.source.is_constant(self.rule.unaliased(node)) {
            self.constant(node)
        } else {
            self.value(node)
        }
    }

    /// A constant that stays a scalar where its instruction works on vectors.
    pub fn immediate(&mut self, node: NodeId) -> Refusable<Expr> {
        match (&self.rule[node].ty, self.literal(node)) {
            (Type::Int(1), Some(value)) => {
                Ok(call(if value.bit(0) { "Builder.getTrue" } else { "Builder.getFalse" }, []))
            }
            (ty, _) => {
                let ty = self.plain_type(ty)?;
                self.constant_at(node, ty)
            }
        }
    }

    pub fn constant(&mut self, node: NodeId) -> Refusable<Expr> {
        let ty = self.real_type(&self.rule[node].ty)?;
        self.constant_at(node, ty)
    }

    fn constant_at(&mut self, node: NodeId, ty: Expr) -> Refusable<Expr> {
        let is_bool = *self.rule[node].ty.scalar() == Type::BOOL;
        let function = match (
            &self.rule[self.rule.unaliased(node)].kind,
            self.literal(node).and_then(|it| it.to_i32()),
        ) {
            (NodeKind::Undef, _) => "UndefValue::get",
            (NodeKind::Poison, _) => "PoisonValue::get",
            (_, Some(0)) if is_bool => "ConstantInt::getFalse",
            (_, Some(_)) if is_bool => "ConstantInt::getTrue",
            (NodeKind::Zero, _) | (_, Some(0)) => "Constant::getNullValue",
            (_, Some(-1)) => "Constant::getAllOnesValue",
            (_, Some(negative @ ..0)) => {
                return Ok(call("ConstantInt::getSigned", [ty, word(negative)]));
            }
            (NodeKind::Members(members), _) => {
                let members = members.iter().map(|&member| self.constant(member));
                let members = Expr::Braces(members.collect::<Refusable<_>>()?);
                return match self.rule[node].ty {
                    Type::Vector(..) => Ok(call("ConstantVector::get", [members])),
                    Type::Struct { .. } => {
                        Ok(call("ConstantStruct::get", [call("cast<StructType>", [ty]), members]))
                    }
                    _ => self.source.refuse(node, "it makes an array"),
                };
            }
            _ if self.source.is_float(node) => {
                return Ok(call("ConstantFP::get", [ty, self.number(node)?]));
            }
            _ => return Ok(call("ConstantInt::get", [ty, self.number(node)?])),
        };
        Ok(call(function, [ty]))
    }

    /// In whichever form `ConstantInt::get` or `ConstantFP::get` takes it most plainly.
    fn number(&mut self, node: NodeId) -> Refusable<Expr> {
        match self.float_literal(node).filter(|value| value.is_finite()) {
            Some(value) => Ok(word(format!("{value:?}"))),
            None if self.source.is_float(node) => self.float(node),
            None => match self.small(node)? {
                Some(small) => Ok(small.expr),
                None => self.integer(node),
            },
        }
    }
}
