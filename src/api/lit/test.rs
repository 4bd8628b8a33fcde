//! One test file as cases: a function, and one output that its RUN lines expect of it.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{NoTest, located};
use crate::api::passes::promise::Promise;
use crate::files::SourceFile;
use crate::ir::{Attr, Attribute, DataLayout, Diagnostic, Module, Span};
use crate::report::Subject;
use crate::semantics::is_library_function;
use crate::syntax::lit::{self, Expectation, Output, Run, compact};
use crate::syntax::parse_module_recovering;

/// How many functions a note names.
const MAX_NAMED: usize = 5;

pub struct Test {
    pub file: Arc<SourceFile>,
    variants: Vec<Variant>,
    /// In the order of the input's functions.
    pub cases: Vec<Case>,
    pub skipped_runs: Vec<Diagnostic>,
}

/// The input and the expected output of one RUN line.
pub struct Variant {
    pub run: Run,
    pub promise: Promise,
    pub input: Arc<Module>,
    pub output: Output,
    /// The output's text, whose lines count as the checks that they come from.
    pub output_file: Arc<SourceFile>,
}

pub struct Case {
    name: String,
    variant: usize,
    expectation: usize,
}

impl Test {
    /// `may_lack_run`: without a RUN line, the prefix is `CHECK`.
    pub(super) fn read(file: SourceFile, may_lack_run: bool) -> Result<Test, NoTest> {
        let (mut runs, mut skipped_runs) = (Vec::new(), Vec::new());
        for run in lit::runs(file.text()) {
            run.map(|run| runs.push(run)).unwrap_or_else(|reason| skipped_runs.push(reason));
        }
        if may_lack_run && !file.text().contains("RUN:") {
            runs.push(Run::plain());
        }
        runs.retain(|run| lit::has_checks(file.text(), run));
        let variants = variants(&file, runs)?;
        let mut test = Test { file: Arc::new(file), variants, cases: Vec::new(), skipped_runs };
        test.cases = test.distinct_cases();
        match test.skipped_runs.first() {
            _ if !test.cases.is_empty() => Ok(test),
            Some(reason) => Err(NoTest::Unread(located(&test.file, reason))),
            None => {
                let name = test.file.name();
                Err(NoTest::Other(format!("{name} has no CHECK lines for a function of `opt`")))
            }
        }
    }

    pub fn parts(&self, case: &Case) -> (&Variant, &Expectation) {
        let variant = &self.variants[case.variant];
        (variant, &variant.output.expectations[case.expectation])
    }

    pub fn subject(&self, case: &Case) -> Subject {
        Subject::new(&case.name, &self.file, self.place(case))
    }

    /// The input's function, or else the first check.
    fn place(&self, case: &Case) -> Span {
        let (variant, expectation) = self.parts(case);
        variant
            .input
            .functions
            .get(&*expectation.function)
            .map_or(expectation.checks[0], |it| it.span)
    }

    /// The variables of `-D` that the checks use.
    fn variables<'a>(&self, run: &'a Run, expectation: &Expectation) -> Vec<&'a (String, String)> {
        let is_used = |name: &str| {
            let checks = expectation.checks.iter().map(|&check| self.file.slice(check));
            let mut uses = checks.flat_map(|check| check.split("[[").skip(1));
            uses.any(|it| it.split("]]").next().is_some_and(|inside| inside.contains(name)))
        };
        run.variables.iter().filter(|(name, _)| is_used(name)).collect()
    }

    /// RUN lines that expect the same of a function, under one data layout, have one case for it.
    fn distinct_cases(&self) -> Vec<Case> {
        let mut distinct: IndexMap<_, Case> = IndexMap::new();
        for (variant, Variant { run, output, input, promise, .. }) in
            self.variants.iter().enumerate()
        {
            for (expectation, it) in output.expectations.iter().enumerate() {
                let case = || Case { name: it.function.clone(), variant, expectation };
                let key = (&it.function, &it.checks, &input.layout, self.variables(run, it));
                let kept = distinct.entry(key).or_insert_with(case);
                if *promise < self.variants[kept.variant].promise {
                    *kept = case();
                }
            }
        }
        let mut cases: Vec<Case> = distinct.into_values().collect();
        // Checks that name no function and stand in none are worth a word only if there are no others.
        let function = |case: &Case| &self.parts(case).1.function;
        let is_named = |case: &Case| self.parts(case).1.is_named;
        let mut covered: HashSet<_> =
            cases.iter().filter(|it| is_named(it)).map(function).collect();
        let is_inside = |case: &Case| {
            self.place(case).range().contains(&self.parts(case).1.checks[0].range().start)
        };
        cases.retain(|case| is_named(case) || covered.insert(function(case)) || is_inside(case));
        cases.sort_by_key(|case| self.place(case));
        for alike in cases.chunk_by_mut(|a, b| a.name == b.name).filter(|it| it.len() > 1) {
            let prefixes: Vec<_> = alike.iter().map(|it| &self.parts(it).1.prefixes).collect();
            for (case, own) in alike.iter_mut().zip(&prefixes) {
                let mut label = Vec::from_iter(own.iter().cloned()).join(",");
                if prefixes.iter().filter(|other| *other == own).count() > 1 {
                    let line = self.file.line(self.variants[case.variant].run.span);
                    label += &format!(", RUN at line {line}");
                }
                case.name += &format!(" [{label}]");
            }
        }
        cases
    }

    /// A sentence on the functions that have no case, if there are any.
    pub fn unchecked_functions(&self) -> Option<String> {
        let checked: HashSet<&str> =
            self.cases.iter().map(|it| &*self.parts(it).1.function).collect();
        let functions = self.variants.first()?.input.functions.values();
        let unchecked = functions.filter(|it| !it.is_declaration() && !checked.contains(&*it.name));
        let mut names: Vec<String> = unchecked.map(|it| format!("`@{}`", it.name)).collect();
        if names.len() > MAX_NAMED {
            let rest = names.split_off(MAX_NAMED);
            names.push(format!("and {} more", rest.len()));
        }
        let file = self.file.name();
        (!names.is_empty()).then(|| format!("in {file}, no check names {}", names.join(", ")))
    }

    /// A hash of what a case's verdict depends on, but not of comments, places or prefixes.
    pub fn digest(&self, case: &Case) -> u64 {
        let (Variant { run, input, promise, .. }, expectation) = self.parts(case);
        let mut hasher = DefaultHasher::new();
        (&expectation.function, &input.layout, self.variables(run, expectation)).hash(&mut hasher);
        std::mem::discriminant(promise).hash(&mut hasher);
        for &check in &expectation.checks {
            let (directive, pattern) = self.file.slice(check).split_once(':').unwrap_or_default();
            let prefixes = expectation.prefixes.iter();
            prefixes
                .filter_map(|it| directive.strip_prefix(it))
                .min_by_key(|it| it.len())
                .hash(&mut hasher);
            Vec::from_iter(pattern.split_whitespace()).hash(&mut hasher);
        }
        let Some(function) = input.functions.get(&*expectation.function) else {
            return hasher.finish();
        };
        let text = |span| compact(self.file.slice(span));
        (text(function.span), &function.attributes).hash(&mut hasher);
        for instruction in &function.instructions {
            (&instruction.ty, &instruction.op).hash(&mut hasher);
            instruction.operands.iter().for_each(|it| (&it.ty, &it.value).hash(&mut hasher));
            instruction.call.as_ref().map(|call| &call.attributes).hash(&mut hasher);
            instruction.metadata.iter().for_each(|it| it.fingerprint.hash(&mut hasher));
        }
        let mentioned = input.mentions_in(function.span).iter().map(|it| &*it.name);
        for name in input.names_reached_from(mentioned) {
            input.globals.get(name).map(|it| (text(it.span), &it.ty)).hash(&mut hasher);
            input.functions.get(name).map(|it| &it.attributes).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// One for each RUN line that differs from the others in more than the options of its passes.
fn variants(file: &SourceFile, runs: Vec<Run>) -> Result<Vec<Variant>, NoTest> {
    let mut variants: Vec<Variant> = Vec::new();
    for run in runs {
        let (promise, target) = (Promise::of(&run), run.target_lines());
        let for_target = || variants.iter().filter(|it| it.run.target_lines() == target);
        let is_alike = |it: &Variant| {
            (&it.run.prefixes, &it.run.variables) == (&run.prefixes, &run.variables)
                && it.promise <= promise
        };
        if for_target().any(is_alike) {
            continue;
        }
        let mut input = match for_target().next() {
            Some(other) => other.input.clone(),
            None => {
                let parsed = parse_module_recovering(&format!("{}{target}", file.text()));
                Arc::new(parsed.map_err(|error| NoTest::Malformed(located(file, &error)))?)
            }
        };
        let mut output = Output::expected(file.text(), &input, &run, is_library_function);
        // No `opt` that printed typed pointers took a data layout from the triple.
        let mut checks = output.expectations.iter().flat_map(|it| &it.checks);
        if output.module.text.typed_pointers
            && !checks.any(|&it| file.slice(it).split([' ', '(', ',']).any(|word| word == "ptr"))
            && !file.text().contains("UTC_ARGS: --version")
            && run.option("data-layout").is_none()
            && !file.text().lines().any(|line| line.trim_start().starts_with("target datalayout"))
        {
            Arc::make_mut(&mut input).layout = DataLayout::default();
            output.module.layout = DataLayout::default();
        }
        if run.names_processor() {
            restore_processor(&mut output.module, &input);
        }
        let output_file = Arc::new(file.derived(std::mem::take(&mut output.text), &output.origins));
        variants.push(Variant { run, promise, input, output, output_file });
    }
    Ok(variants)
}

/// `-mcpu` and `-mattr` put attributes on every function before any pass runs. Those steer what a
/// pass finds profitable, and no instruction's meaning depends on them.
fn restore_processor(output: &mut Module, input: &Module) {
    let is_processor = |it: &Attribute| matches!(it.kind, Attr::TargetCpu | Attr::TargetFeatures);
    for (name, function) in &mut output.functions {
        let old = input.functions.get(name).into_iter().flat_map(|it| &it.attributes.function.0);
        function.attributes.function.0.retain(|it| !is_processor(it));
        function.attributes.function.0.extend(old.filter(|it| is_processor(it)).cloned());
    }
}
