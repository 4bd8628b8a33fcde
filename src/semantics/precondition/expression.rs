//! Constant expressions.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Bindings, Conditions, float_order};
use crate::ir::{Bits, Comparison, FloatKind, FloatOp, IntOp, IntPredicate, Op, Traps, Type};
use crate::rule::{ConstFunction, NodeId, NodeKind};
use crate::semantics::cast::{float_to_int, int_to_float};
use crate::semantics::float_terms::Floats;
use crate::semantics::{Encoded, Unmodelled, float_constant, integer};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{FloatTermOp, Term, TermOp, Terms, Width};

/// The value of a constant expression, in every lane.
#[derive(Clone, Copy, Debug)]
pub struct Evaluated {
    pub bits: Term,
    /// False where something, such as a division by zero, stops the rule.
    pub defined: Term,
}

impl<B: Bindings> Conditions<'_, B> {
    pub fn constant(&mut self, node: NodeId) -> Encoded<Evaluated> {
        let rule = self.rule;
        if matches!(self.scalar_type(node), Type::Ptr(_)) {
            return Err(self.unsupported(node, "a pointer"));
        }
        let width = self.width(node)?;
        let bits = match &rule[node].kind {
            NodeKind::Symbol => self.bindings.symbol(node)?,
            NodeKind::Integer { value, hexadecimal } => match self.scalar_type(node) {
                Type::Float(kind) if !hexadecimal => {
                    self.float(kind, value.to_f64().unwrap_or(f64::NAN))
                }
                _ => literal(self.bindings.terms(), width, value)?,
            },
            NodeKind::Float(value) => self.float(self.float_kind(node)?, *value),
            NodeKind::Zero => self.bindings.terms().int(width, 0),
            NodeKind::SizeOf(ty) => self.bindings.size_of(&self.typing.resolve(ty), width)?,
            NodeKind::Splat(inner) | NodeKind::Copy(inner) => return self.constant(*inner),
            NodeKind::Function(function, arguments) => {
                return self.function(node, *function, arguments);
            }
            NodeKind::Members(_) => return Err(self.unsupported(node, "a vector literal")),
            NodeKind::Input | NodeKind::Instruction(_) | NodeKind::Undef | NodeKind::Poison => {
                return Err(self.unsupported(node, "a value that is not constant"));
            }
        };
        Ok(Evaluated { bits, defined: Term::TRUE })
    }

    fn float(&mut self, kind: FloatKind, value: f64) -> Term {
        self.bindings.terms().constant(float_constant(kind, value))
    }

    fn function(
        &mut self,
        node: NodeId,
        function: ConstFunction,
        nodes: &[NodeId],
    ) -> Encoded<Evaluated> {
        use ConstFunction::*;
        let width = self.width(node)?;
        let measure = match function {
            Width => {
                let measured = self.width(nodes[0])?;
                Some(self.bindings.terms().width_of(measured, width))
            }
            FpMantissaWidth => {
                let precision = self.float_kind(nodes[0])?.fraction_bits() + 1;
                Some(self.bindings.terms().int(width, precision.into()))
            }
            _ if function == MaxLanes || function.analyses_value() => {
                self.bindings.measure(function, nodes[0])?
            }
            _ => {
                let arguments: Vec<Evaluated> = nodes
                    .iter()
                    .map(|&argument| self.constant(argument))
                    .collect::<Encoded<_>>()?;
                let (a, b) = (arguments[0].bits, arguments[arguments.len() - 1].bits);
                let result = match (self.scalar_type(nodes[0]), self.scalar_type(node)) {
                    (Type::Float(kind), _) => self.float_function(node, function, kind, a, b)?,
                    (_, Type::Float(kind)) => {
                        let signedness = if function == SiToFp { Signed } else { Unsigned };
                        let bits = int_to_float(self.bindings.terms(), signedness, kind, a)?;
                        Evaluated { bits, defined: Term::TRUE }
                    }
                    _ => self.integer_function(node, function, a, b)?,
                };
                let defined = arguments.iter().chain([&result]).map(|part| part.defined);
                return Ok(Evaluated { defined: self.bindings.terms().all(defined), ..result });
            }
        };
        let terms = self.bindings.terms();
        Ok(match measure {
            Some(bits) => {
                Evaluated { bits: terms.resize(Unsigned, bits, width), defined: Term::TRUE }
            }
            None => Evaluated { bits: terms.int(width, 0), defined: Term::FALSE },
        })
    }

    fn integer_function(
        &mut self,
        node: NodeId,
        function: ConstFunction,
        a: Term,
        b: Term,
    ) -> Encoded<Evaluated> {
        use ConstFunction::*;
        let width = self.width(node)?;
        let terms = self.bindings.terms();
        let mut defined = Term::TRUE;
        let bits = match function {
            Binary(op) => {
                if Op::Int(op).behaviour().traps == Traps::ByDivisor {
                    defined = terms.ne_int(b, 0);
                }
                integer::wrapping(terms, op, a, b)
            }
            Compare(Comparison::Int(order)) => {
                let holds = integer::compare(terms, order, a, b);
                bit(terms, holds)
            }
            RangeStart(order) => passing_range(terms, order, a)[0],
            RangeEnd(order) => passing_range(terms, order, a)[1],
            Negate => terms.neg(a),
            Complement => terms.not(a),
            Abs => integer::abs(terms, a),
            SMax => integer::max(terms, Signed, a, b),
            SMin => integer::min(terms, Signed, a, b),
            UMax => integer::max(terms, Unsigned, a, b),
            UMin => integer::min(terms, Unsigned, a, b),
            Log2 => log2(terms, a),
            CountLeadingZeros => terms.unary(TermOp::LeadingZeros, a),
            CountTrailingZeros => terms.unary(TermOp::TrailingZeros, a),
            PopCount => terms.unary(TermOp::CountOnes, a),
            SExt => terms.resize(Signed, a, width),
            ZExt | Trunc | ZExtOrTrunc => a,
            other => return Err(self.unsupported(node, format!("`{other}` of an integer"))),
        };
        Ok(Evaluated { bits: terms.resize(Unsigned, bits, width), defined })
    }

    fn float_function(
        &mut self,
        node: NodeId,
        function: ConstFunction,
        kind: FloatKind,
        a: Term,
        b: Term,
    ) -> Encoded<Evaluated> {
        use ConstFunction::*;
        let (width, result_kind) = (self.width(node)?, self.float_kind(node));
        let mut floats = Floats { terms: self.bindings.terms(), kind };
        let bits = match function {
            Binary(IntOp::Add) => floats.arithmetic(FloatOp::FAdd, a, b),
            Binary(IntOp::Sub) => floats.arithmetic(FloatOp::FSub, a, b),
            Binary(IntOp::Mul) => floats.arithmetic(FloatOp::FMul, a, b),
            Binary(IntOp::SDiv) => floats.arithmetic(FloatOp::FDiv, a, b),
            Binary(IntOp::SRem) => floats.arithmetic(FloatOp::FRem, a, b),
            Compare(predicate) => {
                let order = match predicate {
                    Comparison::Int(order) => float_order(order),
                    Comparison::Float(order) => order,
                };
                let holds = floats.compare(order, a, b);
                bit(floats.terms, holds)
            }
            Negate => floats.apply(FloatTermOp::Neg, &[a]),
            Abs => floats.apply(FloatTermOp::Abs, &[a]),
            FpExt | FpTrunc => floats.apply(FloatTermOp::Convert(result_kind?), &[a]),
            FpToSi | FpToUi => {
                let signedness = if function == FpToSi { Signed } else { Unsigned };
                let (bits, defined) = float_to_int(floats.terms, signedness, kind, a, width)?;
                return Ok(Evaluated { bits, defined });
            }
            _ => return Err(self.unsupported(node, "this operation on floats")),
        };
        Ok(Evaluated { bits, defined: Term::TRUE })
    }
}

fn literal(terms: &mut Terms, width: Width, value: &BigInt) -> Encoded<Term> {
    match (value.to_i128(), width) {
        (Some(value), _) => Ok(terms.int(width, value)),
        (None, Width::Fixed(width)) => Ok(terms.constant(Bits::from_signed(width, value))),
        (None, Width::Free(_)) => Err(Unmodelled::NeedsFixedWidths),
    }
}

fn bit(terms: &mut Terms, condition: Term) -> Term {
    let [one, zero] = [1, 0].map(|value| terms.int(Width::Fixed(1), value));
    terms.ite(condition, one, zero)
}

/// The start and the end of the values `x` for which `x order bound` holds.
fn passing_range(terms: &mut Terms, order: IntPredicate, bound: Term) -> [Term; 2] {
    use IntPredicate::*;
    let one = terms.int_like(bound, 1);
    let next = terms.add(bound, one);
    let least = match order {
        Slt | Sle | Sgt | Sge => terms.signed_min(terms.width(bound)),
        _ => terms.int_like(bound, 0),
    };
    match order {
        Eq => [bound, next],
        Ne => [next, bound],
        Ult | Slt => [least, bound],
        Ule | Sle => [least, next],
        Ugt | Sgt => [next, least],
        Uge | Sge => [bound, least],
    }
}

fn log2(terms: &mut Terms, a: Term) -> Term {
    let (width, one) = (integer::own_width(terms, a), terms.int_like(a, 1));
    let (top, zeros) = (terms.sub(width, one), terms.unary(TermOp::LeadingZeros, a));
    let (position, is_zero) = (terms.sub(top, zeros), terms.eq_int(a, 0));
    terms.ite(is_zero, a, position)
}
