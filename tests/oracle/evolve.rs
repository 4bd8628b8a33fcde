//! The search for a difference that needs a rare world, as a fuzzer would go about it.
//!
//! It keeps one world for each way in which the two runs have gone, and varies most often those
//! in which the source came furthest. Only a run of the target that no run of the source matches
//! counts: a comparison that the oracle cannot finish is no finding here.

use std::collections::HashMap;

use fastrand::Rng;

use super::doubt::Reading;
use super::machine::Stop;
use super::outcome::Outcome;
use super::program::Pair;
use super::refine::{Comparison, Finding, Search, compare, witness};
use super::trace::{Clue, TELLING_STEPS};
use super::world::{Ingredients, World, one_in};

/// The population is given up after this many worlds, since it may have gone astray.
const WORLDS_PER_POPULATION: usize = 20_000;
/// This many worlds at its start are drawn, and not varied.
const FOUNDERS: usize = 300;

/// How near a world comes to showing a difference. The fields are in order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Progress {
    source_is_defined: bool,
    source_steps: usize,
    /// The source's first run did not settle the matter.
    source_had_to_choose: bool,
}

/// How the runs in a world went, under the reading that took them furthest.
#[derive(Default)]
struct Course {
    progress: Progress,
    shapes: [u64; 2],
    clues: Vec<Clue>,
}

#[derive(Default)]
struct Population<'a> {
    members: Vec<(World<'a>, Course)>,
    positions: HashMap<(Progress, [u64; 2]), usize>,
}

pub fn evolve(pair: &Pair, search: &Search) -> Finding {
    let ingredients = Ingredients::new(pair, &search.suggested);
    let mut rng = Rng::with_seed(!search.seed);
    let (mut population, mut finding) = (Population::default(), Finding::Refines);
    let mut limit = search.worlds;
    for tried in 0..search.worlds {
        if tried >= limit {
            break;
        }
        if tried % WORLDS_PER_POPULATION == 0 {
            population = Population::default();
        }
        let world = match population.choose(&mut rng) {
            Some((world, course)) if tried % WORLDS_PER_POPULATION >= FOUNDERS => {
                world.vary(&course.clues, &mut rng)
            }
            _ => founder(&ingredients, &mut rng),
        };
        let Some(world) = world else { continue };
        match try_world(&world) {
            (Finding::Refines, course) => population.add(world, course),
            (Finding::Either, course) => {
                finding = Finding::Either;
                limit = limit.min(tried + search.worlds_if_either.unwrap_or(limit));
                population.add(world, course);
            }
            (difference, _) => return difference,
        }
    }
    finding
}

fn founder<'a>(ingredients: &'a Ingredients, rng: &mut Rng) -> Option<World<'a>> {
    let mut world = World::draw(ingredients, rng);
    world.leaves_clues = true;
    if world.doubtful {
        return None;
    }
    if rng.bool() { world.as_suggested(rng) } else { Some(world) }
}

fn try_world(world: &World) -> (Finding, Course) {
    let (mut best, mut certain, mut first_reason) = (Course::default(), true, None);
    Reading::for_each(|reading| {
        let (mut course, mut runs) = (Course::default(), 0);
        let comparison = compare(world, reading, |source, target| {
            runs += 1;
            course = Course::new(source, target, runs > 1);
        });
        if course.progress > best.progress || best.clues.is_empty() {
            best = course;
        }
        match comparison {
            Comparison::Unmatched(reason) => first_reason = first_reason.or(Some(reason)),
            Comparison::Matched | Comparison::Open => certain = false,
        }
        certain || first_reason.is_none()
    });
    let finding = match first_reason {
        Some(reason) if certain => Finding::Differs { reason, witness: witness(world) },
        Some(_) => Finding::Either,
        None => Finding::Refines,
    };
    (finding, best)
}

impl Course {
    fn new(source: &Outcome, target: &Outcome, source_had_to_choose: bool) -> Course {
        let source_is_defined = matches!(source.stop, None | Some(Stop::Unwinds | Stop::Hangs));
        let source_steps = source.trace.steps.min(TELLING_STEPS);
        Course {
            progress: Progress { source_is_defined, source_steps, source_had_to_choose },
            shapes: [source.trace.shape, target.trace.shape],
            clues: [&target.trace.clues[..], &source.trace.clues].concat(),
        }
    }
}

impl<'a> Population<'a> {
    /// The newer of two like worlds stays, so that changes add up before they show.
    fn add(&mut self, world: World<'a>, course: Course) {
        let end = self.members.len();
        let position = *self.positions.entry((course.progress, course.shapes)).or_insert(end);
        match self.members.get_mut(position) {
            Some(member) => *member = (world, course),
            None => self.members.push((world, course)),
        }
    }

    fn choose(&self, rng: &mut Rng) -> Option<&(World<'a>, Course)> {
        let rivals = if one_in(rng, 4) { 1 } else { 6 };
        let drawn = (0..rivals).filter_map(|_| rng.choice(&self.members));
        drawn.max_by_key(|(_, course)| course.progress)
    }
}
