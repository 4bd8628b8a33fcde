//! The values of constants.

use super::{Encoded, Machine, Operation, Origin, Scalar, Value};
use crate::ir::{Constant, Type};
use crate::term::{Sort, Term};

impl Machine {
    /// A value with the same scalar in every slot, made for the slot's width.
    fn filled(&mut self, ty: &Type, poison: Term) -> Encoded<Value> {
        let scalars = self.each_slot(ty, |machine, _, ty| {
            Ok(Scalar { bits: machine.terms.int(machine.scalar_width(ty)?, 0), poison })
        })?;
        Ok(Value::new(ty.clone(), scalars))
    }

    pub fn zero(&mut self, ty: &Type) -> Encoded<Value> {
        self.filled(ty, Term::FALSE)
    }

    pub fn poison(&mut self, ty: &Type) -> Encoded<Value> {
        self.filled(ty, Term::TRUE)
    }

    pub fn undef(&mut self, ty: &Type) -> Encoded<Value> {
        let reads = self.each_slot(ty, |machine, _, ty| {
            Ok(machine.choice(Origin::Undef, Sort::Bits(machine.scalar_width(ty)?)))
        })?;
        let scalars = reads.iter().copied().map(Scalar::defined).collect();
        Ok(Value::with_reads(ty.clone(), scalars, reads))
    }

    /// `bits` as a value of type `ty`, in every lane if that is a vector.
    pub fn broadcast(&mut self, ty: &Type, bits: Term) -> Encoded<Value> {
        Ok(Value::new(ty.clone(), vec![Scalar::defined(bits); self.scalar_count(ty)?]))
    }

    /// A scalar in every lane.
    pub fn splat(&mut self, ty: &Type, element: &Value) -> Encoded<Value> {
        let element = self.read(element)?;
        self.copy_scalars(ty, &element, &vec![Some(0); self.scalar_count(ty)?])
    }

    /// The vector, array or struct of these members.
    pub fn assemble(&mut self, ty: &Type, members: &[Value]) -> Encoded<Value> {
        self.scalar_count(ty)?;
        let members: Vec<Value> = members.iter().map(|m| self.read(m)).collect::<Encoded<_>>()?;
        let scalars = members.iter().flat_map(|member| member.scalars.clone()).collect();
        Ok(Value::derived(ty.clone(), scalars, &members))
    }

    pub fn constant(&mut self, ty: &Type, constant: &Constant) -> Encoded<Value> {
        match constant {
            Constant::Bits(bits) => {
                self.scalar_width(ty.scalar())?;
                let bits = self.terms.constant(bits.clone());
                self.broadcast(ty, bits)
            }
            Constant::Undef => self.undef(ty),
            Constant::Poison => self.poison(ty),
            Constant::Zero => self.zero(ty),
            Constant::Splat(element) => {
                let element = self.constant(ty.scalar(), element)?;
                self.splat(ty, &element)
            }
            Constant::Aggregate(members) => {
                self.scalar_count(ty)?;
                let members = members.iter().zip(0..).map(|(member, index)| {
                    self.constant(ty.member(index).unwrap_or(ty.scalar()), member)
                });
                let members: Vec<Value> = members.collect::<Encoded<_>>()?;
                self.assemble(ty, &members)
            }
            Constant::Global(name) => {
                let Type::Ptr(space) = ty else {
                    return Err(self.unsupported(format!("`@{name}` as a `{ty}`")));
                };
                let address = self.global_address(name, *space)?;
                self.broadcast(ty, address)
            }
            Constant::Expression(expression) => {
                let operands =
                    expression.operands.iter().map(|(ty, value)| self.constant(ty, value));
                let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
                let (op, flags) = (&expression.op, expression.flags);
                self.execute(&Operation { op, flags, ty, call: None, span: self.span }, &operands)
            }
            Constant::Other(text) => Err(self.unsupported(format!("the constant `{text}`"))),
        }
    }
}
