//! The types that instructions take and give.

use rustc_hash::FxHashSet;

use super::signature;
use crate::ir::{
    CastOp, Constant, ElementClass, Flags, History, Instruction, Lanes, Op, Operand, Type, Update,
    ValueRef,
};

/// The width of an integer or of a vector's integer lanes, modelled or not.
pub fn int_width(ty: &Type) -> Option<u32> {
    match ty.scalar() {
        Type::Int(width) => Some(*width),
        Type::Other(name) => name.strip_prefix('i')?.parse().ok(),
        _ => None,
    }
}

pub fn float_width(ty: &Type) -> Option<u32> {
    match ty.scalar() {
        Type::Float(kind) => Some(kind.width()),
        Type::Other(name) if &**name == "x86_fp80" => Some(80),
        Type::Other(name) if matches!(&**name, "fp128" | "ppc_fp128") => Some(128),
        _ => None,
    }
}

pub fn is_int(ty: &Type) -> bool {
    int_width(ty).is_some()
}

pub fn is_float(ty: &Type) -> bool {
    float_width(ty).is_some()
}

pub fn is_pointer(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Ptr(_))
}

pub fn is_of_class(ty: &Type, class: ElementClass) -> bool {
    match class {
        ElementClass::Integer => is_int(ty),
        ElementClass::Float => is_float(ty),
        ElementClass::Pointer => is_pointer(ty),
        ElementClass::Any | ElementClass::AsFirst => true,
    }
}

fn is_scalar_int(ty: &Type) -> bool {
    is_int(ty) && ty.lanes().is_none()
}

fn require(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.to_string()) }
}

/// Checks an instruction's operands and fills in its type.
pub fn complete(inst: &mut Instruction) -> Result<(), String> {
    let bundles = inst.call.as_ref().and_then(|call| call.bundles.first());
    let count = bundles.map_or(inst.operands.len(), |bundle| bundle.operands.start);
    inst.ty = result_type(&inst.op, inst.flags, &inst.operands[..count], &inst.ty)?;
    Ok(())
}

/// `written` is the result's type where the syntax states it, and else `void`.
pub fn result_type(
    op: &Op,
    flags: Flags,
    operands: &[Operand],
    written: &Type,
) -> Result<Type, String> {
    let types: smallvec::SmallVec<[&Type; 4]> = operands.iter().map(|o| &o.ty).collect();
    let result = match (op, &types[..]) {
        (Op::Int(_), [a, b]) if a == b => {
            require(is_int(a), "this instruction needs integers")?;
            (*a).clone()
        }
        (Op::Float(_), [a, _]) | (Op::FNeg, [a]) if types.iter().all(|ty| ty == a) => {
            require(is_float(a), "this instruction needs floats")?;
            (*a).clone()
        }
        (Op::ICmp(_), [a, b]) if a == b => {
            require(is_int(a) || is_pointer(a), "`icmp` needs integers or pointers")?;
            a.with_scalar(Type::BOOL)
        }
        (Op::FCmp(_), [a, b]) if a == b => {
            require(is_float(a), "`fcmp` needs floats")?;
            a.with_scalar(Type::BOOL)
        }
        (Op::Cast(cast), [from]) if is_valid_cast(*cast, from, written) => written.clone(),
        (Op::Cast(cast), [from]) => {
            return Err(format!("`{cast}` cannot convert `{from}` to `{written}`"));
        }
        (Op::Select, [condition, a, b]) => {
            require(a == b, "the arms of a `select` need the same type")?;
            let fits = **condition == Type::BOOL || **condition == a.with_scalar(Type::BOOL);
            require(fits, "the condition must be an `i1`, or one for each lane")?;
            (*a).clone()
        }
        (Op::Freeze, [a]) => (*a).clone(),
        (Op::ExtractElement, [Type::Vector(_, lane), index]) if is_scalar_int(index) => {
            (**lane).clone()
        }
        (Op::InsertElement, [vector @ Type::Vector(_, lane), new, index])
            if **lane == **new && is_scalar_int(index) =>
        {
            (*vector).clone()
        }
        (Op::ShuffleVector, [a @ Type::Vector(lanes, lane), b, mask]) if a == b => {
            require(is_mask(&operands[2], *lanes), "this is not a mask for these vectors")?;
            mask.with_scalar((**lane).clone())
        }
        (Op::ExtractValue(path), [aggregate]) => member(aggregate, path)?.clone(),
        (Op::InsertValue(path), [aggregate, new]) if member(aggregate, path)? == *new => {
            (*aggregate).clone()
        }
        (Op::Gep(element), [base, ..]) if is_pointer(base) => address_type(element, operands)?,
        (Op::Intrinsic(intrinsic), _) => {
            let fits = signature::accepts(*intrinsic, operands, written);
            fits.then(|| written.clone())
                .ok_or_else(|| format!("`llvm.{intrinsic}` does not have this signature"))?
        }
        (Op::Switch, [value, ..]) if is_scalar_int(value) => {
            let mut seen = FxHashSet::default();
            for case in &operands[1..] {
                let plain = matches!(case.value, ValueRef::Constant(Constant::Bits(_)));
                require(plain && case.ty == **value, "a case must be a number of the same type")?;
                require(seen.insert(&case.value), "two cases have the same value")?;
            }
            Type::Void
        }
        (Op::Update(..), [Type::Ptr(_), old @ (Type::Int(_) | Type::Ptr(_)), new])
            if old == new =>
        {
            written.clone()
        }
        (Op::Update(Update::Float(_) | Update::FloatExtreme(_), _), [pointer, value]) => {
            require(
                matches!(pointer, Type::Ptr(_)) && is_float(value),
                "this takes a pointer and a float",
            )?;
            written.clone()
        }
        (Op::Alloca { .. }, [count]) if is_scalar_int(count) => written.clone(),
        (Op::Alloca { .. }, [])
        | (Op::Load(_), [Type::Ptr(_)])
        | (Op::Store(_), [_, Type::Ptr(_)])
        | (Op::Br, [] | [Type::Int(1)])
        | (Op::Update(Update::Exchange | Update::Other, _), [Type::Ptr(_), _])
        | (Op::Update(..), [Type::Ptr(_), Type::Int(_)])
        | (Op::Call(_) | Op::Phi | Op::Ret | Op::Unreachable | Op::Opaque(_), _) => written.clone(),
        _ => {
            let types: Vec<String> = types.iter().map(|ty| format!("`{ty}`")).collect();
            return Err(format!("this instruction cannot take {}", types.join(", ")));
        }
    };
    let floats =
        matches!(op, Op::FCmp(_)) || !flags.intersects(Flags::FAST) || result.contains(&is_float);
    require(floats, "fast-math flags need a result that is a float")?;
    Ok(result)
}

fn is_valid_cast(cast: CastOp, from: &Type, to: &Type) -> bool {
    let Some(conversion) = cast.conversion() else { return is_valid_bitcast(from, to) };
    let width = |ty| int_width(ty).or(float_width(ty));
    Op::Cast(cast).row().history != History::RulesOnly
        && is_of_class(from, conversion.from)
        && is_of_class(to, conversion.to)
        && from.lanes() == to.lanes()
        && conversion.width.is_none_or(|order| width(to).cmp(&width(from)) == order)
        && (cast != CastOp::AddrSpaceCast || from != to)
}

fn is_valid_bitcast(from: &Type, to: &Type) -> bool {
    let lanes = |ty: &Type| match ty.lanes() {
        Some(Lanes::Scalable(count)) => (true, u64::from(count)),
        Some(Lanes::Fixed(count)) => (false, count.into()),
        _ => (false, 1),
    };
    let size = |ty: &Type| {
        let (scalable, count) = lanes(ty);
        Some((scalable, count * u64::from(int_width(ty).or(float_width(ty))?)))
    };
    let special = |ty: &Type| matches!(ty, Type::Other(_)) && size(ty).is_none();
    if is_pointer(from) || is_pointer(to) {
        return from.scalar() == to.scalar() && lanes(from) == lanes(to);
    }
    size(from).is_some() && size(from) == size(to) || special(from) || special(to)
}

fn is_mask(mask: &Operand, source: Lanes) -> bool {
    fn selects(constant: &Constant, limit: u64) -> bool {
        match constant {
            Constant::Undef | Constant::Poison | Constant::Zero => true,
            Constant::Bits(lane) => lane.to_u64().is_some_and(|lane| lane < limit),
            Constant::Splat(lane) => selects(lane, limit),
            Constant::Aggregate(lanes) => lanes.iter().all(|lane| selects(lane, limit)),
            _ => false,
        }
    }
    let limit = match (source, mask.ty.lanes()) {
        (Lanes::Fixed(count), Some(Lanes::Fixed(_))) => 2 * u64::from(count),
        (Lanes::Scalable(_), Some(Lanes::Scalable(_))) => 1,
        _ => return false,
    };
    *mask.ty.scalar() == Type::Int(32)
        && matches!(&mask.value, ValueRef::Constant(constant) if selects(constant, limit))
}

fn member<'a>(aggregate: &'a Type, path: &[u32]) -> Result<&'a Type, String> {
    require(!path.is_empty(), "this needs an index")?;
    path.iter().try_fold(aggregate, |ty, &index| {
        ty.member(index.into()).ok_or_else(|| format!("`{ty}` has no member {index}"))
    })
}

fn address_type(mut element: &Type, operands: &[Operand]) -> Result<Type, String> {
    let mut shapes = operands.iter().filter_map(|operand| operand.ty.lanes());
    let lanes = shapes.next();
    require(shapes.all(|other| Some(other) == lanes), "these vectors differ in length")?;
    require(operands[1..].iter().all(|index| is_int(&index.ty)), "an index must be an integer")?;
    for index in operands.iter().skip(2) {
        element = match element {
            Type::Array(_, inner) | Type::Vector(_, inner) => inner,
            Type::Struct { .. } => field_number(index)
                .and_then(|field| element.member(field))
                .ok_or_else(|| format!("an index into `{element}` must be the `i32` of a field"))?,
            _ => return Err(format!("`{element}` cannot be indexed")),
        };
    }
    let pointer = operands[0].ty.scalar().clone();
    Ok(lanes.map_or(pointer.clone(), |lanes| Type::vector(lanes, pointer)))
}

fn field_number(index: &Operand) -> Option<u64> {
    let (Type::Int(32), ValueRef::Constant(constant)) = (index.ty.scalar(), &index.value) else {
        return None;
    };
    let lane = match constant {
        Constant::Zero => return Some(0),
        Constant::Splat(lane) => lane,
        Constant::Aggregate(lanes) => lanes.first().filter(|a| lanes.iter().all(|b| b == *a))?,
        scalar => scalar,
    };
    if let Constant::Bits(bits) = lane { bits.to_u64() } else { None }
}
