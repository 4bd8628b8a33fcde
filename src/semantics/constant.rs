//! The values of constants.

use super::{Core, Encoded, Origin, Scalar, Value};
use crate::ir::Type;
use crate::term::{Sort, Term};

impl Core {
    /// A value with the same scalar in every slot, made for the slot's width.
    fn filled(&mut self, ty: &Type, poison: Term) -> Encoded<Value> {
        let scalars = self.each_slot(ty, |core, _, ty| {
            Ok(Scalar { bits: core.terms.int(core.scalar_width(ty)?, 0), poison })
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
        let reads = self.each_slot(ty, |core, _, ty| {
            Ok(core.choice(Origin::Undef, Sort::Bits(core.scalar_width(ty)?)))
        })?;
        // An undef pointer is based on no parameter.
        let slots = self.slots(ty)?.into_iter().zip(&reads);
        let scalars =
            slots.map(|(slot, &read)| Scalar::defined(self.untagged(&slot.ty, read))).collect();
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
}
