//! The choices of a run: the value of a `freeze`, the address of a block, whether `malloc` fails.
//!
//! Any one run of the target must be matched, so its choices are drawn at random. For the source
//! all of them are enumerated. That gives the source no foresight of a call's answer: the callee is
//! a fixed program, which answers to whatever was chosen.

use fastrand::Rng;

/// What a run chose. The source tries the target's choices first.
#[derive(Clone, Debug, Default)]
pub struct Chosen {
    pub addresses: Vec<u64>,
    pub bytes: Vec<u64>,
    pub malloc_failures: Vec<bool>,
}

pub enum Chooser<'a> {
    Target(Rng),
    Source { path: &'a mut Path, target: &'a Chosen },
}

impl Chooser<'_> {
    pub fn index(&mut self, options: usize) -> usize {
        match self {
            Chooser::Target(rng) => rng.usize(..options),
            Chooser::Source { path, .. } => path.next(options),
        }
    }
}

/// A position in the depth-first enumeration of a tree of choices.
#[derive(Default)]
pub struct Path {
    /// The option taken at each choice, and how many there are.
    turns: Vec<(usize, usize)>,
    depth: usize,
}

impl Path {
    fn next(&mut self, options: usize) -> usize {
        if self.depth == self.turns.len() {
            self.turns.push((0, options));
        }
        self.depth += 1;
        self.turns[self.depth - 1].0
    }

    /// Moves on to the next run, if there is one.
    pub fn advance(&mut self) -> bool {
        self.depth = 0;
        while let Some((taken, options)) = self.turns.pop() {
            if taken + 1 < options {
                self.turns.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}
