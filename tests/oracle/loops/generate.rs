//! Random functions with loops. Counters are mostly narrow, so that they wrap within a run.

use super::sketch::*;
use crate::oracle::attribute::{Attribute, Attributes};
use crate::oracle::generate::{Generator, Sort};
use crate::oracle::program::*;
use crate::oracle::refine::is_sometimes_defined;

const I4: Type = Type::Int(4);

/// The sorts of step in a function, and how many pointers it is given.
const THEMES: [(&[Sort], usize); 12] = {
    use Sort::*;
    [
        (&[Arithmetic, Arithmetic, Select], 0),
        (&[Arithmetic, Arithmetic, Arithmetic, Compare, Assume, Freeze, SideEffect], 0),
        (&[Load, Load, Arithmetic], 1),
        (&[Load, Store, Arithmetic], 1),
        (&[Load, Load, Store, Store, Arithmetic], 2),
        (&[Call, Call, Arithmetic], 0),
        (&[Load, Store, Call, Call], 1),
        (&[Load, Load, Store, Store, Call, Call, Memset, Memcpy, Free, Offset], 2),
        (&[Load, Store, Store, Call, Call, Call, ComparePointers, PointerToInt], 1),
        (&[Lifetime, Lifetime, Load, Load, Store, Store, Call], 0),
        (&[Malloc, Free, Load, Load, Store, Store, Call], 1),
        (&[Freeze, Freeze, Arithmetic, Arithmetic, Select], 0),
    ]
};

struct Writer<'a> {
    g: &'a mut Generator,
    sketch: Sketch,
    /// Has a step for each variable that a line may use here.
    visible: Module,
    counter_type: Type,
    /// Those of the loops around this point.
    counters: Vec<Operand>,
    /// Variables that collect what the loops compute.
    sums: Vec<Operand>,
}

impl Generator {
    /// A sketch and its module, most often one that can go round and then return.
    pub fn loop_source(&mut self) -> (Sketch, Module) {
        loop {
            let sketch = Writer::new(self).function();
            let Some(module) = sketch.lower() else { continue };
            if self.one_in(20) || is_sometimes_defined(&module, 3 * module.body.steps.len() / 2) {
                return (sketch, module);
            }
        }
    }
}

impl Writer<'_> {
    fn new(g: &mut Generator) -> Writer<'_> {
        use Attribute::*;
        let (sorts, pointers) = g.pick(&THEMES);
        (g.sorts, g.calm) = (sorts.to_vec(), g.one_in(2));
        g.types = [I8, g.pick(&[I8, I8, I8, Type::Int(16), Type::Pointer])];
        let counter_type = g.pick(&[I4, I4, I4, I8, I8, I8, I8, Type::Int(32)]);
        let parameters = [vec![Type::Pointer; pointers], vec![counter_type, I8, I1]].concat();
        let mut attributes = Attributes::none(parameters.len());
        for (ty, list) in parameters.iter().zip(&mut attributes.parameters) {
            list.extend(g.one_in(2).then_some(NoUndef));
            for attribute in [NoAlias, Dereferenceable(8)] {
                list.extend((*ty == Type::Pointer && g.one_in(3)).then_some(attribute));
            }
        }
        attributes.function.extend(g.one_in(6).then(|| g.pick(&[MustProgress, WillReturn])));
        let mut signature = Signature { parameters, result: None, attributes };
        if g.one_in(5) {
            g.add_attribute(&mut signature);
        }
        let module = Module {
            globals: Vec::from_iter((pointers > 0 && g.one_in(4)).then(|| g.global())),
            callees: if sorts.contains(&Sort::Call) { g.callees() } else { Vec::new() },
            signature,
            body: Body::default(),
        };
        let (names, visible) = (module.unused_name(), module.clone());
        let sketch = Sketch { module, lines: Vec::new(), names, closed: g.one_in(3) };
        Writer { g, sketch, visible, counter_type, counters: Vec::new(), sums: Vec::new() }
    }

    fn function(mut self) -> Sketch {
        let accesses = self.g.sorts.iter().any(|sort| matches!(sort, Sort::Store | Sort::Call));
        if self.g.sorts.contains(&Sort::Lifetime) || (accesses && self.g.one_in(3)) {
            let slot = self.compute(Type::Pointer, Op::Alloca { size: 8, align: 8 });
            let value = self.operand(I8);
            if self.g.sorts.contains(&Sort::Lifetime) {
                self.write(effect(Op::LifetimeStart(slot)));
            }
            self.sketch.lines.extend([store(int(I64, 0), slot), store(value, slot)]);
        }
        for _ in 0..self.g.pick(&[1, 1, 1, 2]) {
            let start = self.operand(I8);
            let sum = self.declare(start);
            self.sums.push(sum);
        }
        for _ in 0..self.g.pick(&[1, 1, 1, 1, 1, 1, 1, 2]) {
            self.steps_outside();
            let counter = self.repeat();
            if counter.ty() != Type::Pointer && self.g.one_in(3) {
                self.collect(counter);
            }
        }
        self.steps_outside();
        let returned = match self.g.rng.u32(..8) {
            0 => None,
            1 => Some(self.operand(self.counter_type)),
            2 => Some(self.recent()),
            3 | 4 => self.address().map(|from| self.fetch(from)).or(Some(self.sums[0])),
            _ => Some(self.sums[0]),
        };
        self.sketch.module.body.returned = returned;
        self.sketch.module.signature.result = returned.map(Operand::ty);
        self.sketch
    }

    fn operand(&mut self, ty: Type) -> Operand {
        self.g.operand(&self.visible, self.visible.body.steps.len(), ty)
    }

    fn address(&mut self) -> Option<Operand> {
        self.g.address(&self.visible, self.visible.body.steps.len())
    }

    /// The parameter of this type, which no loop changes.
    fn parameter(&self, ty: Type) -> Operand {
        *self.visible.values_before(0).iter().rfind(|value| value.ty() == ty).unwrap()
    }

    /// The last `i8` that was computed.
    fn recent(&self) -> Operand {
        self.visible.body.steps.iter().filter_map(Step::result).rfind(|r| r.ty() == I8).unwrap()
    }

    fn write(&mut self, line: Line) {
        self.sketch.lines.push(line.clone());
        if let Line::Step(step) = line {
            self.visible.body.steps.push(step);
        }
    }

    fn compute(&mut self, ty: Type, op: Op) -> Operand {
        let variable = self.sketch.variable(ty);
        self.write(assign(variable, op));
        variable
    }

    fn fetch(&mut self, from: Operand) -> Operand {
        self.compute(I8, Op::Load { from, align: 1, metadata: Vec::new() })
    }

    fn declare(&mut self, start: Operand) -> Operand {
        let variable = self.compute(start.ty(), Op::Cast(start));
        *self.sketch.lines.last_mut().unwrap() = Line::Set(variable, start);
        variable
    }

    fn step(&mut self) -> Option<()> {
        let mut step = self.g.any_step(&self.visible, self.visible.body.steps.len())?;
        (step.name, self.sketch.names) = (self.sketch.names, self.sketch.names + 1);
        self.write(Line::Step(step.clone()));
        // Each choice multiplies the source's runs, and a `freeze` of plain poison always chooses.
        if matches!(step.op, Op::Freeze(_)) && !self.g.one_in(4) {
            let frozen = assign(step.result()?, Op::Freeze(self.parameter(I8)));
            *self.sketch.lines.last_mut()? = frozen;
        }
        self.collect(step.result().filter(|result| result.ty() != Type::Pointer)?);
        Some(())
    }

    fn steps_outside(&mut self) {
        for _ in 0..self.g.pick(&[0, 0, 0, 1, 1, 2]) {
            self.step();
        }
    }

    fn arithmetic(&mut self, kinds: &[Arithmetic], left: Operand, right: Operand) -> Op {
        let kind = self.g.pick(kinds);
        let [nuw, nsw] = [(); 2].map(|()| kind.may_wrap() && self.g.one_in(5));
        Op::Arithmetic { kind, nuw, nsw, left, right }
    }

    /// Adds a value to one of the sums.
    fn collect(&mut self, value: Operand) {
        use Arithmetic::*;
        let sum = self.g.pick(&[self.sums[0], self.sums[self.sums.len() - 1]]);
        let value = if value.ty() == I8 { value } else { self.compute(I8, Op::Cast(value)) };
        let op = self.arithmetic(&[Add, Add, Add, Xor, Sub, Or, Umax], sum, value);
        self.sketch.lines.push(if self.g.one_in(5) {
            Line::Set(sum, value)
        } else {
            assign(sum, op)
        });
    }

    fn condition(&mut self) -> Operand {
        if self.g.one_in(3) {
            return self.parameter(I1);
        }
        let left = self.g.pick(&[self.recent(), self.recent(), self.parameter(I8)]);
        let (predicate, right) = (self.g.predicate(), self.operand(I8));
        self.compute(I1, Op::Compare(predicate, left, right))
    }

    fn statements(&mut self, counts: &[usize]) {
        for _ in 0..self.g.pick(counts) {
            self.statement();
        }
    }

    fn statement(&mut self) -> Option<()> {
        use Arithmetic::*;
        let counter = self.g.pick(&self.counters);
        match self.g.rng.u32(..24) {
            0..8 => self.step()?,
            8..10 if counter.ty() != Type::Pointer => self.collect(counter),
            8..13 => {
                let (inbounds, base) = (self.g.one_in(2), self.address()?);
                let place = match counter.ty() {
                    Type::Pointer => counter,
                    _ => self.compute(Type::Pointer, Op::Offset { inbounds, base, bytes: counter }),
                };
                self.access(place);
            }
            13..15 => self.address().map(|cell| self.access(cell))?,
            15..17 => {
                let operands = [self.operand(I8), self.parameter(I8)];
                let left = self.g.pick(&[operands[0], int(I8, 100)]);
                let op = self.arithmetic(&[Udiv, Urem, Mul, Add, Shl], left, operands[1]);
                let result = self.compute(I8, op);
                self.collect(result);
            }
            17..19 => {
                let (condition, when) = (self.condition(), self.g.one_in(2));
                let skipped = self.g.rng.usize(..self.counters.len());
                self.write(Line::Leave { condition, when, skipped });
            }
            19..22 => self.choice(),
            // Each takes the other's value, so their phis must be read together.
            22 if self.sums.len() == 2 => {
                let (a, b) = (self.sums[0], self.sums[1]);
                let old = self.declare(a);
                self.sketch.lines.extend([Line::Set(a, b), Line::Set(b, old)]);
            }
            _ if self.counters.len() == 1 && !self.g.one_in(4) => _ = self.repeat(),
            _ => self.write(Line::Split),
        }
        Some(())
    }

    /// Reads the place, writes it, or both.
    fn access(&mut self, place: Operand) {
        let (mut value, sort) = (self.operand(I8), self.g.rng.u32(..3));
        if sort < 2 {
            let old = self.fetch(place);
            if sort == 0 {
                return self.collect(old);
            }
            value = self.compute(I8, plain(Arithmetic::Add, old, value));
        }
        self.write(store(value, place));
    }

    fn choice(&mut self) {
        let (condition, known) = (self.condition(), self.visible.body.steps.len());
        self.write(Line::If(condition));
        self.statements(&[1]);
        if self.g.one_in(5) {
            self.write(Line::Leave { condition: TRUE, when: true, skipped: 0 });
        }
        self.visible.body.steps.truncate(known);
        self.write(Line::Else);
        self.statements(&[0, 0, 1]);
        self.visible.body.steps.truncate(known);
        self.write(Line::End);
    }

    /// The start, the step and the bound of a counter.
    fn course(&mut self) -> (Operand, i64, Operand) {
        let ty = self.counter_type;
        let given = self.visible.values_before(0).into_iter().find(|v| v.ty() == ty).unwrap();
        let outer = self.counters.last().copied().filter(|outer| outer.ty() == ty);
        let constant = int(ty, self.g.pick(&[2, 3, 4, 7, 8, 12, 100, -1]));
        let far = self.g.pick(&[given, given, given, outer.unwrap_or(given), constant]);
        let stride = self.g.pick(&[1, 1, 1, 1, 2, 2, 3]);
        // From the last two, even a wide counter soon wraps.
        let near = int(ty, self.g.pick(&[0, 0, 0, 0, 0, 0, 1, 1, -3, (ty.mask() / 2 - 2) as i64]));
        match (self.g.rng.u32(..10), self.address()) {
            (0 | 1, Some(base)) => {
                let inbounds = self.g.one_in(2);
                (
                    base,
                    stride,
                    self.compute(Type::Pointer, Op::Offset { inbounds, base, bytes: far }),
                )
            }
            (2 | 3, _) => (far, -stride, near),
            (4, _) => (self.operand(ty), stride, far),
            _ => (near, stride, far),
        }
    }

    /// Writes a loop, and gives its counter.
    fn repeat(&mut self) -> Operand {
        use Predicate::*;
        let (start, stride, bound) = self.course();
        let (counter, goes_on) = (self.declare(start), self.sketch.variable(I1));
        let advance = match counter.ty() {
            Type::Pointer => {
                Op::Offset { inbounds: self.g.one_in(2), base: counter, bytes: int(I64, stride) }
            }
            ty => {
                let (nuw, nsw) = (stride > 0 && self.g.one_in(4), self.g.one_in(4));
                let (left, right) = (counter, int(ty, stride));
                Op::Arithmetic { kind: Arithmetic::Add, nuw, nsw, left, right }
            }
        };
        let predicates = &[Ne, Ne, Ult, Ult, Slt, Ule, Sle];
        let predicate = self.g.pick(&predicates[..if start.ty() == Type::Pointer { 3 } else { 7 }]);
        let (low, high) = if stride > 0 { (counter, bound) } else { (bound, counter) };
        let test = assign(goes_on, Op::Compare(predicate, low, high));
        let leave = Line::Leave { condition: goes_on, when: false, skipped: 0 };
        let advance = assign(counter, advance);
        let (guard, top, bottom) = match self.g.rng.u32(..12) {
            0..6 => (vec![], vec![test, leave], vec![advance]),
            6..8 => (vec![], vec![], vec![advance, test, leave]),
            8 => (vec![], vec![], vec![test, advance, leave]),
            9 => (vec![], vec![advance, test, leave], vec![]),
            _ => (vec![test.clone(), leave.clone()], vec![], vec![advance, test, leave]),
        };
        let opening = Line::Loop { must_progress: self.g.one_in(3) };
        self.sketch.lines.extend([vec![Line::Scope], guard, vec![opening], top].concat());
        let known = self.visible.body.steps.len();
        self.counters.push(counter);
        self.statements(&[1, 1, 2, 2, 3]);
        self.counters.pop();
        self.visible.body.steps.truncate(known);
        self.sketch.lines.extend([bottom, vec![Line::End, Line::End]].concat());
        counter
    }
}
