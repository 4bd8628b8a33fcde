//! A function with nested control flow, whose names are variables that may be assigned again.

use std::ops::Range;

use crate::oracle::program::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Step(Step),
    /// Assigns the second to the first.
    Set(Operand, Operand),
    /// Has an `Else` and an `End`.
    If(Operand),
    Else,
    /// The lines up to its `End` can be left by `Leave`.
    Scope,
    /// Repeats the lines up to its `End`.
    Loop {
        must_progress: bool,
    },
    End,
    /// If the condition has the value `when`, leaves the innermost scope and `skipped` more.
    Leave {
        condition: Operand,
        when: bool,
        skipped: usize,
    },
    /// Begins a new block.
    Split,
}

pub const TRUE: Operand = Operand::Int(I1, 1);

pub fn int(ty: Type, value: i64) -> Operand {
    Operand::Int(ty, value as u64 & ty.mask())
}

pub fn plain(kind: Arithmetic, left: Operand, right: Operand) -> Op {
    Op::Arithmetic { kind, nuw: false, nsw: false, left, right }
}

pub fn assign(variable: Operand, op: Op) -> Line {
    let Operand::Local(ty, name) = variable else { panic!("{variable:?} is no variable") };
    Line::Step(Step { name, ty: Some(ty), op })
}

pub fn load(variable: Operand, from: Operand) -> Line {
    assign(variable, Op::Load { from, align: 1, metadata: Vec::new() })
}

pub fn effect(op: Op) -> Line {
    Line::Step(Step { name: 0, ty: None, op })
}

pub fn store(value: Operand, to: Operand) -> Line {
    effect(Op::Store { value, to, align: 1 })
}

impl Line {
    pub fn assigned(&self) -> Option<Operand> {
        match self {
            Line::Step(step) => step.result(),
            Line::Set(variable, _) => Some(*variable),
            _ => None,
        }
    }

    pub fn op(&self) -> Option<&Op> {
        if let Line::Step(step) = self { Some(&step.op) } else { None }
    }

    pub fn condition(&mut self) -> Option<&mut Operand> {
        match self {
            Line::If(condition) | Line::Leave { condition, .. } => Some(condition),
            _ => None,
        }
    }

    pub fn is_leave(&self) -> bool {
        matches!(self, Line::Leave { .. })
    }
}

#[derive(Clone)]
pub struct Sketch {
    /// All but the steps.
    pub module: Module,
    pub lines: Vec<Line>,
    /// No variable has this name or a later one.
    pub names: Name,
    /// Values leave a scope through phis, as in LCSSA form.
    pub closed: bool,
}

impl Sketch {
    pub fn variable(&mut self, ty: Type) -> Operand {
        self.names += 1;
        Operand::Local(ty, self.names - 1)
    }

    pub fn insert(&mut self, at: usize, lines: impl IntoIterator<Item = Line>) {
        self.lines.splice(at..at, lines);
    }

    /// The lines between the one at this position and its `End`.
    pub fn inside(&self, opening: usize) -> Range<usize> {
        let mut depth = 0;
        let closes = |line: &Line| {
            depth += i32::from(matches!(line, Line::If(_) | Line::Scope | Line::Loop { .. }));
            depth -= i32::from(*line == Line::End);
            depth == 0
        };
        opening + 1..opening + self.lines[opening..].iter().position(closes).unwrap()
    }

    /// The position of the innermost `Scope` around this one.
    pub fn scope_of(&self, at: usize) -> Option<usize> {
        (0..at).rfind(|&start| self.lines[start] == Line::Scope && self.inside(start).contains(&at))
    }

    /// The positions in this range that are in no `If`, `Scope` or `Loop` within it.
    pub fn outermost(&self, range: Range<usize>) -> Vec<usize> {
        let next = |&at: &usize| match self.lines.get(at)? {
            Line::If(_) | Line::Scope | Line::Loop { .. } => Some(self.inside(at).end + 1),
            _ => Some(at + 1),
        };
        std::iter::successors(Some(range.start), next).take_while(|at| *at < range.end).collect()
    }
}
