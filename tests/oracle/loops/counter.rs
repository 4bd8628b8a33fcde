//! Changes to a loop's counters and to the tests on them.

use std::ops::Range;

use super::mutate::after;
use super::sketch::*;
use crate::oracle::generate::Generator;
use crate::oracle::program::*;

/// The integer variable that this line advances by a constant, and by how much.
fn advance(line: &Line) -> Option<(Operand, i64)> {
    match *line.op()? {
        Op::Arithmetic { kind: Arithmetic::Add, left, right: Operand::Int(ty, by), .. } => {
            (line.assigned() == Some(left)).then_some((left, ty.signed(by)))
        }
        _ => None,
    }
}

/// What this line compares the counter with.
fn bound(line: &Line, counter: Operand) -> Option<Operand> {
    let Op::Compare(_, a, b) = *line.op()? else { return None };
    (a == counter).then_some(b).or((b == counter).then_some(a))
}

impl Generator {
    pub fn predicate(&mut self) -> Predicate {
        use Predicate::*;
        self.pick(&[Eq, Ne, Ne, Ult, Ult, Ule, Slt, Sle])
    }

    fn counter(&mut self, sketch: &Sketch, body: &Range<usize>) -> Option<Operand> {
        let at = self.line(sketch, body.clone(), |line| advance(line).is_some())?;
        sketch.lines[at].assigned()
    }

    /// A counter, and what the loop compares it with.
    fn bounded(&mut self, sketch: &Sketch, body: &Range<usize>) -> Option<(Operand, Operand)> {
        let counter = self.counter(sketch, body)?;
        Some((counter, sketch.lines[body.clone()].iter().find_map(|line| bound(line, counter))?))
    }
}

/// Leaves on, or assumes, a fact about the counter. If that is wrong, it often shows only late.
pub fn add_exit(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let (counter, bound) = g.bounded(sketch, &body)?;
    let constant = int(counter.ty(), g.pick(&[0, 5, 11, 13, 37, 101, 127, -128, -1]));
    let (condition, other) = (sketch.variable(I1), g.pick(&[constant, constant, bound]));
    let test = assign(condition, Op::Compare(g.predicate(), counter, other));
    let (change, line) = match g.one_in(3) {
        true => ("assume", effect(Op::Assume(condition))),
        false => ("add-exit", Line::Leave { condition, when: false, skipped: 0 }),
    };
    sketch.insert(g.rng.usize(body), [test, line]);
    Some(change.into())
}

/// Changes a start, a stride or a bound a little.
pub fn change_constant(
    g: &mut Generator,
    sketch: &mut Sketch,
    body: Range<usize>,
) -> Option<String> {
    let counter = g.counter(sketch, &body)?;
    let concerns = |line: &Line| line.assigned() == Some(counter) || bound(line, counter).is_some();
    let at = g.line(sketch, 0..body.end, concerns)?;
    let operands = match &mut sketch.lines[at] {
        Line::Step(step) => step.op.operands_mut(),
        Line::Set(_, start) => vec![start],
        _ => return None,
    };
    let constant = operands.into_iter().find(|operand| matches!(operand, Operand::Int(..)))?;
    let Operand::Int(ty, value) = *constant else { return None };
    *constant = int(ty, ty.signed(value).wrapping_add(g.pick(&[1, -1, 2])));
    Some("constant".into())
}

pub fn change_flag(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let at = g.line(sketch, body, |line| match line.op() {
        Some(Op::Arithmetic { kind, .. }) => kind.may_wrap(),
        op => matches!(op, Some(Op::Offset { .. })),
    })?;
    let Line::Step(step) = &mut sketch.lines[at] else { return None };
    let (name, flag) = match &mut step.op {
        Op::Arithmetic { nuw, .. } if g.one_in(2) => ("nuw", nuw),
        Op::Arithmetic { nsw, .. } => ("nsw", nsw),
        Op::Offset { inbounds, .. } => ("inbounds", inbounds),
        _ => return None,
    };
    *flag ^= true;
    Some(format!("{}-{name}", if *flag { "gains" } else { "drops" }))
}

/// Takes another predicate, or turns `a <= b` into `a < b + 1` and the like.
pub fn change_test(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    use Predicate::*;
    let compares =
        |l: &Line| matches!(l.op(), Some(Op::Compare(_, a, _)) if a.ty() != Type::Pointer);
    let at = g.line(sketch, body, compares)?;
    let (result, line) = (sketch.lines[at].assigned()?, sketch.lines[at].clone());
    let Op::Compare(old, a, b) = *line.op()? else { return None };
    if g.one_in(3) {
        let (new, by) = match old {
            Ule => (g.pick(&[Ult, Ne]), 1),
            Sle => (g.pick(&[Slt, Ne]), 1),
            Slt => (Sle, -1),
            _ => (Ule, -1),
        };
        let moved = sketch.variable(b.ty());
        let shift = assign(moved, plain(Arithmetic::Add, b, int(b.ty(), by)));
        sketch.lines.splice(at..=at, [shift, assign(result, Op::Compare(new, a, moved))]);
        return Some("shift-test".into());
    }
    sketch.lines[at] = assign(result, Op::Compare(g.pick(&[Ne, Ne, Ult, Ult, Slt, Ule]), a, b));
    Some("predicate".into())
}

/// How a second counter follows from the first.
#[derive(Clone, Copy, Debug)]
enum Form {
    Widened,
    SignExtended,
    Reversed,
    Shifted,
    Scaled,
    Pointer,
}

/// Adds a second counter, and moves to it the tests and the addresses that use the first.
pub fn rewrite(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    use {Arithmetic::*, Form::*};
    let (old, limit) = g.bounded(sketch, &body)?;
    let indexed = |line: &Line| match *line.op()? {
        Op::Offset { base, bytes, .. } if bytes == old => Some(base),
        _ => None,
    };
    let base = sketch.lines[body].iter().find_map(indexed).filter(|_| !g.one_in(3));
    let form =
        base.map_or(g.pick(&[Widened, SignExtended, Reversed, Shifted, Scaled]), |_| Pointer);
    let (number, wide) =
        (g.pick(&[1, 2, 3]), if old.ty().size() > 1 { I64 } else { Type::Int(16) });
    let (ty, factor) = match form {
        Widened | SignExtended => (wide, 1),
        Reversed => (old.ty(), -1),
        Shifted => (old.ty(), 1),
        Scaled => (old.ty(), number),
        Pointer => (Type::Pointer, 1),
    };
    (old.ty() != I64).then_some(())?;
    let derive = |value: Operand| match form {
        Widened => Op::Cast(value),
        SignExtended => Op::SignExtend(value),
        Reversed => plain(Sub, limit, value),
        Shifted => plain(Add, value, int(ty, number)),
        Scaled => plain(Mul, value, int(ty, number)),
        Pointer => Op::Offset { inbounds: false, base: base.unwrap(), bytes: value },
    };
    let [new, new_limit] = [ty; 2].map(|ty| sketch.variable(ty));
    let [flag, nsw, replaces] = [4, 4, 2].map(|odds| g.one_in(odds));
    let by_equality = g.one_in(2) || ty == Type::Pointer;
    for line in std::mem::take(&mut sketch.lines) {
        let lines = match (advance(&line), line.op(), line.assigned()) {
            (Some((counter, by)), ..) if counter == old && ty == Type::Pointer => {
                let op = Op::Offset { inbounds: flag, base: new, bytes: int(I64, by) };
                vec![line, assign(new, op)]
            }
            (Some((counter, by)), ..) if counter == old => {
                let right = int(ty, by * factor);
                let step =
                    assign(new, Op::Arithmetic { kind: Add, nuw: flag, nsw, left: new, right });
                match form {
                    Widened | SignExtended if replaces => vec![step, assign(old, Op::Cast(new))],
                    Reversed if replaces => vec![step, assign(old, derive(new))],
                    _ => vec![line, step],
                }
            }
            (.., Some(result)) if result == old => vec![line, assign(new, derive(old))],
            (.., Some(result)) if base.is_some() && indexed(&line) == base => {
                vec![Line::Set(result, new)]
            }
            (_, Some(&Op::Compare(predicate, a, _)), Some(result))
                if bound(&line, old) == Some(limit) && (base.is_none() || replaces) =>
            {
                let (a, b) =
                    if (a == old) == (factor > 0) { (new, new_limit) } else { (new_limit, new) };
                let test = Op::Compare(if by_equality { Predicate::Ne } else { predicate }, a, b);
                vec![assign(new_limit, derive(limit)), assign(result, test)]
            }
            _ => vec![line],
        };
        sketch.lines.extend(lines);
    }
    Some(format!("counter-{form:?}").to_lowercase())
}

/// After the loop, takes the counter to have reached its bound.
pub fn use_final_value(
    g: &mut Generator,
    sketch: &mut Sketch,
    body: Range<usize>,
) -> Option<String> {
    let (counter, bound) = g.bounded(sketch, &body)?;
    let kind = g.pick(&[Arithmetic::Umax, Arithmetic::Umax, Arithmetic::Smax]);
    let value = plain(kind, bound, int(bound.ty(), g.pick(&[0, 0, 1])));
    sketch.lines.insert(after(sketch, &body)?, assign(counter, value));
    let deletes = g.one_in(2);
    if deletes {
        sketch.lines.drain(body.start - 1..=body.end);
    }
    Some(if deletes { "final-value+delete" } else { "final-value" }.into())
}
