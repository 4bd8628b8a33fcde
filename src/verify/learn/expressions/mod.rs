//! Constant expressions over a rule's constants and widths, from the shortest up.
//!
//! Only those are made that a reviewer might write: a number of bits is added to, compared and
//! shifted by, but never masked.

mod spell;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::columns::{Columns, Kind, Point};
use super::words::{self, mask, signed};
use crate::ir::IntOp;
use crate::rule::ConstFunction;

/// Expressions that agree at this many drawn points are taken to be the same.
const PROBES: usize = 24;
const MAX_COST: u32 = 16;
/// Of a symbolic constant or a value by itself.
pub const NAME_COST: u32 = 2;
/// An operand that costs no more is a constant or a width, at most a little changed.
const ATOM_COST: u32 = 4;

/// A position in [`Expressions::all`].
pub type Id = usize;

#[derive(Clone, Copy)]
pub enum Form {
    Column(usize),
    Literal(i64),
    /// By its position in [`Columns::free_widths`].
    Width(usize),
    /// A function of one argument has it twice.
    Apply(ConstFunction, Id, Id),
}

#[derive(Clone, Copy)]
pub struct Expression {
    pub form: Form,
    pub ty: usize,
    /// How much there is to read.
    pub cost: u32,
    /// A bit for each column that it mentions.
    pub columns: u32,
    pub kind: Kind,
    /// Its text fixes its type, which that of `1`, `width(%x)` or `zext(C)` does not.
    pub is_typed: bool,
    pub divides: bool,
}

pub struct Expressions {
    pub columns: Columns,
    /// Operands precede their users.
    pub all: Vec<Expression>,
    /// The anchor, if there is one, comes first.
    probes: Vec<Point>,
    /// The value of each expression at each probe.
    probed: Vec<[u64; PROBES]>,
    seen: FxHashSet<u64>,
}

const UNARY: [(ConstFunction, u32); 2] =
    [(ConstFunction::Complement, 1), (ConstFunction::Negate, 1)];

/// The functions whose result may have another type.
const CONVERSIONS: [(ConstFunction, u32); 8] = [
    (ConstFunction::ZExt, 1),
    (ConstFunction::SExt, 1),
    (ConstFunction::Trunc, 1),
    (ConstFunction::ZExtOrTrunc, 3),
    (ConstFunction::Log2, 2),
    (ConstFunction::CountTrailingZeros, 3),
    (ConstFunction::CountLeadingZeros, 3),
    (ConstFunction::PopCount, 4),
];

/// With what each adds to the cost, and whether it commutes.
const BINARY: [(ConstFunction, u32, bool); 17] = {
    use ConstFunction::*;
    use IntOp::*;
    [
        (Binary(Add), 1, true),
        (Binary(Sub), 1, false),
        (Binary(And), 1, true),
        (Binary(Or), 1, true),
        (Binary(Xor), 1, true),
        (Binary(Shl), 1, false),
        (Binary(LShr), 1, false),
        (Binary(AShr), 1, false),
        (Binary(Mul), 2, true),
        (Binary(UDiv), 3, false),
        (Binary(SDiv), 3, false),
        (Binary(URem), 4, false),
        (Binary(SRem), 4, false),
        (UMin, 4, true),
        (UMax, 4, true),
        (SMin, 4, true),
        (SMax, 4, true),
    ]
};

impl Expressions {
    /// Grows, one cost at a time, until there are `limit` expressions.
    pub fn new(columns: Columns, anchor: Option<&Point>, limit: usize) -> Expressions {
        let probes = anchor.cloned().into_iter().chain(probes(&columns)).take(PROBES).collect();
        let (all, probed, seen) = Default::default();
        let mut pool = Expressions { columns, all, probes, probed, seen };
        (0..pool.columns.types.len()).for_each(|ty| pool.add_atoms(ty));
        for cost in 3..=MAX_COST {
            if pool.all.len() < limit {
                pool.add_of_cost(cost, 4 * limit);
            }
        }
        pool
    }

    fn add_atoms(&mut self, ty: usize) {
        let atom = |form, cost, kind| Expression {
            form,
            ty,
            cost,
            columns: 0,
            kind,
            is_typed: false,
            divides: false,
        };
        let literals = [(0, Kind::Small), (1, Kind::Small), (-1, Kind::Pattern)];
        let [_, one, ones] = literals.map(|(it, kind)| self.add(atom(Form::Literal(it), 2, kind)));
        for position in 0..self.columns.columns.len() {
            let column = &self.columns.columns[position];
            if column.ty == ty && column.is_constant {
                let (is_symbol, id) = (column.size == 0, self.add_column(position));
                for op in [IntOp::Add, IntOp::Sub].into_iter().filter(|_| is_symbol) {
                    self.add_plain(
                        ConstFunction::Binary(op),
                        (id, one),
                        ATOM_COST,
                        self.all[id].kind,
                    );
                }
            }
        }
        let [shl, lshr, sub] = [IntOp::Shl, IntOp::LShr, IntOp::Sub].map(ConstFunction::Binary);
        self.add_plain(lshr, (ones, one), 5, Kind::Pattern);
        for free in 0..self.columns.free_widths.len() {
            let is_own = self.columns.free_widths[free].0 == ty;
            let width = self.add(atom(Form::Width(free), 3, Kind::Count));
            let top = self.add_plain(sub, (width, one), 4, Kind::Count);
            self.add_plain(shl, (one, top), if is_own { 5 } else { 6 }, Kind::Pattern);
            if is_own {
                self.add_plain(lshr, (width, one), 7, Kind::Count);
            }
        }
    }

    pub fn add_column(&mut self, position: usize) -> Id {
        let column = &self.columns.columns[position];
        self.add(Expression {
            form: Form::Column(position),
            ty: column.ty,
            cost: NAME_COST * (1 + column.size),
            columns: 1 << position,
            kind: column.kind,
            is_typed: column.size == 0 || !column.text.contains('('),
            divides: false,
        })
    }

    /// Adds an idiom, which reads as shorter than it is.
    fn add_plain(&mut self, op: ConstFunction, (a, b): (Id, Id), cost: u32, kind: Kind) -> Id {
        self.add(Expression { form: Form::Apply(op, a, b), cost, kind, ..self.all[a] })
    }

    pub fn add(&mut self, expression: Expression) -> Id {
        self.is_new(&expression);
        self.push(expression)
    }

    fn push(&mut self, expression: Expression) -> Id {
        self.probed.push(self.probe(&expression));
        self.all.push(expression);
        self.all.len() - 1
    }

    fn probe(&self, expression: &Expression) -> [u64; PROBES] {
        std::array::from_fn(|at| {
            self.compute(expression, &self.probes[at], |id| self.probed[id][at])
        })
    }

    fn is_new(&mut self, expression: &Expression) -> bool {
        let is_count = expression.kind == Kind::Count;
        self.seen.insert(FxBuildHasher.hash_one((expression.ty, is_count, self.probe(expression))))
    }

    fn add_if_new(&mut self, expression: Option<Expression>) -> Option<Id> {
        expression.filter(|it| self.is_new(it)).map(|it| self.push(it))
    }

    fn add_of_cost(&mut self, cost: u32, most: usize) {
        let by_cost: Vec<Vec<Id>> = (0..cost)
            .map(|cost| (0..self.all.len()).filter(|&id| self.all[id].cost == cost).collect())
            .collect();
        let of_cost =
            |less: u32| cost.checked_sub(less).map_or(&[][..], |it| &by_cost[it as usize]);
        for ty in 0..self.columns.types.len() {
            for (function, price) in UNARY.into_iter().chain(CONVERSIONS) {
                for &a in of_cost(price) {
                    self.add_if_new(self.unary(function, a, ty, cost));
                }
            }
        }
        for right in 2..cost {
            for (function, price, commutes) in BINARY {
                for &a in of_cost(right + price) {
                    for &b in &by_cost[right as usize] {
                        // Of two that commute, the longer or else the earlier comes first.
                        let is_in_order = (right, a) <= (self.all[a].cost, b) || self.is_literal(b);
                        if (is_in_order || !commutes) && self.all.len() < most {
                            self.add_if_new(self.binary(function, (a, b), cost));
                        }
                    }
                }
            }
        }
    }

    fn is_literal(&self, id: Id) -> bool {
        matches!(self.all[id].form, Form::Literal(_))
    }

    pub fn is_number(&self, id: Id, number: i64) -> bool {
        matches!(self.all[id].form, Form::Literal(it) if it == number)
    }

    /// Absent where it would mean nothing to a reader.
    pub fn unary(&self, op: ConstFunction, a: Id, ty: usize, cost: u32) -> Option<Expression> {
        use ConstFunction::*;
        let operand = self.all[a];
        let narrower = |a, b| self.columns.is_narrower(a, b);
        let (is_sensible, kind) = match op {
            // `-~C` is a riddle for `C + 1`.
            Complement | Negate if matches!(operand.form, Form::Apply(Complement | Negate, ..)) => {
                return None;
            }
            Complement => (operand.ty == ty && operand.kind != Kind::Count, Kind::Pattern),
            Negate => (operand.ty == ty, Kind::Pattern),
            _ if !operand.is_typed || operand.cost > 2 * ATOM_COST => return None,
            ZExt | SExt => (operand.ty != ty && narrower(operand.ty, ty), operand.kind),
            Trunc => (operand.ty != ty && narrower(ty, operand.ty), operand.kind),
            ZExtOrTrunc => {
                let is_ordered = || narrower(operand.ty, ty) || narrower(ty, operand.ty);
                (operand.ty != ty && operand.cost == NAME_COST && !is_ordered(), operand.kind)
            }
            _ => (operand.kind != Kind::Count && operand.cost <= ATOM_COST + 1, Kind::Count),
        };
        let (form, is_typed) = (Form::Apply(op, a, a), matches!(op, Complement | Negate));
        let is_typed = is_typed && operand.is_typed;
        (is_sensible && !self.is_literal(a)).then_some(Expression {
            form,
            ty,
            cost,
            kind,
            is_typed,
            ..operand
        })
    }

    fn binary(&self, op: ConstFunction, (a, b): (Id, Id), cost: u32) -> Option<Expression> {
        use {ConstFunction::Binary, IntOp::*, Kind::*};
        let (left, right) = (&self.all[a], &self.all[b]);
        if left.ty != right.ty || a == b || self.is_literal(a) && self.is_literal(b) {
            return None;
        }
        let has_pattern = left.kind == Pattern || right.kind == Pattern;
        let has_count = left.kind == Count || right.kind == Count;
        let has_literal = self.is_literal(a) || self.is_literal(b);
        let has = |number| self.is_number(a, number) || self.is_number(b, number);
        let kind = match op {
            _ if has(0) => return None,
            // These would only be a comparison in disguise, as `1 u>> C` is for `C == 0`.
            Binary(LShr | AShr) if self.is_number(a, 1) => return None,
            Binary(UDiv | SDiv | URem | SRem) if !self.columns.scales => return None,
            Binary(Shl | LShr | AShr) if left.columns & right.columns != 0 => return None,
            Binary(Shl | LShr | AShr) if left.kind != Count && right.kind != Pattern => Pattern,
            Binary(Shl | LShr | AShr) => return None,
            Binary(URem) if left.kind == Small && matches!(right.form, Form::Width(_)) => Count,
            Binary(UDiv) if self.is_number(a, -1) && !has_count => Pattern,
            _ if has(-1) || has_count && has_pattern => return None,
            Binary(Add | Sub) if has_count => Count,
            Binary(Add | Sub) if has_pattern => Pattern,
            Binary(Add | Sub) => Small,
            Binary(And | Or | Xor) if !has_count => Pattern,
            _ if has_literal => return None,
            Binary(_) if has_count => return None,
            _ if has_count => Count,
            _ => Pattern,
        };
        Some(Expression {
            form: Form::Apply(op, a, b),
            ty: left.ty,
            cost,
            columns: left.columns | right.columns,
            kind,
            is_typed: left.is_typed || right.is_typed,
            divides: left.divides
                || right.divides
                || matches!(op, Binary(UDiv | SDiv | URem | SRem)),
        })
    }

    fn compute(&self, expression: &Expression, point: &Point, of: impl Fn(Id) -> u64) -> u64 {
        use ConstFunction::*;
        let value = match expression.form {
            Form::Column(column) => point.values[column],
            Form::Literal(value) => value as u64,
            Form::Width(free) => point.widths[self.columns.free_widths[free].0].into(),
            Form::Apply(function, first, second) => {
                let (a, b, width) = (of(first), of(second), point.widths[self.all[first].ty]);
                match function {
                    Binary(op) => words::binary(op, a, b, width),
                    Complement => !a,
                    Negate => a.wrapping_neg(),
                    UMin => a.min(b),
                    UMax => a.max(b),
                    SMin => signed(a, width).min(signed(b, width)) as u64,
                    SMax => signed(a, width).max(signed(b, width)) as u64,
                    Log2 => a.checked_ilog2().unwrap_or(0).into(),
                    CountLeadingZeros => words::leading_zeros(a, width),
                    CountTrailingZeros => words::trailing_zeros(a, width),
                    PopCount => a.count_ones().into(),
                    SExt => signed(a, width) as u64,
                    _ => a,
                }
            }
        };
        value & mask(point.widths[expression.ty])
    }

    /// The value of one expression.
    pub fn value(&self, id: Id, point: &Point) -> u64 {
        self.compute(&self.all[id], point, |operand| self.value(operand, point))
    }

    /// The values at each point of the expressions that are `wanted`. Others may have none.
    pub fn values(&self, wanted: impl Iterator<Item = Id>, points: &[Point]) -> Vec<Vec<u64>> {
        let mut is_needed = vec![false; self.all.len()];
        wanted.for_each(|id| is_needed[id] = true);
        for id in (0..self.all.len()).rev() {
            if let (true, Form::Apply(_, a, b)) = (is_needed[id], self.all[id].form) {
                (is_needed[a], is_needed[b]) = (true, true);
            }
        }
        let mut values: Vec<Vec<u64>> = Vec::with_capacity(self.all.len());
        for (expression, is_needed) in self.all.iter().zip(is_needed) {
            let rows = points.iter().enumerate().take(if is_needed { points.len() } else { 0 });
            let at = |(row, point)| self.compute(expression, point, |id| values[id][row]);
            values.push(rows.map(at).collect());
        }
        values
    }

    pub fn at_anchor(&self, id: Id) -> u64 {
        self.probed[id][0]
    }

    /// The shortest expressions that have this value at the anchor. So few do that these may be
    /// longer, by an operator and an atom, than any that was made at the start.
    pub fn matching(&mut self, ty: usize, value: u64, most: usize) -> Vec<Id> {
        let own = Vec::from_iter((0..self.all.len()).filter(|&id| self.all[id].ty == ty));
        let atoms = own.iter().copied().filter(|&id| self.all[id].cost <= ATOM_COST);
        let atoms = Vec::from_iter(atoms);
        let mut longer = Vec::new();
        let mut offer = |found: Option<Expression>| {
            let at_anchor = |it: &_| self.compute(it, &self.probes[0], |id| self.at_anchor(id));
            longer.extend(found.filter(|it| at_anchor(it) == value));
        };
        for &a in &own {
            for (op, price) in UNARY {
                offer(self.unary(op, a, ty, self.all[a].cost + price));
            }
            for &b in &atoms {
                for (op, price, commutes) in &BINARY[..9] {
                    let cost = self.all[a].cost + self.all[b].cost + price;
                    offer(self.binary(*op, (a, b), cost));
                    offer(if *commutes { None } else { self.binary(*op, (b, a), cost) });
                }
            }
        }
        longer.sort_by_key(|it| it.cost);
        let mut found = Vec::from_iter(own.into_iter().filter(|&id| self.at_anchor(id) == value));
        let longer = longer.into_iter().filter_map(|it| self.add_if_new(Some(it)));
        found.extend(longer.take(most));
        found.sort_by_key(|&id| self.all[id].cost);
        found.truncate(most);
        found
    }
}

/// Points at which expressions that differ are likely to show it.
fn probes(columns: &Columns) -> impl Iterator<Item = Point> {
    let mut random = fastrand::Rng::with_seed(1);
    let typings = Vec::from_iter(columns.typings.iter().filter_map(|it| columns.widths(it)));
    (0..).map(move |turn: usize| {
        let narrow = typings.get(turn % typings.len().max(1));
        let widths = narrow.cloned().unwrap_or_else(|| vec![8; columns.types.len()]);
        let mut value = |width: u32| match random.u8(..5) {
            0 | 1 => random.u64(..u64::from(width)),
            2 => 1 << random.u32(..width),
            _ => random.u64(..) & mask(width),
        };
        let values = columns.columns.iter().map(|column| value(widths[column.ty])).collect();
        Point { widths, values }
    })
}
