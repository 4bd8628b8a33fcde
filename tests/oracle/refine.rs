//! Refinement: in each world, each run of the target must be allowed by some run of the source.

use fastrand::Rng;

use super::attribute::Attribute;
use super::choice::{Chooser, Path};
use super::doubt::Reading;
use super::machine::{Machine, Stop};
use super::outcome::Outcome;
use super::program::{Module, Pair};
use super::suggestion::Suggestions;
use super::world::{Ingredients, World};

/// The source gets this many runs to match one of the target.
const SOURCE_RUNS: usize = 3000;
/// And this many steps in all of them.
const SOURCE_STEPS: usize = 100_000;

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// No reading of the Language Reference gives a difference in any world that was tried.
    Refines,
    /// Some reading gives one, or the oracle cannot exclude one.
    Either,
    Differs {
        reason: &'static str,
        witness: String,
    },
}

/// How hard to look.
#[derive(Default)]
pub struct Search {
    pub seed: u64,
    pub worlds: usize,
    /// Look also for differences that only some readings give, and when one is known, give up on
    /// a certain one after this many worlds.
    pub worlds_if_either: Option<usize>,
    pub suggested: Suggestions,
    /// Computing with an undef argument is beyond the oracle. Take that as a possible difference.
    pub suspect_undef: bool,
}

/// How one run of the target compares under one reading.
pub enum Comparison {
    Matched,
    Open,
    Unmatched(&'static str),
}

pub fn search(pair: &Pair, search: &Search) -> Finding {
    let ingredients = Ingredients::new(pair, &search.suggested);
    let mut rng = Rng::with_seed(search.seed);
    let mut finding = Finding::Refines;
    for tried in 0..search.worlds {
        let either = finding == Finding::Either;
        if either && search.worlds_if_either.is_some_and(|limit| tried >= limit) {
            break;
        }
        let world = World::draw(&ingredients, &mut rng);
        let has_undef = world.arguments.iter().any(|argument| argument.is_undef());
        let thorough = search.worlds_if_either.is_some() && !either;
        let (mut certain, mut possible, mut first_reason) = (!world.doubtful, false, None);
        Reading::for_each(|reading| {
            match compare(&world, reading, |_, _| {}) {
                Comparison::Matched => certain = false,
                Comparison::Open => {
                    certain = false;
                    possible |= !has_undef || search.suspect_undef;
                }
                Comparison::Unmatched(reason) => {
                    possible = true;
                    first_reason.get_or_insert(reason);
                }
            }
            certain || (thorough && !possible)
        });
        match first_reason {
            Some(reason) if certain => {
                return Finding::Differs { reason, witness: witness(&world) };
            }
            _ if possible => finding = Finding::Either,
            _ => {}
        }
    }
    finding
}

/// Whether a short search finds a run without undefined behaviour that reaches the `ret`, and
/// takes at least this many steps.
pub fn is_sometimes_defined(module: &Module, steps: usize) -> bool {
    let pair = Pair { source: module.clone(), target: module.clone(), changes: Vec::new() };
    let nothing = Suggestions::default();
    let (ingredients, mut rng) = (Ingredients::new(&pair, &nothing), Rng::with_seed(0));
    (0..20).any(|_| {
        let world = World::draw(&ingredients, &mut rng);
        let outcome = run_target(&world, &Reading::default(), false);
        outcome.stop.is_none() && outcome.trace.steps >= steps
    })
}

fn run(module: &Module, world: &World, reading: &Reading, chooser: Chooser, tell: bool) -> Outcome {
    let mut machine = Machine::new(module, world, reading, chooser);
    machine.story = tell.then(Vec::new);
    machine.outcome()
}

fn run_target(world: &World, reading: &Reading, tell: bool) -> Outcome {
    let (pair, chooser) = (world.ingredients.pair, Chooser::Target(Rng::with_seed(world.seed)));
    let mut outcome = run(&pair.target, world, reading, chooser, tell);
    // Callers pass the arguments as the source expects them.
    let by_value = |list: &Vec<Attribute>| list.contains(&Attribute::ByVal);
    let [source, target] = [&pair.source, &pair.target]
        .map(|m| m.signature.attributes.parameters.iter().map(by_value));
    if !source.eq(target) {
        outcome.stop = Some(Stop::Undefined("abi"));
    }
    outcome
}

/// `watch` is shown each run of the source, and that of the target.
pub fn compare(
    world: &World,
    reading: &Reading,
    mut watch: impl FnMut(&Outcome, &Outcome),
) -> Comparison {
    let target = run_target(world, reading, false);
    if target.stop == Some(Stop::Impossible) {
        return Comparison::Matched;
    }
    let (mut path, mut reason, mut exact) = (Path::default(), None, true);
    let (mut steps, unfinished) = (0, target.stop == Some(Stop::Unfinished));
    for _ in 0..SOURCE_RUNS {
        let chooser = Chooser::Source { path: &mut path, target: &target.chosen };
        let source = run(&world.ingredients.pair.source, world, reading, chooser, false);
        watch(&source, &target);
        match source.stop {
            Some(Stop::Undefined(_)) => return Comparison::Matched,
            Some(Stop::Impossible) => {}
            Some(Stop::Intractable) => exact = false,
            // A world in which neither side gets anywhere says nothing.
            Some(Stop::Unfinished) if unfinished => return Comparison::Matched,
            stop if unfinished || stop == Some(Stop::Unfinished) => return Comparison::Open,
            _ => match source.difference(&target, reading) {
                None if target.approximate => return Comparison::Open,
                None => return Comparison::Matched,
                Some(difference) => {
                    exact &= !source.approximate;
                    reason.get_or_insert(difference);
                }
            },
        }
        if !path.advance() {
            return reason.filter(|_| exact).map_or(Comparison::Open, Comparison::Unmatched);
        }
        steps += source.trace.steps;
        if steps > SOURCE_STEPS {
            break;
        }
    }
    Comparison::Open
}

pub fn witness(world: &World) -> String {
    let reading = Reading::default();
    let target = run_target(world, &reading, true);
    let chooser = Chooser::Source { path: &mut Path::default(), target: &target.chosen };
    let source = run(&world.ingredients.pair.source, world, &reading, chooser, true);
    let (source, target) = (source.describe(&target), target.describe(&source));
    format!("{world}source, with its first choices:\n{source}target:\n{target}")
}
