//! The body of an LLVM function, written line by line.

use indexmap::IndexMap;

use super::statement::{Names, Statement, convention, words};
use crate::ir::{
    CallSite, Callee, CastOp, Constant, Flags, IntOp, IntPredicate, Intrinsic, Lanes, Module, Op,
    Type,
};
use crate::syntax::ll::spelling::{Spelling, head};

/// What cannot be written as LLVM IR.
pub type Written<T> = Result<T, String>;

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    /// A name with its `%`, or a constant.
    pub text: String,
}

#[derive(Default)]
pub struct Body {
    pub text: String,
    pub names: Names,
    /// The `declare` line of each function that is called, by name.
    pub declarations: IndexMap<String, String>,
}

pub fn spelling() -> Spelling {
    Spelling::of(&Module::default())
}

impl Value {
    pub fn constant(ty: &Type, constant: &Constant) -> Value {
        Value { ty: ty.clone(), text: spelling().constant(ty, constant).unwrap_or_default() }
    }

    pub fn integer(ty: &Type, number: i128) -> Value {
        let text = match ty {
            Type::Int(1) => (number != 0).to_string(),
            Type::Vector(_, lane) => format!("splat ({})", Value::integer(lane, number).typed()),
            _ => number.to_string(),
        };
        Value { ty: ty.clone(), text }
    }

    pub fn is_constant(&self) -> bool {
        !self.text.starts_with('%')
    }

    pub fn typed(&self) -> String {
        format!("{} {}", self.ty, self.text)
    }
}

impl Body {
    pub fn line(&mut self, text: &str) {
        self.text.extend(["  ", text, "\n"]);
    }

    /// Appends an instruction. `name` is one that [`Body::names`] gave out.
    pub fn append(
        &mut self,
        name: Option<&str>,
        (op, flags, call): (&Op, Flags, Option<&CallSite>),
        ty: &Type,
        operands: &[Value],
    ) -> Written<Value> {
        let types: Vec<&Type> = operands.iter().map(|operand| &operand.ty).collect();
        let callee = match op {
            _ if !spelling().has(op) => return Err("LLVM has no such instruction".into()),
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                return Err("LLVM takes a lifetime marker only on an `alloca`".into());
            }
            Op::Cast(CastOp::PtrToAddr) if *ty.scalar() != Type::Int(64) => {
                return Err("`ptrtoaddr` gives an `i64`; convert this rule with --width 64".into());
            }
            Op::Intrinsic(intrinsic) => Some(spelling().intrinsic(*intrinsic, &types, ty)),
            Op::Call(Callee::Named(name)) => Some(name.to_string()),
            _ => None,
        };
        if let Some(callee) = &callee {
            let types = types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let signature = format!("{ty} @{callee}({types})\n");
            let convention = call.map(convention).unwrap_or_default();
            self.declarations.insert(callee.clone(), words(["declare", &convention, &signature]));
        }
        let operands = operands.iter().map(|value| (value.ty.to_string(), value.text.clone()));
        let statement =
            Statement { op, flags, ty: ty.to_string(), operands: operands.collect(), call };
        let text = statement.text(|_| callee.unwrap_or_default());
        let text = text.ok_or("this instruction cannot be written as LLVM IR")?;
        if *ty == Type::Void {
            self.line(&text);
            return Ok(Value { ty: Type::Void, text: String::new() });
        }
        let name = name.map(String::from).unwrap_or_else(|| self.names.fresh(&name_for(op)));
        self.line(&format!("%{name} = {text}"));
        Ok(Value { ty: ty.clone(), text: format!("%{name}") })
    }

    /// Appends an instruction without flags, and names it after its operation.
    pub fn apply(&mut self, op: Op, ty: &Type, operands: &[Value]) -> Written<Value> {
        self.append(None, (&op, Flags::empty(), None), ty, operands)
    }

    /// The same bits at another type.
    pub fn bitcast(&mut self, value: Value, ty: &Type) -> Written<Value> {
        let cast =
            if let Type::Ptr(_) = value.ty.scalar() { CastOp::PtrToInt } else { CastOp::Bitcast };
        if value.ty == *ty { Ok(value) } else { self.apply(Op::Cast(cast), ty, &[value]) }
    }

    /// `value` in every lane of `ty`, or itself if `ty` is a scalar.
    pub fn splat(&mut self, value: Value, ty: &Type) -> Written<Value> {
        if ty.lanes().is_none() {
            return Ok(value);
        }
        if value.is_constant() {
            return Ok(Value { ty: ty.clone(), text: format!("splat ({})", value.typed()) });
        }
        let (poison, zero) =
            (Value::constant(ty, &Constant::Poison), Value::integer(&Type::Int(64), 0));
        let first = self.apply(Op::InsertElement, ty, &[poison.clone(), value, zero])?;
        let mask = Value::constant(&ty.with_scalar(Type::Int(32)), &Constant::Zero);
        self.apply(Op::ShuffleVector, ty, &[first, poison, mask])
    }

    /// LLVM takes only a constant as a mask, so each lane is extracted by itself.
    pub fn shuffle_by_value(&mut self, ty: &Type, operands: &[Value]) -> Written<Value> {
        let (Some(Lanes::Fixed(given)), Some(Lanes::Fixed(count))) =
            (operands[0].ty.lanes(), ty.lanes())
        else {
            return Err("the mask of scalable vectors cannot be a variable".into());
        };
        let (index, lane) = (Type::Int(32), ty.scalar());
        let given = Value::integer(&index, given.into());
        let mut lanes = Vec::new();
        for position in 0..count {
            let entry = [operands[2].clone(), Value::integer(&index, position.into())];
            let entry = [self.apply(Op::ExtractElement, &index, &entry)?, given.clone()];
            let is_first = self.apply(Op::ICmp(IntPredicate::Ult), &Type::BOOL, &entry)?;
            let beyond = self.apply(Op::Int(IntOp::Sub), &index, &entry)?;
            let first =
                self.apply(Op::ExtractElement, lane, &[operands[0].clone(), entry[0].clone()])?;
            let second = self.apply(Op::ExtractElement, lane, &[operands[1].clone(), beyond])?;
            lanes.push(self.apply(Op::Select, lane, &[is_first, first, second])?);
        }
        self.assemble(ty, lanes)
    }

    /// A vector, array or struct of these members.
    pub fn assemble(&mut self, ty: &Type, members: Vec<Value>) -> Written<Value> {
        if members.iter().all(Value::is_constant) {
            let members = members.iter().map(|member| Constant::Other(member.text.as_str().into()));
            return Ok(Value::constant(ty, &Constant::Aggregate(members.collect())));
        }
        let mut whole = Value::constant(ty, &Constant::Poison);
        for (member, index) in members.into_iter().zip(0u32..) {
            let lane = Value::integer(&Type::Int(64), index.into());
            whole = match ty.lanes() {
                Some(_) => self.apply(Op::InsertElement, ty, &[whole, member, lane])?,
                None => self.apply(Op::InsertValue([index].into()), ty, &[whole, member])?,
            };
        }
        Ok(whole)
    }
}

fn name_for(op: &Op) -> String {
    match op {
        Op::Intrinsic(intrinsic) => intrinsic.to_string(),
        Op::ICmp(_) | Op::FCmp(_) => "cmp".into(),
        Op::InsertElement | Op::InsertValue(_) => "insert".into(),
        Op::ShuffleVector => "splat".into(),
        other => head(other, Flags::empty()),
    }
}
