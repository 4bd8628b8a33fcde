//! Gives a query to the machine that every other proof uses.

use super::Simulation;
use super::facts::Assertion;
use super::graph::{Graph, Shape, Traits};
use super::query::{Goal, Item, Query, Reply};
use crate::ir::{Attr, Attributes, Bits, CastOp, Constant, Flags, Op, Span, Type};
use crate::semantics::{
    Encoded, InputModel, LaneModel, Machine, Operation, Side, UndefModel, Value,
};
use crate::solve::{Budget, WidthAnswer};
use crate::term::{Term, Terms};
use crate::verify::{Mismatch, Obligations, Refinement};

struct Encoder<'e, 'a> {
    graph: &'e Graph<'a>,
    items: &'e [Item],
    undef: UndefModel,
    machine: Machine,
    /// An item whose type is not modelled has none.
    values: Vec<Encoded<Value>>,
}

impl Simulation<'_> {
    /// Absent if the solver gives up. Undef makes a query hard, and a counterexample seldom needs it.
    pub(super) fn ask(&mut self, query: &Query, budget: &Budget) -> Option<Reply> {
        let is_unsteady = |it: &Item| it.operands.is_empty() && it.traits.contains(Traits::UNDEF);
        match self.ask_with(query, UndefModel::Never, budget)? {
            Reply::Proved if query.items.iter().any(is_unsteady) => {
                self.ask_with(query, UndefModel::Partial, budget)
            }
            reply => Some(reply),
        }
    }

    fn ask_with(&mut self, query: &Query, undef: UndefModel, budget: &Budget) -> Option<Reply> {
        let inputs = InputModel { undef, poison: true };
        let layout = self.layout().clone();
        let mut machine = Machine::new(Terms::default(), layout, inputs, LaneModel::Symbolic);
        machine.terms.limit(self.budget.allowance());
        machine.traces_permissions = true;
        for side in Side::BOTH {
            machine.side = side;
            machine.adopt_modes(self.program(side).function).ok()?;
        }
        let mut encoder =
            Encoder { graph: &self.graph, items: &query.items, undef, machine, values: Vec::new() };
        let Ok(obligations) = encoder.encode(query) else { return Some(Reply::Disproved) };
        let mut machine = encoder.machine;
        machine.side = Side::Target;
        self.pair.limit_vscale(&mut machine, false);
        // Two reads of an undef result say nothing of a third, if the source has chosen for good.
        if machine.unearned_permission().is_some() || !obligations.lasting.is_empty() {
            return Some(Reply::Disproved);
        }
        let mut refinement = Refinement::new(machine, obligations, None);
        match refinement.ask(refinement.violated, budget) {
            WidthAnswer::Unsat(_, method) => {
                self.method = self.method.max(method);
                Some(Reply::Proved)
            }
            WidthAnswer::Sat(..) => Some(Reply::Disproved),
            WidthAnswer::Unknown(..) => None,
        }
    }
}

impl Encoder<'_, '_> {
    fn encode(&mut self, query: &Query) -> Encoded<Obligations> {
        for item in self.items {
            let value = self.value(item);
            self.values.push(value);
        }
        self.assume_sizes()?;
        for &(position, assertion) in &query.facts {
            // A fact that is not modelled tells nothing.
            let _ = self.require(Side::Source, position, assertion);
        }
        self.machine.check_allowance()?;
        let mut obligations = Obligations::default();
        match query.goal {
            Goal::Holds(position, assertion) => self.require(Side::Target, position, assertion)?,
            Goal::Refines([old, new]) | Goal::RefinesIfDefined([old, new]) => {
                let (mut source, target) = (self.values[old].clone()?, self.values[new].clone()?);
                self.machine.side = Side::Source;
                if let Goal::RefinesIfDefined(_) = query.goal {
                    let read = self.machine.read(&source)?;
                    source = self.machine.require_defined(&read, "the operand is undef or poison");
                }
                obligations.compare(
                    &mut self.machine,
                    Term::TRUE,
                    (&source, &target),
                    None::<Mismatch>,
                )?;
            }
        }
        Ok(obligations)
    }

    /// Whether an operation is defined is a matter for facts and goals of their own. Only a promise
    /// that the target alone makes counts here.
    fn value(&mut self, item: &Item) -> Encoded<Value> {
        let Some((_, shape)) = item.shape.map(|it| self.graph.describe(it)) else {
            return self.unknown(item, &Attributes::default());
        };
        self.machine.side = item.owner.unwrap_or(Side::Target);
        match shape {
            Shape::Unknown(promises) => self.unknown(item, promises),
            Shape::Constant(constant) => self.machine.constant(&item.ty, constant),
            _ => {
                // What it fails to expose shows only beside the source's `ptrtoint`. Likewise a float of
                // which the function's attributes promise something.
                let makes_promise =
                    matches!(shape, Shape::Operation { op: Op::Cast(CastOp::PtrToAddr), .. })
                        || !self.machine.run().float_promises.is_empty();
                let count = self.machine.run().undefined.len();
                let value = self.execute(item);
                if !makes_promise || item.owner != Some(Side::Target) {
                    self.machine.run().undefined.truncate(count);
                }
                match item.owner {
                    None => value.or_else(|_| self.unknown(item, &Attributes::default())),
                    Some(_) => value,
                }
            }
        }
    }

    fn unknown(&mut self, item: &Item, promises: &Attributes) -> Encoded<Value> {
        let undef =
            if item.traits.contains(Traits::UNDEF) { self.undef } else { UndefModel::Never };
        let model = InputModel { undef, poison: item.traits.contains(Traits::POISON) };
        self.machine.side = Side::Source;
        self.machine.promised_value(&item.ty, model, promises)
    }

    fn execute(&mut self, item: &Item) -> Encoded<Value> {
        let operands = item.operands.iter().map(|&position| self.values[position].clone());
        let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
        let annotated = |notes: &Option<_>| notes.map(|it| self.graph.annotated(it));
        match item.shape.map(|it| &self.graph.describe(it).1) {
            Some(Shape::Operation { op, flags, notes }) => {
                let (call, metadata) = annotated(notes)
                    .map_or((None, &[][..]), |it| (it.call.as_deref(), &it.metadata));
                let operation =
                    Operation { op, flags: *flags, ty: &item.ty, call, span: Span::default() };
                self.machine.execute_annotated(&operation, metadata, &operands)
            }
            Some(Shape::Constrained { attributes, notes }) => {
                let metadata = annotated(notes).map_or(&[][..], |it| &it.metadata);
                self.machine.pass(&operands[0], attributes, metadata)
            }
            _ => Err(self.machine.unsupported("an operation that the query leaves out")),
        }
    }

    /// An object that is known to have some bytes has room for steps within them.
    fn assume_sizes(&mut self) -> Encoded<()> {
        let shapes = self.items.iter().map(|it| it.shape.map(|it| &self.graph.describe(it).1));
        if !shapes.clone().any(|it| matches!(it, Some(Shape::Operation { op: Op::Gep(_), .. }))) {
            return Ok(());
        }
        for (position, shape) in shapes.enumerate() {
            if let Some(Shape::Unknown(promises)) = shape
                && let Some(bytes) = promises.number(Attr::Dereferenceable)
            {
                self.require(Side::Source, position, Assertion::InBounds(bytes))?;
            }
        }
        Ok(())
    }

    /// `side` has undefined behaviour unless the assertion holds.
    fn require(&mut self, side: Side, position: usize, assertion: Assertion) -> Encoded<()> {
        self.machine.side = side;
        if assertion == Assertion::Safe {
            return self.execute(&self.items[position]).map(drop);
        }
        let mut value = self.values[position].clone()?;
        if let (Assertion::InBounds(bytes), &Type::Ptr(space)) = (assertion, &value.ty) {
            let width = self.machine.layout.index_width(space);
            // No object is larger than half of all addresses.
            let bytes = if bytes.checked_ilog2() < Some(width - 1) { bytes } else { 0 };
            let step = Constant::Bits(Bits::new(width, bytes));
            let operands = [value, self.machine.constant(&Type::Int(width), &step)?];
            let (op, ty, span) = (&Op::Gep(Type::Int(8)), &Type::Ptr(space), Span::default());
            let end = Operation { op, flags: Flags::INBOUNDS, ty, call: None, span };
            value = self.machine.execute(&end, &operands)?;
        }
        let read = self.machine.read(&value)?;
        let fails = match (assertion, &read.scalars[..]) {
            (Assertion::Is(truth), &[it]) => {
                let is_other = self.machine.terms.eq_int(it.bits, (!truth).into());
                self.machine.terms.or(is_other, it.poison)
            }
            (Assertion::TrueOrPoison, &[it]) => {
                let is_false = self.machine.terms.eq_int(it.bits, 0);
                self.machine.terms.and_not(is_false, it.poison)
            }
            _ => {
                self.machine.require_defined(&read, "a value is undef or poison");
                Term::FALSE
            }
        };
        self.machine.undefined_if(fails, "a condition does not hold");
        Ok(())
    }
}
