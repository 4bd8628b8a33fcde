//! Where the target stands while the source is at some place, and what both hold there.

use std::rc::Rc;

use super::facts::{Claim, Path};
use super::graph::Node;
use super::memory::{Answer, Cell};
use crate::ir::Instruction;

const FANOUT: usize = 32;

/// A place in one function.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    /// Of the block, in the order of its function's [`Flow`](crate::semantics::Flow).
    pub position: usize,
    /// Zero at the block's door, where its phis have their values. Else one more than the index of
    /// the instruction that comes next.
    pub step: usize,
}

/// An instruction of either side, or a part of a private stack slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub usize);

/// Copies share what neither has changed, so that a branch and a join cost little in a large function.
#[derive(Clone, Default)]
pub struct Variables(Vec<Option<Page>>);

type Page = Rc<[Option<Line>; FANOUT]>;
type Line = Rc<[Option<Node>; FANOUT]>;

impl Variables {
    fn page(&self, index: usize) -> Option<&Page> {
        self.0.get(index)?.as_ref()
    }

    fn line(&self, index: usize) -> Option<&Line> {
        self.page(index / FANOUT)?[index % FANOUT].as_ref()
    }

    pub fn get(&self, Variable(index): Variable) -> Option<Node> {
        self.line(index / FANOUT)?[index % FANOUT]
    }

    pub fn set(&mut self, variable @ Variable(index): Variable, node: Option<Node>) {
        if self.get(variable) != node {
            let (page, line) = (index / FANOUT / FANOUT, index / FANOUT % FANOUT);
            self.0.resize(self.0.len().max(page + 1), None);
            let lines = Rc::make_mut(self.0[page].get_or_insert_default());
            Rc::make_mut(lines[line].get_or_insert_default())[index % FANOUT] = node;
        }
    }

    pub fn differences(&self, other: &Variables) -> Vec<Variable> {
        let parts = |whole: usize| whole * FANOUT..(whole + 1) * FANOUT;
        (0..self.0.len().max(other.0.len()))
            .filter(|&at| self.page(at).map(Rc::as_ptr) != other.page(at).map(Rc::as_ptr))
            .flat_map(parts)
            .filter(|&at| self.line(at).map(Rc::as_ptr) != other.line(at).map(Rc::as_ptr))
            .flat_map(parts)
            .map(Variable)
            .filter(|&it| self.get(it) != other.get(it))
            .collect()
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
