//! From a sketch to labelled blocks with phis.

use std::collections::BTreeMap;
use std::ops::Range;

use super::sketch::{Line, Sketch};
use crate::oracle::program::*;

/// A point that control reaches: its block, and the value of each variable there.
#[derive(Clone)]
struct Point {
    block: Label,
    values: BTreeMap<Name, Operand>,
}

/// A block that has not begun, and the points that branch to it.
struct Destination {
    label: Label,
    from: Vec<Point>,
}

struct Lowering<'a> {
    sketch: &'a Sketch,
    steps: Vec<Step>,
    /// `None` in code that is not reached.
    here: Option<Point>,
    scopes: Vec<Destination>,
    labels: Label,
}

impl Sketch {
    /// The module, if it is valid.
    pub fn lower(&self) -> Option<Module> {
        let values = self.module.values_before(0).into_iter().enumerate().collect();
        let here = Some(Point { block: 0, values });
        let mut lowering =
            Lowering { sketch: self, steps: Vec::new(), here, scopes: Vec::new(), labels: 0 };
        lowering.push(None, Op::Label(0));
        lowering.lines(0..self.lines.len())?;
        lowering.here.as_ref()?;
        let mut returned = self.module.body.returned;
        returned.iter_mut().try_for_each(|operand| lowering.resolve(operand))?;
        let mut body = Body { steps: lowering.steps, returned };
        drop_unused_phis(&mut body);
        Some(Module { body, ..self.module.clone() }).filter(Module::is_valid)
    }
}

impl Lowering<'_> {
    fn push(&mut self, ty: Option<Type>, op: Op) -> Option<Operand> {
        let name = self.sketch.module.signature.parameters.len() + self.steps.len();
        self.steps.push(Step { name, ty, op });
        ty.map(|ty| Operand::Local(ty, name))
    }

    fn resolve(&self, operand: &mut Operand) -> Option<()> {
        if let Operand::Local(_, name) = *operand {
            *operand = *self.here.as_ref()?.values.get(&name)?;
        }
        Some(())
    }

    fn set(&mut self, variable: Option<Operand>, value: Option<Operand>) {
        if let (Some(Operand::Local(_, name)), Some(value), Some(here)) =
            (variable, value, &mut self.here)
        {
            here.values.insert(name, value);
        }
    }

    fn destination(&mut self) -> Destination {
        self.labels += 1;
        Destination { label: self.labels, from: Vec::new() }
    }

    fn jump(&mut self, to: &mut Destination) {
        if let Some(here) = self.here.take() {
            self.push(
                None,
                Op::Branch { condition: None, to: vec![to.label], must_progress: false },
            );
            to.from.push(here);
        }
    }

    /// Branches to the first if the condition holds. A constant one is folded.
    fn fork(&mut self, mut condition: Operand, to: [&mut Destination; 2]) -> Option<()> {
        self.resolve(&mut condition)?;
        if let Operand::Int(_, truth) = condition {
            self.jump(to[1 - truth as usize]);
            return Some(());
        }
        let here = self.here.take()?;
        let labels = to.map(|to| {
            to.from.push(here.clone());
            to.label
        });
        let (condition, to) = (Some(condition), labels.to_vec());
        self.push(None, Op::Branch { condition, to, must_progress: false });
        Some(())
    }

    /// Begins the block, with a phi for each variable that needs one or is among the `forced`.
    fn begin(&mut self, Destination { label, from }: Destination, forced: Range<usize>) {
        if from.is_empty() {
            return;
        }
        self.push(None, Op::Label(label));
        let forced: Vec<Operand> =
            self.sketch.lines[forced].iter().filter_map(Line::assigned).collect();
        let mut values: BTreeMap<_, _> = from.iter().flat_map(|p| p.values.clone()).collect();
        for (name, value) in &mut values {
            let or_poison = |p: &Point| *p.values.get(name).unwrap_or(&Operand::Poison(value.ty()));
            let incoming: Vec<_> = from.iter().map(|p| (or_poison(p), p.block)).collect();
            if forced.contains(&Operand::Local(value.ty(), *name))
                || incoming.iter().any(|(other, _)| other != value)
            {
                *value = self.push(Some(value.ty()), Op::Merge(incoming)).unwrap();
            }
        }
        self.here = Some(Point { block: label, values });
    }

    fn lines(&mut self, range: Range<usize>) -> Option<()> {
        for at in self.sketch.outermost(range) {
            if self.here.is_none() {
                break;
            }
            match self.sketch.lines[at].clone() {
                Line::Step(mut step) => {
                    step.op.operands_mut().into_iter().try_for_each(|o| self.resolve(o))?;
                    let value = self.push(step.ty, step.op.clone());
                    self.set(step.result(), value);
                }
                Line::Set(variable, mut value) => {
                    self.resolve(&mut value)?;
                    self.set(Some(variable), Some(value));
                }
                Line::If(condition) => self.choice(condition, self.sketch.inside(at))?,
                Line::Scope => {
                    let (exit, inside) = (self.destination(), self.sketch.inside(at));
                    self.scopes.push(exit);
                    self.lines(inside.clone())?;
                    let mut exit = self.scopes.pop()?;
                    self.jump(&mut exit);
                    self.begin(exit, if self.sketch.closed { inside } else { 0..0 });
                }
                Line::Loop { must_progress } => {
                    self.repeat(must_progress, self.sketch.inside(at))?
                }
                Line::Leave { condition, when, skipped } => {
                    let mut next = self.destination();
                    self.leave(condition, when, skipped, &mut next)?;
                    self.begin(next, 0..0);
                }
                Line::Split => {
                    let mut next = self.destination();
                    self.jump(&mut next);
                    self.begin(next, 0..0);
                }
                Line::Else | Line::End => return None,
            }
        }
        Some(())
    }

    fn leave(
        &mut self,
        test: Operand,
        when: bool,
        skipped: usize,
        or: &mut Destination,
    ) -> Option<()> {
        let index = self.scopes.len().checked_sub(1 + skipped)?;
        let mut exit = self.scopes.remove(index);
        self.fork(test, if when { [&mut exit, or] } else { [or, &mut exit] })?;
        self.scopes.insert(index, exit);
        Some(())
    }

    fn choice(&mut self, condition: Operand, inside: Range<usize>) -> Option<()> {
        let lines = self.sketch.outermost(inside.clone());
        let middle = lines.into_iter().find(|at| self.sketch.lines[*at] == Line::Else)?;
        let [mut then, mut otherwise, mut join] = [(); 3].map(|()| self.destination());
        let one_arm = middle + 1 == inside.end;
        self.fork(condition, [&mut then, if one_arm { &mut join } else { &mut otherwise }])?;
        for (arm, lines) in [(then, inside.start..middle), (otherwise, middle + 1..inside.end)] {
            self.begin(arm, 0..0);
            self.lines(lines)?;
            self.jump(&mut join);
        }
        self.begin(join, 0..0);
        Some(())
    }

    fn repeat(&mut self, marked: bool, inside: Range<usize>) -> Option<()> {
        let mut head = self.destination();
        let mut back = Destination { label: head.label, from: Vec::new() };
        self.jump(&mut head);
        let first_phi = self.steps.len() + 1;
        self.begin(head, inside.clone());
        let (phis, at_head) = (first_phi..self.steps.len(), self.here.clone()?);
        // A test at the bottom is the latch.
        if let Line::Leave { condition, when, skipped } = self.sketch.lines[inside.end - 1] {
            self.lines(inside.start..inside.end - 1)?;
            if self.here.is_some() {
                self.leave(condition, when, skipped, &mut back)?;
            }
        } else {
            self.lines(inside)?;
            self.jump(&mut back);
        }
        let Some(latch) = back.from.pop() else { return Some(()) };
        if let Op::Branch { must_progress, .. } = &mut self.steps.last_mut()?.op {
            *must_progress = marked;
        }
        for phi in &mut self.steps[phis] {
            let (name, _) = at_head.values.iter().find(|(_, v)| Some(**v) == phi.result())?;
            if let Op::Merge(incoming) = &mut phi.op {
                incoming.push((latch.values[name], latch.block));
            }
        }
        Some(())
    }
}

fn drop_unused_phis(body: &mut Body) {
    let is_phi = |step: &Step| matches!(step.op, Op::Merge(_));
    let others = body.steps.iter().filter(|step| !is_phi(step));
    let mut waiting: Vec<Operand> =
        others.flat_map(|s| s.op.operands()).chain(body.returned).collect();
    let mut used = Vec::new();
    while let Some(value) = waiting.pop() {
        let phi = body.steps.iter().find(|step| is_phi(step) && step.result() == Some(value));
        if let Some(phi) = phi.filter(|phi| !used.contains(&phi.name)) {
            used.push(phi.name);
            waiting.extend(phi.op.operands());
        }
    }
    body.steps.retain(|step| !is_phi(step) || used.contains(&step.name));
}
