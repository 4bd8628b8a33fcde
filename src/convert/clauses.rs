//! Reads instructions on constants as constant expressions, and assumptions as clauses.

use super::readings::Converted;
use super::to_rule::{Converter, Spelled};
use crate::ir::{
    CastOp, Constant, Instruction, IntOp, IntPredicate, Intrinsic, Op, Operand, Type, ValueRef,
};
use crate::rule::{Test, operator};

/// Clauses that must all hold. Absent where the rule language has none that say it.
type Clauses = Option<Vec<String>>;

/// The operator, and that of the opposite.
fn comparison(predicate: IntPredicate) -> [&'static str; 2] {
    match predicate {
        IntPredicate::Eq => ["==", "!="],
        IntPredicate::Ne => ["!=", "=="],
        IntPredicate::Ugt => ["u>", "u<="],
        IntPredicate::Uge => ["u>=", "u<"],
        IntPredicate::Ult => ["u<", "u>="],
        IntPredicate::Ule => ["u<=", "u>"],
        IntPredicate::Sgt => [">", "<="],
        IntPredicate::Sge => [">=", "<"],
        IntPredicate::Slt => ["<", ">="],
        IntPredicate::Sle => ["<=", ">"],
    }
}

fn grouped(value: &Spelled) -> String {
    if value.text.contains(' ') { format!("({})", value.text) } else { value.text.clone() }
}

/// The operand's value, if it is a literal that fits.
fn number(operand: &Operand) -> Option<i64> {
    match &operand.value {
        ValueRef::Constant(Constant::Bits(bits)) => bits.signed().try_into().ok(),
        ValueRef::Constant(Constant::Zero) => Some(0),
        _ => None,
    }
}

impl<'a> Converter<'a> {
    /// The instruction as a constant expression, if its operands are constants and it can be one.
    pub fn expression(
        &mut self,
        instruction: &Instruction,
        operands: &[Spelled],
    ) -> Option<String> {
        let Type::Int(width @ 2..) = instruction.ty else { return None };
        // A flag in the source is a promise that the expression could not make.
        let promises = self.in_source && !instruction.flags.is_empty();
        if promises || operands.is_empty() || !operands.iter().all(|operand| operand.is_constant) {
            return None;
        }
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let numbers: Vec<Option<i64>> = instruction.operands.iter().map(number).collect();
        let call = |name: &str, count: usize| {
            let arguments: Vec<&str> =
                operands[..count].iter().map(|it| it.text.as_str()).collect();
            Some(format!("{name}({})", arguments.join(", ")))
        };
        match (&instruction.op, &numbers[..]) {
            (Op::Int(IntOp::Xor), [_, Some(-1)]) => Some(format!("~{}", grouped(a))),
            (Op::Int(IntOp::Sub), [Some(0), _]) => Some(format!("-{}", grouped(b))),
            (Op::Int(IntOp::Add), [_, Some(-1)]) => Some(format!("{} - 1", grouped(a))),
            (Op::Int(op), [_, amount]) => {
                if matches!(op, IntOp::Shl | IntOp::LShr | IntOp::AShr)
                    && amount.is_none()
                    && self.in_source
                {
                    let fits = format!("{} u< {}", b.text, self.width_of(width)?);
                    self.clauses.extend((!self.clauses.contains(&fits)).then_some(fits));
                }
                Some(format!("{} {} {}", grouped(a), operator(*op), grouped(b)))
            }
            (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)), [None]) => {
                call(&cast.to_string(), 1)
            }
            (Op::Intrinsic(intrinsic), _) => match intrinsic {
                Intrinsic::Ctpop => call("popcount", 1),
                Intrinsic::Ctlz => call("countLeadingZeros", 1),
                Intrinsic::Cttz => call("countTrailingZeros", 1),
                Intrinsic::Abs => call("abs", 1),
                Intrinsic::SMax | Intrinsic::SMin | Intrinsic::UMax | Intrinsic::UMin => {
                    call(&intrinsic.to_string(), 2)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn definition(&self, operand: &Operand) -> Option<&'a Instruction> {
        match operand.value {
            ValueRef::Instruction(id) => Some(self.function.instruction(id)),
            _ => None,
        }
    }

    /// What says that `condition` has the value `truth`.
    pub fn predicate(&mut self, condition: &Operand, truth: bool) -> Converted<Clauses> {
        let Some(instruction) = self.definition(condition).filter(|_| self.visits.next().is_some())
        else {
            return Ok(None);
        };
        let numbers: Vec<Option<i64>> = instruction.operands.iter().map(number).collect();
        let (is_and, a, b) = match (&instruction.op, &instruction.operands[..], &numbers[..]) {
            (Op::Int(IntOp::Xor), [a, _], [_, Some(-1)]) => return self.predicate(a, !truth),
            (Op::Int(IntOp::And), [a, b], _) | (Op::Select, [a, b, _], [_, _, Some(0)]) => {
                (true, a, b)
            }
            (Op::Int(IntOp::Or), [a, b], _) | (Op::Select, [a, _, b], [_, Some(-1), _]) => {
                (false, a, b)
            }
            (Op::ICmp(predicate), [a, b], _) if instruction.flags.is_empty() => {
                return Ok(self.comparison(*predicate, a, b, truth)?.map(|clause| vec![clause]));
            }
            (Op::ExtractValue(path), [pair], _) if **path == [1] => {
                return Ok(self.overflow(pair, truth)?.map(|clause| vec![clause]));
            }
            _ => return Ok(None),
        };
        let Some((a, b)) = self.predicate(a, truth)?.zip(self.predicate(b, truth)?) else {
            return Ok(None);
        };
        Ok(Some(match is_and == truth {
            true => [a, b].concat(),
            false => vec![format!("({} || {})", a.join(" && "), b.join(" && "))],
        }))
    }

    /// A test of `operands`. Of values it can only be affirmed.
    fn test(&mut self, test: Test, operands: &[Operand], truth: bool) -> Converted<Option<String>> {
        let operands = operands.iter().map(|operand| self.operand(operand));
        let mut operands: Vec<Spelled> = operands.collect::<Converted<_>>()?;
        let is_exact = operands.iter().all(|operand| operand.is_constant);
        let mut test = test;
        if test == Test::HaveNoCommonBitsSet && operands.iter().any(|operand| operand.is_constant) {
            operands.sort_by_key(|operand| operand.is_constant);
            test = Test::MaskedValueIsZero;
        }
        let texts: Vec<&str> = operands.iter().map(|operand| operand.text.as_str()).collect();
        let clause = format!("{}{test}({})", if truth { "" } else { "!" }, texts.join(", "));
        Ok((truth || is_exact).then_some(clause))
    }

    fn overflow(&mut self, pair: &Operand, truth: bool) -> Converted<Option<String>> {
        let Some(Instruction { op: Op::Intrinsic(intrinsic), operands, .. }) =
            self.definition(pair)
        else {
            return Ok(None);
        };
        let test = match intrinsic {
            Intrinsic::SAddOverflow => Test::NoSignedAddOverflow,
            Intrinsic::UAddOverflow => Test::NoUnsignedAddOverflow,
            Intrinsic::SSubOverflow => Test::NoSignedSubOverflow,
            Intrinsic::USubOverflow => Test::NoUnsignedSubOverflow,
            Intrinsic::SMulOverflow => Test::NoSignedMulOverflow,
            Intrinsic::UMulOverflow => Test::NoUnsignedMulOverflow,
            _ => return Ok(None),
        };
        self.test(test, operands, !truth)
    }

    fn comparison(
        &mut self,
        predicate: IntPredicate,
        a: &Operand,
        b: &Operand,
        truth: bool,
    ) -> Converted<Option<String>> {
        if number(a).is_some() && number(b).is_none() {
            return self.comparison(predicate.swapped(), b, a, truth);
        }
        let operator = comparison(predicate)[usize::from(!truth)];
        let inner = self.definition(a).filter(|inner| inner.flags.is_empty());
        let (op, parts) =
            inner.map_or((None, &[][..]), |inner| (Some(&inner.op), &inner.operands[..]));
        let counts = op == Some(&Op::Intrinsic(Intrinsic::Ctpop));
        match (operator, number(b)) {
            ("==", Some(1)) if counts => return self.test(Test::IsPowerOf2, parts, true),
            ("u<", Some(2)) | ("u<=", Some(1)) if counts => {
                return self.test(Test::IsPowerOf2OrZero, parts, true);
            }
            ("==", Some(0))
                if op == Some(&Op::Int(IntOp::And))
                    && !(self.operand(&parts[0])?.is_constant
                        && self.operand(&parts[1])?.is_constant) =>
            {
                return self.test(Test::HaveNoCommonBitsSet, parts, true);
            }
            _ => {}
        }
        let (left, right) = (self.operand(a)?, self.operand(b)?);
        let test = match (operator, number(b)) {
            _ if left.is_constant && right.is_constant => {
                return Ok(Some(format!("{} {operator} {}", left.text, right.text)));
            }
            ("!=" | "u>", Some(0)) => Test::IsKnownNonZero,
            (">", Some(-1)) | (">=", Some(0)) => Test::IsKnownNonNegative,
            ("<", Some(0)) | ("<=", Some(-1)) => Test::IsKnownNegative,
            _ => return Ok(None),
        };
        self.test(test, std::slice::from_ref(a), true)
    }
}
