//! A rule at one typing as a pair of functions: constants become parameters, and the precondition
//! becomes calls of `llvm.assume`.

use std::cmp::Ordering;
use std::fmt::Write;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::body::{Body, Value, Written};
use super::conditions::{Meaning, StandIn};
use super::statement::Names;
use crate::files::SourceFile;
use crate::ir::{
    CastOp, Constant, DataLayout, Diagnostic, Flags, IntPredicate, Intrinsic, Lanes, Op, Type,
};
use crate::rule::{NodeId, NodeKind, PredicateKind, Rule, Side, Template, Typing};
use crate::semantics::Unmodelled;
use crate::term::Term;
use crate::verify::{Concrete, Counterexample};

/// A rule, and what to write it for.
pub struct Instance<'a> {
    pub rule: &'a Rule,
    pub file: &'a SourceFile,
    pub typing: Typing,
    /// Its constants are written in place, and `@main` runs both sides on its inputs.
    pub example: Option<Counterexample>,
}

/// A module with a pair of functions for each rule.
#[derive(Default)]
pub struct ProofFile {
    definitions: Vec<String>,
    declarations: IndexMap<String, String>,
    names: Names,
}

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

/// Whether the precondition rules these types out, whatever the constants are.
pub fn is_excluded(rule: &Rule, typing: &Typing) -> bool {
    let layout = DataLayout::default();
    Meaning::of(rule, typing, &layout, None).is_ok_and(|meaning| meaning.false_clause().is_some())
}

impl ProofFile {
    /// Adds `@src` and `@tgt`, or with a `label`, `@src_label` and `@tgt_label`.
    pub fn add(&mut self, instance: &Instance, label: Option<&str>) -> Result<(), Diagnostic> {
        let Instance { rule, file, typing, example } = instance;
        let layout = DataLayout::default();
        let meaning =
            Meaning::of(rule, typing, &layout, example.as_ref()).map_err(|why| match why {
                Unmodelled::Unsupported(reason) | Unmodelled::TooLarge(reason) => reason,
                _ => Diagnostic::new(rule.span, "this rule has a type whose size is not known"),
            })?;
        if let Some(span) = meaning.false_clause() {
            return Err(Diagnostic::new(span, "this never holds at the chosen width"));
        }
        let suffix = label.map(|label| self.names.fresh(&format!("_{label}"))).unwrap_or_default();
        let written = self.pair(instance, &meaning, &suffix);
        let mut text = String::new();
        for line in file.slice(rule.span).lines() {
            let _ = writeln!(text, "{}", format!("; {line}").trim_end());
        }
        text += &written.map_err(|message| Diagnostic::new(rule.span, message))?;
        self.definitions.push(text);
        Ok(())
    }

    fn pair(&mut self, instance: &Instance, meaning: &Meaning, suffix: &str) -> Written<String> {
        let rule = instance.rule;
        let mut source = SideWriter::new(meaning);
        source.assumptions(instance.file)?;
        let mut text = self.define(source, &rule.source, &format!("src{suffix}"))?;
        text += "\n";
        text += &self.define(SideWriter::new(meaning), &rule.target, &format!("tgt{suffix}"))?;
        if let Some(example) = &instance.example {
            text += "\n; Counterexample:\n";
            for (name, value) in example.setting.iter().filter(|(name, _)| !name.starts_with('%')) {
                let _ = writeln!(text, ";   {name} = {value}");
            }
            for (name, value) in &example.inputs {
                let _ = writeln!(text, ";   {name} = {value}");
            }
            let _ = writeln!(text, "; {}", example.explanation);
            text.extend(driver(meaning, suffix));
        }
        Ok(text)
    }

    fn define(&mut self, mut writer: SideWriter, side: &Side, name: &str) -> Written<String> {
        writer.reserve_names(side);
        for &statement in &side.statements {
            writer.value(statement)?;
        }
        let result = writer.value(side.root)?;
        writer.body.line(format!("ret {}", result.typed()).trim_end());
        self.declarations.extend(writer.body.declarations);
        let parameters = writer.parameters.join(", ");
        Ok(format!("define {} @{name}({parameters}) {{\n{}}}\n", result.ty, writer.body.text))
    }

    pub fn finish(self) -> String {
        let declarations: String = self.declarations.into_values().collect();
        let parts = self.definitions.into_iter().chain([declarations]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// A `@main` that gives 1 if the two sides differ, where running them can show that.
fn driver(meaning: &Meaning, suffix: &str) -> Option<String> {
    let rule = meaning.rule;
    let ty = meaning.ty(rule.source.root);
    let bits = match ty {
        Type::Int(width) => Type::Int(width),
        Type::Float(kind) => Type::Int(kind.width()),
        _ => return None,
    };
    if meaning.stand_ins.values().any(|it| matches!(it, StandIn::Measure(..))) {
        return None;
    }
    let inputs = rule.node_ids().filter(|&id| matches!(rule[id].kind, NodeKind::Input));
    let argument =
        |id| Some(Value::constant(&meaning.ty(id), &plain(meaning.example_value(id)?)?).typed());
    let arguments = inputs.map(argument).collect::<Option<Vec<_>>>()?.join(", ");
    let mut body = Body::default();
    let [source, target] = ["src", "tgt"].map(|side| {
        body.line(&format!("%{side} = call {ty} @{side}{suffix}({arguments})"));
        body.bitcast(Value { ty: ty.clone(), text: format!("%{side}") }, &bits).ok()
    });
    let differ = body.apply(Op::ICmp(IntPredicate::Ne), &Type::BOOL, &[source?, target?]).ok()?;
    let status = body.apply(Op::Cast(CastOp::ZExt), &Type::Int(32), &[differ]).ok()?;
    Some(format!("define i32 @main{suffix}() {{\n{}  ret {}\n}}\n", body.text, status.typed()))
}

fn plain(value: &Concrete) -> Option<Constant> {
    Some(match value {
        Concrete::Int(bits) | Concrete::Float(_, bits) => Constant::Bits(bits.clone()),
        Concrete::Members(members) => {
            Constant::Aggregate(members.iter().map(plain).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

impl<'a> SideWriter<'a> {
    fn new(meaning: &'a Meaning<'a>) -> SideWriter<'a> {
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
            let value = writer.parameter(name, meaning.ty(id), meaning.well_defined.contains(&id));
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
        self.reserve_names(&meaning.rule.source);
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
        operands: Vec<Value>,
    ) -> Written<Value> {
        let (meaning, ty) = (self.meaning, self.meaning.ty(node));
        let op = match &template.op {
            Op::Gep(element) => Op::Gep(meaning.typing.resolve(element)),
            Op::Cast(cast @ (CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)) => {
                Op::Cast(match operands[0].ty.scalar().cmp(ty.scalar()) {
                    Ordering::Equal => return Ok(operands[0].clone()),
                    Ordering::Greater => CastOp::Trunc,
                    Ordering::Less if *cast == CastOp::ZExtOrTrunc => CastOp::ZExt,
                    Ordering::Less => CastOp::SExt,
                })
            }
            other => other.clone(),
        };
        let wish = meaning.rule[node].name.as_ref();
        let name = self.names.get(&node).cloned().or_else(|| Some(self.body.names.fresh(wish?)));
        let flags = template.flags | tested_flags(meaning.rule, node);
        // LLVM takes only a literal as these intrinsics' flag, so both cases are written.
        if let (Op::Intrinsic(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz), [value, flag]) =
            (&op, &operands[..])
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

/// The flags that the precondition asks an instruction about.
fn tested_flags(rule: &Rule, node: NodeId) -> Flags {
    let atoms = rule.precondition.iter().flat_map(|whole| whole.atoms());
    let flags = atoms.filter_map(|atom| match &atom.kind {
        PredicateKind::Test(test, arguments) if arguments[0] == node => test.flag(),
        _ => None,
    });
    flags.collect()
}
