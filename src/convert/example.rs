//! A function that holds a rule's source, with numbers for its constants.

use std::cmp::Ordering;
use std::num::FpCategory;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::body::{Body, Value, Written};
use crate::ir::{
    Bits, Callee, CastOp, Constant, DataLayout, Flags, IntOp, IntPredicate, Intrinsic, LaneVar,
    Lanes, Op, Type,
};
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Template, Test, Typing};
use crate::term::float_value;
use crate::verify::{Setting, sample};

/// What the function says of an input, for the analyses to find.
#[derive(Clone, Debug, PartialEq)]
pub enum Knowledge {
    /// It is not undef or poison.
    Defined,
    /// That, and these bits are those of the sample.
    Bits(Bits),
    PowerOfTwo,
    /// A float has the class and the sign of the sample, and a pointer is not null.
    Class,
}

#[derive(Clone)]
pub struct Example<'a> {
    rule: &'a Rule,
    setting: Setting,
    numbers: FxHashMap<NodeId, Bits>,
    pub knowledge: FxHashMap<NodeId, Knowledge>,
    /// Every value of the source gets a further use.
    pub has_other_uses: bool,
}

impl<'a> Example<'a> {
    /// At types near `width`, with constants that meet the precondition and any of the flags that matter.
    pub fn draw(rule: &'a Rule, width: u32, rng: &mut Rng) -> Option<Example<'a>> {
        let lanes = Lanes::Fixed(rng.choice([2, 3, 4, 8])?);
        let lanes = (0..rule.types.lane_variables.len() as u32).map(|var| (LaneVar(var), lanes));
        let given = Typing { lanes: lanes.collect(), ..Typing::default() };
        let plain = Setting::new(rule.types.choose_near(&given, width)?, DataLayout::default());
        let setting = rng.choice(Setting::with_tested_flags(vec![plain], rule))?;
        let numbers = sample(rule, &setting, rng)?;
        Some(Example {
            rule,
            setting,
            numbers,
            knowledge: FxHashMap::default(),
            has_other_uses: false,
        })
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.setting.typing.resolve(&self.rule[node].ty)
    }

    /// The inputs that some analysis depends on.
    pub fn analysed_inputs(&self) -> Vec<NodeId> {
        let reached = self.rule.reached_from(self.rule.analysed());
        let is_input = |node: &NodeId| matches!(self.rule[*node].kind, NodeKind::Input);
        self.rule.node_ids().filter(|node| reached[node.index()]).filter(is_input).collect()
    }

    /// A module with the function `@f`.
    pub fn module(&self) -> Written<String> {
        let rule = self.rule;
        let mut writer = Writer {
            example: self,
            body: Body::default(),
            values: FxHashMap::default(),
            parameters: Vec::new(),
        };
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
        inputs.chain(early).try_for_each(|node| writer.value(node).map(drop))?;
        if !late.is_empty() {
            writer.parameters.push("i1 %.edge".into());
            writer.body.text += "  br i1 %.edge, label %.left, label %.right\n";
            writer.body.text += ".left:\n  br label %.join\n.right:\n  br label %.join\n.join:\n";
        }
        let phis = late.iter().filter(|&&node| is_phi(node));
        phis.chain(&late).try_for_each(|&node| writer.value(node).map(drop))?;

        let result = writer.value(rule.source.root)?;
        let is_used = rule.reached_from([rule.source.root]);
        for &node in statements.iter().filter(|&&node| node != rule.source.root) {
            let value = writer.value(node)?;
            if (self.has_other_uses || !is_used[node.index()]) && !value.is_constant() {
                let sink = Op::Call(Callee::Named(format!("use{}", node.index()).into()));
                writer.body.apply(sink, &Type::Void, &[value])?;
            }
        }
        writer.body.line(format!("ret {}", result.typed()).trim_end());
        let Writer { body, parameters, .. } = writer;
        let declarations: String = body.declarations.into_values().collect();
        Ok(format!(
            "define {} @f({}) {{\n{}}}\n{declarations}",
            result.ty,
            parameters.join(", "),
            body.text
        ))
    }
}

struct Writer<'a> {
    example: &'a Example<'a>,
    body: Body,
    values: FxHashMap<NodeId, Value>,
    parameters: Vec<String>,
}

impl Writer<'_> {
    fn value(&mut self, node: NodeId) -> Written<Value> {
        if let Some(value) = self.values.get(&node) {
            return Ok(value.clone());
        }
        let (rule, ty) = (self.example.rule, self.example.ty(node));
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
            (NodeKind::Zero, _) => Value::constant(&ty, &Constant::Zero),
            (NodeKind::Copy(inner), _) => self.value(*inner)?,
            (NodeKind::Splat(lane), _) => {
                let lane = self.value(*lane)?;
                self.body.splat(lane, &ty)?
            }
            (NodeKind::Members(members), _) => {
                let members =
                    members.iter().map(|&member| self.value(member)).collect::<Written<_>>()?;
                self.body.assemble(&ty, members)?
            }
            _ => self.uniform(&ty, self.number(node)?.clone())?,
        };
        self.values.insert(node, value.clone());
        Ok(value)
    }

    fn number(&self, node: NodeId) -> Written<&Bits> {
        self.example.numbers.get(&node).ok_or_else(|| "this value has no number".into())
    }

    fn uniform(&mut self, ty: &Type, number: Bits) -> Written<Value> {
        self.body.splat(Value::constant(ty.scalar(), &Constant::Bits(number)), ty)
    }

    fn name(&mut self, node: NodeId) -> String {
        self.body.names.fresh(self.example.rule[node].name.as_deref().unwrap_or("v"))
    }

    fn instruction(&mut self, node: NodeId, template: &Template, ty: &Type) -> Written<Value> {
        let operands: Vec<Value> =
            template.operands.iter().map(|&it| self.value(it)).collect::<Written<_>>()?;
        let setting = &self.example.setting;
        let op = match (&template.op, operands.first().map(|it| it.ty.scalar().cmp(ty.scalar()))) {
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
        let (flags, name) = (template.flags | setting.flags_of(node), self.name(node));
        self.body.append(Some(&name), (&op, flags, None), ty, &operands)
    }

    fn input(&mut self, node: NodeId, ty: &Type) -> Written<Value> {
        let rule = self.example.rule;
        let is_constant = |atom: &Predicate| matches!(&atom.kind, PredicateKind::Test(Test::IsConstant, tested) if tested[..] == [node]);
        if rule.is_mask_variable(node)
            || rule.precondition.iter().flat_map(Predicate::clauses).any(is_constant)
        {
            return self.uneven_constant(ty);
        }
        let knowledge = self.example.knowledge.get(&node);
        let attributes = match (knowledge, ty.scalar()) {
            (None, _) => String::new(),
            (Some(Knowledge::Class), Type::Float(_)) => {
                format!("noundef nofpclass({}) ", other_classes(ty, self.number(node)?))
            }
            (Some(Knowledge::Class), Type::Ptr(_)) => "noundef nonnull ".into(),
            _ => "noundef ".into(),
        };
        let parameter = Value { ty: ty.clone(), text: format!("%{}", self.name(node)) };
        self.parameters.push(format!("{ty} {attributes}{}", parameter.text));
        match knowledge {
            Some(Knowledge::PowerOfTwo) => {
                let shift = (&Op::Int(IntOp::Shl), Flags::NUW, None);
                return self.body.append(None, shift, ty, &[Value::integer(ty, 1), parameter]);
            }
            Some(Knowledge::Bits(mask)) if !mask.is_zero() => {
                let [mask, bits] = [mask.clone(), mask.and(self.number(node)?)]
                    .map(|it| Value::constant(ty, &Constant::Bits(it)));
                let masked =
                    self.body.apply(Op::Int(IntOp::And), ty, &[parameter.clone(), mask])?;
                let holds =
                    self.body.apply(Op::ICmp(IntPredicate::Eq), &Type::BOOL, &[masked, bits])?;
                self.body.apply(Op::Intrinsic(Intrinsic::Assume), &Type::Void, &[holds])?;
            }
            _ => {}
        }
        Ok(parameter)
    }

    /// Its lanes count down to 0, which makes a mask that reverses.
    fn uneven_constant(&mut self, ty: &Type) -> Written<Value> {
        let lane = |number: u32| match *ty.scalar() {
            Type::Int(width) => {
                Ok(Value::constant(ty.scalar(), &Constant::Bits(Bits::new(width, number.into()))))
            }
            Type::Float(_) => Ok(Value { ty: ty.scalar().clone(), text: format!("{number}.0") }),
            _ => Err(format!("there is no example of a constant `{ty}`")),
        };
        match ty.lanes() {
            Some(Lanes::Fixed(count)) => {
                self.body.assemble(ty, (0..count).rev().map(lane).collect::<Written<_>>()?)
            }
            _ => self.body.splat(lane(3)?, ty),
        }
    }
}

/// What `nofpclass` says of a float that is like this one.
fn other_classes(ty: &Type, number: &Bits) -> String {
    let &Type::Float(kind) = ty.scalar() else { return String::new() };
    let value = float_value(kind, number.to_u64().unwrap_or_default());
    let sign = if number.is_negative() { "n" } else { "p" };
    let own = match value.classify() {
        FpCategory::Nan => vec!["nan".into()],
        FpCategory::Infinite => vec![format!("{sign}inf")],
        FpCategory::Zero => vec![format!("{sign}zero")],
        _ => vec![format!("{sign}norm"), format!("{sign}sub")],
    };
    let all = ["nan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    Vec::from_iter(all.into_iter().filter(|class| !own.iter().any(|it| it == class))).join(" ")
}
