//! A finite automaton over diagrams, and the search of its reachable states.

use rustc_hash::FxHashMap;

use crate::solve::bdd::{Bdd, Diagrams, Level};
use crate::solve::{Budget, Stop};

/// Operations on diagrams recurse once for each variable.
const MAX_VARIABLES: usize = 400;
/// Parts of the transition relation are joined while they stay under this many nodes.
const CLUSTER_NODES: usize = 400;

/// Where a variable goes in the order of the diagrams.
#[derive(Clone, Copy)]
pub enum Rank {
    /// What decides how the rest behaves: positions, widths and conditions.
    Control,
    Data,
}

/// A bit of state, which starts out false. Its next value is at the level after its own.
#[derive(Clone, Copy)]
pub struct Latch {
    pub level: Level,
    pub value: Bdd,
}

pub struct Machine<'a> {
    pub diagrams: Diagrams<'a>,
    counts: [Level; 2],
    inputs: Vec<Level>,
    latches: Vec<Level>,
    /// Values that are picked at the start and never change.
    guesses: Vec<Level>,
    /// What must hold of each step: the latches' next values, and constraints on the inputs.
    relation: Vec<Bdd>,
}

impl<'a> Machine<'a> {
    pub fn new(budget: &'a Budget) -> Machine<'a> {
        let [inputs, latches, guesses] = Default::default();
        Machine {
            diagrams: Diagrams::new(budget),
            counts: [0, 1 << 20],
            inputs,
            latches,
            guesses,
            relation: Vec::new(),
        }
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.inputs.len() + self.latches.len() + self.guesses.len() > MAX_VARIABLES {
            return Err(Stop::Memory);
        }
        self.diagrams.check()
    }

    fn level(&mut self, rank: Rank) -> Level {
        self.counts[rank as usize] += 2;
        self.counts[rank as usize]
    }

    /// A bit that is picked anew at each step.
    pub fn input(&mut self, rank: Rank) -> Bdd {
        let level = self.level(rank);
        self.inputs.push(level);
        self.diagrams.variable(level)
    }

    pub fn guess(&mut self) -> Bdd {
        let level = self.level(Rank::Control);
        self.guesses.push(level);
        self.diagrams.variable(level)
    }

    pub fn is_constant_in_time(&self, f: Bdd) -> bool {
        self.diagrams.support(f).0.iter().all(|level| self.guesses.contains(level))
    }

    pub fn latch(&mut self, rank: Rank) -> Latch {
        let level = self.level(rank);
        self.latches.push(level);
        Latch { level, value: self.diagrams.variable(level) }
    }

    pub fn set_next(&mut self, latch: Latch, next: Bdd) {
        let own = self.diagrams.variable(latch.level + 1);
        let same = self.diagrams.same(own, next);
        self.relation.push(same);
    }

    pub fn require(&mut self, condition: Bdd) {
        self.relation.push(condition);
    }

    /// The clusters of the relation, each with the variables that no later one mentions.
    fn schedule(&mut self) -> Vec<(Bdd, Bdd)> {
        let mut clusters = vec![Bdd::TRUE];
        for &part in &self.relation {
            let last = clusters.len() - 1;
            match self.diagrams.and(clusters[last], part) {
                joined if self.diagrams.support(joined).1 <= CLUSTER_NODES => {
                    clusters[last] = joined
                }
                _ => clusters.push(part),
            }
        }
        let mut last_use = FxHashMap::default();
        for (index, &cluster) in clusters.iter().enumerate() {
            last_use
                .extend(self.diagrams.support(cluster).0.into_iter().map(|level| (level, index)));
        }
        let with_hidden = |(index, cluster)| {
            let hidden = self.inputs.iter().chain(&self.latches);
            let hidden = hidden.filter(|level| last_use.get(*level).copied().unwrap_or(0) == index);
            (cluster, self.diagrams.cube(hidden.map(|&level| (level, true)).collect()))
        };
        clusters.into_iter().enumerate().map(with_hidden).collect()
    }

    /// A shortest run to an accepting state: for each state after the first, the levels of the
    /// latches that are set.
    pub fn shortest_run(&mut self, accepting: Bdd) -> Result<Option<Vec<Vec<Level>>>, Stop> {
        self.check()?;
        let schedule = self.schedule();
        let mut frontier =
            self.diagrams.cube(self.latches.iter().map(|&level| (level, false)).collect());
        let (mut reached, mut layers) = (frontier, Vec::new());
        loop {
            let found = self.diagrams.and(frontier, accepting);
            self.check()?;
            if frontier == Bdd::FALSE {
                return Ok(None);
            }
            if found != Bdd::FALSE {
                let run = self.trace_back(found, &layers);
                return self.check().map(|()| Some(run));
            }
            layers.push(frontier);
            for &(cluster, hidden) in &schedule {
                frontier = self.diagrams.and_exists(frontier, cluster, hidden);
            }
            frontier = self.diagrams.step_back(frontier);
            frontier = self.diagrams.and_not(frontier, reached);
            reached = self.diagrams.or(reached, frontier);
        }
    }

    fn trace_back(&mut self, mut states: Bdd, layers: &[Bdd]) -> Vec<Vec<Level>> {
        let mut run = Vec::new();
        for &layer in layers.iter().rev() {
            let set = self.diagrams.solution(states);
            let next = self.latches.iter().map(|level| (level + 1, set.contains(level)));
            let kept = self.guesses.iter().map(|level| (*level, set.contains(level)));
            let target = self.diagrams.cube(next.chain(kept).collect());
            states = self.diagrams.and(target, layer);
            for &part in &self.relation {
                states = self.diagrams.and(states, part);
            }
            run.push(set);
        }
        run.reverse();
        run
    }
}
