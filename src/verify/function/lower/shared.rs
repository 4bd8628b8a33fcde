//! Volatile and atomic accesses. They have no one meaning that could both prove and refute, so they
//! have several readings.

use crate::ir::{
    Access, Attr, Bits, CallSite, Callee, Constant, Effect, InstId, Instruction, IntPredicate,
    Intrinsic, MemoryOrdering, Op, Operand, Type, Update, ValueRef,
};
use crate::semantics::Definition;
use crate::verify::function::edit::{Editor, plain};

const VOLATILE: &str = "volatile ";
pub(super) const ATOMIC: &str = "atomic ";
/// The opcode of a step at which no counterexample may have an undef or poison operand.
pub const COMPARED: &str = "what `cmpxchg` makes of undef or poison";
/// The opcode of any value that is the same on both sides.
pub const PROBE: &str = "what `atomicrmw` may find";

/// Whether this is the opcode of what only the world sees.
pub fn is_observed(opcode: &str) -> bool {
    opcode.starts_with(VOLATILE) || opcode.starts_with(ATOMIC)
}

fn is_volatile_copy(instruction: &Instruction) -> bool {
    use Intrinsic::{Memcpy, Memmove, Memset};
    let flag = instruction.operands.last().map(|it| &it.value);
    matches!(instruction.op, Op::Intrinsic(Memcpy | Memmove | Memset))
        && matches!(flag, Some(ValueRef::Constant(Constant::Bits(bit))) if !bit.is_zero())
}

pub(super) fn access(instruction: &Instruction) -> Option<Access> {
    match instruction.op {
        Op::Load(access) | Op::Store(access) | Op::Update(_, access) => Some(access),
        _ => None,
    }
}

/// What an instruction is called, if other threads or a device may take part in it.
pub fn shared_kind(instruction: &Instruction) -> Option<String> {
    let name = instruction.op.row().name;
    match access(instruction) {
        Some(Access { volatile: true, .. }) => Some(format!("a volatile `{name}`")),
        Some(_) if matches!(instruction.op, Op::Update(..)) => Some(format!("`{name}`")),
        Some(Access { atomic: Some(_), .. }) => Some(format!("an atomic `{name}`")),
        _ if is_volatile_copy(instruction) => Some(format!("a volatile `llvm.{name}`")),
        _ => instruction.op.is_opaque("fence").then(|| "a `fence`".into()),
    }
}

/// Whether what the world sees of a volatile access includes its operands. A pass may move one to
/// another `alloca`, and give it another type.
pub(super) fn shows_operands(sides: [Definition; 2]) -> bool {
    !sides.iter().flat_map(|side| &side.function.instructions).any(|it| match it.op {
        Op::Store(Access { volatile: true, .. }) => !matches!(it.operands[0].ty, Type::Int(_)),
        ref op => matches!(op, Op::Alloca { .. }),
    })
}

/// Assembly is a callee that needs no declaration, and that does not unwind. Two `atomicrmw` are the
/// same event if they store the same for whatever they find.
pub(super) fn run_as_unknown(editor: &mut Editor, id: InstId) {
    let old = editor[id].clone();
    let (mut name, mut operands) =
        (format!("{:?} {:x}", old.op, old.fingerprint), old.operands.clone());
    if let Op::Update(update, manner @ Access { volatile: false, .. }) = old.op
        && (update == Update::Exchange || updating(update).is_some())
    {
        name = format!("{manner:?}");
        if let Some(op) = updating(update) {
            let found = editor.prepend(plain(
                Op::Opaque(PROBE.into()),
                old.ty.clone(),
                Vec::new(),
                old.span,
            ));
            operands[1] = editor.prepend(plain(
                op,
                old.ty.clone(),
                vec![found, operands[1].clone()],
                old.span,
            ));
        }
    }
    let op = Op::Call(Callee::Assembly(format!("asm sideeffect \"{name}\"").into()));
    let call = old.call.clone().or_else(|| Some(Box::<CallSite>::default()));
    editor[id] = Instruction { op, operands, call, ..old };
}

/// The operation that an `atomicrmw` applies to what it finds and what it is given.
fn updating(update: Update) -> Option<Op> {
    match update {
        Update::Int(op) => Some(Op::Int(op)),
        Update::Float(op) => Some(Op::Float(op)),
        Update::Extreme(intrinsic) | Update::FloatExtreme(intrinsic) => {
            Some(Op::Intrinsic(intrinsic))
        }
        Update::Exchange | Update::Other | Update::Compare | Update::WeakCompare => None,
    }
}

pub(super) fn run_alone(editor: &mut Editor, side: Definition, id: InstId, shows_operands: bool) {
    let old = side.function.instruction(id);
    // Such a function has undefined behaviour where it synchronises.
    if side.function.attributes.function.has(Attr::NoSync)
        && access(old).is_none_or(|it| it.atomic.is_some())
    {
        return;
    }
    let Some(manner) = access(old) else {
        if old.op.is_opaque("fence") {
            editor.remove();
        }
        return;
    };
    let ordinary = Access { volatile: false, atomic: None, ..manner };
    let ty = match old.op {
        Op::Load(_) => {
            editor[id].op = Op::Load(ordinary);
            &old.ty
        }
        Op::Store(_) => {
            editor[id].op = Op::Store(ordinary);
            &old.operands[0].ty
        }
        // A back end may make a loop of several volatile accesses of it.
        Op::Update(update, _) if !manner.volatile => {
            let ty = &old.operands[1].ty;
            let align = manner.align.or(side.module.layout.store_size(ty));
            read_and_write(editor, id, update, Access { align, ..ordinary });
            ty
        }
        _ => return,
    };
    if manner.volatile {
        let bytes = side.module.layout.store_size(ty).unwrap_or_default();
        let opcode = format!("{VOLATILE}{} of size {bytes}", old.op.row().name);
        let operands = if shows_operands { old.operands.clone() } else { Vec::new() };
        editor.prepend(plain(Op::Opaque(opcode.into()), Type::Void, operands, old.span));
    }
}

/// An `atomicrmw` or a `cmpxchg` as a load and a store.
fn read_and_write(editor: &mut Editor, id: InstId, update: Update, manner: Access) {
    if matches!(update, Update::WeakCompare | Update::Other) {
        return;
    }
    let Instruction { operands, span, ty: result, metadata, .. } = editor[id].clone();
    let (pointer, given, ty) = (operands[0].clone(), operands[1].clone(), operands[1].ty.clone());
    let mut step = |op: Op, ty: &Type, operands: &[&Operand]| {
        let is_access = matches!(op, Op::Load(_) | Op::Store(_));
        let metadata = metadata.iter().filter(|it| is_access && it.kind.is_about_aliasing());
        let operands = operands.iter().map(|&it| it.clone()).collect();
        let step = plain(op, ty.clone(), operands, span);
        editor.prepend(Instruction { metadata: metadata.cloned().collect(), ..step })
    };
    let constant =
        |ty: &Type, it| Operand { ty: ty.clone(), value: ValueRef::Constant(it), ..given.clone() };
    let found = step(Op::Load(manner), &ty, &[&pointer]);
    let truth = constant(&Type::BOOL, Constant::Bits(Bits::from_bool(true)));
    let mut last = (Op::Select, vec![truth, found.clone(), found.clone()]);
    let new = match update {
        Update::Compare => {
            let is_equal = step(Op::ICmp(IntPredicate::Eq), &Type::BOOL, &[&found, &given]);
            // The Language Reference leaves this case open. A loop of `cmpxchg` that replaces an
            // `atomicrmw` is right only if the flag is defined.
            step(Op::Opaque(COMPARED.into()), &Type::Void, &[&is_equal]);
            let is_equal = step(Op::Freeze, &Type::BOOL, &[&is_equal]);
            let first = step(
                Op::InsertValue([0].into()),
                &result,
                &[&constant(&result, Constant::Poison), &found],
            );
            last = (Op::InsertValue([1].into()), vec![first, is_equal.clone()]);
            step(Op::Select, &ty, &[&is_equal, &operands[2], &found])
        }
        _ => updating(update).map_or(given.clone(), |op| step(op, &ty, &[&found, &given])),
    };
    step(Op::Store(manner), &Type::Void, &[&new, &pointer]);
    (editor[id].op, editor[id].operands) = last;
}

/// Whether one thread shows all that matters. An `unordered` access synchronises with nothing, and
/// only may not be split or repeated. So it does if the target makes at most one access, an atomic
/// one like the source's, and neither side has any other effect.
pub fn is_unordered(sides: [Definition; 2], target_has_loops: bool) -> bool {
    let [old, new] =
        sides.map(|side| {
            let all = side.function.instructions.iter();
            Vec::from_iter(all.filter(|it| {
                !it.op.is_pure() && it.op != Op::Phi && it.op.effect() != Effect::Control
            }))
        });
    let moved = |it: &Instruction| match it.op {
        Op::Load(_) => it.ty.clone(),
        _ => it.operands.first().map_or(Type::Void, |value| value.ty.clone()),
    };
    let is_unordered = |it: &Instruction| {
        matches!(it.op, Op::Load(_) | Op::Store(_))
            && access(it).is_some_and(|it| {
                !it.volatile && it.atomic.is_none_or(|it| it.ordering == MemoryOrdering::Unordered)
            })
    };
    let scopes = || old.iter().chain(&new).filter_map(|it| access(it)?.atomic).map(|it| it.scope);
    old.iter()
        .chain(&new)
        .all(|it| is_unordered(it) && moved(it) == moved(old.first().unwrap_or(it)))
        && scopes().all(|it| Some(it) == scopes().next())
        && match new[..] {
            [] => true,
            // A store that depends on what the source finds might not happen there.
            [Instruction { op: Op::Store(_), .. }]
                if old.iter().any(|it| matches!(it.op, Op::Load(_))) =>
            {
                false
            }
            [only] => shared_kind(only).is_some() && !target_has_loops,
            _ => false,
        }
}
