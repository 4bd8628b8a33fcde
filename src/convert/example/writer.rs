//! Writes the instructions and constants of an example.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Example, ExampleFunction, Variation};
use crate::convert::body::{Body, Value, Written};
use crate::ir::{Bits, Callee, CastOp, Constant, Flags, Lanes, Op, Traps, Type};
use crate::rule::{NodeId, NodeKind, Template};

pub struct Writer<'a> {
    pub example: &'a Example<'a>,
    pub body: Body,
    pub parameters: Vec<String>,
    values: FxHashMap<NodeId, Value>,
    /// How often the value that is split has been an operand.
    split_mentions: usize,
}

pub fn write(example: &Example) -> Written<ExampleFunction> {
    let rule = example.rule;
    let (body, parameters, values) = Default::default();
    let mut writer = Writer { example, body, parameters, values, split_mentions: 0 };
    let statements = &rule.source.statements;
    let is_phi = |node: NodeId| rule.entries(node).is_some();
    let follows_phi = |&node: &NodeId| {
        let reached = rule.reached_from([node]);
        statements.iter().any(|&other| is_phi(other) && reached[other.index()])
    };
    let (late, early): (Vec<NodeId>, Vec<NodeId>) =
        statements.iter().partition(|node| follows_phi(node));
    // The inputs come first, so that what is assumed of them holds for every instruction.
    let in_source = rule.reached_from(rule.source.values());
    let inputs = rule
        .node_ids()
        .filter(|node| in_source[node.index()] && matches!(rule[*node].kind, NodeKind::Input));
    let first = if let Variation::First(node) = example.variation { Some(node) } else { None };
    inputs.chain(first).chain(early).try_for_each(|node| writer.value(node).map(drop))?;
    if !late.is_empty() {
        writer.parameters.push("i1 %.edge".into());
        writer.body.text += "  br i1 %.edge, label %.left, label %.right\n";
        writer.body.text += ".left:\n  br label %.join\n.right:\n  br label %.join\n.join:\n";
    }
    let phis = late.iter().filter(|&&node| is_phi(node));
    phis.chain(&late).try_for_each(|&node| writer.value(node).map(drop))?;

    let result = writer.value(rule.source.root)?;
    let is_used = rule.reached_from([rule.source.root]);
    let is_context = |node: &NodeId| statements.contains(node) && !is_used[node.index()];
    for node in rule.node_ids().filter(|node| example.other_uses.contains(node) || is_context(node))
    {
        let value = writer.value(node)?;
        if !value.is_constant() {
            let suffix = value.ty.to_string().replace(|it: char| !it.is_alphanumeric(), "");
            let sink = Op::Call(Callee::Named(format!("use.{suffix}").into()));
            writer.body.apply(sink, &Type::Void, &[value])?;
        }
    }
    writer.body.line(format!("ret {}", result.typed()).trim_end());
    let Writer { body: Body { text, declarations, .. }, parameters, .. } = writer;
    Ok(ExampleFunction {
        result: result.ty,
        parameters: parameters.join(", "),
        body: text,
        declarations,
    })
}

fn lifted(ty: Type) -> Type {
    match ty {
        Type::Struct { fields, .. } => Type::structure(fields.iter().cloned().map(lifted)),
        scalar => Type::vector(Lanes::Fixed(2), scalar),
    }
}

impl Writer<'_> {
    pub fn is_lifted(&self) -> bool {
        matches!(self.example.variation, Variation::Vector | Variation::PoisonLanes)
    }

    fn ty(&self, node: NodeId) -> Type {
        let ty = self.example.ty(node);
        if self.is_lifted() { lifted(ty) } else { ty }
    }

    fn value(&mut self, node: NodeId) -> Written<Value> {
        if let Some(value) = self.values.get(&node) {
            return Ok(value.clone());
        }
        let (rule, ty) = (self.example.rule, self.ty(node));
        let value = match (&rule[node].kind, rule.entries(node)) {
            (NodeKind::Input, _) => self.input(node, &ty)?,
            (_, Some([left, right])) => {
                let (left, right) = (self.value(left)?.text, self.value(right)?.text);
                let text = format!("%{}", self.name(node));
                self.body
                    .line(&format!("{text} = phi {ty} [ {left}, %.left ], [ {right}, %.right ]"));
                Value { ty, text }
            }
            (NodeKind::Instruction(template), _) => self.instruction(node, template, &ty)?,
            (NodeKind::Undef, _) => Value::constant(&ty, &Constant::Undef),
            (NodeKind::Poison, _) => Value::constant(&ty, &Constant::Poison),
            (NodeKind::Zero, _) if !matches!(ty, Type::Int(_) | Type::Float(_)) => {
                Value::constant(&ty, &Constant::Zero)
            }
            (NodeKind::Copy(inner), _) => self.value(*inner)?,
            (NodeKind::Splat(lane), _) if !rule.is_constant(node) => {
                let lane = self.value(*lane)?;
                self.body.splat(lane, &ty)?
            }
            (NodeKind::Members(members), _) => {
                let members =
                    members.iter().map(|&member| self.value(member)).collect::<Written<_>>()?;
                self.body.assemble(&ty, members)?
            }
            _ if self.example.variation == Variation::PoisonLanes => {
                let lanes = [Constant::Bits(self.number(node)?.clone()), Constant::Poison];
                Value::constant(&ty, &Constant::Aggregate(lanes.into()))
            }
            _ => uniform(&ty, self.number(node)?.clone()),
        };
        self.values.insert(node, value.clone());
        Ok(value)
    }

    pub fn number(&self, node: NodeId) -> Written<&Bits> {
        self.example.numbers.get(&node).ok_or_else(|| "this value has no number".into())
    }

    pub fn name(&mut self, node: NodeId) -> String {
        self.body.names.fresh(self.example.rule[node].name.as_deref().unwrap_or("v"))
    }

    fn operand(&mut self, user: NodeId, position: usize, node: NodeId) -> Written<Value> {
        let rule = self.example.rule;
        if rule[user].kind.is_immediate(position) {
            return Ok(uniform(&self.example.ty(node), self.number(node)?.clone()));
        }
        // A division by poison would make the whole function undefined.
        let divides = |user: &Template| user.op.behaviour().traps == Traps::ByDivisor;
        if position == 1
            && rule[user].kind.template().is_some_and(divides)
            && rule.is_constant(node)
            && self.is_lifted()
        {
            return Ok(uniform(&self.ty(node), self.number(node)?.clone()));
        }
        self.split_mentions += usize::from(self.example.variation == Variation::Split(node));
        if self.example.variation == Variation::Split(node) && self.split_mentions == 2 {
            return Ok(self.parameter("other", &self.ty(node), ""));
        }
        self.value(node)
    }

    fn instruction(&mut self, node: NodeId, template: &Template, ty: &Type) -> Written<Value> {
        let operands = template.operands.iter().enumerate();
        let mut operands: Vec<Value> = operands
            .map(|(position, &it)| self.operand(node, position, it))
            .collect::<Written<_>>()?;
        let Example { rule, setting, variation, .. } = self.example;
        let mut op =
            match (&template.op, operands.first().map(|it| it.ty.scalar().cmp(ty.scalar()))) {
                (Op::Gep(element), _) => Op::Gep(setting.typing.resolve(element)),
                (Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc), Some(Ordering::Equal)) => {
                    return Err("a cast in the source must change the width".into());
                }
                (Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc), Some(Ordering::Greater)) => {
                    Op::Cast(CastOp::Trunc)
                }
                (Op::Cast(CastOp::ZExtOrTrunc), _) => Op::Cast(CastOp::ZExt),
                (Op::Cast(CastOp::SExtOrTrunc), _) => Op::Cast(CastOp::SExt),
                (other, _) => other.clone(),
            };
        let mut flags = template.flags | setting.flags_of(node);
        match (variation, op.swapped()) {
            (Variation::Commuted(nodes), Some(swapped)) if nodes.contains(&node) => {
                op = swapped;
                operands.swap(0, 1);
            }
            (Variation::MoreFlags, _) => {
                flags |=
                    rule.possible_flags(node, &setting.typing) - Flags::PERMISSIONS - Flags::NSZ;
            }
            (Variation::WithoutFlag(flagged, flag), _) if *flagged == node => flags -= *flag,
            _ => {}
        }
        let name = self.name(node);
        self.body.append(Some(&name), (&op, flags, None), ty, &operands)
    }
}

/// The number, or a vector that has it in every lane.
pub fn uniform(ty: &Type, number: Bits) -> Value {
    let lane = Constant::Bits(number);
    Value::constant(ty, &if ty.lanes().is_some() { Constant::Splat(Arc::new(lane)) } else { lane })
}
