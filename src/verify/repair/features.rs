//! The tests from which a precondition is put together, and their values on examples.
//!
//! Tens of thousands are evaluated, so this works on machine words and not through the semantics.
//! A slip here can only spoil a guess.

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

pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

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
            Form::Width(_) => (3, false),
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
            for &b in values.iter().chain(atoms).filter(|&&b| a != b) {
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
            Feature::Exact(_, a, b) if a == b => cost(a) + 2,
            Feature::Analysis(_, a, b) if a == b => cost(a) + 3,
            Feature::Within(a, b) => 2 * cost(a) + cost(b) + 1,
            Feature::Divisible(_, a, b) => cost(a) + cost(b) + 3,
            Feature::Exact(_, a, b) | Feature::Analysis(_, a, b) => cost(a) + cost(b) + 2,
        }
    }

    /// The value of each expression at each point.
    fn values(&self, points: &[Point]) -> Vec<Vec<u64>> {
        let mut values: Vec<Vec<u64>> = Vec::with_capacity(self.expressions.len());
        for expression in &self.expressions {
            let at = |(row, point): (usize, &Point)| {
                let width = point.widths[expression.ty];
                let value = match expression.form {
                    Form::Column(column) => point.values[column],
                    Form::Literal(value) => value as u64,
                    Form::Width(free) => point.widths[self.columns.free_widths[free].0].into(),
                    Form::Unary(operator, a) => operator.apply(values[a][row], width),
                    Form::Binary(op, a, b) => binary(op, values[a][row], values[b][row], width),
                };
                value & mask(width)
            };
            values.push(points.iter().enumerate().map(at).collect());
        }
        values
    }

    /// For each feature a word, whose bits say at which of up to 64 points it holds.
    pub fn evaluate(&self, features: &[Feature], points: &[Point]) -> Vec<u64> {
        let values = self.values(points);
        let widths = |ty: usize| points.iter().map(|point| point.widths[ty]).collect();
        let widths: Vec<Vec<u32>> = (0..self.columns.types.len()).map(widths).collect();
        let word = |&feature: &Feature| {
            let rows = |a: Id, b: Id| {
                let rows = values[a].iter().zip(&values[b]).zip(&widths[self.expressions[a].ty]);
                rows.map(|((&a, &b), &width)| (a, b, width))
            };
            match feature {
                Feature::WiderThan(free, least) => pack(
                    widths[self.columns.free_widths[free].0].iter().map(|&width| width > least),
                ),
                Feature::Compare(order, a, b) => {
                    pack(rows(a, b).map(|(a, b, width)| match order {
                        IntPredicate::Ult => a < b,
                        IntPredicate::Ugt => a > b,
                        IntPredicate::Slt => signed(a, width) < signed(b, width),
                        IntPredicate::Sgt => signed(a, width) > signed(b, width),
                        _ => a == b,
                    }))
                }
                Feature::Disjoint(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == 0)),
                Feature::Within(a, b) => pack(rows(a, b).map(|(a, b, _)| a & b == a)),
                Feature::Divisible(op, a, b) => pack(rows(a, b).map(|(a, b, width)| match op {
                    IntOp::URem => a.checked_rem(b) == Some(0),
                    _ => b != 0 && signed(a, width).wrapping_rem(signed(b, width)) == 0,
                })),
                Feature::Exact(test, a, b) | Feature::Analysis(test, a, b) => {
                    pack(rows(a, b).map(|(a, b, width)| fact(test, a, b, width)))
                }
            }
        };
        features.iter().map(word).collect()
    }

    /// The feature or its negation in the rule language.
    pub fn text(&self, feature: Feature, negated: bool) -> String {
        let pick = |plain, negation| if negated { negation } else { plain };
        let (equals, whole, part) = (pick("==", "!="), |id| self.spell(id), |id| self.operand(id));
        match feature {
            Feature::WiderThan(free, width) => {
                format!("width({}) > {width}", self.columns.free_widths[free].1)
            }
            Feature::Compare(order, a, b) => {
                let operator = match order {
                    IntPredicate::Ult => pick("u<", "u>="),
                    IntPredicate::Ugt => pick("u>", "u<="),
                    IntPredicate::Slt => pick("<", ">="),
                    IntPredicate::Sgt => pick(">", "<="),
                    _ => equals,
                };
                format!("{} {operator} {}", whole(a), whole(b))
            }
            Feature::Disjoint(a, b) => {
                // The longer operand first, as in `(C2 - C1) & C1`.
                let [a, b] = if part(a).len() < part(b).len() { [b, a] } else { [a, b] };
                format!("{} & {} {equals} 0", part(a), part(b))
            }
            Feature::Within(a, b) => format!("{} & {} {equals} {}", part(a), part(b), whole(a)),
            Feature::Divisible(op, a, b) => {
                format!(
                    "{} {} {} == 0",
                    part(a),
                    if op == IntOp::URem { "%u" } else { "%" },
                    part(b)
                )
            }
            Feature::Exact(test, a, b) | Feature::Analysis(test, a, b) => {
                let arguments = [whole(a), whole(b)][..test.arity()].join(", ");
                format!("{}{test}({arguments})", pick("", "!"))
            }
        }
    }

    fn spell(&self, id: Id) -> String {
        match self.expressions[id].form {
            Form::Column(column) => self.columns.columns[column].text.clone(),
            Form::Literal(value) => value.to_string(),
            Form::Width(free) => format!("width({})", self.columns.free_widths[free].1),
            Form::Unary(sign @ (Unary::Complement | Unary::Negate), a) => {
                format!("{sign}{}", self.operand(a))
            }
            Form::Unary(function, a) => format!("{function}({})", self.spell(a)),
            Form::Binary(op, a, b) => {
                let operator =
                    OPERATORS.iter().find(|(known, _)| *known == op).map_or("", |it| it.1);
                format!("{} {operator} {}", self.operand(a), self.operand(b))
            }
        }
    }

    fn operand(&self, id: Id) -> String {
        let text = self.spell(id);
        let mut depth = 0;
        let is_compound = text.char_indices().any(|(offset, c)| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && offset > 0 && !c.is_alphanumeric() && c != ')'
        });
        if is_compound { format!("({text})") } else { text }
    }
}

impl Feature {
    /// False says nothing of an analysis, and a division by zero is neither true nor false.
    pub fn can_be_negated(self) -> bool {
        !matches!(self, Feature::Analysis(..) | Feature::Divisible(..) | Feature::WiderThan(..))
    }
}

fn pack(bits: impl Iterator<Item = bool>) -> u64 {
    bits.enumerate().fold(0, |word, (position, bit)| word | u64::from(bit) << position)
}

impl Unary {
    fn apply(self, a: u64, width: u32) -> u64 {
        match self {
            Unary::Complement => !a,
            Unary::Negate => a.wrapping_neg(),
            Unary::Log2 => a.checked_ilog2().unwrap_or(0).into(),
            Unary::CountLeadingZeros => (a.leading_zeros() - (64 - width)).into(),
            Unary::CountTrailingZeros => a.trailing_zeros().min(width).into(),
        }
    }
}

fn binary(op: IntOp, a: u64, b: u64, width: u32) -> u64 {
    match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::AShr => (signed(a, width) >> b.min(63)) as u64,
        IntOp::Shl | IntOp::LShr if b >= width.into() => 0,
        IntOp::Shl => a << b,
        IntOp::LShr => a >> b,
        _ => a.wrapping_mul(b),
    }
}

fn fact(test: Test, a: u64, b: u64, width: u32) -> bool {
    use Test::*;
    let (ua, ub) = (i128::from(a), i128::from(b));
    let (sa, sb) = (i128::from(signed(a, width)), i128::from(signed(b, width)));
    let fits_unsigned = |exact: i128| exact >> width == 0;
    let fits_signed = |exact: i128| matches!(exact >> (width - 1), 0 | -1);
    match test {
        IsPowerOf2 => a.is_power_of_two(),
        IsPowerOf2OrZero => a.count_ones() <= 1,
        IsSignBit => a == 1 << (width - 1),
        IsShiftedMask => a != 0 && (a | (a - 1)).wrapping_add(1) & a == 0,
        IsKnownNonZero => a != 0,
        IsKnownNonNegative => sa >= 0,
        IsKnownNegative => sa < 0,
        NoUnsignedAddOverflow => fits_unsigned(ua + ub),
        NoSignedAddOverflow => fits_signed(sa + sb),
        NoUnsignedSubOverflow => a >= b,
        NoSignedSubOverflow => fits_signed(sa - sb),
        NoUnsignedMulOverflow => ua.checked_mul(ub).is_some_and(fits_unsigned),
        NoSignedMulOverflow => fits_signed(sa * sb),
        NoUnsignedShlOverflow => b < width.into() && fits_unsigned(ua << b),
        NoSignedShlOverflow => b < width.into() && fits_signed(sa << b),
        _ => a & b == 0,
    }
}
