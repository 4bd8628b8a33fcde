//! A lit test, with CHECK lines in the form that LLVM's `update_test_checks.py` gives them.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::example::ExampleFunction;
use super::statement::Names;

const HEADER: &str = "\
; NOTE: alive-rs wrote these checks, which show what its rules do by themselves.
; RUN: opt < %s -passes=instcombine -S | FileCheck %s
";

pub struct TestFunction {
    pub name: String,
    /// What it shows, if its name cannot say it all.
    pub comment: Option<String>,
    /// As they stand after the parameters, with a space before each.
    pub attributes: String,
    pub function: ExampleFunction,
}

pub struct LitTest {
    /// A `target triple` line, or nothing.
    triple: String,
    functions: Vec<TestFunction>,
}

impl LitTest {
    pub fn new(triple: String, mut functions: Vec<TestFunction>) -> LitTest {
        let mut names = Names::default();
        functions.iter_mut().for_each(|test| test.name = names.fresh(&test.name));
        LitTest { triple, functions }
    }

    /// The functions without any checks.
    pub fn input(&self) -> String {
        self.preamble() + &String::from_iter(self.functions.iter().map(TestFunction::definition))
    }

    fn preamble(&self) -> String {
        let declarations = self.functions.iter().flat_map(|test| &test.function.declarations);
        let declarations: IndexMap<_, _> = declarations.collect();
        let parts = [self.triple.clone(), declarations.into_values().cloned().collect()];
        parts.iter().filter(|part| !part.is_empty()).flat_map(|part| ["\n", part]).collect()
    }

    /// The whole test, given what is to become of [`LitTest::input`].
    pub fn with_checks(&self, output: &str) -> String {
        let mut text = format!("{HEADER}{}", self.preamble());
        let mut lines = output.lines();
        for test in &self.functions {
            let body = lines.by_ref().skip_while(|line| !line.starts_with("define")).skip(1);
            let checks = test.checks(body.take_while(|line| *line != "}"));
            let comment = test.comment.iter().flat_map(|comment| ["; ", comment, "\n"]);
            text += &format!("\n{}", String::from_iter(comment));
            text += &test.definition().replacen('\n', &format!("\n{checks};\n"), 1);
        }
        text
    }
}

impl TestFunction {
    fn definition(&self) -> String {
        self.function.definition(&self.name, &self.attributes)
    }

    fn checks<'a>(&self, body: impl Iterator<Item = &'a str>) -> String {
        let mut captures = Captures::default();
        let ExampleFunction { result, parameters, .. } = &self.function;
        let attributes = if self.attributes.is_empty() { "" } else { " #{{[0-9]+}}" };
        let mut text = format!("; CHECK-LABEL: define {result} @{}(", self.name);
        if !parameters.is_empty() {
            text += &format!("\n; CHECK-SAME: {}", captures.apply(parameters));
        }
        text += &format!("){attributes} {{\n");
        text.extend(body.map(|line| format!("; CHECK-NEXT:  {}\n", captures.apply(line))));
        text
    }
}

/// The FileCheck variable of each value of one function.
#[derive(Default)]
struct Captures(FxHashMap<String, String>);

impl Captures {
    /// The first mention of a value defines its variable.
    fn apply(&mut self, line: &str) -> String {
        let mut parts = line.split('%');
        let mut text = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let is_in_name = |it: char| it.is_alphanumeric() || "._-$".contains(it);
            let (name, rest) = part.split_at(part.find(|it| !is_in_name(it)).unwrap_or(part.len()));
            text += &match self.0.get(name) {
                Some(variable) => format!("[[{variable}]]{rest}"),
                None => format!("[[{}:%.*]]{rest}", self.define(name)),
            };
        }
        text
    }

    fn define(&mut self, name: &str) -> String {
        let mut variable = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_").to_uppercase();
        if !variable.starts_with(char::is_alphabetic) {
            variable.insert_str(0, "TMP");
        }
        while self.0.values().any(|other| *other == variable) {
            variable.push('_');
        }
        self.0.insert(name.into(), variable.clone());
        variable
    }
}
