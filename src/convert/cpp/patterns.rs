//! The source as matchers of `PatternMatch`.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;

use super::cases::Form;
use super::code::{Expr, Statement, all, call, word};
use super::order::{Commuting, Order};
use super::source::{Mention, Refusable};
use super::spell;
use super::writer::{Class, Writer};
use crate::ir::{CastOp, Comparison, Flags, IntOp, IntPredicate, Op};
use crate::rule::{NodeId, NodeKind, Template};

/// Whether a matcher tests this literal. Any other is bound, and compared later.
pub fn has_own_matcher(literal: &BigInt) -> bool {
    literal.to_i64().is_some_and(|value| value >= -1)
}

/// The flag of an instruction that its matcher asks for.
pub fn matched_flag(template: &Template) -> Flags {
    let has_matcher = match template.op {
        Op::Int(IntOp::Add | IntOp::Sub | IntOp::Shl) | Op::Cast(CastOp::Trunc) => {
            Flags::NUW | Flags::NSW
        }
        Op::Int(_) => Flags::EXACT | Flags::DISJOINT,
        Op::Cast(CastOp::ZExt) => Flags::NNEG,
        _ => Flags::empty(),
    };
    (template.flags & has_matcher).iter().next().unwrap_or_default()
}

/// The state of one call of `match`, or of several in one condition.
#[derive(Default)]
struct Stage {
    /// Bound by an earlier statement.
    settled: FxHashSet<NodeId>,
    /// Bound in this one.
    fresh: FxHashSet<NodeId>,
    /// The instructions whose operands a loop is to match, with the variables that hold the first two.
    loops: VecDeque<(NodeId, [Expr; 2])>,
}

impl Writer<'_> {
    fn allows_poison(&self, mention: Mention) -> bool {
        let is_scalar = !self.source.is_lifted && self.rule[mention.node].ty.lanes().is_none();
        let is_free = |(user, _): (NodeId, _)| !self.rule.taken_as_they_are()[user.index()];
        is_scalar || self.rule.lanes.poison && mention.operand_of.is_some_and(is_free)
    }

    /// Chooses a matcher for each number and mask, and checks what that leaves open.
    pub fn check_source_constants(&mut self) -> Refusable<()> {
        let (source, mut symbols) = (self.source, FxHashSet::default());
        for &mention in source.mentions.iter().filter(|it| source.is_number(it.node)) {
            let (node, class) = (self.lane(mention.node), self.number_class(mention.node));
            let is_lenient = self.allows_poison(mention) && !source.is_immediate(mention);
            let is_vector = source.is_lifted || self.rule[mention.node].ty.lanes().is_some();
            let binder = format!(
                "m_AP{}{}",
                if class == Class::Float { "Float" } else { "Int" },
                if is_lenient && is_vector { "AllowPoison" } else { "" }
            );
            let matcher = if let Some(matcher) = self.literal_matcher(node, is_lenient, is_vector) {
                matcher
            } else if matches!(self.rule[node].kind, NodeKind::Symbol) && symbols.insert(node) {
                call(binder, [self.bind(node, class)])
            } else {
                let found = self.variable("K", class);
                let same = self.is_number(found.clone().prefixed("*"), node)?;
                self.examined.insert(mention.node);
                self.require_defined();
                self.require(same);
                call(binder, [found])
            };
            self.number_matchers.insert(mention, matcher);
        }
        let shuffles = source.instructions().into_iter();
        shuffles
            .filter(|&it| source.op(it) == Some(&Op::ShuffleVector))
            .try_for_each(|it| self.match_mask(it))
    }

    /// Whether an `APInt` or an `APFloat` is just this constant.
    pub fn is_number(&mut self, found: Expr, node: NodeId) -> Refusable<Expr> {
        if self.source.is_float(node) {
            return Ok(found.dot("bitwiseIsEqual", [self.float(node)?]));
        }
        let plain = self.small(node)?.map(|small| small.expr);
        self.compare_with(IntPredicate::Eq, found, node, plain)
    }

    fn literal_matcher(&self, node: NodeId, is_lenient: bool, is_vector: bool) -> Option<Expr> {
        let named = |name| Some(call(name, []));
        let is_exact = !is_lenient || !is_vector;
        if let Some(value) = self.float_literal(node) {
            return match value {
                0.0 if is_lenient => {
                    named(if value.is_sign_negative() { "m_NegZeroFP" } else { "m_PosZeroFP" })
                }
                _ if is_exact && value.is_finite() => {
                    Some(call("m_SpecificFP", [word(format!("{value:?}"))]))
                }
                _ => None,
            };
        }
        match self.literal(node).filter(has_own_matcher)?.to_i64()? {
            -1 => named(if is_lenient { "m_AllOnes" } else { "m_AllOnesForbidPoison" }),
            0 if is_lenient => named("m_ZeroInt"),
            1 if is_lenient => named("m_One"),
            value if is_exact => Some(call("m_SpecificInt", [word(value)])),
            value => Some(call("m_SpecificIntAllowPoison", [word(value)])),
        }
    }

    fn match_mask(&mut self, shuffle: NodeId) -> Refusable<()> {
        let mask = self.rule.unaliased(self.rule[shuffle].kind.operands()[2]);
        let matcher = if self.literal(mask) == Some(BigInt::ZERO) {
            call("m_AllZeroMask", [])
        } else if !self.rule.is_mask_variable(mask) {
            call("m_SpecificMask", [self.mask_literal(shuffle)?])
        } else if self.bound.contains_key(&mask) {
            let (first, again) = (self.bind(mask, Class::Mask), self.variable("Mask", Class::Mask));
            self.require(first.equals(again.clone()));
            call("m_Mask", [again])
        } else {
            call("m_Mask", [self.bind(mask, Class::Mask)])
        };
        self.mask_matchers.insert(shuffle, matcher);
        Ok(())
    }

    pub fn match_source(&mut self, order: &Order) -> Refusable<Vec<Statement>> {
        let (source, mut stage, mut statements) = (self.source, Stage::default(), Vec::new());
        for &top in [source.root].iter().chain(&source.contexts) {
            let mut subject = spell::root();
            if top != source.root {
                subject = word(self.names.fresh(&["U"]));
                statements.push(Statement::ForEach(
                    format!("Instruction *{subject}"),
                    self.candidates(top, &stage)?,
                ));
            }
            let matcher =
                self.matcher(Mention { node: top, operand_of: None }, order, &mut stage)?;
            statements.push(Statement::Require(call("match", [subject, matcher])));
            stage.settled.extend(stage.fresh.drain());
            while let Some((node, operands)) = stage.loops.pop_front() {
                statements.extend(self.both_orders(node, operands, order, &mut stage)?);
            }
        }
        Ok(statements)
    }

    /// The instructions that may be this context: the users of what is matched below it, or theirs.
    fn candidates(&mut self, context: NodeId, stage: &Stage) -> Refusable<Expr> {
        let mut level = vec![context];
        for depth in 1..=self.source.mentions.len() {
            level = level
                .iter()
                .flat_map(|&user| self.source.operands(user))
                .map(|it| it.node)
                .collect();
            level.retain(|&node| !self.source.is_constant(node));
            level.sort();
            level.dedup();
            if let Some(&anchor) = level.iter().find(|node| stage.settled.contains(node)) {
                let arguments =
                    [self.bind(anchor, Class::Value), word(format!("/*Depth=*/{depth}"))];
                return Ok(call(
                    "dominatingUsers",
                    [&arguments[..], &[word("I"), word("Q")]].concat(),
                ));
            }
        }
        self.source.refuse(context, "this shares no value with the result")
    }

    fn both_orders(
        &mut self,
        node: NodeId,
        [a, b]: [Expr; 2],
        order: &Order,
        stage: &mut Stage,
    ) -> Refusable<Vec<Statement>> {
        let (mut names, mut matches) = (Vec::new(), Vec::new());
        for (operand, wish) in
            order.arrange(node, self.source.operands(node)).into_iter().zip(["LHS", "RHS"])
        {
            let is_new_input = matches!(self.rule[operand.node].kind, NodeKind::Input)
                && !stage.fresh.contains(&operand.node)
                && stage.settled.insert(operand.node);
            if is_new_input {
                names.push(self.bind(operand.node, Class::Value));
                self.variables.insert(self.bound[&operand.node].clone(), Class::OfLoop);
            } else {
                names.push(word(self.names.fresh(&[wish])));
                matches.push(call(
                    "match",
                    [names[names.len() - 1].clone(), self.matcher(operand, order, stage)?],
                ));
            }
        }
        stage.settled.extend(stage.fresh.drain());
        let orders = vec![call("std::pair", [a.clone(), b.clone()]), call("std::pair", [b, a])];
        let each =
            Statement::ForEach(format!("auto [{}, {}]", names[0], names[1]), Expr::Braces(orders));
        let required = (!matches.is_empty()).then(|| Statement::Require(all(matches)));
        Ok([each].into_iter().chain(required).collect())
    }

    fn matcher(&mut self, mention: Mention, order: &Order, stage: &mut Stage) -> Refusable<Expr> {
        let node = mention.node;
        if let Some(matcher) = self.number_matchers.get(&mention) {
            return Ok(matcher.clone());
        }
        if stage.settled.contains(&node) {
            return Ok(call("m_Specific", [word(&self.bound[&node])]));
        }
        let is_constant = self.source.is_constant(node);
        if !is_constant && !stage.fresh.insert(node) {
            let name = &self.bound[&node];
            let is_instruction = self.variables.get(name) == Some(&Class::Instruction);
            return Ok(call(
                if is_instruction { "deferredval_ty<Instruction>" } else { "m_Deferred" },
                [word(name)],
            ));
        }
        let mut inner = match &self.rule[node].kind {
            NodeKind::Input => None,
            NodeKind::Instruction(template) => {
                Some(self.instruction_matcher(node, template, order, stage)?)
            }
            NodeKind::Poison => Some(call("m_Poison", [])),
            NodeKind::Undef => Some(call(
                "m_CombineAnd",
                [call("m_UndefValue", []), call("m_Unless", [call("m_Poison", [])])],
            )),
            NodeKind::Zero => Some(call("m_Zero", [])),
            other => {
                let lanes = self
                    .source
                    .operands(node)
                    .into_iter()
                    .map(|lane| self.matcher(lane, order, stage));
                let name = if let NodeKind::Splat(_) = other { "m_SplatOf" } else { "m_Lanes" };
                Some(call(name, lanes.collect::<Refusable<Vec<_>>>()?))
            }
        };
        if self.used_once.contains(&node) {
            inner = Some(call("m_OneUse", Vec::from_iter(inner)));
        }
        if !is_constant && self.source.count(node) > 1 {
            self.bind(node, Class::Value);
        }
        Ok(match (self.bound.get(&node), inner) {
            (None, inner) => inner.unwrap_or_else(|| call("m_Value", [])),
            (Some(name), inner) => {
                let binder = if self.variables[name] == Class::Instruction {
                    "m_Instruction"
                } else {
                    "m_Value"
                };
                call(binder, Vec::from_iter([word(name)].into_iter().chain(inner)))
            }
        })
    }

    fn instruction_matcher(
        &mut self,
        node: NodeId,
        template: &Template,
        order: &Order,
        stage: &mut Stage,
    ) -> Refusable<Expr> {
        let (mentions, commuting) =
            (order.arrange(node, self.source.operands(node)), order.commuting(node));
        let mut operands = Vec::new();
        if commuting == Commuting::ByLoop {
            let held = ["Op0", "Op1"].map(|wish| self.variable(wish, Class::Value));
            operands.extend(held.iter().map(|name| call("m_Value", [name.clone()])));
            stage.loops.push_back((node, held));
        }
        for &mention in &mentions[operands.len()..] {
            operands.push(self.matcher(mention, order, stage)?);
        }
        operands.extend(self.mask_matchers.get(&node).cloned());
        let op = order.operation(node, &template.op);
        let is_commuted = commuting == Commuting::ByMatcher;
        match &op {
            Op::ExtractValue(path) if self.source.is_checked_arithmetic(mentions[0].node) => {
                Ok(call(format!("m_ExtractValue<{}>", path[0]), operands))
            }
            Op::ExtractValue(_) | Op::InsertValue(_) => {
                self.source.refuse(node, "it matches a struct or an array")
            }
            Op::Gep(_) if self.source.steps_over_bytes(node) => Ok(call("m_ByteOffset", operands)),
            _ => Ok(operation_matcher(&op, matched_flag(template), is_commuted, operands)),
        }
    }
}

fn operation_matcher(op: &Op, flag: Flags, is_commuted: bool, operands: Vec<Expr>) -> Expr {
    let (prefix, opcode) =
        (if is_commuted { "m_c_" } else { "m_" }, spell::opcode(op).unwrap_or_default());
    let pick = |plain, commuted| if is_commuted { commuted } else { plain };
    let varying = |name: &str, general| {
        spell::operation(op, Form::Function(format!("{prefix}{name}")), general)
    };
    let exact = pick("m_ExactCmp", "m_c_ExactCmp");
    let compared = |predicate, special| {
        spell::comparison(predicate, Form::ValueFirst(special), Form::ValueFirst(exact))
    };
    let is = |operand: &Expr, name| *operand == call(name, []);
    match op {
        _ if flag == Flags::EXACT => {
            call("m_Exact", [operation_matcher(op, Flags::empty(), false, operands)])
        }
        _ if !flag.is_empty() => {
            call(format!("{prefix}{}{opcode}", spell::flag_names(op, flag).short), operands)
        }
        Op::Int(IntOp::Xor) if is(&operands[1], "m_AllOnes") => call("m_Not", &operands[..1]),
        Op::Int(IntOp::Xor) if is(&operands[1], "m_AllOnesForbidPoison") => {
            call("m_NotForbidPoison", &operands[..1])
        }
        Op::Int(IntOp::Sub) if is(&operands[0], "m_ZeroInt") => call("m_Neg", &operands[1..]),
        Op::Int(_) | Op::Float(_) => varying(opcode, pick("m_BinOp", "m_c_BinOp")).of(operands),
        // `m_FNeg` alone also takes a subtraction from zero, which may give another NaN.
        Op::FNeg => call("m_CombineAnd", [call("m_UnOp", []), call("m_FNeg", operands)]),
        Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc) => {
            let either =
                spell::opcodes(op).into_iter().map(|it| call(format!("m_{it}"), operands.clone()));
            call("m_CombineOr", Vec::from_iter(either))
        }
        Op::Cast(CastOp::AddrSpaceCast) => {
            spell::operation(op, Form::ValueFirst("m_CastOf"), "m_CastOf").of(operands)
        }
        Op::Cast(_) => varying(opcode, "m_CastOf").of(operands),
        Op::ICmp(order @ (IntPredicate::Eq | IntPredicate::Ne)) => {
            compared(Comparison::Int(*order), pick("m_SpecificICmp", "m_c_SpecificICmp"))
                .of(operands)
        }
        Op::ICmp(order) => compared(Comparison::Int(*order), exact).of(operands),
        Op::FCmp(order) => {
            compared(Comparison::Float(*order), pick("m_SpecificFCmp", exact)).of(operands)
        }
        Op::Intrinsic(intrinsic) => {
            let name = format!("Intrinsic<{}>", spell::intrinsic_id(*intrinsic));
            varying(&name, pick("m_IntrinsicOf", "m_c_IntrinsicOf")).of(operands)
        }
        Op::ExtractElement => call("m_ExtractElt", operands),
        Op::InsertElement => call("m_InsertElt", operands),
        Op::ShuffleVector => call("m_Shuffle", operands),
        Op::Gep(_) => call("m_GEP", operands),
        _ => call(format!("m_{opcode}"), operands),
    }
}
