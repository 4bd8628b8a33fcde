//! A module with a pair of functions for each of some rules.

use std::fmt::Write;

use indexmap::IndexMap;

use super::agreement::{Disagreement, disagreement};
use super::body::{Body, Value, Written};
use super::conditions::{Meaning, StandIn};
use super::statement::Names;
use super::to_proof::SideWriter;
use crate::files::SourceFile;
use crate::ir::{CastOp, Constant, Diagnostic, IntPredicate, Op, Type};
use crate::rule::{NodeKind, Rule, Typing};
use crate::semantics::{Definition, Unmodelled};
use crate::syntax::parse_module;
use crate::verify::{Concrete, Counterexample};

/// A rule, and what to write it for.
pub struct Instance<'a> {
    pub rule: &'a Rule,
    pub file: &'a SourceFile,
    pub typing: Typing,
    /// Its constants are written in place, and `@main` runs both sides on its inputs.
    pub example: Option<Counterexample>,
}

#[derive(Default)]
pub struct ProofFile {
    definitions: Vec<String>,
    declarations: IndexMap<String, String>,
    names: Names,
}

/// Whether the precondition rules these types out, whatever the constants are.
pub fn is_excluded(rule: &Rule, typing: &Typing) -> bool {
    let is_false = |meaning: &Meaning| meaning.false_clause().is_some();
    Meaning::cases(rule, typing, None).is_ok_and(|cases| cases.iter().all(is_false))
}

impl ProofFile {
    /// Adds `@src` and `@tgt`, or with a `label`, `@src_label` and `@tgt_label`. A rule that allows
    /// several choices of flags gets a pair for each.
    pub fn add(&mut self, instance: &Instance, label: Option<&str>) -> Result<(), Diagnostic> {
        let Instance { rule, typing, example, .. } = instance;
        let mut cases =
            Meaning::cases(rule, typing, example.as_ref()).map_err(|why| match why {
                Unmodelled::Unsupported(reason) | Unmodelled::TooLarge(reason) => reason,
                _ => Diagnostic::new(rule.span, "this rule has a type whose size is not known"),
            })?;
        let last_false = cases.last().and_then(Meaning::false_clause);
        cases.retain(|case| case.false_clause().is_none());
        if let Some(span) = last_false.filter(|_| cases.is_empty()) {
            return Err(Diagnostic::new(span, "this never holds at the chosen width"));
        }
        let label = label.or((cases.len() > 1).then_some("case"));
        self.add_cases(instance, &cases, label).map_err(|why| Diagnostic::new(rule.span, why))
    }

    fn add_cases(
        &mut self,
        instance: &Instance,
        cases: &[Meaning],
        label: Option<&str>,
    ) -> Written<()> {
        let (mut added, mut suffixes) = (ProofFile::default(), Vec::new());
        for meaning in cases {
            let suffix = label.map(|it| self.names.fresh(&format!("_{it}"))).unwrap_or_default();
            added.write(instance, meaning, &suffix)?;
            suffixes.push(suffix);
        }
        added.check(instance, &suffixes)?;
        self.join(added)
    }

    fn write(&mut self, instance: &Instance, meaning: &Meaning, suffix: &str) -> Written<()> {
        let Instance { rule, file, example, .. } = instance;
        let [mut source, mut target] = [(); 2].map(|()| SideWriter::new(meaning));
        let mut text = String::new();
        for line in file.slice(rule.span).lines() {
            let _ = writeln!(text, "{}", format!("; {line}").trim_end());
        }
        if !rule.assignment.is_empty() {
            let _ = writeln!(text, "; Here {}.", rule.assignment);
        }
        text += &source.source(file, &format!("src{suffix}"))?;
        text += "\n";
        text += &target.target(&format!("tgt{suffix}"))?;
        if let Some(example) = example {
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
        self.declarations.extend([source, target].into_iter().flat_map(|it| it.body.declarations));
        self.definitions.push(text);
        Ok(())
    }

    /// Reads the pairs back, and compares them with their rule.
    fn check(&self, instance: &Instance, suffixes: &[String]) -> Written<()> {
        let module = parse_module(&self.text())
            .map_err(|error| format!("this rule is not valid as LLVM IR: {}", error.message))?;
        let pair = |suffix| {
            let functions = ["src", "tgt"].map(|it| &module.functions[&*format!("{it}{suffix}")]);
            functions.map(|function| Definition { module: &module, function })
        };
        let pairs: Vec<_> = suffixes.iter().map(pair).collect();
        Err(String::from(match disagreement((instance.rule, &instance.typing), &pairs, true) {
            None => return Ok(()),
            Some(Disagreement::OnlyRuleIsWrong) => {
                "this rule is wrong in a way that a pair of functions cannot show"
            }
            Some(Disagreement::OnlyPairIsWrong) => {
                "this rule is right for a reason that a pair of functions cannot state"
            }
        }))
    }

    fn join(&mut self, other: ProofFile) -> Written<()> {
        for (name, line) in &other.declarations {
            if self.declarations.get(name).is_some_and(|known| known != line) {
                return Err(format!("an earlier rule calls `@{name}` with another signature"));
            }
        }
        self.definitions.extend(other.definitions);
        self.declarations.extend(other.declarations);
        Ok(())
    }

    pub fn text(&self) -> String {
        let declarations: String = self.declarations.values().map(String::as_str).collect();
        let parts = self.definitions.iter().chain([&declarations]).map(String::as_str);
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
