//! A rule at one typing as a pair of functions: constants become parameters, and the precondition
//! becomes calls of `llvm.assume`.

use std::cmp::Ordering;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::body::{Body, Value, Written};
use super::conditions::{Meaning, StandIn};
use crate::files::SourceFile;
use crate::ir::{CastOp, Constant, Flags, Immediate, Intrinsic, Lanes, Op, Poison, Type};
use crate::rule::{NodeId, NodeKind, Side, Template};
use crate::term::Term;

/// Writes the body of `@src` or of `@tgt`.
pub struct SideWriter<'a> {
    pub meaning: &'a Meaning<'a>,
    pub body: Body,
    /// The names that the rule gives, which no helper value may take.
    names: FxHashMap<NodeId, String>,
    /// For a symbolic constant of vector type, its one lane.
    values: FxHashMap<NodeId, Value>,
    pub measures: FxHashMap<Term, Value>,
    pub lowered: FxHashMap<(Term, Option<Lanes>), Value>,
    parameters: Vec<String>,
}

impl<'a> SideWriter<'a> {
    pub fn new(meaning: &'a Meaning<'a>) -> SideWriter<'a> {
        let rule = meaning.rule;
        let mut writer = SideWriter {
            meaning,
            body: Body::default(),
            names: FxHashMap::default(),
            values: FxHashMap::default(),
            measures: FxHashMap::default(),
            lowered: FxHashMap::default(),
            parameters: Vec::new(),
        };
        let nodes = |wanted: fn(&NodeKind) -> bool| {
            rule.node_ids().filter(move |&id| wanted(&rule[id].kind))
        };
        for id in nodes(|kind| matches!(kind, NodeKind::Input)) {
            let name = rule[id].name.as_deref().unwrap_or_default();
            let is_defined = meaning.well_defined.contains(&id) || rule.is_mask_variable(id);
            let value = writer.parameter(name, meaning.ty(id), is_defined);
            writer.values.insert(id, value);
        }
        for id in nodes(|kind| matches!(kind, NodeKind::Symbol)) {
            if meaning.example_value(id).is_none() {
                let name = rule[id].name.as_deref().unwrap_or_default();
                let value = writer.parameter(name, meaning.ty(id).scalar().clone(), true);
                writer.values.insert(id, value);
            }
        }
        for (&term, stand_in) in &meaning.stand_ins {
            if let (StandIn::Measure(function, _), Some(width)) =
                (stand_in, meaning.terms.fixed_width(term))
            {
                let value = writer.parameter(&function.to_string(), Type::Int(width), true);
                writer.measures.insert(term, value);
            }
        }
        writer
    }

    pub fn source(&mut self, file: &SourceFile, name: &str) -> Written<String> {
        let side = &self.meaning.rule.source;
        self.reserve_names(side);
        self.assumptions(file)?;
        self.define(side, name)
    }

    /// What the target uses of the source comes first, so that a load sees none of its stores.
    pub fn target(&mut self, name: &str) -> Written<String> {
        let rule = self.meaning.rule;
        self.reserve_names(&rule.target);
        let used = rule.reached_from(rule.target.values());
        for &statement in rule.source.statements.iter().filter(|id| used[id.index()]) {
            if matches!(&rule[statement].kind, NodeKind::Instruction(it) if !it.op.is_pure()) {
                self.value(statement)?;
            }
        }
        self.define(&rule.target, name)
    }

    fn define(&mut self, side: &Side, name: &str) -> Written<String> {
        for &statement in &side.statements {
            self.value(statement)?;
        }
        let result = self.value(side.root)?;
        self.body.line(format!("ret {}", result.typed()).trim_end());
        let parameters = self.parameters.join(", ");
        Ok(format!("define {} @{name}({parameters}) {{\n{}}}\n", result.ty, self.body.text))
    }

    fn parameter(&mut self, name: &str, ty: Type, well_defined: bool) -> Value {
        let text = format!("%{}", self.body.names.fresh(name));
        self.parameters.push(format!("{ty} {}{text}", if well_defined { "noundef " } else { "" }));
        Value { ty, text }
    }

    /// Keeps the names of the side's statements from the helper values.
    fn reserve_names(&mut self, side: &Side) {
        for &id in &side.statements {
            if let (Some(name), false) = (&self.meaning.rule[id].name, self.names.contains_key(&id))
            {
                self.names.insert(id, self.body.names.fresh(name));
            }
        }
    }

    fn assumptions(&mut self, file: &SourceFile) -> Written<()> {
        let (meaning, assume) = (self.meaning, Op::Intrinsic(Intrinsic::Assume));
        for &(span, holds) in &meaning.assumed {
            let condition = self.lower(holds, None)?;
            self.body.apply(assume.clone(), &Type::Void, &[condition])?;
            let clause = file.slice(span).split_whitespace().collect::<Vec<_>>().join(" ");
            self.body.text.pop();
            let _ = writeln!(self.body.text, " ; {clause}");
        }
        for &node in &meaning.well_defined {
            if !matches!(meaning.rule[node].kind, NodeKind::Input) {
                let value = self.named_value(node)?.typed();
                self.body.apply(assume.clone(), &Type::Void, &[Value::integer(&Type::BOOL, 1)])?;
                self.body.text.pop();
                let _ = writeln!(self.body.text, " [\"noundef\"({value})]");
            }
        }
        Ok(())
    }

    /// A parameter, or a source value with the statements before it.
    pub fn named_value(&mut self, node: NodeId) -> Written<Value> {
        let rule = self.meaning.rule;
        if let Some(value) = self.values.get(&node) {
            return Ok(value.clone());
        }
        for &earlier in rule.source.statements.iter().filter(|&&earlier| earlier < node) {
            self.value(earlier)?;
        }
        self.value(node)
    }

    fn value(&mut self, node: NodeId) -> Written<Value> {
        let (meaning, ty) = (self.meaning, self.meaning.ty(node));
        if let Some(&term) = meaning.constants.get(&node) {
            let lane = self.lower_as(term, ty.scalar().clone(), None)?;
            return self.body.splat(lane, &ty);
        }
        if let Some(value) = self.values.get(&node) {
            return Ok(value.clone());
        }
        let kind = &meaning.rule[node].kind;
        let operands = kind.operands().iter().map(|&operand| self.value(operand));
        let mut operands: Vec<Value> = operands.collect::<Written<_>>()?;
        let value = match kind {
            NodeKind::Instruction(template) => self.instruction(node, template, operands)?,
            NodeKind::Undef => Value::constant(&ty, &Constant::Undef),
            NodeKind::Poison => Value::constant(&ty, &Constant::Poison),
            NodeKind::Members(_) => self.body.assemble(&ty, operands)?,
            NodeKind::Splat(_) => self.body.splat(operands.remove(0), &ty)?,
            NodeKind::Copy(_) => operands.remove(0),
            _ => Value::constant(&ty, &Constant::Zero),
        };
        self.values.insert(node, value.clone());
        Ok(value)
    }

    fn instruction(
        &mut self,
        node: NodeId,
        template: &Template,
        mut operands: Vec<Value>,
    ) -> Written<Value> {
        let (meaning, ty) = (self.meaning, self.meaning.ty(node));
        let op = match &template.op {
            Op::Gep(element) => Op::Gep(meaning.setting.typing.resolve(element)),
            Op::Cast(cast @ (CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)) => {
                Op::Cast(match operands[0].ty.scalar().cmp(ty.scalar()) {
                    Ordering::Equal => return Ok(operands[0].clone()),
                    Ordering::Greater => CastOp::Trunc,
                    Ordering::Less if *cast == CastOp::ZExtOrTrunc => CastOp::ZExt,
                    Ordering::Less => CastOp::SExt,
                })
            }
            Op::ShuffleVector if !operands[2].is_constant() => {
                return self.body.shuffle_by_value(&ty, &operands);
            }
            other => other.clone(),
        };
        if let (Op::Intrinsic(Intrinsic::IsFpClass), [_, mask]) = (&op, &mut operands[..]) {
            let literal = mask
                .text
                .parse::<i128>()
                .map_err(|_| "LLVM takes only a literal as the mask of `llvm.is.fpclass`")?;
            *mask = Value::integer(&mask.ty, literal & i128::from(Immediate::ALL_FLOAT_CLASSES));
        }
        let wish = meaning.rule[node].name.as_ref();
        let name = self.names.get(&node).cloned().or_else(|| Some(self.body.names.fresh(wish?)));
        let flags = template.flags | meaning.setting.flags_of(node);
        // LLVM takes only a literal as these intrinsics' flag, so both cases are written.
        if let (Poison::OnRequest, [value, flag]) = (op.behaviour().poison, &operands[..])
            && !flag.is_constant()
        {
            let [set, clear] = [1, 0].map(|literal| {
                let operands = [value.clone(), Value::integer(&Type::BOOL, literal)];
                self.body.append(None, (&op, flags, template.call.as_deref()), &ty, &operands)
            });
            let select = (&Op::Select, Flags::empty(), None);
            return self.body.append(name.as_deref(), select, &ty, &[flag.clone(), set?, clear?]);
        }
        self.body.append(name.as_deref(), (&op, flags, template.call.as_deref()), &ty, &operands)
    }
}
