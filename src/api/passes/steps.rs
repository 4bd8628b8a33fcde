//! Follows a dump, and makes a pair of each change to a function.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::history::{Origin, Snapshot};
use super::opt::Running;
use super::{Pipeline, Step};
use crate::api::pairs::{Input, Pair, Selection, warn_unpaired};
use crate::api::{Host, Result};
use crate::files::SourceFile;
use crate::report::{Problem, Status};
use crate::syntax::dump::{Body, Event, Section, Sections, Unit};
use crate::term::is_interrupted;

const WHOLE_DUMP: &str = "-print-changed -print-before-changed -print-module-scope";
/// Of what `opt` said last, this many lines explain its failure.
const MAX_LOG_LINES: usize = 40;

/// Gives the pairs of one print at a time, so that few modules are in memory at once.
pub struct Steps<'a> {
    sections: Sections<Box<dyn Iterator<Item = String> + Send>>,
    /// The `opt` that is writing the dump.
    running: Option<Running>,
    origin: Origin,
    selection: Selection<'a>,
    snapshot: Snapshot,
    /// The passes since the last whole module.
    runs: Vec<Run>,
    /// By function, how many of `runs` its last print has shown.
    shown_runs: HashMap<String, usize>,
    /// Every function that had a body.
    pub defined: IndexSet<Arc<str>>,
    deleted: IndexSet<Arc<str>>,
    created: IndexSet<Arc<str>>,
    /// The first pass whose input is not in the dump.
    unseen_start: Option<String>,
    /// The first pass whose result is missing at the end of an earlier compilation.
    unseen_end: Option<String>,
    /// The first print that could not be read.
    unreadable: Option<Problem>,
    failure: Option<String>,
    pairs: usize,
    has_fragments: bool,
}

/// A run of a pass.
struct Run {
    pass: String,
    unit: Unit,
    /// It may have changed something that the user wants checked, and no print has shown it yet.
    is_owed: bool,
    /// Its own print has shown all that it changed.
    is_shown: bool,
}

impl<'a> Steps<'a> {
    pub fn of_dump(file: SourceFile, selection: Selection<'a>) -> Steps<'a> {
        let origin = Origin::Dump(file.name().into());
        let lines = (1..).map_while(move |number| {
            let line = &file.text()[file.line_range(number)];
            (!line.is_empty()).then(|| line.trim_end_matches('\n').to_string())
        });
        Steps::new(Box::new(lines), None, origin, selection)
    }

    pub fn of_run(
        pipeline: Pipeline,
        file: SourceFile,
        selection: Selection<'a>,
    ) -> Result<Steps<'a>> {
        let input = Input::parse(file)?;
        let defined = input.definitions().map(|function| function.name.clone()).collect();
        // `opt` prints nothing if its filter selects nothing.
        let names = selection.names();
        let has_one = names.iter().any(|name| input.definition(name).is_some());
        let (running, lines) =
            pipeline.dump(input.file.text(), if has_one { &names } else { &[] })?;
        let steps =
            Steps::new(Box::new(lines), Some(running), Origin::Module(input.into()), selection);
        Ok(Steps { defined, ..steps })
    }

    fn new(
        lines: Box<dyn Iterator<Item = String> + Send>,
        running: Option<Running>,
        origin: Origin,
        selection: Selection<'a>,
    ) -> Steps<'a> {
        Steps {
            sections: Sections::new(lines),
            running,
            origin,
            selection,
            snapshot: Snapshot::empty(),
            runs: Vec::new(),
            shown_runs: HashMap::new(),
            defined: IndexSet::new(),
            deleted: IndexSet::new(),
            created: IndexSet::new(),
            unseen_start: None,
            unseen_end: None,
            unreadable: None,
            failure: None,
            pairs: 0,
            has_fragments: false,
        }
    }

    /// What `opt` wrote in the end, as one more print. The last pass may have had none.
    fn last_section(&mut self) -> Option<Section> {
        let log = &self.sections.remarks;
        let log = log[..log.len().min(MAX_LOG_LINES)].join("\n");
        let output = self.running.take()?.finish(&log);
        let text = output.map_err(|message| self.failure = Some(message)).ok()?;
        // Where the prints are filtered, so is the output.
        let body = match text.starts_with("; ModuleID") {
            true => Body::Module(text),
            false => self.runs.iter().any(|run| run.is_owed).then_some(Body::Functions(text))?,
        };
        Some(Section { event: Event::Rest, pass: String::new(), unit: Unit::Wider, line: 0, body })
    }

    fn follow(&mut self, Section { event, pass, unit, line, body }: Section) -> Vec<Pair> {
        if event == Event::Idle || body == Body::MachineCode {
            return Vec::new();
        }
        if event == Event::Start {
            self.begin_module();
        }
        let run = Run { pass: pass.clone(), unit, is_owed: event == Event::After, is_shown: false };
        // What a print before a pass shows is the work of earlier ones.
        let coming = match event {
            Event::Before => Some(run),
            Event::Start | Event::Rest => None,
            _ => {
                self.runs.push(run);
                None
            }
        };
        let is_whole = matches!(body, Body::Module(_));
        let has_functions = matches!(body, Body::Functions(_));
        self.has_fragments |= has_functions;
        let pairs = match self.read(body, line) {
            Ok(Some((next, printed))) => self.advance(next, &printed, is_whole),
            Ok(None) => Vec::new(),
            Err(failure) => {
                let (message, status) = match is_whole {
                    true => (failure.to_string(), Status::Error),
                    false => {
                        let advice = "some functions cannot be read without their module; rerun \
                            with -print-module-scope";
                        (format!("{failure}; {advice}"), Status::Undecided)
                    }
                };
                self.unreadable.get_or_insert(Problem { message, status });
                Vec::new()
            }
        };
        // Such a print has all the functions that the pass ran on.
        if event == Event::After && has_functions {
            self.runs
                .iter_mut()
                .rev()
                .take_while(|run| run.pass == pass)
                .for_each(|run| run.is_shown = true);
        }
        self.runs.extend(coming);
        pairs
    }

    /// A dump may hold several compilations, and no step leads from one to the next.
    fn begin_module(&mut self) {
        let owed = self.runs.drain(..).find(|run| run.is_owed);
        self.unseen_end = self.unseen_end.take().or(owed.map(|run| run.pass));
        self.shown_runs.clear();
        self.snapshot = Snapshot::empty();
    }

    /// The module after a print, and the functions that were printed.
    fn read(&self, body: Body, line: usize) -> Result<Option<(Snapshot, Vec<String>)>> {
        Ok(match body {
            Body::Module(text) => {
                let next = match text == self.snapshot.input.file.text() {
                    true => self.snapshot.clone(),
                    false => Snapshot::of_module(self.origin.file(text, line))?,
                };
                let names = next.input.definitions().map(|it| it.name.to_string()).collect();
                Some((next, names))
            }
            Body::Functions(text) => {
                Some(self.snapshot.with_functions(&self.origin.file(text, line))?)
            }
            Body::MachineCode | Body::Missing => None,
        })
    }

    fn advance(&mut self, next: Snapshot, printed: &[String], is_whole: bool) -> Vec<Pair> {
        let last = std::mem::replace(&mut self.snapshot, next);
        let (next, mut pairs) = (&self.snapshot, Vec::new());
        let printed = printed.iter().filter(|name| self.selection.selects(name));
        for new in printed.filter_map(|name| next.input.definition(name)) {
            let shown = self.shown_runs.insert(new.name.to_string(), self.runs.len());
            let mut suspects = Vec::new();
            for run in self.runs[shown.unwrap_or(0)..]
                .iter_mut()
                .filter(|it| !it.is_shown && it.unit.covers(&new.name))
            {
                run.is_owed = false;
                suspects.push((&*run.pass, &run.unit));
            }
            self.defined.insert(new.name.clone());
            match last.input.definition(&new.name) {
                Some(_) if next.is_husk(new) && suspects.iter().all(|it| *it.1 == Unit::Wider) => {
                    self.deleted.insert(new.name.clone());
                }
                Some(old) if last.changes(old, next, new, !suspects.is_empty()) => {
                    let step = Step::new(&suspects, [(&last, old), (next, new)]);
                    pairs.push(Pair::by_name([&last.input, &next.input], &new.name).made_by(step));
                }
                Some(_) => {}
                None if last.has_module => _ = self.created.insert(new.name.clone()),
                None if self.unseen_start.is_some() => {}
                None => self.unseen_start = self.runs.first().map(|run| run.pass.clone()),
            }
        }
        if is_whole {
            let old = last.input.definitions().filter(|it| self.selection.selects(&it.name));
            let gone = old.filter(|it| next.input.definition(&it.name).is_none());
            self.deleted.extend(gone.map(|function| function.name.clone()));
            self.runs.clear();
            self.shown_runs.clear();
        }
        self.pairs += pairs.len();
        pairs
    }

    /// Says what was not checked, once the dump has ended.
    pub fn conclude(&self, host: Host) -> Vec<Problem> {
        let name = self.origin.name();
        warn_unpaired(&self.deleted, &format!("deleted from {name} by the passes"), host);
        warn_unpaired(&self.created, &format!("added to {name} by the passes"), host);
        if self.has_fragments {
            host.warning(&format!(
                "{name} has functions without their module, so a change to attributes, metadata or \
                 globals may go unseen; rerun with -print-module-scope"
            ));
        }
        let mut problems = Vec::from_iter(self.failure.clone().map(Problem::error));
        problems.extend(self.unreadable.clone());
        if !problems.is_empty() {
            return problems;
        }
        let owed = self.runs.iter().find(|run| run.is_owed).map(|run| &run.pass);
        let gap =
            self.unseen_end.as_ref().or(owed).map(|pass| format!("the functions after {pass}"));
        let start = self.unseen_start.as_ref().map(|pass| format!("the input of {pass}"));
        let unchecked = |what: &String| {
            format!(
                "{name} does not show {what}, so that step is not checked; rerun with {WHOLE_DUMP}"
            )
        };
        problems.extend(
            gap.iter().map(|what| Problem { message: unchecked(what), status: Status::Undecided }),
        );
        match &start {
            Some(what) if self.pairs == 0 => {
                problems.push(Problem { message: unchecked(what), status: Status::Undecided });
            }
            Some(what) => host.warning(&unchecked(what)),
            None if self.snapshot.input.file.text().is_empty() && gap.is_none() => {
                problems.push(Problem::error(format!(
                    "{name} is no dump of IR; give --passes, or what is printed under {WHOLE_DUMP}"
                )));
            }
            None if self.pairs == 0 && gap.is_none() => host.note("the passes changed no function"),
            None => {}
        }
        problems
    }
}

impl Iterator for Steps<'_> {
    type Item = Vec<Pair>;

    fn next(&mut self) -> Option<Vec<Pair>> {
        while !is_interrupted() {
            let section = self.sections.next().or_else(|| self.last_section())?;
            let is_first = self.snapshot.input.file.text().is_empty();
            if is_first && section.line == 0 && self.unreadable.is_none() {
                self.failure = Some("`opt` printed no dump; it must know -print-changed".into());
            }
            let pairs = self.follow(section);
            if !pairs.is_empty() {
                return Some(pairs);
            }
        }
        None
    }
}
