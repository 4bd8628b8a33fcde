//! What `arcp` and `contract` permit: each changes one operation, and leaves the others as they are.

use rustc_hash::FxHashMap;

use super::rewritten::Rewritten;
use super::side::Number;
use crate::ir::{Flags, FloatOp, Intrinsic, Op, Type};
use crate::semantics::{float_constant, float_value};

struct Comparison<'r, 'e, 'a> {
    old: &'r Rewritten<'e, 'a>,
    new: &'r Rewritten<'e, 'a>,
    permissions: Flags,
    lane: usize,
    known: FxHashMap<(Number, Number), bool>,
}

pub fn permit<'e, 'a>(
    permissions: Flags,
    [old, new]: [&Rewritten<'e, 'a>; 2],
    lane: usize,
) -> bool {
    Comparison { old, new, permissions, lane, known: FxHashMap::default() }
        .stands_for(old.root, new.root)
}

fn parts<'a>(side: &Rewritten<'_, 'a>, number: Number) -> Option<(&'a Op, Vec<Number>)> {
    Some((&side.instruction(number)?.op, side.nodes[&number].arguments.clone()))
}

impl Comparison<'_, '_, '_> {
    fn stands_for(&mut self, old: Number, new: Number) -> bool {
        if let Some(&known) = self.known.get(&(old, new)) {
            return known;
        }
        let holds = old == new || self.compare(old, new).unwrap_or(false);
        self.known.insert((old, new), holds);
        holds
    }

    fn compare(&mut self, old: Number, new: Number) -> Option<bool> {
        use FloatOp::{FAdd, FDiv, FMul, FSub};
        let ((old_op, from), (new_op, to)) = (parts(self.old, old)?, parts(self.new, new)?);
        let is_same_type = self.old.nodes[&old].operand.ty == self.new.nodes[&new].operand.ty;
        let is_fused = matches!(new_op, Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd))
            && self.permissions.contains(Flags::CONTRACT);
        Some(
            is_same_type
                && match (old_op, &from[..], &to[..]) {
                    _ if old_op == new_op => {
                        self.all_stand_for(&from, &to, old_op.behaviour().commutes)
                    }
                    (Op::Float(FDiv), &[a, b], &[x, y]) if *new_op == Op::Float(FMul) => {
                        self.permissions.contains(Flags::ARCP)
                            && [(x, y), (y, x)]
                                .into_iter()
                                .any(|(x, y)| self.stands_for(a, x) && self.is_reciprocal(b, y))
                    }
                    (Op::Float(FAdd), &[a, b], &[x, y, z]) if is_fused => [(a, b), (b, a)]
                        .into_iter()
                        .any(|(a, b)| self.is_product(a, [x, y]) && self.stands_for(b, z)),
                    (Op::Float(FSub), &[a, b], &[x, y, z]) if is_fused => {
                        let factors = [[self.negated(x), Some(y)], [Some(x), self.negated(y)]];
                        let mut factors = factors.into_iter().filter_map(|[x, y]| Some([x?, y?]));
                        self.is_product(a, [x, y])
                            && self.negated(z).is_some_and(|z| self.stands_for(b, z))
                            || self.stands_for(a, z) && factors.any(|it| self.is_product(b, it))
                    }
                    _ => false,
                },
        )
    }

    /// If the operation `commutes`, its first two operands may be exchanged.
    fn all_stand_for(&mut self, old: &[Number], new: &[Number], commutes: bool) -> bool {
        let mut new = new.to_vec();
        (0..=usize::from(commutes)).any(|other| {
            new.swap(0, other);
            old.iter().zip(&new).all(|(&old, &new)| self.stands_for(old, new))
        })
    }

    fn is_product(&mut self, old: Number, factors: [Number; 2]) -> bool {
        parts(self.old, old).is_some_and(|(op, own)| {
            *op == Op::Float(FloatOp::FMul) && self.all_stand_for(&own, &factors, true)
        })
    }

    /// What a value of the new expression is the negation of.
    fn negated(&self, new: Number) -> Option<Number> {
        parts(self.new, new).filter(|(op, _)| **op == Op::FNeg).map(|(_, arguments)| arguments[0])
    }

    fn is_reciprocal(&mut self, old: Number, new: Number) -> bool {
        let (divisor, factor) = (self.old.nodes[&old], self.new.nodes[&new]);
        match (divisor.literal(self.lane), divisor.operand.ty.scalar(), parts(self.new, new)) {
            (_, _, Some((Op::Float(FloatOp::FDiv), own))) => {
                self.new.nodes[&own[0]].literal(self.lane) == Some(1.0)
                    && self.stands_for(old, own[1])
            }
            (Some(number), &Type::Float(kind), _) => {
                let rounded = float_value(kind, &float_constant(kind, number.recip()));
                rounded != 0.0 && factor.literal(self.lane) == Some(rounded)
            }
            _ => false,
        }
    }
}
