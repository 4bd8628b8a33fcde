//! What preconditions and constant expressions mean, for the prover and the optimizer alike.
//!
//! The two differ only in their [`Bindings`]: the prover's constants are variables, and the
//! optimizer's are numbers, on which the terms fold.

mod expression;
mod fact;

pub use fact::{fact, is_sound_measure};

use super::float_terms::Floats;
use super::{Encoded, Unmodelled, integer};
use crate::ir::{AddressSpace, Diagnostic, FloatKind, FloatPredicate, IntPredicate, Op, Type};
use crate::rule::{
    ConstFunction, NodeId, Predicate, PredicateKind, Rule, Test, Typing, WidthOperand,
};
use crate::term::{Term, Terms, Width};

/// LLVM's integers end at 2^23 bits. This leaves the solvers room to add to it.
const BEYOND_ANY_WIDTH: u32 = 1 << 24;

/// How a predicate may come out. An analysis may fail although its fact holds, so both can be
/// possible; where a division by zero stops the rule, neither is.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    pub holds: Term,
    pub fails: Term,
}

impl Truth {
    pub fn exact(terms: &mut Terms, condition: Term) -> Truth {
        Truth { holds: condition, fails: terms.not(condition) }
    }

    pub fn known(answer: bool) -> Truth {
        let truth = Truth { holds: Term::TRUE, fails: Term::FALSE };
        if answer { truth } else { truth.negated() }
    }

    fn negated(self) -> Truth {
        Truth { holds: self.fails, fails: self.holds }
    }
}

/// An argument of a test.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub node: NodeId,
    /// Its value in every lane, if it is a constant.
    pub constant: Option<Term>,
}

/// What is known of the values that a rule is applied to.
pub trait Bindings {
    fn terms(&mut self) -> &mut Terms;

    /// What `width` gives for a pointer.
    fn index_width(&self, space: AddressSpace) -> u32;

    /// The value of a symbolic constant, in every lane.
    fn symbol(&mut self, node: NodeId) -> Encoded<Term>;

    /// The bytes between two elements of this type, as a value of this width.
    fn size_of(&mut self, ty: &Type, width: Width) -> Encoded<Term>;

    /// A test that has an argument which is not constant, or that is not about values.
    fn analyse(&mut self, test: Test, arguments: &[Argument]) -> Encoded<Truth>;

    fn is_operation(&mut self, node: NodeId, operations: &[Op]) -> Truth;

    /// An analysis such as `computeKnownZeroBits`, or `maxLanes`, at any width that holds the
    /// answer. Absent if there is no answer, which stops the rule.
    fn measure(&mut self, function: ConstFunction, argument: NodeId) -> Encoded<Option<Term>>;
}

/// Evaluates the predicates and constants of one rule at one typing.
pub struct Conditions<'a, B> {
    pub rule: &'a Rule,
    pub typing: &'a Typing,
    pub bindings: &'a mut B,
}

impl<B: Bindings> Conditions<'_, B> {
    /// `&&` and `||` go from left to right and stop at the first operand that decides them.
    pub fn predicate(&mut self, predicate: &Predicate) -> Encoded<Truth> {
        match &predicate.kind {
            PredicateKind::All(parts) => self.sequence(parts, |truth| truth),
            PredicateKind::Any(parts) => Ok(self.sequence(parts, Truth::negated)?.negated()),
            PredicateKind::Not(inner) => Ok(self.predicate(inner)?.negated()),
            PredicateKind::Compare(order, a, b) => match self.scalar_type(*a) {
                Type::Float(_) => self.compare_floats(float_order(*order), *a, *b),
                _ => self.relate(*a, *b, |terms, a, b| integer::compare(terms, *order, a, b)),
            },
            PredicateKind::CompareFloats(order, a, b) => self.compare_floats(*order, *a, *b),
            PredicateKind::CompareWidths(order, a, b) => {
                let (a, b) = (self.width_operand(*a)?, self.width_operand(*b)?);
                let terms = self.bindings.terms();
                let holds = compare_widths(terms, *order, a, b);
                Ok(Truth::exact(terms, holds))
            }
            PredicateKind::Test(test, arguments) => self.test(*test, arguments),
            PredicateKind::IsOperation(node, operations) => {
                Ok(self.bindings.is_operation(*node, operations))
            }
        }
    }

    /// A conjunction of the parts, each seen through `view`.
    fn sequence(&mut self, parts: &[Predicate], view: fn(Truth) -> Truth) -> Encoded<Truth> {
        let mut all = Truth::known(true);
        for part in parts {
            if all.holds == Term::FALSE {
                break;
            }
            let next = view(self.predicate(part)?);
            let terms = self.bindings.terms();
            let fails_here = terms.and(all.holds, next.fails);
            all = Truth {
                holds: terms.and(all.holds, next.holds),
                fails: terms.or(all.fails, fails_here),
            };
        }
        Ok(all)
    }

    fn guarded(&mut self, truth: Truth, defined: Term) -> Truth {
        let terms = self.bindings.terms();
        Truth { holds: terms.and(defined, truth.holds), fails: terms.and(defined, truth.fails) }
    }

    fn relate(
        &mut self,
        a: NodeId,
        b: NodeId,
        relation: impl FnOnce(&mut Terms, Term, Term) -> Term,
    ) -> Encoded<Truth> {
        let (a, b) = (self.constant(a)?, self.constant(b)?);
        let terms = self.bindings.terms();
        let (holds, defined) = (relation(terms, a.bits, b.bits), terms.and(a.defined, b.defined));
        let truth = Truth::exact(terms, holds);
        Ok(self.guarded(truth, defined))
    }

    fn compare_floats(&mut self, order: FloatPredicate, a: NodeId, b: NodeId) -> Encoded<Truth> {
        let kind = self.float_kind(a)?;
        self.relate(a, b, |terms, a, b| Floats { terms, kind }.compare(order, a, b))
    }

    fn test(&mut self, test: Test, nodes: &[NodeId]) -> Encoded<Truth> {
        let (mut arguments, mut defined) = (Vec::new(), Term::TRUE);
        for &node in nodes {
            let constant = self.rule.is_constant(node).then(|| self.constant(node)).transpose()?;
            if let Some(constant) = constant {
                defined = self.bindings.terms().and(defined, constant.defined);
            }
            arguments.push(Argument { node, constant: constant.map(|constant| constant.bits) });
        }
        let constants: Option<Vec<Term>> =
            arguments.iter().map(|argument| argument.constant).collect();
        let ty = self.scalar_type(nodes[0]);
        let truth =
            match constants.and_then(|values| fact(self.bindings.terms(), test, &ty, &values)) {
                Some(holds) => Truth::exact(self.bindings.terms(), holds),
                None => self.bindings.analyse(test, &arguments)?,
            };
        Ok(self.guarded(truth, defined))
    }

    fn width_operand(&self, operand: WidthOperand) -> Encoded<Width> {
        match operand {
            WidthOperand::Of(node) => self.width(node),
            // No width is zero or that large, so clamping changes no comparison with one.
            WidthOperand::Literal(value) => {
                Ok(Width::Fixed(value.clamp(0, BEYOND_ANY_WIDTH.into()) as u32))
            }
        }
    }

    fn scalar_type(&self, node: NodeId) -> Type {
        self.typing.resolve(self.rule[node].ty.scalar())
    }

    fn unsupported(&self, node: NodeId, construct: impl std::fmt::Display) -> Unmodelled {
        let message = format!("{construct} in a constant expression is not modelled");
        Unmodelled::Unsupported(Diagnostic::new(self.rule[node].span, message))
    }

    fn width(&self, node: NodeId) -> Encoded<Width> {
        match self.scalar_type(node) {
            Type::Int(width) => Ok(Width::Fixed(width)),
            Type::Float(kind) => Ok(Width::Fixed(kind.width())),
            Type::Ptr(space) => Ok(Width::Fixed(self.bindings.index_width(space))),
            Type::Var(var) => Ok(Width::Free(var)),
            other => Err(self.unsupported(node, format!("the type `{other}`"))),
        }
    }

    fn float_kind(&self, node: NodeId) -> Encoded<FloatKind> {
        match self.scalar_type(node) {
            Type::Float(kind) => Ok(kind),
            other => Err(self.unsupported(node, format!("`{other}` as a float type"))),
        }
    }
}

/// What a comparison of integers means on floats.
pub fn float_order(order: IntPredicate) -> FloatPredicate {
    match order {
        IntPredicate::Eq => FloatPredicate::Oeq,
        IntPredicate::Ne => FloatPredicate::Une,
        IntPredicate::Sgt => FloatPredicate::Ogt,
        IntPredicate::Sge => FloatPredicate::Oge,
        IntPredicate::Slt => FloatPredicate::Olt,
        IntPredicate::Sle => FloatPredicate::Ole,
        IntPredicate::Ugt => FloatPredicate::Ugt,
        IntPredicate::Uge => FloatPredicate::Uge,
        IntPredicate::Ult => FloatPredicate::Ult,
        IntPredicate::Ule => FloatPredicate::Ule,
    }
}

pub fn compare_widths(terms: &mut Terms, order: IntPredicate, a: Width, b: Width) -> Term {
    use IntPredicate::*;
    let (less, greater) = (terms.width_less(a, b), terms.width_less(b, a));
    let differ = terms.or(less, greater);
    match order {
        Eq => terms.not(differ),
        Ne => differ,
        Ult | Slt => less,
        Ugt | Sgt => greater,
        Ule | Sle => terms.not(greater),
        Uge | Sge => terms.not(less),
    }
}
