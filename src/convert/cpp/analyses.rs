//! What a precondition asks of values that are not constants, through `ValueTracking`.

use super::code::{Expr, all, any, call, word};
use super::source::Refusable;
use super::spell;
use super::writer::Writer;
use crate::ir::{Op, Type};
use crate::rule::{ConstFunction, NodeId, Predicate, PredicateKind, Test, TypeClass};

fn query() -> Expr {
    word("Q")
}

/// For the analyses that take no `SimplifyQuery`.
pub fn in_context(function: &str, arguments: &[Expr]) -> Expr {
    call(function, [arguments, &[word("Q.AC"), spell::root(), word("Q.DT")]].concat())
}

fn is_about_poison(test: Test) -> bool {
    use Test::*;
    matches!(
        test,
        IsGuaranteedNotToBeUndef
            | IsGuaranteedNotToBePoison
            | IsGuaranteedNotToBeUndefOrPoison
            | ImpliesPoison
    )
}

impl Writer<'_> {
    pub fn analyse(&mut self, test: Test, arguments: &[NodeId]) -> Refusable<Expr> {
        use Test::*;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        if let Some(flag) = test.flag() {
            return Ok(self.has_flag(self.rule.unaliased(first), flag));
        }
        if test.is_about_profit() {
            return self.test_profit(test, self.rule.unaliased(first), self.rule.unaliased(last));
        }
        let found = self.find(test, arguments)?;
        if is_about_poison(test) && self.may_keep_hidden_flag() {
            return Ok(self.declare("bool ", "IsWellDefined", found));
        }
        let mut parts = vec![found];
        for &argument in arguments.iter().filter(|_| !is_about_poison(test)) {
            parts.push(self.is_read_soundly(argument)?);
        }
        let tells_sign_of_zero = matches!(test, CannotBeNegativeZero | IsKnownFpClass)
            || test == SignBitMustBeZero && self.source.is_float(first);
        if tells_sign_of_zero {
            parts.push(call("mayIgnoreSignOfZero", [self.existing(first)?]).negated());
        }
        Ok(all(parts))
    }

    /// A value that seems not to be poison while a flag is hidden may be poison once the flag is
    /// back. So these tests come first, and the precondition finds their variables.
    pub fn ask_about_poison(&mut self) -> Refusable<()> {
        for atom in self.rule.precondition.iter().flat_map(Predicate::atoms) {
            if let PredicateKind::Test(test, arguments) = &atom.kind
                && is_about_poison(*test)
                && !arguments.iter().any(|&it| self.source.is_number(it))
            {
                self.analyse(*test, arguments)?;
            }
        }
        Ok(())
    }

    /// A fact must hold at every read of a value, which `ValueTracking` does not always see to.
    fn is_read_soundly(&mut self, node: NodeId) -> Refusable<Expr> {
        if self.source.is_constant(self.rule.unaliased(node)) {
            return Ok(word(true));
        }
        Ok(call("mayReadUndefTwice", [self.value(node)?, query()]).negated())
    }

    fn find(&mut self, test: Test, arguments: &[NodeId]) -> Refusable<Expr> {
        use Test::*;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let a = self.existing(first)?;
        let of_one = |function: &str| call(function, [a.clone(), query()]);
        let of_two = |writer: &mut Self, function: &str, more: &[Expr]| {
            Ok(call(function, [&[a.clone(), writer.existing(last)?], more, &[query()]].concat()))
        };
        let fits = |writer: &mut Self, operation: &str| {
            let result = of_two(writer, &format!("computeOverflowFor{operation}"), &[])?;
            Ok(result.equals(word("OverflowResult::NeverOverflows")))
        };
        let never_together = |writer: &mut Self, first: bool, last: bool| {
            let truths = [spell::argument("AIs", word(first)), spell::argument("BIs", word(last))];
            of_two(writer, "areNeverTogether", &truths)
        };
        match test {
            IsPowerOf2 | IsPowerOf2OrZero => {
                let or_zero = spell::argument("OrZero", word(test == IsPowerOf2OrZero));
                Ok(call("isKnownToBeAPowerOfTwo", [a, or_zero, query()]))
            }
            IsKnownNonZero | IsKnownNonNegative | IsKnownNegative | IsKnownNeverNan
            | IsKnownNeverInfinity => Ok(of_one(&test.to_string())),
            CannotBeNegativeZero => Ok(of_one("cannotBeNegativeZero")),
            SignBitMustBeZero if self.source.is_float(first) => {
                Ok(of_one("computeKnownFPSignBit").equals(word(false)))
            }
            SignBitMustBeZero => {
                let is_integer = a.clone().arrow("getType", []).arrow("isIntOrIntVectorTy", []);
                Ok(all([is_integer, of_one("isKnownNonNegative")]))
            }
            IsKnownFpClass => {
                let known = call("computeKnownFPClass", [a, word("fcAllFlags"), query()]);
                Ok(known.dot("isKnownAlways", [self.float_classes(last)?]))
            }
            MaskedValueIsZero | HaveNoCommonBitsSet if self.source.is_number(last) => {
                Ok(call("MaskedValueIsZero", [a, self.integer(last)?, query()]))
            }
            MaskedValueIsZero | HaveNoCommonBitsSet => of_two(self, "haveNoCommonBitsSet", &[]),
            IsKnownNonEqual => of_two(self, "alwaysDiffer", &[]),
            IsInRange if arguments[1..].iter().all(|&bound| self.source.is_number(bound)) => {
                Ok(call(
                    "isKnownInRange",
                    [a, self.integer(arguments[1])?, self.integer(last)?, query()],
                ))
            }
            Implies => never_together(self, true, false),
            NeverBoth => never_together(self, true, true),
            AlwaysEither => never_together(self, false, false),
            NoSignedAddOverflow => fits(self, "SignedAdd"),
            NoUnsignedAddOverflow => fits(self, "UnsignedAdd"),
            NoSignedSubOverflow => fits(self, "SignedSub"),
            NoUnsignedSubOverflow => fits(self, "UnsignedSub"),
            NoSignedMulOverflow => fits(self, "SignedMul"),
            NoUnsignedMulOverflow => fits(self, "UnsignedMul"),
            NoSignedShlOverflow | NoUnsignedShlOverflow => {
                let is_signed = spell::argument("IsSigned", word(test == NoSignedShlOverflow));
                of_two(self, "willNotOverflowShl", &[is_signed])
            }
            IsGuaranteedNotToBeUndef
            | IsGuaranteedNotToBePoison
            | IsGuaranteedNotToBeUndefOrPoison => Ok(in_context(&test.to_string(), &[a])),
            ImpliesPoison => Ok(call("impliesPoisonInEachLane", [a, self.existing(last)?])),
            // No analysis finds the rest of a value that is not constant.
            _ => Ok(word(false)),
        }
    }

    fn test_profit(&mut self, test: Test, first: NodeId, last: NodeId) -> Refusable<Expr> {
        if self.source.is_constant(first) {
            return Ok(word(!matches!(test, Test::FeedsAddress | Test::FeedsGatherOrScatter)));
        }
        if test == Test::Dominates && last == self.source.root {
            // Whatever is matched does.
            return Ok(word(first != last));
        }
        let (value, is_instruction) = (self.value(first)?, self.source.op(first).is_some());
        Ok(match test {
            Test::HasOneUse if is_instruction => value.arrow("hasOneUse", []),
            Test::HasOneUse => {
                any([call("isa<Constant>", [value.clone()]), value.arrow("hasOneUse", [])])
            }
            Test::IsConstant => call("match", [value, call("m_ImmConstant", [])]),
            Test::Dominates if self.source.op(last).is_some() && self.source.is_matched(last) => {
                word("Q.DT").arrow("dominates", [value, self.instruction(last)])
            }
            Test::Dominates => return self.source.refuse(last, "this need not be an instruction"),
            Test::IsFreeToInvert => call("isCheapToInvert", [value]),
            _ => call(test.to_string(), [value]),
        })
    }

    pub fn is_operation(&mut self, node: NodeId, operations: &[Op]) -> Refusable<Expr> {
        if self.source.is_constant(node) {
            return Ok(word(false));
        }
        let (mut opcodes, mut intrinsics) = (Vec::new(), Vec::new());
        for op in operations {
            match (op, spell::opcodes(op)) {
                (_, named) if named.is_empty() => {}
                (Op::Intrinsic(intrinsic), _) => {
                    intrinsics.push(word(spell::intrinsic_id(*intrinsic)))
                }
                (_, named) => {
                    opcodes.extend(named.iter().map(|it| word(format!("Instruction::{it}"))))
                }
            }
        }
        let value = self.value(node)?;
        let tests = [("hasOpcode", opcodes), ("isIntrinsicCall", intrinsics)].into_iter();
        let tests = tests.filter(|(_, listed)| !listed.is_empty());
        Ok(any(tests.map(|(test, listed)| call(test, [value.clone(), Expr::Braces(listed)]))))
    }

    /// An `unsigned`.
    pub fn sign_bits(&mut self, node: NodeId) -> Refusable<Expr> {
        if self.source.is_number(node) {
            return Ok(self.integer(node)?.dot("getNumSignBits", []));
        }
        let count = in_context("ComputeNumSignBits", &[self.integer_value(node)?, word("Q.DL")]);
        Ok(self.declare("unsigned ", &format!("{} SignBits", self.label(node)), count))
    }

    /// Known bits or a bound, as an `APInt` of the value's width.
    pub fn measure(&mut self, function: ConstFunction, node: NodeId) -> Refusable<Expr> {
        use ConstFunction::*;
        if self.source.is_number(node) {
            let number = self.integer(node)?;
            return Ok(if function == ComputeKnownZeroBits {
                number.prefixed("~")
            } else {
                number
            });
        }
        let (value, label) = (self.integer_value(node)?, self.label(node));
        if let ComputeKnownZeroBits | ComputeKnownOneBits = function {
            let known = call("computeKnownBits", [value, query()]);
            let known = self.declare("KnownBits ", &format!("Known {label}"), known);
            let half = if function == ComputeKnownZeroBits { "Zero" } else { "One" };
            return Ok(word(format!("{known}.{half}")));
        }
        let for_signed = spell::argument(
            "ForSigned",
            word(matches!(function, ComputeSignedMin | ComputeSignedMax)),
        );
        let range = call("computeConstantRangeIncludingKnownBits", [value, for_signed, query()]);
        let range = self.declare("ConstantRange ", &format!("{label} Range"), range);
        Ok(range.dot(&function.to_string().replace("compute", "get"), []))
    }

    /// LLVM has these analyses for integers alone.
    fn integer_value(&mut self, node: NodeId) -> Refusable<Expr> {
        let ty = self.rule[node].ty.scalar();
        let is_pointer =
            matches!(ty, Type::Ptr(_)) || self.source.class(ty) == Some(TypeClass::Pointer);
        if is_pointer || self.source.may_be_float(node) {
            return self.source.refuse(node, "LLVM finds bits and bounds only for integers");
        }
        let is_sound = self.is_read_soundly(node)?;
        self.require(is_sound);
        self.value(node)
    }
}
