//! Writes an input of an example, with what is known of it.

use std::num::FpCategory;

use super::Knowledge;
use super::writer::{Writer, uniform};
use crate::convert::body::{Value, Written};
use crate::ir::{Bits, Flags, IntOp, IntPredicate, Intrinsic, Lanes, Op, Slot, Type};
use crate::rule::{NodeId, Predicate, PredicateKind, Test};
use crate::term::{float_constant, float_value};

impl Writer<'_> {
    pub fn parameter(&mut self, name: &str, ty: &Type, attributes: &str) -> Value {
        let text = format!("%{}", self.body.names.fresh(name));
        self.parameters.push(format!("{ty} {attributes}{text}"));
        Value { ty: ty.clone(), text }
    }

    pub fn input(&mut self, node: NodeId, ty: &Type) -> Written<Value> {
        let (rule, knowledge) = (self.example.rule, self.example.knowledge.get(&node));
        let is_constant = |atom: &Predicate| matches!(&atom.kind, PredicateKind::Test(Test::IsConstant, tested) if tested[..] == [node]);
        if rule.is_mask_variable(node)
            || knowledge == Some(&Knowledge::Constant)
            || rule.precondition.iter().flat_map(Predicate::clauses).any(is_constant)
        {
            return self.uneven_constant(ty);
        }
        let is_defined = knowledge.is_some() && !self.example.may_be_undef.contains(&node);
        let class = match (knowledge, ty.scalar()) {
            (Some(Knowledge::Class), Type::Float(_)) => {
                format!("nofpclass({}) ", other_classes(ty, self.number(node)?))
            }
            (Some(Knowledge::Class), Type::Ptr(_)) if ty.lanes().is_none() => "nonnull ".into(),
            _ => String::new(),
        };
        let attributes = format!("{}{class}", if is_defined { "noundef " } else { "" });
        let name = rule[node].name.as_deref().unwrap_or("v");
        let parameter =
            |writer: &mut Self| writer.parameter(&format!("{name}.in"), ty, &attributes);
        let (op, flags, operands) = match knowledge {
            Some(Knowledge::PowerOfTwo) => {
                (Op::Int(IntOp::Shl), Flags::NUW, vec![Value::integer(ty, 1), parameter(self)])
            }
            Some(Knowledge::Inverted) => {
                (Op::Int(IntOp::Xor), Flags::empty(), vec![parameter(self), Value::integer(ty, -1)])
            }
            Some(Knowledge::MadeBy(op)) => {
                let condition = ty.with_scalar(Type::BOOL);
                let condition =
                    (*op == Op::Select).then(|| self.parameter("cond", &condition, &attributes));
                let values = Vec::from_iter((0..values_taken(op)?).map(|_| parameter(self)));
                (op.clone(), Flags::empty(), condition.into_iter().chain(values).collect())
            }
            Some(Knowledge::MaskedBits(mask)) if !mask.is_zero() => {
                let (ones, zeros) =
                    (mask.and(self.number(node)?), mask.and(&self.number(node)?.not()));
                let mut step = (IntOp::And, vec![parameter(self), uniform(ty, zeros.not())]);
                if !ones.is_zero() {
                    let value = if zeros.is_zero() {
                        step.1.remove(0)
                    } else {
                        self.body.apply(Op::Int(IntOp::And), ty, &step.1)?
                    };
                    step = (IntOp::Or, vec![value, uniform(ty, ones)]);
                }
                (Op::Int(step.0), Flags::empty(), step.1)
            }
            _ => {
                let value = self.parameter(name, ty, &attributes);
                if let Some(Knowledge::AssumedBits(mask)) = knowledge {
                    self.assume_bits(&value, mask, &mask.and(self.number(node)?))?;
                }
                return Ok(value);
            }
        };
        let name = self.name(node);
        self.body.append(Some(&name), (&op, flags, None), ty, &operands)
    }

    fn assume_bits(&mut self, value: &Value, mask: &Bits, bits: &Bits) -> Written<()> {
        if mask.is_zero() {
            return Ok(());
        }
        let [mask, bits] = [mask, bits].map(|it| uniform(&value.ty, it.clone()));
        let masked = self.body.apply(Op::Int(IntOp::And), &value.ty, &[value.clone(), mask])?;
        let holds = self.body.apply(Op::ICmp(IntPredicate::Eq), &Type::BOOL, &[masked, bits])?;
        self.body.apply(Op::Intrinsic(Intrinsic::Assume), &Type::Void, &[holds]).map(drop)
    }

    /// Its lanes count down to 0, which makes a mask that reverses.
    fn uneven_constant(&mut self, ty: &Type) -> Written<Value> {
        let bits = |number: u32| match *ty.scalar() {
            Type::Int(width) => Ok(Bits::new(width, number.into())),
            Type::Float(kind) => Ok(float_constant(kind, number.into())),
            _ => Err(format!("there is no example of a constant `{ty}`")),
        };
        match ty.lanes() {
            Some(Lanes::Fixed(count)) if !self.is_lifted() => {
                let lanes = (0..count).rev().map(|number| Ok(uniform(ty.scalar(), bits(number)?)));
                self.body.assemble(ty, lanes.collect::<Written<_>>()?)
            }
            _ => Ok(uniform(ty, bits(3)?)),
        }
    }
}

/// How many operands of its own type the operation has, if it has no others but a condition.
fn values_taken(op: &Op) -> Written<usize> {
    match op {
        Op::Int(_) | Op::Float(_) | Op::Select => Ok(2),
        Op::FNeg | Op::Freeze => Ok(1),
        Op::Intrinsic(intrinsic)
            if intrinsic.signature().parameters.iter().all(|slot| *slot == Slot::Overloaded(0)) =>
        {
            Ok(intrinsic.signature().parameters.len())
        }
        _ => Err("there is no example of this operation".into()),
    }
}

/// What `nofpclass` says of a float that is like this one, in the words and the order of LLVM's printer.
fn other_classes(ty: &Type, number: &Bits) -> String {
    let &Type::Float(kind) = ty.scalar() else { return String::new() };
    let own: &[&str] = match float_value(kind, number).classify() {
        FpCategory::Nan => &["nan"],
        FpCategory::Infinite => &["inf"],
        FpCategory::Zero => &["zero"],
        _ => &["sub", "norm"],
    };
    let other_sign = if number.is_negative() { "p" } else { "n" };
    let excluded =
        ["nan", "inf", "zero", "sub", "norm"].into_iter().filter_map(|class| match class {
            _ if !own.contains(&class) => Some(class.to_string()),
            "nan" => None,
            _ => Some(format!("{other_sign}{class}")),
        });
    Vec::from_iter(excluded).join(" ")
}
