//! Loads from the initializer of a constant.

use crate::ir::{Bits, Constant, DataLayout, Type};

/// The value of type `wanted` at an offset, if it is a member, an integer made of bytes, or a part of
/// a member that is the same throughout.
pub fn part_of(
    (mut ty, mut contents): (&Type, &Constant),
    (wanted, mut offset): (&Type, u64),
    layout: &DataLayout,
) -> Option<Constant> {
    let bytes = layout.store_size(wanted)?;
    while ty != wanted || offset > 0 {
        let end = offset.checked_add(bytes).filter(|&end| Some(end) <= layout.store_size(ty))?;
        let is_text = matches!(ty, Type::Array(_, element) if **element == Type::Int(8));
        let (member, start) = match (ty, contents) {
            (_, Constant::Undef) => break,
            (_, Constant::Zero) if is_text && matches!(wanted, Type::Int(_)) => break,
            (_, Constant::Aggregate(members)) if is_text && bytes > 1 => {
                let number = joined(members.get(offset as usize..end as usize)?, layout)?;
                return (*wanted == Type::Int(number.width())).then_some(Constant::Bits(number));
            }
            (Type::Array(_, element), _) => {
                let size = layout.alloc_size(element)?;
                offset.checked_div(size).map(|index| (index, index * size))?
            }
            _ => (0..).zip(layout.field_offsets(ty)?).take_while(|it| it.1 <= offset).last()?,
        };
        contents = match contents {
            Constant::Aggregate(members) => members.get(member as usize)?,
            Constant::Zero => contents,
            _ => return None,
        };
        (ty, offset) = (ty.member(member)?, offset - start);
    }
    Some(contents.clone())
}

fn joined(bytes: &[Constant], layout: &DataLayout) -> Option<Bits> {
    let bytes = bytes.iter().map(|byte| match byte {
        Constant::Bits(bits) => Some(bits.clone()),
        _ => None,
    });
    bytes.collect::<Option<Vec<Bits>>>()?.into_iter().reduce(|earlier, later| {
        if layout.big_endian { earlier.concat(&later) } else { later.concat(&earlier) }
    })
}
