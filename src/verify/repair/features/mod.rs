//! The tests from which a precondition is put together.

mod evaluate;
mod spell;

pub use evaluate::mask;

use rustc_hash::FxHashSet;

use super::examples::{Columns, Point};
use crate::ir::{IntOp, IntPredicate};
use crate::rule::Test;

const MAX_FEATURES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    /// Tests of constants and widths, which are exact.
    Constants,
    /// Those, and analyses of the other values.
    Analyses,
}

/// A position in [`Language::expressions`].
type Id = usize;

#[derive(Clone, Copy)]
enum Form {
    Column(usize),
    Literal(i64),
    /// By its position in [`Columns::free_widths`].
    Width(usize),
    Unary(Unary, Id),
    Binary(IntOp, Id, Id),
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "camelCase")]
enum Unary {
    #[strum(to_string = "~")]
    Complement,
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "log2")]
    Log2,
    CountLeadingZeros,
    CountTrailingZeros,
}

#[derive(Clone, Copy)]
struct Expression {
    form: Form,
    ty: usize,
    /// How much there is to read.
    cost: u32,
    /// It mentions a symbolic constant or a value.
    varies: bool,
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
    /// A free width, by its position, is above this number.
    WiderThan(usize, u32),
}

pub struct Language<'a> {
    columns: &'a Columns,
    /// Operands precede their users.
    expressions: Vec<Expression>,
    pub features: Vec<Feature>,
}

const OPERATORS: [(IntOp, &str); 9] = [
    (IntOp::Add, "+"),
    (IntOp::Sub, "-"),
    (IntOp::And, "&"),
    (IntOp::Or, "|"),
    (IntOp::Xor, "^"),
    (IntOp::Shl, "<<"),
    (IntOp::LShr, "u>>"),
    (IntOp::AShr, ">>"),
    (IntOp::Mul, "*"),
];

const OVERFLOW_TESTS: [Test; 8] = [
    Test::NoUnsignedAddOverflow,
    Test::NoSignedAddOverflow,
    Test::NoUnsignedSubOverflow,
    Test::NoSignedSubOverflow,
    Test::NoUnsignedMulOverflow,
    Test::NoSignedMulOverflow,
    Test::NoUnsignedShlOverflow,
    Test::NoSignedShlOverflow,
];

impl<'a> Language<'a> {
    /// Absent if the rule has nothing that this vocabulary could speak of.
    pub fn new(columns: &'a Columns, vocabulary: Vocabulary) -> Option<Language<'a>> {
        let by_constants = vocabulary == Vocabulary::Constants;
        columns.columns.iter().find(|column| column.is_constant == by_constants)?;
        let mut language = Language { columns, expressions: Vec::new(), features: Vec::new() };
        for position in 0..columns.free_widths.len() {
            language.features.extend([1, 2, 3].map(|width| Feature::WiderThan(position, width)));
        }
        for ty in 0..columns.types.len() {
            let (atoms, all) = language.add_constants(ty);
            if !by_constants {
                language.add_analyses(ty, &atoms, &all);
            }
            language.add_exact_tests(&atoms, &all);
        }
        let mut features = std::mem::take(&mut language.features);
        features.sort_by_key(|&feature| language.cost(feature));
        features.truncate(MAX_FEATURES);
        Some(Language { features, ..language })
    }

    fn add(&mut self, form: Form, ty: usize) -> Id {
        let of = |id: Id| (self.expressions[id].cost, self.expressions[id].varies);
        let (cost, varies) = match form {
            Form::Column(column) => {
                (2 + u32::from(self.columns.columns[column].text.len() > 8), true)
            }
            Form::Literal(_) => (2, false),
            Form::Width(_) => (2, false),
            Form::Unary(Unary::Complement | Unary::Negate, a) => (of(a).0 + 1, of(a).1),
            Form::Unary(_, a) => (of(a).0 + 3, of(a).1),
            Form::Binary(op, a, b) => {
                (of(a).0 + of(b).0 + 1 + u32::from(op == IntOp::Mul), of(a).1 || of(b).1)
            }
        };
        self.expressions.push(Expression { form, ty, cost, varies });
        self.expressions.len() - 1
    }

    fn add_columns(&mut self, ty: usize, constant: bool) -> Vec<Id> {
        let columns = self.columns.columns.iter().enumerate();
        let columns =
            columns.filter(|(_, column)| column.ty == ty && column.is_constant == constant);
        columns.map(|(position, _)| self.add(Form::Column(position), ty)).collect()
    }

    /// The atoms of a type, and those with all that one more operator makes of them.
    fn add_constants(&mut self, ty: usize) -> (Vec<Id>, Vec<Id>) {
        use Unary::*;
        let symbols = self.add_columns(ty, true);
        let mut atoms = symbols.clone();
        let widths = (0..self.columns.free_widths.len()).map(Form::Width);
        for form in [0, 1, -1].map(Form::Literal).into_iter().chain(widths) {
            atoms.push(self.add(form, ty));
        }
        let mut all = atoms.clone();
        for &a in &symbols {
            let operators = [Complement, Negate, Log2, CountLeadingZeros, CountTrailingZeros];
            all.extend(operators.map(|operator| self.add(Form::Unary(operator, a), ty)));
        }
        for (a, b) in atoms.iter().flat_map(|&a| atoms.iter().map(move |&b| (a, b))) {
            let (from_width, varies) = (self.is_width(a), self.varies(a, b) && !self.is_width(b));
            for (op, _) in OPERATORS {
                // Other arithmetic on widths and literals means nothing to a reader.
                let is_sensible = if from_width { op == IntOp::Sub } else { varies };
                all.extend((is_sensible && a != b).then(|| self.add(Form::Binary(op, a, b), ty)));
            }
        }
        (atoms, self.distinct(all))
    }

    /// The cheapest of the expressions that agree on a fixed series of values.
    fn distinct(&self, mut ids: Vec<Id>) -> Vec<Id> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut probe = |_| {
            let widths: Vec<u32> = self.columns.types.iter().map(|_| random.u32(3..8)).collect();
            let value = |ty: usize| (random.u64(..) & mask(widths[ty])) >> random.u32(..3);
            let values = self.columns.columns.iter().map(|column| column.ty).map(value).collect();
            Point { widths, values }
        };
        let points: Vec<Point> = (0..64).map(&mut probe).collect();
        let (values, mut seen) = (self.values(&points), FxHashSet::default());
        ids.sort_by_key(|&id| self.expressions[id].cost);
        ids.retain(|&id| seen.insert(&values[id]));
        ids
    }

    fn is_width(&self, id: Id) -> bool {
        matches!(self.expressions[id].form, Form::Width(_))
    }

    fn varies(&self, a: Id, b: Id) -> bool {
        self.expressions[a].varies || self.expressions[b].varies
    }

    fn add_exact_tests(&mut self, atoms: &[Id], all: &[Id]) {
        use IntPredicate::*;
        let mut features = Vec::new();
        for &a in all {
            if self.varies(a, a) {
                let tests = [
                    Test::IsPowerOf2,
                    Test::IsPowerOf2OrZero,
                    Test::IsSignBit,
                    Test::IsShiftedMask,
                ];
                features.extend(tests.map(|test| Feature::Exact(test, a, a)));
            }
            for &b in atoms.iter().filter(|&&b| a != b && self.varies(a, b)) {
                // Of two ways to write a test, the one that starts with a symbol reads better.
                let (left, right) = if self.varies(a, a) { (a, b) } else { (b, a) };
                features.extend(
                    [Eq, Ult, Ugt, Slt, Sgt].map(|order| Feature::Compare(order, left, right)),
                );
                if !self.is_width(b) && self.varies(a, a) {
                    features.extend([
                        Feature::Disjoint(a, b),
                        Feature::Within(a, b),
                        Feature::Within(b, a),
                    ]);
                }
                if self.varies(a, a) && self.varies(b, b) {
                    for op in [IntOp::URem, IntOp::SRem] {
                        features
                            .extend([Feature::Divisible(op, a, b), Feature::Divisible(op, b, a)]);
                    }
                    if atoms.contains(&a) {
                        features.extend(OVERFLOW_TESTS.map(|test| Feature::Exact(test, a, b)));
                    }
                }
            }
        }
        self.features.extend(features);
    }

    fn add_analyses(&mut self, ty: usize, atoms: &[Id], all: &[Id]) {
        use Test::*;
        let values = self.add_columns(ty, false);
        let mut masks: Vec<Id> = all.iter().copied().filter(|&id| self.varies(id, id)).collect();
        for position in 0..masks.len() {
            masks.push(self.add(Form::Unary(Unary::Complement, masks[position]), ty));
        }
        // The two literal masks that leave a value more than one choice or say something common.
        let one = self.add(Form::Literal(1), ty);
        masks.extend([one, self.add(Form::Unary(Unary::Complement, one), ty)]);
        let masks = self.distinct(masks);
        for &a in &values {
            let tests =
                [IsKnownNonZero, IsKnownNonNegative, IsKnownNegative, IsPowerOf2OrZero, IsPowerOf2];
            let mut tests = Vec::from(tests.map(|test| (test, a)));
            tests.extend(masks.iter().map(|&mask| (MaskedValueIsZero, mask)));
            tests.extend(values.iter().filter(|&&b| a < b).map(|&b| (HaveNoCommonBitsSet, b)));
            for &b in values.iter().chain(atoms).filter(|&&b| a != b && self.varies(b, b)) {
                tests.extend(OVERFLOW_TESTS.map(|test| (test, b)));
            }
            self.features.extend(tests.into_iter().map(|(test, b)| Feature::Analysis(test, a, b)));
        }
    }

    pub fn cost(&self, feature: Feature) -> u32 {
        let cost = |id: Id| self.expressions[id].cost;
        match feature {
            Feature::WiderThan(_, width) => 2 + width,
            Feature::Compare(IntPredicate::Eq, a, b) => cost(a) + cost(b),
            Feature::Compare(_, a, b) | Feature::Disjoint(a, b) => cost(a) + cost(b) + 1,
            Feature::Exact(_, a, b) | Feature::Analysis(_, a, b) if a == b => cost(a) + 3,
            Feature::Within(a, b) => 2 * cost(a) + cost(b) + 1,
            Feature::Divisible(_, a, b) => cost(a) + cost(b) + 3,
            Feature::Exact(_, a, b) | Feature::Analysis(_, a, b) => cost(a) + cost(b) + 2,
        }
    }
}

impl Feature {
    /// False says nothing of an analysis, and a division by zero is neither true nor false.
    pub fn can_be_negated(self) -> bool {
        !matches!(self, Feature::Analysis(..) | Feature::Divisible(..) | Feature::WiderThan(..))
    }
}
