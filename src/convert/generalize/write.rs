//! The text of a sketch.

use std::collections::HashSet;

use super::sketch::{Argument, Form, Id, Sketch};
use crate::convert::statement::{Names, Statement};
use crate::ir::Op;
use crate::rule::Rule;
use crate::syntax::parse_rules;

const INPUT_NAMES: [&str; 5] = ["x", "y", "z", "w", "v"];
const SOURCE_NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
const TARGET_NAMES: [&str; 5] = ["m", "n", "o", "p", "q"];

/// The part of an instruction that `For:` can vary.
pub fn word_of(op: &Op) -> String {
    match op {
        Op::ICmp(predicate) => predicate.to_string(),
        Op::FCmp(predicate) => predicate.to_string(),
        _ => op.row().name.replace('.', "_"),
    }
}

/// `text` with each whole word that `new` knows replaced.
pub fn replace_words(text: &str, new: impl Fn(&str) -> Option<String>) -> String {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "_.%".contains(c);
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_inside(c));
        new(word).map_or_else(|| piece.to_string(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(|c| !is_inside(c)).map(piece).collect()
}

impl Sketch {
    pub fn text(&self) -> String {
        let mut lines = vec![format!("Name: {}", self.name)];
        lines.extend(self.headers.iter().cloned());
        let tests = self.tests.iter().map(|(test, arguments)| {
            let texts = Vec::from_iter(arguments.iter().map(|&it| self.argument(it)));
            format!("{test}({})", texts.join(", "))
        });
        let clauses = Vec::from_iter(self.clauses.iter().cloned().chain(tests));
        lines.extend((!clauses.is_empty()).then(|| format!("Pre: {}", clauses.join(" && "))));

        let (root, mut typed) = (&self[self.source].text, HashSet::new());
        for id in self.instructions(self.matched()) {
            lines.push(format!("{} = {}", self[id].text, self.statement(id, &mut typed)));
        }
        lines.push("  =>".into());
        let built = self.instructions(self.built());
        for &id in &built {
            let name = if id == self.target { root } else { &self[id].text };
            lines.push(format!("{name} = {}", self.statement(id, &mut typed)));
        }
        lines.extend(built.is_empty().then(|| format!("{root} = {}", self[self.target].text)));
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn argument(&self, argument: Argument) -> String {
        match argument {
            Argument::Value(id) => self[id].text.clone(),
            Argument::Complement(id) if self[id].text.contains(' ') => {
                format!("~({})", self[id].text)
            }
            Argument::Complement(id) => format!("~{}", self[id].text),
            Argument::Width(id) => format!("width({})", self[id].text),
            Argument::Zero => "0".into(),
        }
    }

    /// Absent if the text is not one rule without variables.
    pub fn rule(&self) -> Option<Rule> {
        parse_rules(&self.text()).pop()?.single().ok()
    }

    /// `typed` holds the operands whose type has been written.
    fn statement(&self, id: Id, typed: &mut HashSet<Id>) -> String {
        let value = &self[id];
        let Form::Instruction(op) = &value.form else { return String::new() };
        let mut operands = Vec::from_iter(value.operands.iter().map(|&operand| {
            let is_due = self[operand].op().is_none() && typed.insert(operand);
            let ty = if is_due { self[operand].annotation.clone() } else { String::new() };
            (ty, self[operand].text.clone())
        }));
        // These have one type for both operands.
        if let (Op::Int(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_), [first, second]) =
            (op, &mut operands[..])
            && first.0.is_empty()
        {
            first.0 = second.0.clone();
        }
        let ty = value.annotation.clone();
        let statement = Statement { op, flags: value.flags, ty, operands, call: None };
        let callee = |own| value.word.clone().unwrap_or_else(|| format!("llvm.{own}"));
        let mut text = statement.text(callee).unwrap_or_default();
        if let Some(word) = value.word.as_ref().filter(|_| !matches!(op, Op::Intrinsic(_))) {
            text = text.replacen(&format!("{} ", word_of(op)), &format!("{word} "), 1);
        }
        let carried: String = value.carried.iter().map(|flag| format!(" {flag}")).collect();
        text.insert_str(text.find(' ').unwrap_or(0), &carried);
        text
    }

    /// A name that no value has, and that [`Sketch::rename`] replaces.
    pub fn provisional_name(&self) -> String {
        let mut names = (0..).map(|number| format!("%v.{number}.0"));
        names.find(|name| self.values.iter().all(|it| it.text != *name)).unwrap_or_default()
    }

    /// Gives a short name to each value that had only a number, or that has become an input.
    pub fn rename(&mut self) {
        let has_own_name = |sketch: &Sketch, id: Id| {
            let stem = sketch[id].text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            // LLVM makes up the names that have a dot.
            !matches!(stem, "" | "%v" | "%arg" | "%tmp") && !stem.contains('.')
        };
        let (matched, mut names, mut all) = (self.matched(), Names::default(), self.all());
        all.retain(|&id| !self[id].is_constant());
        let (named, unnamed): (Vec<Id>, _) = all.iter().partition(|&&id| has_own_name(self, id));
        named.into_iter().for_each(|id| drop(names.fresh(&self[id].text)));
        for id in unnamed {
            let wishes = match self[id].form {
                _ if id == self.source => &["r"][..],
                Form::Input => &INPUT_NAMES,
                _ if matched.contains(&id) => &SOURCE_NAMES,
                _ => &TARGET_NAMES,
            };
            let free = wishes.iter().find(|wish| !names.has(wish));
            self[id].text = format!("%{}", names.fresh(free.unwrap_or(&wishes[0])));
        }
    }

    /// Replaces words in the constants and in the clauses about them.
    pub fn respell(&mut self, new: impl Fn(&str) -> Option<String>) {
        let numbers = self.values.iter_mut().filter(|it| matches!(it.form, Form::Number(_)));
        for text in numbers.map(|it| &mut it.text).chain(&mut self.clauses) {
            *text = replace_words(text, &new);
        }
    }
}
