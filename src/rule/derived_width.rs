//! Widths that only the target has, and that the precondition gives: `width(%w) == 2 * width(%x)`.
//!
//! A formula only proposes a type. The precondition is still checked at that type.

use super::{
    ConstFunction, NodeId, NodeKind, PredicateKind, Rule, TypeClass, Typing, WidthOperand,
};
use crate::ir::{IntOp, IntPredicate, MAX_WIDTH, Type, TypeVar};

#[derive(Clone, Debug)]
pub enum WidthFormula {
    /// Of a scalar type.
    Of(Type),
    Literal(i64),
    Binary(Arithmetic, Box<[WidthFormula; 2]>),
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
}

impl Arithmetic {
    fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Divide => a.checked_div(b),
            Arithmetic::Max => Some(a.max(b)),
            Arithmetic::Min => Some(a.min(b)),
        }
    }
}

impl WidthFormula {
    /// The integer type of this width, if there is one.
    pub(super) fn integer_type(&self, typing: &Typing) -> Option<Type> {
        let width = u32::try_from(self.value(typing)?).ok()?;
        (1..=MAX_WIDTH).contains(&width).then_some(Type::Int(width))
    }

    fn value(&self, typing: &Typing) -> Option<i64> {
        match self {
            WidthFormula::Of(ty) => match typing.resolve(ty) {
                Type::Int(width) => Some(width.into()),
                Type::Float(kind) => Some(kind.width().into()),
                _ => None,
            },
            WidthFormula::Literal(value) => Some(*value),
            WidthFormula::Binary(arithmetic, both) => {
                arithmetic.apply(both[0].value(typing)?, both[1].value(typing)?)
            }
        }
    }

    fn needs_only(&self, is_known: &impl Fn(TypeVar) -> bool) -> bool {
        match self {
            WidthFormula::Of(Type::Var(var)) => is_known(*var),
            WidthFormula::Of(ty) => matches!(ty, Type::Int(_) | Type::Float(_)),
            WidthFormula::Literal(_) => true,
            WidthFormula::Binary(_, both) => both.iter().all(|part| part.needs_only(is_known)),
        }
    }

    fn of(rule: &Rule, id: NodeId) -> Option<WidthFormula> {
        use {ConstFunction::*, IntOp::*};
        let (function, operands) = match &rule[id].kind {
            NodeKind::Integer { value, .. } => return value.try_into().ok().map(Self::Literal),
            NodeKind::Function(function, operands) => (function, operands),
            _ => return None,
        };
        let arithmetic = match function {
            Width => return Some(Self::Of(rule[operands[0]].ty.scalar().clone())),
            Binary(Add) => Arithmetic::Add,
            Binary(Sub) => Arithmetic::Subtract,
            Binary(Mul) => Arithmetic::Multiply,
            Binary(UDiv | SDiv) => Arithmetic::Divide,
            UMax | SMax => Arithmetic::Max,
            UMin | SMin => Arithmetic::Min,
            _ => return None,
        };
        let both = [Self::of(rule, operands[0])?, Self::of(rule, operands[1])?];
        Some(Self::Binary(arithmetic, Box::new(both)))
    }
}

/// The two sides of a clause that equates widths.
fn equated(rule: &Rule, clause: &PredicateKind) -> Option<[WidthFormula; 2]> {
    match *clause {
        PredicateKind::Compare(IntPredicate::Eq, a, b) => {
            Some([WidthFormula::of(rule, a)?, WidthFormula::of(rule, b)?])
        }
        PredicateKind::CompareWidths(IntPredicate::Eq, a, b) => Some([a, b].map(|it| match it {
            WidthOperand::Of(id) => WidthFormula::Of(rule[id].ty.scalar().clone()),
            WidthOperand::Literal(value) => WidthFormula::Literal(value),
        })),
        _ => None,
    }
}

/// Each formula needs only the types of a match, and those that come before it.
pub(super) fn derive(rule: &Rule) -> Vec<(TypeVar, WidthFormula)> {
    let Some(precondition) = &rule.precondition else { return Vec::new() };
    let (matched, mut derived) = (rule.matched_types(), Vec::new());
    for [a, b] in precondition.clauses().iter().filter_map(|clause| equated(rule, &clause.kind)) {
        for (unknown, formula) in [(&a, &b), (&b, &a)] {
            let is_known =
                |var| matched.contains(&var) || derived.iter().any(|(earlier, _)| *earlier == var);
            // The width of a pointer is the module's to say.
            let has_width = |var: TypeVar| {
                is_known(var) && rule.types.variables[var.0 as usize].class != TypeClass::Pointer
            };
            if let WidthFormula::Of(Type::Var(var)) = *unknown
                && rule.types.variables[var.0 as usize].class == TypeClass::Integer
                && !is_known(var)
                && formula.needs_only(&has_width)
            {
                derived.push((var, formula.clone()));
            }
        }
    }
    derived
}
