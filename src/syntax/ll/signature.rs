//! Checks a call of an intrinsic against its signature in the table.

use super::typing::{int_width, is_of_class};
use crate::ir::{
    Constant, ElementClass, Immediate, Intrinsic, Lanes, Operand, Overload, ShapeClass, Slot, Type,
    ValueRef, WidthClass,
};

/// Whether the intrinsic can be called with these arguments for this result.
pub fn accepts(intrinsic: Intrinsic, arguments: &[Operand], result: &Type) -> bool {
    let signature = intrinsic.signature();
    let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
    let (Some(parameters), Some(picked)) =
        (signature.parameters_for(types.len()), signature.overloads_of(&types, result))
    else {
        return false;
    };
    let fits = |(slot, argument): (&Slot, &Operand)| {
        argument.ty == slot.ty(&picked)
            && match slot {
                Slot::Immediate(immediate) => is_in_range(*immediate, &argument.value, &picked),
                _ => true,
            }
    };
    signature.overloads.iter().zip(&picked).all(|(overload, ty)| admits(overload, ty, &picked[0]))
        && parameters.iter().zip(arguments).all(fits)
        && *result == signature.result.ty(&picked)
}

fn admits(overload: &Overload, ty: &Type, first: &Type) -> bool {
    let element_fits = match overload.element {
        ElementClass::AsFirst => ty.scalar() == first.scalar(),
        class => is_of_class(ty, class),
    };
    let shape_fits = match overload.shape {
        ShapeClass::ScalarOrVector => true,
        ShapeClass::Scalar => ty.lanes().is_none(),
        ShapeClass::Vector => ty.lanes().is_some(),
        ShapeClass::AsFirst => ty.lanes() == first.lanes(),
    };
    let width_fits = match overload.width {
        WidthClass::Any | WidthClass::Usually(_) | WidthClass::Length => true,
        WidthClass::AtLeast(least) => int_width(ty) >= Some(least),
        WidthClass::MultipleOf(unit) => int_width(ty).is_some_and(|it| it.is_multiple_of(unit)),
    };
    element_fits && shape_fits && width_fits
}

fn is_in_range(immediate: Immediate, value: &ValueRef, overloads: &[Type]) -> bool {
    let ValueRef::Constant(Constant::Bits(bits)) = value else { return false };
    bits.to_u64().is_some_and(|literal| match immediate {
        Immediate::Flag => true,
        Immediate::FloatClasses => literal <= u64::from(Immediate::ALL_FLOAT_CLASSES),
        Immediate::Scale { signed } => {
            int_width(&overloads[0]).is_some_and(|it| literal + u64::from(signed) <= u64::from(it))
        }
        Immediate::Position { part, whole } => {
            is_subvector(&overloads[part], &overloads[whole], literal)
        }
        Immediate::FormerAlignment => literal.count_ones() <= 1,
    })
}

fn is_subvector(part: &Type, whole: &Type, position: u64) -> bool {
    match (part.lanes(), whole.lanes()) {
        (Some(Lanes::Fixed(part)), Some(Lanes::Fixed(whole)))
        | (Some(Lanes::Scalable(part)), Some(Lanes::Scalable(whole))) => {
            position.is_multiple_of(part.into())
                && position.saturating_add(part.into()) <= u64::from(whole)
        }
        (Some(Lanes::Fixed(part)), Some(Lanes::Scalable(_))) => {
            position.is_multiple_of(part.into())
        }
        _ => false,
    }
}
