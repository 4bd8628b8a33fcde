//! The predicates of `icmp` and `fcmp` as sets of outcomes, and what can be made of them.

use strum::{Display, EnumString, IntoEnumIterator};

use super::{FloatPredicate, IntPredicate, Op};

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
pub enum Comparison {
    #[strum(to_string = "{0}")]
    Int(IntPredicate),
    #[strum(to_string = "{0}")]
    Float(FloatPredicate),
}

/// The instruction that a predicate belongs to. `ult` and three others are spelled alike in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Comparer {
    ICmp,
    FCmp,
}

/// A predicate that is made from another. One that lacks the property in question stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum PredicateForm {
    Swapped,
    Inverse,
    Signed,
    Unsigned,
    Strict,
    NonStrict,
    Ordered,
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(ascii_case_insensitive)]
#[expect(clippy::enum_variant_names, reason = "they are spelled as in LLVM")]
pub enum PredicateTest {
    IsSigned,
    IsUnsigned,
    IsStrict,
    IsNonStrict,
    IsEquality,
    IsLess,
    IsGreater,
    /// Of every value against itself, a NaN too.
    IsTrueWhenEqual,
    IsFalseWhenEqual,
    IsOrdered,
    IsUnordered,
}

impl Comparer {
    pub fn predicates(self) -> Vec<Comparison> {
        match self {
            Comparer::ICmp => IntPredicate::iter().map(Comparison::Int).collect(),
            Comparer::FCmp => FloatPredicate::iter().map(Comparison::Float).collect(),
        }
    }

    pub fn predicate(self, word: &str) -> Option<Comparison> {
        match self {
            Comparer::ICmp => word.parse().ok().map(Comparison::Int),
            Comparer::FCmp => word.parse().ok().map(Comparison::Float),
        }
    }
}

impl Comparison {
    pub fn op(self) -> Op {
        match self {
            Comparison::Int(predicate) => Op::ICmp(predicate),
            Comparison::Float(predicate) => Op::FCmp(predicate),
        }
    }

    fn comparer(self) -> Comparer {
        if matches!(self, Comparison::Int(_)) { Comparer::ICmp } else { Comparer::FCmp }
    }

    /// The outcomes that give true, and for an order of integers whether it is the signed one.
    fn meaning(self) -> (u8, Option<bool>) {
        use IntPredicate::*;
        let predicate = match self {
            Comparison::Float(predicate) => return (predicate as u8, None),
            Comparison::Int(predicate) => predicate,
        };
        let outcomes = match predicate {
            Eq => return (EQUAL, None),
            Ne => return (LESS | GREATER, None),
            Ugt | Sgt => GREATER,
            Uge | Sge => GREATER | EQUAL,
            Ult | Slt => LESS,
            Ule | Sle => LESS | EQUAL,
        };
        (outcomes, Some(matches!(predicate, Sgt | Sge | Slt | Sle)))
    }

    /// The predicate of the same instruction with this meaning. `icmp` has no `true` or `false`.
    fn with(self, outcomes: u8, signed: Option<bool>) -> Option<Comparison> {
        self.comparer().predicates().into_iter().find(|other| {
            let (its_outcomes, its_order) = other.meaning();
            its_outcomes == outcomes && (its_order.is_none() || its_order == signed)
        })
    }

    /// Absent if the form belongs to the other instruction.
    pub fn form(self, form: PredicateForm) -> Option<Comparison> {
        use PredicateForm::*;
        let (outcomes, signed) = self.meaning();
        let is_float = self.comparer() == Comparer::FCmp;
        let is_order = matches!(outcomes & (LESS | GREATER), LESS | GREATER);
        let outcomes = match form {
            Signed | Unsigned if is_float => return None,
            Ordered | Unordered if !is_float => return None,
            Signed | Unsigned => return self.with(outcomes, Some(form == Signed)),
            Swapped if is_order => outcomes ^ (LESS | GREATER),
            Strict if is_order => outcomes & !EQUAL,
            NonStrict if is_order => outcomes | EQUAL,
            Swapped | Strict | NonStrict => outcomes,
            Inverse => outcomes ^ (EQUAL | LESS | GREATER | if is_float { UNORDERED } else { 0 }),
            Ordered => outcomes & !UNORDERED,
            Unordered => outcomes | UNORDERED,
        };
        self.with(outcomes, signed)
    }

    /// The one predicate that says what `combine` makes of the two, if there is one.
    pub fn joined(self, other: Comparison, combine: fn(u8, u8) -> u8) -> Option<Comparison> {
        let ((a, a_signed), (b, b_signed)) = (self.meaning(), other.meaning());
        if self.comparer() != other.comparer()
            || a_signed.zip(b_signed).is_some_and(|(a, b)| a != b)
        {
            return None;
        }
        self.with(combine(a, b), a_signed.or(b_signed))
    }

    pub fn passes(self, test: PredicateTest) -> bool {
        use PredicateTest::*;
        let (outcomes, signed) = self.meaning();
        let is_float = self.comparer() == Comparer::FCmp;
        let (ordered, direction) = (outcomes & !UNORDERED, outcomes & (LESS | GREATER));
        let against_itself = if is_float { EQUAL | UNORDERED } else { EQUAL };
        match test {
            IsSigned => signed == Some(true),
            IsUnsigned => signed == Some(false),
            IsStrict => ordered == LESS || ordered == GREATER,
            IsNonStrict => ordered == LESS | EQUAL || ordered == GREATER | EQUAL,
            IsEquality => ordered == EQUAL || ordered == LESS | GREATER,
            IsLess => direction == LESS,
            IsGreater => direction == GREATER,
            IsTrueWhenEqual => outcomes & against_itself == against_itself,
            IsFalseWhenEqual => outcomes & against_itself == 0,
            IsOrdered => is_float && outcomes == ordered && ordered != 0,
            IsUnordered => outcomes != ordered && ordered != EQUAL | LESS | GREATER,
        }
    }
}
