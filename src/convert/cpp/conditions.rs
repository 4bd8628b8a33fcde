//! The precondition: a statement for each clause, and the tests of constants.

use super::code::{Expr, Statement, all, any, call, word};
use super::integers::operator;
use super::source::Refusable;
use super::writer::Writer;
use crate::ir::Comparison;
use crate::rule::{NodeId, Predicate, PredicateKind, Test, WidthOperand};

/// A condition, and when it may be evaluated. Where it may not, the rule does not fire.
struct Truth {
    value: Expr,
    defined: Expr,
}

impl Writer<'_> {
    pub fn check_precondition(&mut self) -> Refusable<()> {
        for clause in self.rule.precondition.iter().flat_map(Predicate::clauses) {
            if let PredicateKind::Test(Test::HasOneUse, tested) = &clause.kind
                && let node = self.rule.unaliased(tested[0])
                && node != self.source.root
                && self.source.is_matched(node)
                && self.source.op(node).is_some()
            {
                self.used_once.insert(node);
                continue;
            }
            let Truth { value, defined } = self.truth(clause)?;
            self.require(defined);
            self.require(value);
        }
        Ok(())
    }

    /// Whether the fold has by now given up unless the constant is a power of two.
    pub fn is_known_power_of_two(&mut self, node: NodeId) -> Refusable<bool> {
        let test = self.integer(node)?.dot("isPowerOf2", []);
        Ok(self.body.contains(&Statement::Require(test)))
    }

    fn truth(&mut self, predicate: &Predicate) -> Refusable<Truth> {
        let value = match &predicate.kind {
            PredicateKind::All(parts) | PredicateKind::Any(parts) => {
                let is_conjunction = matches!(predicate.kind, PredicateKind::All(_));
                let connect = |values: &[Expr]| {
                    if is_conjunction { all(values.to_vec()) } else { any(values.to_vec()) }
                };
                let (mut values, mut defined) = (Vec::new(), Vec::new());
                for part in parts {
                    let (part, earlier) = (self.truth(part)?, connect(&values));
                    let is_skipped = if is_conjunction { earlier.negated() } else { earlier };
                    defined.push(any([is_skipped, part.defined]));
                    values.push(part.value);
                }
                return Ok(Truth { value: connect(&values), defined: all(defined) });
            }
            PredicateKind::Not(inner) => {
                let inner = self.truth(inner)?;
                return Ok(Truth { value: inner.value.negated(), ..inner });
            }
            PredicateKind::Compare(order, a, b) => self.compare(Comparison::Int(*order), *a, *b)?,
            PredicateKind::CompareFloats(order, a, b) => {
                self.compare(Comparison::Float(*order), *a, *b)?
            }
            PredicateKind::CompareWidths(order, a, b) => {
                self.width_operand(*a)?.binary(operator(*order), self.width_operand(*b)?)
            }
            PredicateKind::Test(test, arguments) => {
                let are_numbers = arguments.iter().all(|&it| self.source.is_number(it));
                match are_numbers && test.is_about_values() {
                    true => self.test_numbers(*test, arguments)?,
                    false => self.analyse(*test, arguments)?,
                }
            }
            PredicateKind::IsOperation(node, operations) => self.is_operation(*node, operations)?,
        };
        Ok(Truth { value, defined: all(std::mem::take(&mut self.defined)) })
    }

    fn width_operand(&mut self, operand: WidthOperand) -> Refusable<Expr> {
        match operand {
            WidthOperand::Of(node) => self.width_of(node),
            // No width is zero or that large, so this changes no comparison with one.
            WidthOperand::Literal(value) => Ok(word(value.clamp(0, i32::MAX.into()))),
        }
    }

    /// Of constants a test is exact, so no analysis may stand in for it.
    fn test_numbers(&mut self, test: Test, arguments: &[NodeId]) -> Refusable<Expr> {
        use Test::*;
        if self.source.is_float(arguments[0]) {
            return self.test_floats(test, arguments);
        }
        let (a, last) = (self.integer(arguments[0])?, arguments[arguments.len() - 1]);
        let is = |name| a.clone().dot(name, []);
        let b = if arguments.len() > 1 { self.integer(last)? } else { a.clone() };
        let fits = |name| {
            call("overflows", [word(format!("&APInt::{name}_ov")), a.clone(), b.clone()]).negated()
        };
        Ok(match test {
            IsPowerOf2 => is("isPowerOf2"),
            IsPowerOf2OrZero => is("popcount").binary("<=", word(1)),
            IsSignBit => is("isSignMask"),
            IsShiftedMask => is("isShiftedMask"),
            IsMask => is("isMask"),
            IsKnownNonZero => is("isZero").negated(),
            IsKnownNegative => is("isNegative"),
            IsKnownNonNegative | SignBitMustBeZero => is("isNegative").negated(),
            MaskedValueIsZero | HaveNoCommonBitsSet | NeverBoth => {
                a.dot("intersects", [b]).negated()
            }
            IsKnownNonEqual => a.binary("!=", b),
            IsInRange => {
                let start = self.integer(arguments[1])?;
                a.binary("-", start.clone()).dot("ult", [b.binary("-", start)])
            }
            Implies => a.dot("ule", [b]),
            AlwaysEither => a.binary("|", b).dot("isZero", []).negated(),
            NoSignedAddOverflow => fits("sadd"),
            NoUnsignedAddOverflow => fits("uadd"),
            NoSignedSubOverflow => fits("ssub"),
            NoUnsignedSubOverflow => fits("usub"),
            NoSignedMulOverflow => fits("smul"),
            NoUnsignedMulOverflow => fits("umul"),
            NoSignedShlOverflow => fits("sshl"),
            NoUnsignedShlOverflow => fits("ushl"),
            FpIdentical => a.equals(b),
            _ => self.test_any_constant(test, arguments[0])?,
        })
    }

    fn test_floats(&mut self, test: Test, arguments: &[NodeId]) -> Refusable<Expr> {
        use Test::*;
        let (a, last) = (self.float(arguments[0])?, arguments[arguments.len() - 1]);
        let is = |name| a.clone().dot(name, []);
        Ok(match test {
            FpIdentical => a.dot("bitwiseIsEqual", [self.float(last)?]),
            FpSame => {
                let b = self.float(last)?;
                let are_nans = all([is("isNaN"), b.clone().dot("isNaN", [])]);
                any([are_nans, a.dot("bitwiseIsEqual", [b])])
            }
            FpInteger => is("isInteger"),
            CannotBeNegativeZero => is("isNegZero").negated(),
            IsKnownNeverNan => is("isNaN").negated(),
            IsKnownNeverInfinity => is("isInfinity").negated(),
            SignBitMustBeZero => is("isNegative").negated(),
            IsKnownFpClass => {
                is("classify").binary("&", self.float_classes(last)?).binary("!=", word("fcNone"))
            }
            _ => self.test_any_constant(test, arguments[0])?,
        })
    }

    fn test_any_constant(&self, test: Test, argument: NodeId) -> Refusable<Expr> {
        use Test::*;
        match test {
            IsGuaranteedNotToBeUndef | IsGuaranteedNotToBePoison => Ok(word(true)),
            IsGuaranteedNotToBeUndefOrPoison | ImpliesPoison => Ok(word(true)),
            _ => self.source.refuse(argument, format!("`{test}` does not apply to this constant")),
        }
    }

    /// An `FPClassTest`.
    pub fn float_classes(&mut self, mask: NodeId) -> Refusable<Expr> {
        let bits = match self.small(mask)? {
            Some(small) => small.expr,
            None => self.integer(mask)?.dot("getZExtValue", []),
        };
        Ok(call("FPClassTest", [bits.binary("&", word("unsigned(fcAllFlags)"))]))
    }
}
