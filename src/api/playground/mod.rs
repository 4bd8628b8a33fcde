//! The jobs of the web page. A [`Request`] comes in as JSON, and events go out as JSON while it runs.
//!
//! The page is built from the same commit, so neither form is promised to anyone else.
//! `playground/src/prover/protocol.ts` is their other half.

mod events;
mod request;

use std::num::NonZeroUsize;
use std::sync::Arc;

use web_time::Instant;

use super::pairs::{self, Pair, Search};
use super::patch::{self, Part};
use super::rules::{RuleSet, Selection};
use super::verify::{self, Repairs};
use super::{Host, Result, convert, generalize, infer, input, opt};
use crate::files::SourceFile;
use crate::report::{Entry, rule_file};
use crate::verify::{Options, Unroll, Verdict};
use events::Events;
use request::{Job, Request};

/// The names under which the page offers its texts as files.
const RULES: &str = "rules.opt";
const PAIRS: &str = "pair.ll";
const MODULE: &str = "input.ll";

const SEARCH: Search =
    Search { prefixes: ["src", "tgt"], pipeline: None, selection: pairs::Selection(&[]) };

/// Does one job on the caller's thread.
pub fn serve(request: &str, send: &(dyn Fn(&str) + Sync)) {
    let events = Events(send);
    if let Err(failure) = run(request, &events) {
        events.failure(&failure);
    }
}

fn run(request: &str, events: &Events) -> Result<()> {
    let request: Request = serde_json::from_str(request).map_err(|error| error.to_string())?;
    let host = Host { jobs: Some(NonZeroUsize::MIN), listener: events };
    let file = input::given("the text", &request.text)?;
    let is_pairs = convert::is_module(&file);
    let file = SourceFile::new(if is_pairs { PAIRS } else { RULES }, file.text());
    events.file(&file, is_pairs);
    let (options, timeout) = (&request.options()?, request.timeout()?);
    match request.job {
        Job::Check if is_pairs => check_pairs(file, options, host)?,
        Job::Check => check_rules(file, options, host)?,
        Job::Repair { line } if is_pairs => repair_pair(file, line, options, host)?,
        Job::Repair { line } => {
            let set = RuleSet::of_text(file);
            let mut rules = Selection::default().of(&set)?;
            rules.retain(|rule| rule.subject().line() == line);
            infer::run(&rules, options, timeout, host);
        }
        Job::Generalize => {
            let entries = generalize::run(pairs_in(file), options, timeout, host)?;
            events.output(&rule_file(&entries), "");
        }
        Job::Convert => {
            events.output(&convert::run(file, &convert::Settings::default(), host)?.0, "");
        }
        Job::Optimize { module } => {
            let set = infer::with_pairs_as_rules(RuleSet::of_text(file), host)?;
            let settings = opt::Settings { explain: Some(None), ..opt::Settings::default() };
            let mut job = opt::Job::watching(&set, &settings, host)?;
            let text = job.optimize(&Arc::new(input::given(MODULE, &module)?))?;
            events.output(&text, &job.finish());
        }
        Job::Cpp => events.output(&part_of_patch(file, Part::Functions, options, host)?, ""),
        Job::Lit => events.output(&part_of_patch(file, Part::Tests, options, host)?, ""),
        Job::PullRequest => {
            events.output(&part_of_patch(file, Part::Description, options, host)?, "");
        }
    }
    Ok(())
}

fn pairs_in(file: SourceFile) -> pairs::Request<'static> {
    pairs::Request { sources: file, targets: None, search: SEARCH }
}

/// As in `tv`, which sorts refutations by what they need.
fn for_pairs(options: &Options) -> Options {
    Options { widths: None, excused: Some([].into()), ..options.clone() }
}

fn check_pairs(file: SourceFile, options: &Options, host: Host) -> Result<()> {
    let options = &for_pairs(options);
    let check = |pair: &Pair, subject| pair.check(subject, options, Unroll::default());
    host.check_all(&pairs_in(file).pairs(host)?, Pair::subject, check);
    Ok(())
}

fn repair_pair(file: SourceFile, line: usize, options: &Options, host: Host) -> Result<()> {
    let (options, mut pairs) = (&for_pairs(options), pairs_in(file).pairs(host)?);
    pairs.retain(|pair| pair.subject().line() == line);
    host.check_all(&pairs, Pair::subject, |pair, subject| {
        let started = Instant::now();
        let entry = pair.check(subject, options, Unroll::default());
        let is_refuted = entry.outcome.verdict == Verdict::Refuted;
        let repair = is_refuted.then(|| pair.repair(options, Unroll::default(), started));
        Entry { repairs: repair.map(Vec::from_iter), ..entry }
    });
    Ok(())
}

fn check_rules(file: SourceFile, options: &Options, host: Host) -> Result<()> {
    let set = RuleSet::of_text(file);
    let settings = verify::Settings { options, ledger: None, repairs: Repairs::None };
    verify::run(&set, &Selection::default().of(&set)?, &settings, host).map(drop)
}

/// A patch needs the whole proof, so of the options only the time limit applies.
fn part_of_patch(file: SourceFile, part: Part, options: &Options, host: Host) -> Result<String> {
    let set = infer::with_pairs_as_rules(RuleSet::of_text(file), host)?;
    let options = &Options { limit: options.limit, ..Options::default() };
    let settings = patch::Settings { part, options, selection: Selection::default(), proofs: None };
    Ok(patch::write(&set, &settings, host)?.0)
}
