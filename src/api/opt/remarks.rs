//! What the optimizer has to say of its runs: an explanation and statistics.

use std::collections::BTreeMap;
use std::fmt::Write;

use indexmap::IndexMap;

use super::Settings;
use crate::files::SourceFile;
use crate::ir::{Function, InstId, Span};
use crate::optimize::{Cause, Library, Optimized, RuleId};

/// How many further places are named for one reason.
const MAX_PLACES: usize = 5;

/// A finished run on one module.
pub struct Run<'a> {
    pub file: &'a SourceFile,
    pub library: &'a Library,
    pub functions: Vec<(&'a Function, &'a Optimized)>,
}

impl Run<'_> {
    fn place(&self, function: &Function, id: InstId) -> String {
        format!("{}:{}", self.file.name(), self.file.line(function.instruction(id).span))
    }
}

fn name(library: &Library, cause: Cause) -> String {
    match cause {
        Cause::Rule(rule) => library[rule].name(),
        Cause::Mechanism(mechanism) => format!("({mechanism})"),
        Cause::Folded => "(constant folded)".into(),
        Cause::Merged => "(merged with an equal value)".into(),
        Cause::Reordered => "(constant moved to the right)".into(),
        Cause::Unused => "(unused)".into(),
    }
}

/// Each change is a line of its own. Places at which a rule failed for one reason share a line.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Change(usize),
    Miss(String),
}

struct Remark {
    first: String,
    /// The next few places.
    others: Vec<String>,
    other_count: usize,
}

#[derive(Default)]
pub struct Explanation(IndexMap<Topic, Remark>);

impl Explanation {
    /// With no rule watched, every change is of interest.
    pub fn add(&mut self, run: &Run, watched: &[RuleId]) {
        for (function, result) in &run.functions {
            let wanted = |cause: &Cause| {
                watched.is_empty() || matches!(cause, Cause::Rule(rule) if watched.contains(rule))
            };
            let changes = result.changes.iter().filter(|(_, cause)| wanted(cause));
            let changes = changes.map(|&(id, cause)| (id, name(run.library, cause), false));
            let misses = result.misses.iter().map(|&(id, rule, miss)| {
                let loaded = &run.library[rule];
                let reason = miss.describe(|span| format!("`{}`", first_line(&loaded.file, span)));
                let reason = loaded.rule.assignment.qualify(&reason);
                (id, format!("{} did not fire, as {reason}", loaded.name()), true)
            });
            let mut lines: Vec<(InstId, String, bool)> = changes.chain(misses).collect();
            lines.sort_by_key(|&(id, ..)| id);
            for (id, what, is_miss) in lines {
                let code = first_line(run.file, function.instruction(id).span);
                let topic =
                    if is_miss { Topic::Miss(what.clone()) } else { Topic::Change(self.0.len()) };
                self.note(topic, run.place(function, id), &format!("{what}: {code}"));
            }
        }
    }

    fn note(&mut self, topic: Topic, place: String, text: &str) {
        if let Some(remark) = self.0.get_mut(&topic) {
            remark.other_count += 1;
            remark.others.extend((remark.other_count <= MAX_PLACES).then_some(place));
        } else {
            let first = format!("{place}: {text}");
            self.0.insert(topic, Remark { first, others: Vec::new(), other_count: 0 });
        }
    }

    pub fn text(&self, library: &Library, watched: &[RuleId]) -> String {
        if let (true, Some(&rule)) = (self.0.is_empty(), watched.first()) {
            let loaded = &library[rule];
            let root = first_line(&loaded.file, loaded.rule[loaded.rule.source.root].span);
            return format!(
                "{} did not fire, as no instruction that may change is like `{root}`\n",
                loaded.name()
            );
        }
        let mut text = String::new();
        for Remark { first, others, other_count } in self.0.values() {
            let _ = writeln!(text, "{first}");
            if *other_count > 0 {
                let rest = if *other_count > others.len() { ", ..." } else { "" };
                let _ =
                    writeln!(text, "    and at {other_count} more: {}{rest}", others.join(", "));
            }
        }
        text
    }
}

#[derive(Default)]
struct Tally {
    firings: usize,
    functions: usize,
    files: usize,
    first_place: String,
}

#[derive(Default)]
pub struct Statistics {
    tallies: BTreeMap<Cause, Tally>,
    functions: usize,
    changed: usize,
    before: usize,
    after: usize,
}

impl Statistics {
    pub fn add(&mut self, run: &Run) {
        // For each cause, the last function in which it was seen.
        let mut seen = BTreeMap::new();
        for (number, (function, result)) in run.functions.iter().enumerate() {
            for &(id, cause) in &result.changes {
                let cause = match cause {
                    Cause::Rule(rule) => Cause::Rule(run.library.written(rule)),
                    other => other,
                };
                let tally = self.tallies.entry(cause).or_insert_with(|| Tally {
                    first_place: run.place(function, id),
                    ..Tally::default()
                });
                let last = seen.insert(cause, number);
                tally.firings += 1;
                tally.functions += usize::from(last != Some(number));
                tally.files += usize::from(last.is_none());
            }
            self.functions += usize::from(!function.is_declaration());
            self.changed += usize::from(result.is_changed());
            self.before += result.before;
            self.after += result.after;
        }
    }

    pub fn text(&self, library: &Library, settings: &Settings) -> String {
        let mut tallies: Vec<_> = self.tallies.iter().collect();
        tallies.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.firings));
        let mut text = String::new();
        for (&cause, Tally { firings, functions, files, first_place }) in tallies {
            let _ = write!(text, "{firings:>7} {}", name(library, cause));
            if settings.places {
                let (functions, files) = (counted(*functions, "function"), counted(*files, "file"));
                let _ = write!(text, "  in {functions} of {files}, first at {first_place}");
            }
            text.push('\n');
        }
        let is_idle = |&id: &RuleId| {
            library.written(id) == id && !self.tallies.contains_key(&Cause::Rule(id))
        };
        let lists_idle_rules = !settings.rules.is_empty();
        for id in library.ids().filter(|_| lists_idle_rules).filter(is_idle) {
            let _ = writeln!(text, "never fired: {}", library[id].name());
        }
        let Statistics { changed, functions, before, after, .. } = self;
        text + &format!(
            "{changed} of {functions} functions changed; instructions: {before} before, {after} after\n"
        )
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn first_line(file: &SourceFile, span: Span) -> &str {
    file.slice(span).lines().next().unwrap_or_default()
}
