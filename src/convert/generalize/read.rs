//! Finds the folds in a pair of functions.
//!
//! What is not pure must be the same on both sides. Its results are inputs, and each operand that
//! differs is a fold.

use std::collections::HashMap;

use super::readings::is_unit;
use super::sketch::{Form, Id, Sketch, Value};
use crate::convert::body::spelling;
use crate::convert::statement::Names;
use crate::convert::to_rule::{is_assumption, is_immediate};
use crate::ir::{
    Bits, Constant, FloatKind, Function, InstId, Instruction, Op, Operand, Type, ValueRef,
};

#[derive(Default)]
struct Reader {
    sketch: Sketch,
    names: Names,
    /// Parameters, globals and constant expressions.
    shared: HashMap<ValueRef, Id>,
    /// The instructions of the side that is being read.
    instructions: HashMap<InstId, Id>,
    in_source: bool,
    /// The lane that stands for each vector constant, if they need not be splats.
    lane: Option<usize>,
}

/// Whether the two have the same instructions.
pub fn is_unchanged(source: &Function, target: &Function) -> bool {
    let values = |it: &Instruction| Vec::from_iter(it.operands.iter().map(|it| it.value.clone()));
    let is_same = |(old, new): (&Instruction, &Instruction)| {
        (&old.op, old.flags, &old.ty, &old.blocks) == (&new.op, new.flags, &new.ty, &new.blocks)
            && values(old) == values(new)
    };
    source.instructions.len() == target.instructions.len()
        && source.instructions.iter().zip(&target.instructions).all(is_same)
}

/// If some constant is no splat, the lane that is the best example: it has a number in each
/// constant, and as few as can be of them are 0, 1 or -1.
pub fn telling_lane(sides: [&Function; 2]) -> Option<usize> {
    let mut vectors = Vec::new();
    for instruction in sides.iter().flat_map(|it| &it.instructions).filter(|it| is_plain(it)) {
        for (at, Operand { ty, value, .. }) in instruction.operands.iter().enumerate() {
            if let (Type::Vector(..), ValueRef::Constant(whole @ Constant::Aggregate(lanes))) =
                (ty, value)
                && !is_immediate(instruction, at)
                && number(ty, whole).is_none()
            {
                vectors.push((ty.scalar(), lanes));
            }
        }
    }
    let units = |lane: usize| {
        let numbers = vectors.iter().map(|(ty, lanes)| number(ty, lanes.get(lane)?));
        let count = numbers.map(|it| Some(usize::from(is_unit(&it?)))).sum::<Option<usize>>()?;
        Some((count, lane))
    };
    Some((0..vectors.first()?.1.len()).filter_map(units).min()?.1)
}

/// The ways to see the pair as one fold, the likeliest first. None if the effects differ.
pub fn folds([source, target]: [&Function; 2], lane: Option<usize>) -> Vec<Sketch> {
    let [old, new] = [source, target].map(effects);
    let shape = |function: &Function, id| {
        let Instruction { op, ty, operands, .. } = function.instruction(id);
        // Passes raise the alignment of an access as they go.
        let is_access = matches!(op, Op::Load(_) | Op::Store(_) | Op::Alloca { .. });
        (
            (std::mem::discriminant(op), (!is_access).then(|| op.clone())),
            ty.clone(),
            Vec::from_iter(operands.iter().map(|it| it.ty.clone())),
        )
    };
    if old.iter().map(|&id| shape(source, id)).ne(new.iter().map(|&id| shape(target, id))) {
        return Vec::new();
    }
    let mut reader = Reader { lane, ..Reader::default() };
    let results = Vec::from_iter(old.iter().map(|&id| {
        let Instruction { name, ty, .. } = source.instruction(id);
        reader.input(name.as_deref().unwrap_or_default(), ty)
    }));
    let [before, after] =
        [(source, old, true), (target, new, false)].map(|(side, ids, is_source)| {
            reader.in_source = is_source;
            reader.instructions = ids.iter().copied().zip(results.iter().copied()).collect();
            // In the order of the text, so that a position tells what comes before a root.
            for id in (0..side.instructions.len() as u32).map(InstId) {
                if is_plain(side.instruction(id)) {
                    reader.instruction(side, id);
                }
            }
            let operands = ids.iter().flat_map(|&id| &side.instruction(id).operands);
            Vec::from_iter(operands.map(|operand| reader.operand(side, operand, false)))
        });
    let mut whole = reader.sketch;
    before.iter().for_each(|&id| whole[id].has_other_uses = true);

    let mut found = Vec::new();
    for (&source, &target) in before.iter().zip(&after).rev() {
        let plain = Sketch { source, target, ..whole.clone() };
        // A value that is used elsewhere may have had a fold of its own, which is not this one's.
        let alone = plain.edited(|sketch| {
            let built = sketch.built();
            for (&old, &new) in before.iter().zip(&after) {
                if old != source
                    && new != target
                    && !sketch[new].is_original
                    && sketch[new].op().is_some()
                {
                    sketch.redirect(&built, new, old);
                }
            }
        });
        found.extend([alone, plain].into_iter().filter_map(without_inferred_flags));
    }
    found
}

/// The flags of the target are found again in the end. They stay if they are all that changes.
fn without_inferred_flags(sketch: Sketch) -> Option<Sketch> {
    let mut bare = sketch.edited(|it| it.share(|old, new| new.contains(old)));
    bare.built().into_iter().for_each(|id| bare[id].flags = Default::default());
    let exact = sketch.edited(|it| it.share(|old, new| old == new));
    [bare, exact].into_iter().find(Sketch::is_closed)
}

fn is_plain(instruction: &Instruction) -> bool {
    instruction.op.is_pure() && !matches!(instruction.op, Op::Call(_))
}

fn effects(function: &Function) -> Vec<InstId> {
    let all = (0..).map(InstId).zip(&function.instructions);
    all.filter(|(_, it)| !is_plain(it) && !is_assumption(it)).map(|(id, _)| id).collect()
}

/// The number in every lane.
fn number(ty: &Type, constant: &Constant) -> Option<Bits> {
    match (constant, ty) {
        (Constant::Bits(bits), _) => Some(bits.clone()),
        (Constant::Splat(lane), _) => number(ty.scalar(), lane),
        (Constant::Aggregate(lanes), Type::Vector(..)) => {
            let first = lanes.first().filter(|first| lanes.iter().all(|it| it.is_same(first)))?;
            number(ty.scalar(), first)
        }
        (Constant::Zero, _) => match ty.scalar() {
            Type::Int(width) => Some(Bits::zero(*width)),
            Type::Float(kind) => Some(Bits::zero(kind.width())),
            _ => None,
        },
        _ => None,
    }
}

/// A decimal is the same number in every float type that has it; an encoding fixes the type.
fn float_text(kind: FloatKind, bits: &Bits) -> String {
    let eighths = (-1024..=1024).map(|it| f64::from(it) / 8.0);
    let mut plain = eighths.chain([-0.0, f64::INFINITY, f64::NEG_INFINITY]);
    let found = plain.find(|it| kind.narrow(it.to_bits()).as_ref() == Some(bits));
    found.map_or_else(|| kind.literal(bits), |it| format!("{it:?}"))
}

impl Reader {
    fn input(&mut self, name: &str, ty: &Type) -> Id {
        let text = format!("%{}", self.names.fresh(name));
        self.sketch.add(Value::new(Form::Input, ty.clone(), text))
    }

    fn operand(&mut self, function: &Function, operand: &Operand, is_immediate: bool) -> Id {
        let Operand { ty, value, .. } = operand;
        let name = match value {
            ValueRef::Instruction(id) => return self.instruction(function, *id),
            ValueRef::Parameter(position) => &*function.parameters[*position as usize].name,
            ValueRef::Constant(constant) => match self.constant(ty, constant, is_immediate) {
                Some(value) => return self.sketch.add(value),
                None => "",
            },
        };
        let id = self.shared.get(value).copied().unwrap_or_else(|| self.input(name, ty));
        *self.shared.entry(value.clone()).or_insert(id)
    }

    fn constant(&self, ty: &Type, constant: &Constant, is_immediate: bool) -> Option<Value> {
        let (Some(lane), Type::Vector(..), Constant::Aggregate(lanes), false) =
            (self.lane, ty, constant, is_immediate)
        else {
            return constant_value(ty, constant, is_immediate);
        };
        let own = lanes.get(lane)?;
        let differs_by_lane = lanes.iter().any(|it| !it.is_same(own) && *it != Constant::Poison);
        let value = constant_value(ty, &Constant::Splat(own.clone().into()), false)?;
        Some(Value { differs_by_lane, ..value })
    }

    fn instruction(&mut self, function: &Function, id: InstId) -> Id {
        if let Some(&known) = self.instructions.get(&id) {
            return known;
        }
        let instruction = function.instruction(id);
        // In unreachable code an instruction may use itself, and then finds this input.
        let stand_in = self.input("", &instruction.ty);
        self.instructions.insert(id, stand_in);
        let operands = instruction.operands.iter().enumerate();
        let operands =
            operands.map(|(at, it)| self.operand(function, it, is_immediate(instruction, at)));
        let operands = operands.collect();
        let text =
            format!("%{}", self.names.fresh(instruction.name.as_deref().unwrap_or_default()));
        let plain =
            Value::new(Form::Instruction(instruction.op.clone()), instruction.ty.clone(), text);
        let value =
            Value { flags: instruction.flags, operands, is_original: self.in_source, ..plain };
        let new = self.sketch.add(value);
        self.instructions.insert(id, new);
        new
    }
}

/// Absent for a constant that a rule can only take as an input.
fn constant_value(ty: &Type, constant: &Constant, is_immediate: bool) -> Option<Value> {
    let (form, text) = match (number(ty, constant).filter(|_| !is_immediate), ty.scalar()) {
        (Some(bits), Type::Float(kind)) => (Form::Number(bits.clone()), float_text(*kind, &bits)),
        (Some(bits), lane) => {
            (Form::Number(bits.clone()), spelling().constant(lane, &Constant::Bits(bits))?)
        }
        _ if matches!(constant, Constant::Global(_) | Constant::Other(_)) => return None,
        _ => (Form::Literal, spelling().constant(ty, constant)?),
    };
    Some(Value::new(form, ty.clone(), text))
}
