//! Where the target stands while the source is at some place, and what both hold there.

use std::rc::Rc;

use super::facts::{Claim, Path};
use super::graph::Node;
use super::memory::{Answer, Cell};
use crate::ir::Instruction;

const CHUNK: usize = 64;

/// A place in one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    /// Of the block, in the order of its function's [`Flow`](crate::semantics::Flow).
    pub position: usize,
    /// Zero at the block's door, where its phis have their values. Else one more than the index of
    /// the instruction that comes next.
    pub step: usize,
}

/// An instruction of either side, or a part of a private stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub usize);

/// Copies share what neither has changed, so that a branch and a join cost little in a large function.
#[derive(Clone, Default)]
pub struct Variables(Vec<Option<Rc<[Option<Node>; CHUNK]>>>);

impl Variables {
    fn chunk(&self, index: usize) -> Option<&Rc<[Option<Node>; CHUNK]>> {
        self.0.get(index)?.as_ref()
    }

    pub fn get(&self, Variable(index): Variable) -> Option<Node> {
        self.chunk(index / CHUNK)?[index % CHUNK]
    }

    pub fn set(&mut self, variable @ Variable(index): Variable, node: Option<Node>) {
        if self.get(variable) != node {
            self.0.resize(self.0.len().max(index / CHUNK + 1), None);
            let chunk = self.0[index / CHUNK].get_or_insert_with(|| Rc::new([None; CHUNK]));
            Rc::make_mut(chunk)[index % CHUNK] = node;
        }
    }

    pub fn differences(&self, other: &Variables) -> Vec<Variable> {
        let is_shared =
            |&at: &usize| self.chunk(at).map(Rc::as_ptr) == other.chunk(at).map(Rc::as_ptr);
        let chunks = (0..self.0.len().max(other.0.len())).filter(|at| !is_shared(at));
        let variables = chunks.flat_map(|at| at * CHUNK..(at + 1) * CHUNK).map(Variable);
        variables.filter(|&it| self.get(it) != other.get(it)).collect()
    }
}

/// What a proof may use, and what it may still decide.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub path: Path,
    /// The source's choices that nothing depends on yet, each with the path on which it was met.
    pub open_choices: Vec<(Node, Path)>,
}

impl Knowledge {
    pub fn without_choices(self) -> Knowledge {
        Knowledge { path: self.path, open_choices: Vec::new() }
    }
}

/// What the target has done ahead of the source. It is excused if the source does the same before
/// anything can be observed.
#[derive(Clone, Copy, PartialEq)]
pub enum Debt<'a> {
    Claim(Claim),
    Load(&'a Instruction, Node),
}

#[derive(Clone, Default)]
pub struct State<'a> {
    pub target: Point,
    pub values: Variables,
    pub known: Knowledge,
    /// The target's choices that the source has not made too.
    pub offered_choices: Vec<Node>,
    /// Memory is the same on both sides, but where one of these says otherwise.
    pub cells: Vec<Rc<Cell<'a>>>,
    pub answers: Vec<Rc<Answer<'a>>>,
    pub debts: Vec<Debt<'a>>,
    pub pace: Pace,
}

/// How the target has kept up with the source's loops.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    /// The source has begun an iteration, and the target has begun none since.
    pub may_iterate: bool,
    /// Whether the target has surely made a jump in the source's present iteration.
    pub has_moved: bool,
    /// In that time, it has surely been at this position or an earlier one.
    pub earliest: usize,
}

impl Pace {
    pub fn or(self, other: Pace) -> Pace {
        Pace {
            may_iterate: self.may_iterate || other.may_iterate,
            has_moved: self.has_moved && other.has_moved,
            earliest: self.earliest.max(other.earliest),
        }
    }
}
