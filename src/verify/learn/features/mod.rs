//! The tests from which a precondition is put together.

mod evaluate;
mod spell;

use super::columns::{Columns, Kind, Point};
use super::expressions::{Expression, Expressions, Form, Id};
use crate::ir::{IntOp, IntPredicate};
use crate::rule::{ConstFunction, Test};

const MAX_EXPRESSIONS: usize = 1500;
const MAX_FEATURES: usize = 40_000;
/// The most that the two sides of a test may cost together.
const MAX_COST: u32 = 14;
/// The most that the argument of a test such as `isPowerOf2` may cost.
const MAX_TESTED_COST: u32 = 5;
/// How many longer expressions each constant is set equal to.
const EQUATIONS: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    /// Tests of constants and widths, which are exact.
    Constants,
    /// Those, and analyses of the other values.
    Analyses,
}

#[derive(Clone, Copy)]
pub enum Feature {
    Compare(IntPredicate, Id, Id),
    /// `a & b == 0`.
    Disjoint(Id, Id),
    /// `a & b == a`.
    Within(Id, Id),
    /// `a % b == 0`, for either remainder.
    Divisible(IntOp, Id, Id),
    /// A test of one argument has it twice.
    Exact(Test, Id, Id),
    Analysis(Test, Id, Id),
    Widths(WidthTest),
}

/// A test of free widths as plain numbers. Each is given by its position.
#[derive(Clone, Copy)]
pub enum WidthTest {
    Above(usize, u32),
    PowerOf2(usize),
    Equal(usize, usize),
    Less(usize, usize),
    /// The first is at least two less.
    WellBelow(usize, usize),
    /// The sum of the first two is at most the third.
    SumFits(usize, usize, usize),
    SumIs(usize, usize, usize),
    /// The sum of the first two is less than the third.
    SumBelow(usize, usize, usize),
    /// The second type can hold the first width.
    Countable(usize, usize),
}

pub struct Language {
    pub expressions: Expressions,
    pub features: Vec<Feature>,
}

/// With the operation, and whether it is signed.
const OVERFLOW_TESTS: [(Test, IntOp, bool); 8] = [
    (Test::NoUnsignedAddOverflow, IntOp::Add, false),
    (Test::NoSignedAddOverflow, IntOp::Add, true),
    (Test::NoUnsignedSubOverflow, IntOp::Sub, false),
    (Test::NoSignedSubOverflow, IntOp::Sub, true),
    (Test::NoUnsignedMulOverflow, IntOp::Mul, false),
    (Test::NoSignedMulOverflow, IntOp::Mul, true),
    (Test::NoUnsignedShlOverflow, IntOp::Shl, false),
    (Test::NoSignedShlOverflow, IntOp::Shl, true),
];

impl Language {
    pub fn new(columns: Columns, vocabulary: Vocabulary, anchor: Option<&Point>) -> Language {
        let expressions = Expressions::new(columns, anchor, MAX_EXPRESSIONS);
        let mut language = Language { expressions, features: Vec::new() };
        let all = &language.expressions.all;
        let mut constants = Vec::from_iter((0..all.len()).filter(|&id| !all[id].divides));
        constants.sort_by_key(|&id| all[id].cost);
        language.add_width_tests();
        if vocabulary == Vocabulary::Analyses {
            language.add_analyses(&constants);
        }
        language.add_exact_tests(&constants);
        if let Some(anchor) = anchor {
            language.add_equations(anchor);
        }
        let mut features = std::mem::take(&mut language.features);
        features.sort_by_key(|&feature| language.cost(feature));
        Language { features, ..language }
    }

    fn add_width_tests(&mut self) {
        use WidthTest::*;
        let all = 0..self.expressions.columns.free_widths.len();
        let mut tests = Vec::new();
        for a in all.clone() {
            tests.extend([Above(a, 1), Above(a, 2), Above(a, 3), PowerOf2(a)]);
            for b in all.clone().filter(|&b| b != a) {
                tests.extend([Equal(a, b), Less(a, b), WellBelow(a, b), Countable(a, b)]);
                for c in (a..all.end).filter(|&c| c != b) {
                    tests.extend([SumFits(a, c, b), SumIs(a, c, b), SumBelow(a, c, b)]);
                }
            }
        }
        self.features.extend(tests.into_iter().map(Feature::Widths));
    }

    /// `constants` are in the order of their cost.
    fn add_exact_tests(&mut self, constants: &[Id]) {
        use Test::*;
        let all = &self.expressions.all;
        let of_cost = |cost: u32| {
            let start = constants.partition_point(|&id| all[id].cost < cost);
            &constants[start..constants.partition_point(|&id| all[id].cost <= cost)]
        };
        let mut features = Vec::new();
        for total in 2..=MAX_COST {
            for &a in of_cost(total).iter().filter(|_| total <= MAX_TESTED_COST) {
                if all[a].is_typed && all[a].kind != Kind::Count {
                    let tests = [IsSignBit, IsPowerOf2, IsMask, IsPowerOf2OrZero, IsShiftedMask];
                    features.extend(tests.map(|test| Feature::Exact(test, a, a)));
                }
            }
            for second in 2..=total / 2 {
                for &a in of_cost(total - second) {
                    for &b in of_cost(second).iter().filter(|&&b| 2 * second < total || a < b) {
                        if features.len() < MAX_FEATURES {
                            self.add_relations(a, b, &mut features);
                        }
                    }
                }
            }
        }
        self.features.extend(features);
    }

    fn add_relations(&self, a: Id, b: Id, features: &mut Vec<Feature>) {
        use IntPredicate::*;
        let all = &self.expressions.all;
        // Of two ways to write a test, the one that starts with a constant's name reads better.
        let rank = |id: Id| (all[id].columns == 0, all[id].columns.trailing_zeros());
        let (a, b) = if rank(b) < rank(a) { (b, a) } else { (a, b) };
        let (left, right) = (&all[a], &all[b]);
        let has = |kind| left.kind == kind || right.kind == kind;
        // A test with a constant on both sides, such as `-C == C`, is a riddle.
        if left.ty != right.ty || left.columns == 0 || left.columns & right.columns != 0 {
            return;
        }
        if has(Kind::Count) {
            let orders = if has(Kind::Pattern) { &[][..] } else { &[Eq, Ult, Ugt] };
            features.extend(orders.iter().map(|&order| Feature::Compare(order, a, b)));
            return;
        }
        if !left.is_typed && !right.is_typed {
            return;
        }
        features.extend([Eq, Ult, Ugt, Slt, Sgt].map(|order| Feature::Compare(order, a, b)));
        if self.expressions.is_number(b, 0) || self.expressions.is_number(b, -1) {
            return;
        }
        features.extend([Feature::Disjoint(a, b), Feature::Within(a, b), Feature::Within(b, a)]);
        if right.columns != 0 && left.cost + right.cost <= 7 {
            for (a, b) in [(a, b), (b, a)] {
                features.extend([IntOp::URem, IntOp::SRem].map(|op| Feature::Divisible(op, a, b)));
                features.extend(OVERFLOW_TESTS.map(|(test, ..)| Feature::Exact(test, a, b)));
            }
        }
    }

    /// Few equations hold at the anchor, so there is room for longer ones.
    fn add_equations(&mut self, anchor: &Point) {
        for symbol in 0..self.expressions.all.len() {
            let Expression { form: Form::Column(column), ty, cost: 2, columns, .. } =
                self.expressions.all[symbol]
            else {
                continue;
            };
            let equal = self.expressions.matching(ty, anchor.values[column], 8 * EQUATIONS);
            let all = &self.expressions.all;
            let others = equal.into_iter().filter(|&id| all[id].columns & columns == 0);
            let equation = |other| Feature::Compare(IntPredicate::Eq, symbol, other);
            self.features.extend(others.take(EQUATIONS).map(equation));
        }
    }

    fn add_analyses(&mut self, constants: &[Id]) {
        use Test::*;
        let pool = &mut self.expressions;
        let is_value = |&position: &usize| !pool.columns.columns[position].is_constant;
        let values = Vec::from_iter((0..pool.columns.columns.len()).filter(is_value));
        let values = Vec::from_iter(values.into_iter().map(|position| pool.add_column(position)));
        let is_mask = |&id: &Id| {
            let Expression { columns, cost, kind, .. } = pool.all[id];
            columns != 0 && cost <= 7 && kind != Kind::Count || pool.is_number(id, 1)
        };
        let mut masks = Vec::from_iter(constants.iter().copied().filter(is_mask));
        // The two literal masks that leave a value more than one choice or say something common.
        for one in masks.clone().into_iter().filter(|&id| pool.is_number(id, 1)).collect::<Vec<_>>()
        {
            let form = Form::Apply(ConstFunction::Complement, one, one);
            masks.push(pool.add(Expression { form, cost: 3, ..pool.all[one] }));
        }
        for &a in &values {
            let is_alike = |&b: &Id| a != b && pool.all[b].ty == pool.all[a].ty;
            let tests =
                [IsKnownNonZero, IsKnownNonNegative, IsKnownNegative, IsPowerOf2OrZero, IsPowerOf2];
            let mut tests = Vec::from(tests.map(|test| (test, a)));
            tests.extend(masks.iter().copied().filter(is_alike).map(|it| (MaskedValueIsZero, it)));
            let later = values.iter().copied().filter(is_alike).filter(|&b| a < b);
            tests.extend(later.map(|b| (HaveNoCommonBitsSet, b)));
            for b in values.iter().chain(constants).copied().filter(is_alike) {
                if matches!(pool.all[b].form, Form::Column(_)) {
                    tests.extend(OVERFLOW_TESTS.map(|(test, ..)| (test, b)));
                }
            }
            self.features.extend(tests.into_iter().map(|(test, b)| Feature::Analysis(test, a, b)));
        }
    }

    pub fn cost(&self, feature: Feature) -> u32 {
        let cost = |id: Id| self.expressions.all[id].cost;
        match feature {
            Feature::Widths(WidthTest::Above(_, width)) => 1 + width,
            Feature::Widths(WidthTest::Equal(..) | WidthTest::Less(..)) => 4,
            Feature::Widths(WidthTest::PowerOf2(_) | WidthTest::SumFits(..)) => 5,
            Feature::Widths(_) => 6,
            Feature::Compare(IntPredicate::Eq, a, b) => cost(a) + cost(b),
            // Among unsigned operations a signed order is a surprise, unless it tests a sign.
            Feature::Compare(IntPredicate::Slt | IntPredicate::Sgt, a, b)
                if !self.expressions.columns.has_signs && self.expressions.all[b].columns != 0 =>
            {
                cost(a) + cost(b) + 3
            }
            Feature::Compare(_, a, b) | Feature::Disjoint(a, b) => cost(a) + cost(b) + 1,
            Feature::Exact(_, a, b) | Feature::Analysis(_, a, b) if a == b => cost(a) + 2,
            Feature::Within(a, b) => 2 * cost(a) + cost(b),
            Feature::Divisible(_, a, b) => cost(a) + cost(b) + 3,
            Feature::Exact(_, a, b) | Feature::Analysis(_, a, b) => cost(a) + cost(b) + 2,
        }
    }

    /// False says nothing of an analysis, and a division by zero is neither true nor false. A long
    /// `!=` rules out so little that it only fits the examples at hand.
    pub fn can_be_negated(&self, feature: Feature) -> bool {
        match feature {
            Feature::Analysis(..) | Feature::Divisible(..) => false,
            Feature::Widths(test) => matches!(test, WidthTest::Less(..)),
            Feature::Compare(IntPredicate::Eq, ..) => self.cost(feature) <= 9,
            _ => true,
        }
    }
}

impl Feature {
    pub fn operands(self) -> Option<[Id; 2]> {
        use Feature::*;
        match self {
            Compare(_, a, b) | Disjoint(a, b) | Within(a, b) | Divisible(_, a, b) => Some([a, b]),
            Exact(_, a, b) | Analysis(_, a, b) => Some([a, b]),
            Widths(_) => None,
        }
    }
}
