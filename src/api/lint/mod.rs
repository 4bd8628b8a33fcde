//! Finds the rules of a set that earn no place in it, by running the set on examples of each rule.

mod examples;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::examples::Run;
use super::{Failure, Host, Result, input, opt, parallel};
use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::optimize::{Library, RuleId};
use crate::syntax::parse_module;
use examples::Examples;

/// How many examples of each rule are looked at for cycles.
const LEAST_EXAMPLES: usize = 4;

pub struct Findings {
    /// The rules that cannot be run, and then the other faults in the order of the rules.
    pub faults: Vec<(Arc<SourceFile>, Diagnostic)>,
    pub rules: usize,
}

/// What the examples of one rule showed.
#[derive(Default)]
struct Survey {
    /// Each with the module that it was of.
    runs: Vec<(String, Run)>,
    /// A rule that does the same to every example.
    subsumed_by: Option<RuleId>,
}

/// `examples` are modules, and folders of them, for the rules that need more than their own source.
pub fn run(settings: &opt::Settings, examples: &[PathBuf], host: Host) -> Result<Findings> {
    let opt::Loaded { library, skipped } = opt::load(settings, host)?;
    let (library, count) = (&library, skipped.len());
    let instances: Vec<RuleId> = library.ids().collect();
    let rules =
        Vec::from_iter(instances.chunk_by(|&a, &b| library.written(a) == library.written(b)));
    if count + rules.len() == 0 {
        return Err("every rule is marked `Expect: refuted`, so there is none to run".into());
    }
    let surveys = parallel::map(&rules, host.jobs, |instances| survey(library, instances));
    let given = given_runs(library, examples, host)?;

    let runs = || surveys.iter().flat_map(|survey| &survey.runs).chain(&given);
    let fired: BTreeSet<RuleId> = runs().flat_map(|(_, run)| run.fired.iter().copied()).collect();
    let mut cycles = BTreeMap::new();
    for (module, run) in runs() {
        run.cycles.iter().for_each(|cycle| _ = cycles.entry(cycle).or_insert(module));
    }
    let name = |&rule: &RuleId| format!("`{}`", library[rule].name());
    let mut faults = skipped;
    let unproved: BTreeMap<RuleId, String> =
        opt::missing_proofs(library).map(|(rule, why)| (library.written(rule), why)).collect();
    let subsumers: BTreeMap<RuleId, RuleId> = rules
        .iter()
        .zip(&surveys)
        .filter_map(|(rule, survey)| Some((rule[0], survey.subsumed_by?)))
        .collect();
    for (rule, survey) in rules.iter().map(|instances| instances[0]).zip(&surveys) {
        let loaded = &library[rule];
        let mut report = |text: String| {
            faults.push((
                loaded.file.clone(),
                Diagnostic::new(loaded.rule.span, format!("{} {text}", name(&rule))),
            ));
        };
        // Of two equal rules, the first may stay.
        let is_kept = |other: &RuleId| *other > rule && subsumers.get(other) == Some(&rule);
        if let Some(other) = survey.subsumed_by.as_ref().filter(|other| !is_kept(other)) {
            report(format!("is subsumed by {}", name(other)));
        } else if !fired.contains(&rule) && !cycles.keys().any(|cycle| cycle.contains(&rule)) {
            report(
                unproved
                    .get(&rule)
                    .map_or_else(|| idleness(survey, name), |why| format!("never fires; {why}")),
            );
        }
        for (cycle, module) in cycles.iter().filter(|(cycle, _)| cycle.last() == Some(&rule)) {
            let names = Vec::from_iter(cycle.iter().map(name)).join(", ");
            report(format!("is part of a cycle ({names}) in\n{}", module.trim_end()));
        }
    }
    Ok(Findings { faults, rules: count + rules.len() })
}

fn idleness(survey: &Survey, name: impl Fn(&RuleId) -> String) -> String {
    let Some((module, run)) = survey.runs.first() else {
        return "never fires, and no example of it was found; give one with --examples".into();
    };
    let instead = match Vec::from_iter(run.fired.iter().map(name)).join(", ") {
        names if names.is_empty() => "no rule fires".into(),
        names => format!("what fires is {names}"),
    };
    format!("never fires; {instead} in\n{}", module.trim_end())
}

fn survey(library: &Library, instances: &[RuleId]) -> Survey {
    let (rule, mut survey) = (instances[0], Survey::default());
    let mut examples = Examples::new(library, instances);
    let (mut has_fired, mut rivals) = (false, None::<Vec<RuleId>>);
    while let Some(module) = examples.next_module() {
        if !has_fired || survey.runs.len() < LEAST_EXAMPLES {
            let run = Run::of(library, &module, None);
            has_fired |= run.fired.contains(&rule);
            survey.runs.push((module.clone(), run));
        }
        let alone = |rule| Run::of(library, &module, Some(rule));
        let rivals = rivals.get_or_insert_with(|| examples::candidates(library, &module));
        if !rivals.is_empty() {
            let own = alone(rule);
            rivals.retain(|&other| {
                other != rule && !own.fired.is_empty() && alone(other).text == own.text
            });
        }
        if has_fired && rivals.is_empty() && survey.runs.len() >= LEAST_EXAMPLES {
            break;
        }
    }
    survey.subsumed_by = rivals
        .filter(|_| examples.cover_every_instance())
        .and_then(|rivals| rivals.first().copied());
    survey
}

/// Each run with the name of its file.
fn given_runs(library: &Library, paths: &[PathBuf], host: Host) -> Result<Vec<(String, Run)>> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { opt::modules_below(path)? } else { vec![path.clone()] });
    }
    let runs = parallel::map(&files, host.jobs, |path| {
        let file = Arc::new(input::read_named(path)?);
        parse_module(file.text()).map_err(|error| Failure::at(&file, error))?;
        Ok((file.name().to_string(), Run::of(library, file.text(), None)))
    });
    runs.into_iter().collect()
}
