//! What `reassoc` and `afn` permit: an expression that is equal over the real numbers, and that
//! takes no root or logarithm of what may be negative where the old one is defined.

use std::f64::consts::{LN_2, LN_10};

use super::expression::Node;
use super::form::{Algebra, Base, Sum};
use super::rewritten::Rewritten;
use crate::ir::{CastOp, Elementary, FloatOp, Instruction, Intrinsic, Op, Type};

#[derive(Clone)]
struct Formed {
    /// Of an integer, as a signed number.
    form: Sum,
    /// It is an integer whose highest bit is clear.
    is_natural: bool,
}

/// What must not be negative for an expression to be defined.
#[derive(Default)]
struct Domain {
    /// The arguments of roots and logarithms.
    strict: Vec<Sum>,
    /// The bases of powers whose exponents may happen to be whole.
    loose: Vec<Sum>,
}

pub fn permit(algebra: Algebra, sides: [&Rewritten; 2], lane: usize) -> bool {
    let [Some((old, given)), Some((new, needed))] = sides.map(|it| form(algebra, it, lane)) else {
        return false;
    };
    let all_given = [&given.strict[..], &given.loose].concat();
    algebra.same(&old, &new)
        && needed.strict.iter().all(|it| algebra.is_nonnegative(it, &given.strict))
        && needed.loose.iter().all(|it| algebra.is_nonnegative(it, &all_given))
}

fn form(algebra: Algebra, side: &Rewritten, lane: usize) -> Option<(Sum, Domain)> {
    let mut domain = Domain::default();
    let closed = |number, node: &Node| {
        let form = match node.constant() {
            Some(_) => Sum::number(node.literal(lane)?),
            None => Sum::of(Base::Leaf(number)),
        };
        Some(Formed { form, is_natural: false })
    };
    let open = |instruction: &Instruction, arguments: &[Formed]| {
        domain.note(&instruction.op, arguments);
        formed(algebra, instruction, arguments).filter(|it| it.form.is_small())
    };
    Some((side.fold(closed, open)?.form, domain))
}

impl Domain {
    fn note(&mut self, op: &Op, arguments: &[Formed]) {
        use Elementary::{Log, Log2, Log10, Pow};
        let list = match (op, arguments) {
            (Op::Intrinsic(Intrinsic::Sqrt | Intrinsic::Elementary(Log | Log2 | Log10)), _) => {
                &mut self.strict
            }
            (Op::Intrinsic(Intrinsic::Elementary(Pow)), [_, exponent]) => {
                match exponent.form.as_number() {
                    Some(number) if number.fract() == 0.0 => return,
                    Some(_) => &mut self.strict,
                    None => &mut self.loose,
                }
            }
            _ => return,
        };
        list.push(arguments[0].form.clone());
    }
}

fn formed(algebra: Algebra, instruction: &Instruction, arguments: &[Formed]) -> Option<Formed> {
    use CastOp::{SExt, UiToFp, ZExt};
    let forms = Vec::from_iter(arguments.iter().map(|it| it.form.clone()));
    let was_natural = arguments[0].is_natural;
    let form = match (&instruction.op, &forms[..], instruction.operands[0].ty.scalar()) {
        (Op::FNeg, [a], _) => a.clone().negated(),
        (Op::Cast(ZExt | UiToFp), [a], &Type::Int(width)) if !was_natural => {
            Sum::of(Base::Unsigned(width, a.clone()))
        }
        (Op::Cast(_), [a], _) => a.clone(),
        (Op::Float(FloatOp::FAdd), [a, b], _) => algebra.add(a.clone(), b.clone())?,
        (Op::Float(FloatOp::FSub), [a, b], _) => algebra.add(a.clone(), b.clone().negated())?,
        (Op::Float(FloatOp::FMul), [a, b], _) => algebra.multiply(a, b)?,
        (Op::Float(FloatOp::FDiv), [a, b], _) => {
            algebra.multiply(a, &algebra.power(b, &Sum::number(-1.0))?)?
        }
        (Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd), [a, b, c], _) => {
            algebra.add(algebra.multiply(a, b)?, c.clone())?
        }
        (&Op::Intrinsic(intrinsic), ..) => function(algebra, intrinsic, &forms)?,
        _ => return None,
    };
    let is_natural =
        instruction.op == Op::Cast(ZExt) || instruction.op == Op::Cast(SExt) && was_natural;
    Some(Formed { form, is_natural })
}

fn function(algebra: Algebra, intrinsic: Intrinsic, forms: &[Sum]) -> Option<Sum> {
    use Elementary::*;
    let a = &forms[0];
    let times = |sum: &Sum, factor: f64| algebra.multiply(sum, &Sum::number(factor));
    let applied = |intrinsic| Sum::of(Base::Function(intrinsic, forms.to_vec()));
    match intrinsic {
        Intrinsic::FAbs => algebra.magnitude(a),
        Intrinsic::Sqrt => algebra.power(a, &Sum::number(0.5)),
        Intrinsic::Elementary(Pow | Powi) => algebra.power(a, forms.get(1)?),
        Intrinsic::Elementary(Exp) => algebra.exponential(a),
        Intrinsic::Elementary(Exp2) => algebra.exponential(&times(a, LN_2)?),
        Intrinsic::Elementary(Exp10) => algebra.exponential(&times(a, LN_10)?),
        Intrinsic::Elementary(Log) => algebra.logarithm(a),
        Intrinsic::Elementary(Log2) => times(&algebra.logarithm(a)?, LN_2.recip()),
        Intrinsic::Elementary(Log10) => times(&algebra.logarithm(a)?, LN_10.recip()),
        Intrinsic::Elementary(Tan) => {
            let secant = algebra.power(&applied(Intrinsic::Cos), &Sum::number(-1.0))?;
            algebra.multiply(&applied(Intrinsic::Sin), &secant)
        }
        other => Some(applied(other)),
    }
}
