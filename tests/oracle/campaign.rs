//! Runs `tv` on generated pairs, a batch at a time, and sets its verdicts against the oracle's.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use serde_json::{Value, json};

use super::evolve::evolve;
use super::generate::Generator;
use super::print;
use super::program::{Callee, Definition, Pair};
use super::refine::{Finding, Search, search};
use super::suggestion::Suggestions;

const BATCH: usize = 100;
/// The counts so far are printed after every so many pairs, for a run that is stopped early.
const PROGRESS: usize = 2000;
/// How many worlds a proof is tried in.
pub const WORLDS: usize = 250;
/// How many are drawn for a refutation.
const WIDE_WORLDS: usize = 40_000;
/// How many more are evolved before it is called false.
const EVOLVED_WORLDS: usize = 400_000;
/// How many are tried before a refutation is put down to a doubt.
const DOUBTFUL_WORLDS: usize = 500;

/// Makes a pair.
pub type Draw<'a> = &'a (dyn Fn(&mut Generator) -> Pair + Sync);

pub struct Campaign<'a> {
    pub binary: PathBuf,
    pub draw: Draw<'a>,
    pub pairs: usize,
    pub seed: u64,
    /// For each pair.
    pub timeout: Duration,
}

pub struct Disagreement {
    pub kind: String,
    /// The pair as one file or two. The first begins with the evidence, as a comment.
    pub files: Vec<String>,
}

#[derive(Default)]
pub struct Counts {
    pub pairs: usize,
    pub proved: usize,
    pub refuted: usize,
    pub undecided: usize,
    /// Decided pairs that may be right or wrong, for all that the oracle can say.
    pub either: usize,
    pub disagreements: BTreeMap<String, usize>,
    pub oracle_time: Duration,
}

/// Distinct pairs, the same ones for the same seed.
struct Batches {
    generator: Generator,
    hashes: HashSet<u64>,
    total: usize,
}

impl Batches {
    fn next(&mut self, draw: Draw) -> Option<Vec<Pair>> {
        let mut batch = Vec::new();
        while batch.len() < BATCH && self.hashes.len() < self.total {
            let pair = draw(&mut self.generator);
            if self.hashes.insert(fingerprint(&pair)) {
                batch.push(pair);
            }
        }
        (!batch.is_empty()).then_some(batch)
    }
}

fn fingerprint(pair: &Pair) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&pair.source, &pair.target).hash(&mut hasher);
    hasher.finish()
}

enum Judgement {
    Agreed,
    Either,
    Fault { kind: String, evidence: String },
}

impl Campaign<'_> {
    pub fn run(&self, report: impl FnMut(Disagreement) + Send) -> Counts {
        let (generator, hashes) = (Generator::new(self.seed), HashSet::new());
        let batches = Mutex::new(Batches { generator, hashes, total: self.pairs });
        let results = Mutex::new((Counts::default(), report));
        let next_batch = || batches.lock().unwrap().next(self.draw);
        let work = || {
            while let Some(batch) = next_batch() {
                let (two, one): (Vec<Pair>, _) =
                    batch.into_iter().partition(Pair::needs_two_modules);
                let answers = [self.ask(&one), self.ask(&two)].concat();
                for (pair, answer) in one.into_iter().chain(two).zip(answers) {
                    let start = Instant::now();
                    let judgement = judge(&pair, &answer);
                    let oracle_time = start.elapsed();
                    let (counts, report) = &mut *results.lock().unwrap();
                    counts.add(&answer, &judgement, oracle_time);
                    if let Judgement::Fault { kind, evidence } = judgement {
                        report(Disagreement::new(pair, kind, &evidence));
                    }
                    if counts.pairs % PROGRESS == 0 && counts.pairs < self.pairs {
                        println!("so far, {}", counts.summary());
                    }
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
                scope.spawn(work);
            }
        });
        results.into_inner().unwrap().0
    }

    /// The JSON result of `tv` for each pair. A pair that gets none has the verdict `crash`.
    fn ask(&self, pairs: &[Pair]) -> Vec<Value> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(&self.binary);
        command.args(["tv", "--format", "json", "--jobs", "1", "--timeout"]);
        command.arg(self.timeout.as_secs_f64().to_string());
        for (text, name) in print::files(pairs).iter().zip(["source.ll", "target.ll"]) {
            fs::write(folder.path().join(name), text).unwrap();
            command.arg(folder.path().join(name));
        }
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let answer = |number: usize| {
            let names = [format!("src_{number}"), format!("f_{number}")];
            let mut results = report["results"].as_array()?.iter();
            results.find(|result| names.iter().any(|name| result["name"] == **name)).cloned()
        };
        match (0..pairs.len()).map(answer).collect() {
            Some(answers) => answers,
            None if pairs.len() > 1 => {
                pairs.chunks(pairs.len().div_ceil(2)).flat_map(|half| self.ask(half)).collect()
            }
            None => {
                let reason =
                    format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
                vec![json!({"verdict": "crash", "reason": reason})]
            }
        }
    }
}

fn judge(pair: &Pair, answer: &Value) -> Judgement {
    let fault = |fault: &str, reason: &str, evidence: String| {
        let defined = |callee: &Callee| callee.definition != Definition::Elsewhere;
        let setting = if pair.source.callees.iter().any(defined) { ".defined-callee" } else { "" };
        let kind = format!("{fault}{setting}.{}.{reason}", pair.changes.join("+"));
        Judgement::Fault { kind, evidence }
    };
    // Each pair gets worlds of its own, so that no blind spot is common to all.
    let seed = fingerprint(pair);
    match answer["verdict"].as_str().unwrap_or_default() {
        "proved" => match search(pair, &Search { seed, worlds: WORLDS, ..Search::default() }) {
            Finding::Refines => Judgement::Agreed,
            Finding::Either => Judgement::Either,
            Finding::Differs { reason, witness } => fault("wrong-proof", reason, witness),
        },
        "refuted" => match confirm(pair, &answer["counterexample"], seed) {
            Finding::Differs { .. } => Judgement::Agreed,
            Finding::Either => Judgement::Either,
            Finding::Refines => {
                let counterexample = &answer["counterexample"];
                let worlds = WIDE_WORLDS + EVOLVED_WORLDS;
                let evidence = format!("no difference in {worlds} worlds\n{counterexample}");
                fault(
                    "false-refutation",
                    counterexample["kind"].as_str().unwrap_or_default(),
                    evidence,
                )
            }
        },
        "bounded" | "unknown" | "unsupported" => Judgement::Agreed,
        verdict => fault("no-verdict", verdict, answer["reason"].to_string()),
    }
}

/// Looks long for the difference that a counterexample claims.
fn confirm(pair: &Pair, counterexample: &Value, seed: u64) -> Finding {
    let wide = Search {
        seed,
        worlds: WIDE_WORLDS,
        worlds_if_either: Some(DOUBTFUL_WORLDS),
        suggested: Suggestions::from(counterexample),
        suspect_undef: counterexample["inputs"].to_string().contains("undef"),
    };
    match search(pair, &wide) {
        Finding::Refines => evolve(pair, &Search { worlds: EVOLVED_WORLDS, ..wide }),
        finding => finding,
    }
}

impl Disagreement {
    fn new(pair: Pair, kind: String, evidence: &str) -> Disagreement {
        let heading = format!("{kind}\n{evidence}");
        let comment: String = heading.lines().map(|line| format!("; {line}\n")).collect();
        let mut files = print::files(&[pair]);
        files[0].insert_str(0, &comment);
        Disagreement { kind, files }
    }
}

impl Counts {
    fn add(&mut self, answer: &Value, judgement: &Judgement, oracle_time: Duration) {
        self.pairs += 1;
        self.oracle_time += oracle_time;
        *match answer["verdict"].as_str() {
            Some("proved") => &mut self.proved,
            Some("refuted") => &mut self.refuted,
            _ => &mut self.undecided,
        } += 1;
        match judgement {
            Judgement::Agreed => {}
            Judgement::Either => self.either += 1,
            Judgement::Fault { kind, .. } => {
                *self.disagreements.entry(kind.clone()).or_default() += 1
            }
        }
    }

    fn summary(&self) -> String {
        let Counts { pairs, proved, refuted, undecided, either, disagreements, oracle_time } = self;
        format!(
            "{pairs} pairs: {proved} proved, {refuted} refuted, {undecided} undecided; \
             {either} either, {} disagreements; the oracle took {oracle_time:.1?}",
            disagreements.values().sum::<usize>()
        )
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        self.disagreements.iter().try_for_each(|(kind, count)| writeln!(f, "{count:6} {kind}"))
    }
}
