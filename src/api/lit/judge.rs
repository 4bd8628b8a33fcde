//! Validates one case, and holds the verdict against what its checks leave open.
//!
//! What is not shown can only add promises to the output. So a proof without it gets a warning, and
//! a counterexample stands unless it rests on how a name, a call or a global was read.

use indexmap::IndexSet;
use web_time::Instant;

use super::test::{Case, Test, Variant};
use super::{Settings, blame, stale};
use crate::api::passes::promise::Promise;
use crate::ir::{Attribute, Diagnostic, Function, Instruction, Span};
use crate::report::{Entry, Subject};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::lit::{Unshown, is_in_group};
use crate::verify::{Counterexample, Options, Outcome, Verdict, verify_functions};

struct Judge<'a> {
    variant: &'a Variant,
    source: &'a Function,
    target: &'a Function,
    unshown: &'a Unshown,
    /// The check that names the function.
    header: Span,
    settings: &'a Settings<'a>,
    started: Instant,
}

pub fn check(test: &Test, case: &Case, subject: Subject, settings: &Settings) -> Entry {
    let (variant, expectation) = test.parts(case);
    let name = &*expectation.function;
    if let Some(error) = variant.input.malformed.get(name) {
        return Entry::new(subject, Outcome::because(Verdict::Error, error.clone()));
    }
    let unshown = match &expectation.rebuilt {
        Ok(unshown) => unshown,
        Err(why) => {
            return Entry::new(subject, Outcome::because(Verdict::Unsupported, why.clone()));
        }
    };
    let (source, target) = (&variant.input.functions[name], &variant.output.module.functions[name]);
    let (header, started) = (expectation.checks[0], Instant::now());
    let judge = Judge { variant, source, target, unshown, header, settings, started };
    let outcome = judge.outcome();
    let span = outcome.counterexample.as_ref().map_or(subject.span, |found| {
        blame::culprit(source, target, found).map_or(header, |it| judge.origin(it.span))
    });
    Entry::new(Subject { span, target_file: variant.output_file.clone(), ..subject }, outcome)
}

impl Judge<'_> {
    fn outcome(&self) -> Outcome {
        let mut outcome = self.validate(self.target);
        let mut parts = self.unshown.parts.clone();
        // A call that has lost its attributes may seem to have effects that it does not have.
        if outcome.verdict != Verdict::Proved
            && let Some(target) = self.with_call_attributes()
        {
            let other = self.validate(&target);
            if other.verdict == Verdict::Proved
                || outcome.verdict == Verdict::Refuted && other.verdict != Verdict::Refuted
            {
                outcome = other;
                parts
                    .push(Diagnostic::new(self.header, "calls are taken to keep their attributes"));
            }
        }
        if let Some(doubt) = outcome.counterexample.as_ref().and_then(|found| self.doubt(found)) {
            let message = format!("the output differs, but {}", doubt.message);
            let reason = Diagnostic::new(doubt.span, message);
            return Outcome {
                scripts: outcome.scripts,
                ..Outcome::because(Verdict::Unsupported, reason)
            };
        }
        match outcome.verdict {
            Verdict::Proved | Verdict::Bounded => self.state_assumptions(parts, &mut outcome),
            Verdict::Refuted => outcome.warnings.extend(self.unknown_pass()),
            _ => {}
        }
        outcome
    }

    /// In the time that is left, and with a reason that points into the test.
    fn validate(&self, target: &Function) -> Outcome {
        let Variant { input, output, .. } = self.variant;
        let mut options: Options = self.settings.options.clone();
        if let Limit::Time(time) = &mut options.limit
            && !std::ptr::eq(target, self.target)
        {
            *time = time.saturating_sub(self.started.elapsed());
        }
        let mut validation = verify_functions(
            Definition { module: input, function: self.source },
            Definition { module: &output.module, function: target },
            &options,
            self.settings.unroll,
        );
        if let (true, Some(reason)) = (validation.reason_in_target, &mut validation.outcome.reason)
        {
            reason.span = self.origin(reason.span);
        }
        validation.outcome
    }

    /// The line of the test from which a part of the output comes.
    fn origin(&self, span: Span) -> Span {
        self.variant.output.origin(self.variant.output_file.line_at(span.start as usize))
    }

    /// The output where each call whose group is not shown has that of the input's like call.
    fn with_call_attributes(&self) -> Option<Function> {
        let group = |call: &Instruction| -> Vec<Attribute> {
            let all = call.call.iter().flat_map(|site| &site.attributes.function.0);
            all.filter(|it| is_in_group(it)).cloned().collect()
        };
        let is_open = |it: &Instruction| self.unshown.calls.contains(&self.origin(it.span));
        let mut filled: Option<Function> = None;
        for (position, call) in self.target.instructions.iter().enumerate() {
            let is_like = |it: &&Instruction| it.op == call.op && !group(it).is_empty();
            if !is_open(call) {
                continue;
            }
            // The calls of one function keep their order, as a rule.
            let rank = self.target.instructions[..position].iter();
            let rank = rank.filter(|it| it.op == call.op && is_open(it)).count();
            let Some(old) = self.source.instructions.iter().filter(is_like).take(rank + 1).last()
            else {
                continue;
            };
            let new = &mut filled.get_or_insert_with(|| self.target.clone()).instructions[position];
            new.call.iter_mut().for_each(|site| site.attributes.function.0.extend(group(old)));
        }
        filled
    }

    /// Why a counterexample may show no fault of the passes.
    fn doubt(&self, found: &Counterexample) -> Option<Diagnostic> {
        let Variant { run, promise, output, .. } = self.variant;
        let of_run = |message| Some(Diagnostic::new(run.span, message));
        match promise {
            Promise::Rewrites(pass) => {
                return of_run(format!("`{pass}` need not keep what a function does"));
            }
            Promise::Interprocedural(pass) if !self.stands_alone() => {
                return of_run(format!("`{pass}` may rely on the rest of the module"));
            }
            _ => {}
        }
        // A pass may raise the alignment of a global along with that of an access.
        let last = found.target.last();
        let is_misaligned = |cause: &String| cause.contains("not aligned");
        if let Some(step) =
            last.filter(|it| it.undefined_behaviour.as_ref().is_some_and(is_misaligned))
            && let Some(global) = output.module.mentions_in(self.target.span).iter().find(|it| {
                output.module.globals.get(&it.name).is_some_and(|it| it.is_exact_definition())
                    && !output.shown_globals.contains(&*it.name)
            })
        {
            let message = format!("the checks do not show the alignment of `@{}`", global.name);
            return Some(Diagnostic::new(self.origin(step.span), message));
        }
        self.unshown.doubt.clone().or_else(|| self.stale_names())
    }

    /// Whether the module knows neither all of its callers nor more of what it names than a header.
    fn stands_alone(&self) -> bool {
        let Variant { input, output, .. } = self.variant;
        let mut names = (input.mentions_in(self.source.span).iter())
            .chain(output.module.mentions_in(self.target.span));
        !self.source.attributes.function.has_local_linkage()
            && names.all(|it| {
                input.functions.get(&it.name).is_none_or(Function::is_declaration)
                    && input.globals.get(&it.name).is_none_or(|it| it.initializer.is_none())
            })
    }

    fn state_assumptions(&self, mut parts: Vec<Diagnostic>, outcome: &mut Outcome) {
        let Unshown { has_own_group, has_open_header, .. } = *self.unshown;
        let fact = "the function's attributes are taken to be the input's";
        outcome.assumptions.facts.extend(has_own_group.then(|| fact.into()));
        if has_own_group && !self.explains_own_group()
            || (has_own_group || has_open_header) && self.may_change_header()
        {
            parts.insert(0, Diagnostic::new(self.header, fact));
        }
        let Some(first) = parts.first() else { return };
        let phrases: IndexSet<&str> = parts.iter().map(|part| part.message.as_str()).collect();
        outcome.assumptions.facts.extend(phrases.iter().map(|phrase| phrase.to_string()));
        let (name, list) = (&self.source.name, Vec::from_iter(phrases).join("; "));
        let message = format!("`@{name}` is validated only as far as the checks show it: {list}");
        outcome.warnings.push(Diagnostic::new(first.span, message));
    }

    /// Of the passes that see one function at a time, these two give its result a `range`.
    fn may_change_header(&self) -> bool {
        let Variant { run, promise, .. } = self.variant;
        let mut options = run.options.iter().flat_map(|(option, value)| [option, value]);
        *promise != Promise::Refines
            || options.any(|it| it.contains("correlated-propagation") || it.contains("sccp"))
    }

    /// Whether the function would have an attribute group even if no pass touched it.
    fn explains_own_group(&self) -> bool {
        self.variant.run.names_processor()
            || self.source.attributes.function.0.iter().any(is_in_group)
    }

    fn unknown_pass(&self) -> Option<Diagnostic> {
        let Promise::Unknown(pass) = &self.variant.promise else { return None };
        let name = &self.source.name;
        let message =
            format!("`@{name}` may be refuted only because {pass} changes functions on purpose");
        Some(Diagnostic::new(self.variant.run.span, message))
    }

    fn stale_names(&self) -> Option<Diagnostic> {
        let readings = stale::readings(self.source, self.target, &self.unshown.found_by_name);
        let is_right = |it: &stale::Reading| self.validate(&it.function).verdict == Verdict::Proved;
        let message = format!(
            "it is proved if {} change places; if the names of its variables are out of date, \
             update the checks with --reset-variable-names, and else this is a fault",
            readings.into_iter().find(is_right)?.exchanged
        );
        Some(Diagnostic::new(self.header, message))
    }
}
