//! Symbolic values.

use std::cell::Cell;
use std::rc::Rc;

use crate::ir::Type;
use crate::term::{Term, Terms};

/// An integer, a float or a pointer. Its bits mean nothing where it is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub bits: Term,
    pub poison: Term,
}

impl Scalar {
    pub fn defined(bits: Term) -> Scalar {
        Scalar { bits, poison: Term::FALSE }
    }

    /// `bits`, poison if an operand is or if any of `causes` holds.
    pub fn computed(terms: &mut Terms, bits: Term, operands: &[Scalar], causes: &[Term]) -> Scalar {
        let inherited = operands.iter().map(|operand| operand.poison);
        Scalar { bits, poison: terms.any(inherited.chain(causes.iter().copied())) }
    }

    pub fn select(terms: &mut Terms, condition: Term, then: Scalar, otherwise: Scalar) -> Scalar {
        Scalar {
            bits: terms.ite(condition, then.bits, otherwise.bits),
            poison: terms.ite(condition, then.poison, otherwise.poison),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    /// Lanes and members, flattened in order.
    pub scalars: Vec<Scalar>,
    /// The variables that stand for reads of undef. Each read of this value gets its own.
    pub reads: Vec<Term>,
    /// The first read can take the variables as they are. Clones share this.
    pub(super) unread: Rc<Cell<bool>>,
}

impl Value {
    /// A value that is the same at every read.
    pub fn new(ty: Type, scalars: Vec<Scalar>) -> Value {
        Value::with_reads(ty, scalars, Vec::new())
    }

    pub fn with_reads(ty: Type, scalars: Vec<Scalar>, reads: Vec<Term>) -> Value {
        Value { ty, scalars, reads, unread: Rc::new(Cell::new(true)) }
    }

    /// A value computed from operands that have been read. It is undef as far as they are.
    pub fn derived(ty: Type, scalars: Vec<Scalar>, operands: &[Value]) -> Value {
        let reads = operands.iter().flat_map(|operand| operand.reads.iter().copied()).collect();
        Value::with_reads(ty, scalars, reads)
    }

    pub fn void() -> Value {
        Value::new(Type::Void, Vec::new())
    }

    /// The bits and the poison of each scalar in turn.
    pub fn terms(&self) -> Vec<Term> {
        self.scalars.iter().flat_map(|scalar| [scalar.bits, scalar.poison]).collect()
    }
}

/// The inverse of [`Value::terms`].
pub(super) fn scalars_from(terms: &[Term]) -> Vec<Scalar> {
    terms.chunks_exact(2).map(|pair| Scalar { bits: pair[0], poison: pair[1] }).collect()
}
