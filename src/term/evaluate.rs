//! The concrete evaluator: the reference meaning of every term.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::float::apply_float;
use super::{Arithmetic, Signedness, Symbol, Term, TermOp, Terms, Width};
use crate::ir::{Bits, TypeVar};

/// A width for each free width.
pub type WidthAssignment = std::collections::BTreeMap<TypeVar, u32>;

/// Values for free widths, variables and unknown functions. A Boolean is one bit, and whatever is
/// not listed is zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub widths: WidthAssignment,
    pub variables: FxHashMap<Symbol, Bits>,
    pub functions: FxHashMap<(Symbol, Vec<Bits>), Bits>,
}

impl Width {
    /// A free width that is not assigned counts as 1.
    pub fn under(self, widths: &WidthAssignment) -> u32 {
        match self {
            Width::Fixed(width) => width,
            Width::Free(var) => widths.get(&var).copied().unwrap_or(1),
        }
    }
}

impl Signedness {
    pub fn integer(self, bits: &Bits) -> BigInt {
        match self {
            Signedness::Unsigned => bits.unsigned().into(),
            Signedness::Signed => bits.signed(),
        }
    }

    pub fn resize(self, bits: &Bits, width: u32) -> Bits {
        match self {
            Signedness::Unsigned => bits.resize(width),
            Signedness::Signed => bits.sign_resize(width),
        }
    }
}

impl Terms {
    /// The value of each root.
    pub fn evaluate(&self, roots: &[Term], model: &Model) -> Vec<Bits> {
        let values = self.evaluate_cone(roots, model);
        roots.iter().map(|root| values[root].clone()).collect()
    }

    /// The value of the roots and of all that they are built from.
    pub fn evaluate_cone(&self, roots: &[Term], model: &Model) -> FxHashMap<Term, Bits> {
        let mut values = FxHashMap::default();
        self.evaluate_further(roots, model, &mut values);
        values
    }

    /// The same, added to the values that are known in this model, which are not worked out again.
    pub fn evaluate_further(
        &self,
        roots: &[Term],
        model: &Model,
        values: &mut FxHashMap<Term, Bits>,
    ) {
        self.evaluate_by(roots, &model.widths, values, |term, args| match *self.op(term) {
            TermOp::Var(symbol) => model.variables.get(&symbol).cloned(),
            TermOp::Apply(symbol) => model.functions.get(&(symbol, args)).cloned(),
            _ => None,
        });
    }

    /// The model in which each variable and application under `root` has the value that `unknown`
    /// gives it. Of applications to equal arguments, the first counts.
    pub fn model_from(
        &self,
        root: Term,
        widths: &WidthAssignment,
        mut unknown: impl FnMut(Term) -> Bits,
    ) -> Model {
        let mut model = Model { widths: widths.clone(), ..Model::default() };
        self.evaluate_by(&[root], widths, &mut FxHashMap::default(), |term, args| {
            match *self.op(term) {
                TermOp::Var(symbol) => {
                    Some(model.variables.entry(symbol).or_insert_with(|| unknown(term)).clone())
                }
                TermOp::Apply(symbol) => Some(
                    model.functions.entry((symbol, args)).or_insert_with(|| unknown(term)).clone(),
                ),
                _ => None,
            }
        });
        model
    }

    fn evaluate_by(
        &self,
        roots: &[Term],
        widths: &WidthAssignment,
        values: &mut FxHashMap<Term, Bits>,
        mut unknown: impl FnMut(Term, Vec<Bits>) -> Option<Bits>,
    ) {
        let cone = self.cone_within(roots, |term| !values.contains_key(&term));
        values.reserve(cone.len());
        for term in cone {
            let node = self.node(term);
            let width = self.width(term).under(widths);
            let args = node.args.iter().map(|arg| &values[arg]);
            let value = if node.op.is_unknown() {
                unknown(term, args.cloned().collect())
                    .map_or(Bits::zero(width), |v| v.resize(width))
            } else {
                node.op.apply(&args.collect::<SmallVec<[&Bits; 3]>>(), width, widths)
            };
            values.insert(term, value);
        }
    }

    /// Whether a Boolean is true in the model.
    pub fn holds(&self, condition: Term, model: &Model) -> bool {
        !self.evaluate(&[condition], model)[0].is_zero()
    }
}

impl TermOp {
    /// Whether a model gives the value: a variable, or an application of an unknown function.
    pub fn is_unknown(&self) -> bool {
        matches!(self, TermOp::Var(_) | TermOp::Apply(_))
    }

    /// The result, of width `width`. Variables and unknown functions are zero here.
    pub fn apply(&self, args: &[&Bits], width: u32, widths: &WidthAssignment) -> Bits {
        use TermOp::*;
        match *self {
            Bool(value) => Bits::from_bool(value),
            Const(ref bits) => bits.clone(),
            Literal(value) => Bits::from_i128(width, value),
            SignedMin => Bits::signed_min(width),
            WidthOf(measured) => Bits::new(width, measured.under(widths).into()),
            WidthLess(a, b) => Bits::from_bool(a.under(widths) < b.under(widths)),
            WidthMultiple(a, factor) => Bits::from_bool(a.under(widths).is_multiple_of(factor)),
            Var(_) | Apply(_) => Bits::zero(width),
            Not => args[0].not(),
            And => args[0].and(args[1]),
            Or => args[0].or(args[1]),
            Xor => args[0].xor(args[1]),
            Ite => args[if args[0].is_zero() { 2 } else { 1 }].clone(),
            Eq => Bits::from_bool(args[0] == args[1]),
            Less(Signedness::Unsigned) => Bits::from_bool(args[0].unsigned_order(args[1]).is_lt()),
            Less(Signedness::Signed) => Bits::from_bool(args[0].signed_order(args[1]).is_lt()),
            Add => args[0].add(args[1]),
            Sub => args[0].sub(args[1]),
            Mul => args[0].mul(args[1]),
            UDiv => args[0].udiv(args[1]),
            SDiv => args[0].sdiv(args[1]),
            URem => args[0].urem(args[1]),
            SRem => args[0].srem(args[1]),
            Shl => args[0].shl(args[1].shift_amount()),
            LShr => args[0].lshr(args[1].shift_amount()),
            AShr => args[0].ashr(args[1].shift_amount()),
            Overflows(op, signedness) => {
                let narrow = args[0].width();
                let [a, b] = [0, 1].map(|index| signedness.resize(args[index], 2 * narrow));
                let exact = match op {
                    Arithmetic::Add => a.add(&b),
                    Arithmetic::Sub => a.sub(&b),
                    Arithmetic::Mul => a.mul(&b),
                };
                Bits::from_bool(signedness.resize(&exact.resize(narrow), 2 * narrow) != exact)
            }
            CountOnes => Bits::new(width, args[0].count_ones().into()),
            LeadingZeros => Bits::new(width, args[0].leading_zeros().into()),
            TrailingZeros => Bits::new(width, args[0].trailing_zeros().into()),
            Reverse(group) => args[0].reverse(group),
            Resize(signedness) => signedness.resize(args[0], width),
            Concat => args[0].concat(args[1]),
            Extract(low) => args[0].extract(low, width),
            Float(op, kind) => apply_float(op, kind, args, width),
        }
    }
}
