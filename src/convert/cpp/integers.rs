//! Constant expressions on integers, as `APInt`.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::cases::Form;
use super::code::{Expr, call, word};
use super::source::Refusable;
use super::spell;
use super::writer::Writer;
use crate::ir::{Comparison, IntOp, IntPredicate, Op, Traps, Type};
use crate::rule::{ConstFunction, NodeId, NodeKind, TypeClass};

/// LLVM's integers have fewer bits than this.
const WIDTH_BOUND: u64 = 1 << 24;

/// A constant that C++ can hold in an `unsigned`, and that its own type holds without wrapping.
pub struct Small {
    pub expr: Expr,
    least: u64,
    most: u64,
    /// It is no more than the width of its type, so `APInt` may shift by it.
    is_amount: bool,
}

impl Writer<'_> {
    /// What a constant is in each lane.
    pub fn lane(&self, node: NodeId) -> NodeId {
        match self.rule[node].kind {
            NodeKind::Copy(inner) | NodeKind::Splat(inner) => self.lane(inner),
            _ => node,
        }
    }

    pub fn literal(&self, node: NodeId) -> Option<BigInt> {
        match &self.rule[self.lane(node)].kind {
            _ if self.source.is_float(node) || !self.source.is_number(node) => None,
            NodeKind::Integer { value, .. } => Some(value.clone()),
            NodeKind::Zero => Some(BigInt::ZERO),
            _ => None,
        }
    }

    pub fn width_of(&mut self, node: NodeId) -> Refusable<Expr> {
        self.width(self.rule[node].ty.scalar())
    }

    /// Whether the type holds any `int` as a signed number.
    fn is_roomy(&self, node: NodeId) -> bool {
        let ty = self.rule[node].ty.scalar();
        self.source.class(ty) == Some(TypeClass::Widest) || matches!(ty, Type::Int(32..))
    }

    pub fn small(&mut self, node: NodeId) -> Refusable<Option<Small>> {
        self.count_part(node)?;
        let (node, is_roomy) = (self.lane(node), self.is_roomy(node));
        let ty = self.rule[node].ty.scalar();
        if let Some(value) = self.literal(node) {
            let is_amount = value <= self.least_width(ty).into();
            let small = |value| Small { expr: word(value), least: value, most: value, is_amount };
            return Ok(value.to_u64().filter(|&value| value <= WIDTH_BOUND).map(small));
        }
        let NodeKind::Function(function, arguments) = &self.rule[node].kind else {
            return Ok(None);
        };
        if let ConstFunction::Binary(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul)) = function {
            if !arguments.iter().all(|&argument| self.is_plain_count(argument)) {
                return Ok(None);
            }
            let both = self.small(arguments[0])?.zip(self.small(arguments[1])?);
            return Ok(both.and_then(|(a, b)| a.combine(*op, b, is_roomy)));
        }
        // A count of bits fits the type whose bits they are.
        let is_amount = self.rule[arguments[0]].ty.scalar() == ty;
        if !is_amount && !is_roomy {
            return Ok(None);
        }
        let least = u64::from(*function == ConstFunction::Width);
        let count = self.count(*function, arguments[0])?;
        Ok(count.map(|expr| Small { expr, least, most: WIDTH_BOUND, is_amount }))
    }

    /// Whether the node may be [`Small`], which is cheaper to see than to write it.
    fn is_plain_count(&self, node: NodeId) -> bool {
        !matches!(self.rule[self.lane(node)].kind, NodeKind::Symbol | NodeKind::SizeOf(_))
    }

    /// The functions that count bits, as an `unsigned`.
    fn count(&mut self, function: ConstFunction, argument: NodeId) -> Refusable<Option<Expr>> {
        use ConstFunction::*;
        Ok(Some(match function {
            Width => self.width_of(argument)?,
            FpMantissaWidth => call("APFloat::semanticsPrecision", [self.float_format(argument)?]),
            CountLeadingZeros => self.integer(argument)?.dot("countl_zero", []),
            CountTrailingZeros => self.integer(argument)?.dot("countr_zero", []),
            PopCount => self.integer(argument)?.dot("popcount", []),
            // The rule has 0 for 0, and `APInt` has -1.
            Log2 if self.is_known_power_of_two(argument)? => {
                self.integer(argument)?.dot("logBase2", [])
            }
            Log2 => self.integer(argument)?.binary("|", word(1)).dot("logBase2", []),
            ComputeNumSignBits => self.sign_bits(argument)?,
            _ => return Ok(None),
        }))
    }

    /// An `APInt`. What it needs in order to have a value is added to `defined`.
    pub fn integer(&mut self, node: NodeId) -> Refusable<Expr> {
        self.count_part(node)?;
        if let Some(value) = self.literal(node) {
            return Ok(literal(self.width_of(node)?, &value));
        }
        if let Some(small) = self.small(node)? {
            return Ok(call("APInt", [self.width_of(node)?, small.expr]));
        }
        match &self.rule[node].kind {
            NodeKind::Symbol => Ok(self.symbol(node)),
            NodeKind::Copy(inner) if self.rule[node].name.is_some() => {
                self.named(node, "APInt ", |writer| writer.integer(*inner))
            }
            NodeKind::Copy(inner) | NodeKind::Splat(inner) => self.integer(*inner),
            NodeKind::SizeOf(ty) => {
                let size = word("Q.DL").dot("getTypeAllocSize", [self.plain_type(ty)?]);
                self.wrapped(node, size.dot("getFixedValue", []))
            }
            NodeKind::Function(function, arguments) => self.function(node, *function, arguments),
            _ => self.source.refuse(node, "this is not one number"),
        }
    }

    pub fn symbol(&mut self, node: NodeId) -> Expr {
        self.examined.insert(node);
        self.bind(node, self.number_class(node)).prefixed("*")
    }

    /// A constant that the rule names gets a variable, unless it may have no value.
    pub fn named(
        &mut self,
        node: NodeId,
        ty: &str,
        write: impl FnOnce(&mut Self) -> Refusable<Expr>,
    ) -> Refusable<Expr> {
        let before = self.defined.len();
        let value = write(self)?;
        let is_plain = matches!(&value, Expr::Word(_) | Expr::Prefix("*", _));
        if is_plain || self.defined.len() > before {
            return Ok(value);
        }
        Ok(self.declare(ty, &self.label(node), value))
    }

    /// A `uint64_t` at the node's type.
    fn wrapped(&mut self, node: NodeId, number: Expr) -> Refusable<Expr> {
        Ok(call("APInt", [word(64), number]).dot("zextOrTrunc", [self.width_of(node)?]))
    }

    fn function(
        &mut self,
        node: NodeId,
        function: ConstFunction,
        arguments: &[NodeId],
    ) -> Refusable<Expr> {
        use ConstFunction::*;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        if let Some(count) = self.count(function, first)? {
            return self.wrapped(node, count);
        }
        let of_two = |writer: &mut Self, name: &str| {
            Ok(call(format!("APIntOps::{name}"), [writer.integer(first)?, writer.integer(last)?]))
        };
        let of_range = |writer: &mut Self, name: &str, order| {
            Ok(call(name, [spell::predicate(Comparison::Int(order)), writer.integer(first)?]))
        };
        match function {
            Binary(op) => self.arithmetic(op, first, last),
            Compare(predicate) => {
                Ok(call("APInt", [word(1), self.compare(predicate, first, last)?]))
            }
            RangeStart(order) => of_range(self, "rangeStart", order),
            RangeEnd(order) => of_range(self, "rangeEnd", order),
            Negate => Ok(self.integer(first)?.prefixed("-")),
            Complement => Ok(self.integer(first)?.prefixed("~")),
            Abs => Ok(self.integer(first)?.dot("abs", [])),
            SMax | SMin | UMax | UMin => of_two(self, &function.to_string()),
            SExt => Ok(self.integer(first)?.dot("sextOrTrunc", [self.width_of(node)?])),
            ZExt | Trunc | ZExtOrTrunc => {
                Ok(self.integer(first)?.dot("zextOrTrunc", [self.width_of(node)?]))
            }
            FpToSi | FpToUi => {
                let is_signed = spell::argument("IsSigned", word(function == FpToSi));
                let whole =
                    call("toInteger", [self.float(first)?, self.width_of(node)?, is_signed]);
                self.defined.push(whole.clone().dot("has_value", []));
                Ok(whole.prefixed("*"))
            }
            MaxLanes => {
                let most = call("maxLanes", [self.real_type(&self.rule[first].ty)?, word("I")]);
                self.defined.push(most.clone().binary("!=", word(0)));
                self.wrapped(node, most)
            }
            _ if function.analyses_value() => {
                let found = self.measure(function, first)?;
                let is_same = self.rule[node].ty.scalar() == self.rule[first].ty.scalar();
                Ok(if is_same { found } else { found.dot("zextOrTrunc", [self.width_of(node)?]) })
            }
            _ => self.source.refuse(node, format!("`{function}` gives no integer")),
        }
    }

    fn arithmetic(&mut self, op: IntOp, a: NodeId, b: NodeId) -> Refusable<Expr> {
        use IntOp::*;
        let right = match self.small(b)? {
            Some(small) if matches!(op, Add | Sub | Mul | And | Or | Xor) => Err(small.expr),
            Some(small) if matches!(op, Shl | LShr | AShr) && small.is_amount => Err(small.expr),
            _ => Ok(self.integer(b)?),
        };
        let left = match self.small(a)? {
            Some(small) if right.is_ok() && matches!(op, Add | Sub | Mul | And | Or | Xor) => {
                small.expr
            }
            _ => self.integer(a)?,
        };
        let (Ok(right) | Err(right)) = right;
        let is_nonzero = self.literal(b).is_some_and(|value| value != BigInt::ZERO);
        if Op::Int(op).behaviour().traps == Traps::ByDivisor && !is_nonzero {
            self.defined.push(right.clone().dot("isZero", []).negated());
        }
        Ok(match op {
            Add | Sub | Mul | And | Or | Xor => left.binary(crate::rule::operator(op), right),
            // As in a rule, an oversized shift gives 0 or the sign.
            _ => left.dot(&op.to_string(), [right]),
        })
    }

    /// Of two constants, which may be floats.
    pub fn compare(&mut self, predicate: Comparison, a: NodeId, b: NodeId) -> Refusable<Expr> {
        let order = match predicate {
            Comparison::Int(order) if !self.source.is_float(a) => order,
            _ => return self.compare_floats(predicate, a, b),
        };
        let is_signed = matches!(
            order,
            IntPredicate::Slt | IntPredicate::Sle | IntPredicate::Sgt | IntPredicate::Sge
        );
        let (small_a, small_b) = (self.small(a)?, self.small(b)?);
        let is_natural = !is_signed || self.is_roomy(a);
        match (small_a, small_b) {
            (Some(a), Some(b)) if is_natural => Ok(a.expr.binary(operator(order), b.expr)),
            (Some(_), None) => self.compare(Comparison::Int(order.swapped()), b, a),
            (_, small) => {
                let left = self.integer(a)?;
                let plain = match self.literal(b).and_then(|value| value.to_i32()) {
                    Some(value) if is_signed && value <= 0 => Some(word(value)),
                    _ => small.filter(|_| is_natural).map(|small| small.expr),
                };
                self.compare_with(order, left, b, plain)
            }
        }
    }

    /// `plain` is `b` as a number of C++, if `APInt` compares with that as the rule does.
    pub fn compare_with(
        &mut self,
        order: IntPredicate,
        left: Expr,
        b: NodeId,
        plain: Option<Expr>,
    ) -> Refusable<Expr> {
        let special = match order {
            IntPredicate::Eq | IntPredicate::Ne => Form::Operator(operator(order)),
            _ => Form::Member(order.to_string()),
        };
        let test = match (order, self.literal(b).and_then(|value| value.to_i8())) {
            (IntPredicate::Eq | IntPredicate::Ne, Some(0)) => "isZero",
            (IntPredicate::Eq | IntPredicate::Ne, Some(-1)) => "isAllOnes",
            _ => {
                return Ok(match plain {
                    Some(right) => special.write("", vec![left, right]),
                    None => spell::comparison(
                        Comparison::Int(order),
                        special,
                        Form::ValueLast("ICmpInst::compare"),
                    )
                    .of([left, self.integer(b)?]),
                });
            }
        };
        let holds = left.dot(test, []);
        Ok(if order == IntPredicate::Eq { holds } else { holds.negated() })
    }
}

/// For plain numbers that are not negative.
pub fn operator(order: IntPredicate) -> &'static str {
    use IntPredicate::*;
    match order {
        Eq => "==",
        Ne => "!=",
        Ult | Slt => "<",
        Ule | Sle => "<=",
        Ugt | Sgt => ">",
        Uge | Sge => ">=",
    }
}

/// The checks of the types have made sure that it fits.
fn literal(width: Expr, value: &BigInt) -> Expr {
    match value.to_i64() {
        Some(0) => call("APInt::getZero", [width]),
        Some(-1) => call("APInt::getAllOnes", [width]),
        Some(1..) => call("APInt", [width, word(value)]),
        Some(negative) if negative > i64::MIN => {
            call("APInt", [width, word(value), word("/*isSigned=*/true")])
        }
        _ => {
            let digits = value.magnitude().to_str_radix(16);
            let exact =
                call("APInt", [word(4 * digits.len()), word(format!("\"{digits}\"")), word(16)]);
            let magnitude = exact.dot("zextOrTrunc", [width]);
            if value.is_negative() { magnitude.prefixed("-") } else { magnitude }
        }
    }
}

impl Small {
    /// Absent if the result might wrap.
    fn combine(self, op: IntOp, other: Small, is_roomy: bool) -> Option<Small> {
        let (least, most) = match op {
            IntOp::Sub => (self.least.checked_sub(other.most)?, self.most),
            IntOp::Add if is_roomy => (self.least + other.least, self.most + other.most),
            IntOp::Mul if is_roomy => (self.least * other.least, self.most * other.most),
            _ => return None,
        };
        let is_amount = self.is_amount && op == IntOp::Sub;
        let expr = self.expr.binary(crate::rule::operator(op), other.expr);
        i32::try_from(most).ok().map(|_| Small { expr, least, most, is_amount })
    }
}
