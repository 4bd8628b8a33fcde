//! Writes terms as instructions. Terms are total, so what LLVM leaves undefined is guarded.

use super::body::{Value, Written};
use super::conditions::StandIn;
use super::to_proof::SideWriter;
use crate::ir::{
    Bits, CastOp, Constant, FloatKind, FloatOp, FloatPredicate, IntOp, IntPredicate, Intrinsic,
    Lanes, Op, Type,
};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Arithmetic, FloatTermOp, Rounding, Signedness, Term, TermOp, WidthAssignment};

/// Where terms are written for every lane of a vector at once, its length.
type Shape = Option<Lanes>;

fn shaped(scalar: Type, shape: Shape) -> Type {
    shape.map_or(scalar.clone(), |lanes| Type::vector(lanes, scalar))
}

fn pick<T>(signedness: Signedness, unsigned: T, signed: T) -> T {
    if signedness == Signed { signed } else { unsigned }
}

impl SideWriter<'_> {
    /// The term as a value whose scalar type is `scalar`.
    pub fn lower_as(&mut self, term: Term, scalar: Type, shape: Shape) -> Written<Value> {
        let terms = &self.meaning.terms;
        let literal = terms.as_bits(term).cloned().or(terms.as_bool(term).map(Bits::from_bool));
        let ty = shaped(scalar.clone(), shape);
        if let Some(bits) = literal {
            return self.body.splat(Value::constant(&scalar, &Constant::Bits(bits)), &ty);
        }
        if !self.lowered.contains_key(&(term, shape)) {
            let value = self.compute(term, shape)?;
            self.lowered.insert((term, shape), value);
        }
        self.body.bitcast(self.lowered[&(term, shape)].clone(), &ty)
    }

    pub fn lower(&mut self, term: Term, shape: Shape) -> Written<Value> {
        self.lower_as(term, Type::Int(self.width(term)), shape)
    }

    fn width(&self, term: Term) -> u32 {
        self.meaning.terms.width(term).under(&WidthAssignment::new())
    }

    fn operands(&mut self, term: Term, shape: Shape) -> Written<Vec<Value>> {
        let operands = &self.meaning.terms.node(term).args;
        operands.iter().map(|&operand| self.lower(operand, shape)).collect()
    }

    fn compute(&mut self, term: Term, shape: Shape) -> Written<Value> {
        let terms = &self.meaning.terms;
        let (node, width) = (terms.node(term), self.width(term));
        let ty = shaped(Type::Int(width), shape);
        let mut more = Vec::new();
        let (op, of) = match node.op {
            TermOp::Var(_) => return self.stand_in(term, shape),
            TermOp::Float(op, kind) => return self.float(term, op, kind, shape),
            TermOp::Overflows(op, signedness) => {
                return self.overflows(term, op, signedness, shape);
            }
            TermOp::Not => match *terms.op(node.args[0]) {
                TermOp::Eq => (Op::ICmp(IntPredicate::Ne), node.args[0]),
                TermOp::Less(order) => {
                    (Op::ICmp(pick(order, IntPredicate::Uge, IntPredicate::Sge)), node.args[0])
                }
                _ => {
                    more.push(Value::integer(&ty, -1));
                    (Op::Int(IntOp::Xor), term)
                }
            },
            TermOp::Eq => (Op::ICmp(IntPredicate::Eq), term),
            TermOp::Less(order) => {
                (Op::ICmp(pick(order, IntPredicate::Ult, IntPredicate::Slt)), term)
            }
            TermOp::Ite => (Op::Select, term),
            TermOp::CountOnes => (Op::Intrinsic(Intrinsic::Ctpop), term),
            TermOp::LeadingZeros | TermOp::TrailingZeros => {
                more.push(Value::integer(&Type::BOOL, 0));
                let leading = node.op == TermOp::LeadingZeros;
                (Op::Intrinsic(if leading { Intrinsic::Ctlz } else { Intrinsic::Cttz }), term)
            }
            TermOp::Resize(_) | TermOp::Extract(0) if width < self.width(node.args[0]) => {
                (Op::Cast(CastOp::Trunc), term)
            }
            TermOp::Resize(signedness) => {
                (Op::Cast(pick(signedness, CastOp::ZExt, CastOp::SExt)), term)
            }
            TermOp::And => (Op::Int(IntOp::And), term),
            TermOp::Or => (Op::Int(IntOp::Or), term),
            TermOp::Xor => (Op::Int(IntOp::Xor), term),
            TermOp::Add => (Op::Int(IntOp::Add), term),
            TermOp::Sub => (Op::Int(IntOp::Sub), term),
            TermOp::Mul => (Op::Int(IntOp::Mul), term),
            TermOp::Shl => return self.shift(term, IntOp::Shl, shape),
            TermOp::LShr => return self.shift(term, IntOp::LShr, shape),
            TermOp::AShr => return self.shift(term, IntOp::AShr, shape),
            TermOp::UDiv => return self.divide(term, IntOp::UDiv, shape),
            TermOp::SDiv => return self.divide(term, IntOp::SDiv, shape),
            TermOp::URem => return self.divide(term, IntOp::URem, shape),
            TermOp::SRem => return self.divide(term, IntOp::SRem, shape),
            TermOp::Extract(low) => {
                let whole = self.lower(node.args[0], shape)?;
                let (wide, low) = (whole.ty.clone(), Value::integer(&whole.ty, low.into()));
                let shifted = self.body.apply(Op::Int(IntOp::LShr), &wide, &[whole, low])?;
                return self.body.apply(Op::Cast(CastOp::Trunc), &ty, &[shifted]);
            }
            _ => {
                return Err(
                    "a constant expression of this rule cannot be written as LLVM IR".into()
                );
            }
        };
        let mut operands = self.operands(of, shape)?;
        // LLVM writes a constant on the right.
        let commutes = matches!(op, Op::ICmp(IntPredicate::Eq | IntPredicate::Ne))
            || matches!(op, Op::Int(IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Add | IntOp::Mul));
        if commutes && operands[0].is_constant() {
            operands.reverse();
        }
        self.body.apply(op, &ty, &[operands, more].concat())
    }

    fn stand_in(&mut self, term: Term, shape: Shape) -> Written<Value> {
        let value = match self.meaning.stand_ins[&term] {
            StandIn::Node(node) => self.named_value(node)?,
            StandIn::Measure(..) => self.measures[&term].clone(),
            StandIn::VScale => {
                self.body.apply(Op::Intrinsic(Intrinsic::VScale), &Type::Int(64), &[])?
            }
            StandIn::Everywhere(fact, lanes) => {
                let each = self.lower(fact, Some(lanes))?;
                self.body.apply(Op::Intrinsic(Intrinsic::ReduceAnd), &Type::BOOL, &[each])?
            }
        };
        let ty = shaped(value.ty.scalar().clone(), shape);
        if value.ty == ty { Ok(value) } else { self.body.splat(value, &ty) }
    }

    fn compare(&mut self, predicate: IntPredicate, value: &Value, number: i128) -> Written<Value> {
        let operands = [value.clone(), Value::integer(&value.ty, number)];
        self.body.apply(Op::ICmp(predicate), &value.ty.with_scalar(Type::BOOL), &operands)
    }

    /// An oversized shift gives zero or the sign.
    fn shift(&mut self, term: Term, op: IntOp, shape: Shape) -> Written<Value> {
        let (operands, width) = (self.operands(term, shape)?, self.width(term));
        let ty = operands[0].ty.clone();
        let shifted = self.body.apply(Op::Int(op), &ty, &operands)?;
        let amount = self.meaning.terms.as_bits(self.meaning.terms.node(term).args[1]);
        if amount.is_some_and(|amount| amount.shift_amount() < width) {
            return Ok(shifted);
        }
        let top = Value::integer(&ty, i128::from(width) - 1);
        let oversized = match op {
            IntOp::AShr => self.body.apply(Op::Int(op), &ty, &[operands[0].clone(), top])?,
            _ => Value::integer(&ty, 0),
        };
        let fits = self.compare(IntPredicate::Ule, &operands[1], i128::from(width) - 1)?;
        self.body.apply(Op::Select, &ty, &[fits, shifted, oversized])
    }

    /// Where the divisor is zero the rule does not apply, so any result will do.
    fn divide(&mut self, term: Term, op: IntOp, shape: Shape) -> Written<Value> {
        let operands = self.operands(term, shape)?;
        let (dividend, mut divisor) = (operands[0].clone(), operands[1].clone());
        let ty = dividend.ty.clone();
        if self.width(term) == 1 {
            // The only divisor is also -1, by which a signed division would overflow.
            let is_quotient = matches!(op, IntOp::UDiv | IntOp::SDiv);
            return Ok(if is_quotient { dividend } else { Value::integer(&ty, 0) });
        }
        let known = self.meaning.terms.as_bits(self.meaning.terms.node(term).args[1]);
        if known.is_some_and(|bits| !bits.is_zero() && !bits.is_ones()) {
            return self.body.apply(Op::Int(op), &ty, &operands);
        }
        let mut is_special = self.compare(IntPredicate::Eq, &divisor, 0)?;
        let special = if matches!(op, IntOp::SDiv | IntOp::SRem) { &[0, -1][..] } else { &[0] };
        for &number in special {
            if number != 0 {
                is_special = self.compare(IntPredicate::Eq, &operands[1], number)?;
            }
            let choice = [is_special.clone(), Value::integer(&ty, 1), divisor];
            divisor = self.body.apply(Op::Select, &ty, &choice)?;
        }
        let result = self.body.apply(Op::Int(op), &ty, &[dividend.clone(), divisor])?;
        if op != IntOp::SDiv {
            return Ok(result);
        }
        let negated =
            self.body.apply(Op::Int(IntOp::Sub), &ty, &[Value::integer(&ty, 0), dividend])?;
        self.body.apply(Op::Select, &ty, &[is_special, negated, result])
    }

    fn overflows(
        &mut self,
        term: Term,
        op: Arithmetic,
        signedness: Signedness,
        shape: Shape,
    ) -> Written<Value> {
        use Intrinsic::*;
        let intrinsic = match op {
            Arithmetic::Add => pick(signedness, UAddOverflow, SAddOverflow),
            Arithmetic::Sub => pick(signedness, USubOverflow, SSubOverflow),
            Arithmetic::Mul => pick(signedness, UMulOverflow, SMulOverflow),
        };
        let (operands, flag) = (self.operands(term, shape)?, shaped(Type::BOOL, shape));
        let pair = Type::structure([operands[0].ty.clone(), flag.clone()]);
        let pair = self.body.apply(Op::Intrinsic(intrinsic), &pair, &operands)?;
        self.body.apply(Op::ExtractValue([1].into()), &flag, &[pair])
    }

    fn float(
        &mut self,
        term: Term,
        op: FloatTermOp,
        kind: FloatKind,
        shape: Shape,
    ) -> Written<Value> {
        use FloatTermOp::*;
        let mut arguments = self.meaning.terms.node(term).args.to_vec();
        let (float, integer) = (Type::Float(kind), Type::Int(self.width(term)));
        let (instruction, result) = match op {
            Add => (Op::Float(FloatOp::FAdd), float),
            Mul => (Op::Float(FloatOp::FMul), float),
            Div => (Op::Float(FloatOp::FDiv), float),
            Rem => (Op::Float(FloatOp::FRem), float),
            Neg => (Op::FNeg, float),
            Abs => (Op::Intrinsic(Intrinsic::FAbs), float),
            RoundToIntegral(Rounding::TowardZero) => (Op::Intrinsic(Intrinsic::Trunc), float),
            Convert(to) if to.width() > kind.width() => (Op::Cast(CastOp::FpExt), Type::Float(to)),
            Convert(to) => (Op::Cast(CastOp::FpTrunc), Type::Float(to)),
            FromInt(signedness) => {
                let (operands, cast) =
                    (self.operands(term, shape)?, pick(signedness, CastOp::UiToFp, CastOp::SiToFp));
                return self.body.apply(Op::Cast(cast), &shaped(float, shape), &operands);
            }
            ToInt(Unsigned) => (Op::Intrinsic(Intrinsic::FpToUiSat), integer),
            ToInt(Signed) => (Op::Intrinsic(Intrinsic::FpToSiSat), integer),
            Less => (Op::FCmp(FloatPredicate::Olt), integer),
            Equal => (Op::FCmp(FloatPredicate::Oeq), integer),
            IsNan => {
                arguments.push(arguments[0]);
                (Op::FCmp(FloatPredicate::Uno), integer)
            }
            _ => return Err("a float constant of this rule cannot be written as LLVM IR".into()),
        };
        let operands = arguments.into_iter().map(|it| self.lower_as(it, Type::Float(kind), shape));
        let operands: Vec<Value> = operands.collect::<Written<_>>()?;
        self.body.apply(instruction, &shaped(result, shape), &operands)
    }
}
