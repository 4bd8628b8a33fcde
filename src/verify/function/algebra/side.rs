//! One function, with numbers that tell which of its values the other function has too.
//!
//! A number only guides the search, but for this: two values of the source that share one are equal.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Attr, Callee, CastOp, Effects, Flags, FloatOp, Function, Holder, InstId, Instruction,
    Intrinsic, Op, Operand, Type, ValueRef,
};
use crate::semantics::{Definition, Flow, has_library_prototype, mathematical_operation};

pub type Number = usize;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Given(Type, ValueRef),
    /// With how many like it came before, if two executions may differ.
    Computed(Op, Flags, Type, Vec<Number>, usize),
}

#[derive(Default)]
pub struct Numbers(FxHashMap<Key, Number>);

impl Numbers {
    fn of(&mut self, key: Key) -> Number {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }
}

pub struct Side<'a> {
    pub function: &'a Function,
    numbers: Vec<Option<Number>>,
    /// The instructions that have taken the number of another expression.
    replaced: FxHashSet<InstId>,
    /// The arithmetic whose value anything but arithmetic with a permission uses.
    results: FxHashSet<InstId>,
    present: FxHashSet<Number>,
}

/// Whether the algebra can look into an operation.
pub fn is_arithmetic(instruction: &Instruction) -> bool {
    use CastOp::{FpExt, FpTrunc, SExt, SiToFp, UiToFp, ZExt};
    use Intrinsic::{Cos, Elementary, FAbs, FMulAdd, Fma, Sin, Sqrt};
    match instruction.op {
        Op::Float(op) => op != FloatOp::FRem,
        Op::Intrinsic(it) => matches!(it, FAbs | Sqrt | Fma | FMulAdd | Sin | Cos | Elementary(_)),
        Op::Cast(op) => matches!(op, FpExt | FpTrunc | SiToFp | UiToFp | SExt | ZExt),
        Op::FNeg => true,
        _ => false,
    }
}

/// A copy in which each call of `math.h` that has a permission is the operation that it computes.
pub fn with_operations(own: Definition, source: Definition) -> Function {
    let operation = |call: &Instruction| {
        let Op::Call(Callee::Named(name)) = &call.op else { return None };
        let (callee, site) = (own.module.functions.get(name)?, call.call.as_deref()?);
        let types = call.operands.iter().map(|it| &it.ty);
        let refuses = [Attr::NoBuiltin, Attr::NoBuiltins, Attr::NoNamedBuiltin, Attr::ExternWeak];
        let lists = [&callee.attributes, &site.attributes, &source.function.attributes];
        // The declaration goes, so it must promise nothing that the operation does not keep.
        let is_plain = callee.attributes.lists().all(|(holder, list)| match holder {
            Holder::Function => {
                Effects::allowed_by(list).is_ok_and(|it| it.contains(Effects::RETURN))
                    && list.roles(holder.on_call()).all(|(_, role)| !role.must_agree())
            }
            _ => list.0.is_empty(),
        });
        let is_library = callee.is_declaration()
            && !own.module.malformed.contains_key(name)
            && callee.result == call.ty
            && callee.parameters.iter().map(|it| &it.ty).eq(types.clone())
            && has_library_prototype(name, &call.ty, types, &own.module.layout)
            && !lists.iter().any(|it| it.function.has_any(&refuses));
        let may_approximate = call.flags.intersects(Flags::REASSOC | Flags::AFN);
        mathematical_operation(name).filter(|op| {
            is_library && is_plain && may_approximate && matches!(op, Op::Intrinsic(_))
        })
    };
    let mut function = own.function.clone();
    for instruction in &mut function.instructions {
        instruction.op = operation(instruction).unwrap_or_else(|| instruction.op.clone());
    }
    function
}

impl<'a> Side<'a> {
    /// `replace` may give an instruction another number, once those before it have theirs.
    pub fn new(
        function: &'a Function,
        numbers: &mut Numbers,
        mut replace: impl FnMut(&Side<'a>, InstId, &mut Numbers) -> Option<Number>,
    ) -> Option<Side<'a>> {
        let mut side = Side {
            function,
            numbers: vec![None; function.instructions.len()],
            replaced: FxHashSet::default(),
            results: results(function),
            present: FxHashSet::default(),
        };
        let mut seen = FxHashMap::<Number, usize>::default();
        let order = Flow::new(function).ok()?.order;
        for &id in order.iter().flat_map(|&block| &function.block(block).instructions) {
            let instruction = function.instruction(id);
            let Instruction { op, ty, .. } = instruction;
            let operands = instruction.operands.iter().filter(|_| *op != Op::Phi);
            let mut operands: Vec<Number> =
                operands.map(|it| side.number(it, numbers)).collect::<Option<_>>()?;
            if op.behaviour().commutes {
                operands[..2].sort_unstable();
            }
            let flags = if is_arithmetic(instruction) {
                instruction.flags & Flags::FAST
            } else {
                Flags::empty()
            };
            let key =
                |earlier| Key::Computed(op.clone(), flags, ty.clone(), operands.clone(), earlier);
            let mut number = numbers.of(key(0));
            if !is_arithmetic(instruction) {
                let count = seen.entry(number).or_default();
                number = numbers.of(key(std::mem::replace(count, *count + 1)));
            }
            side.numbers[id.0 as usize] = Some(number);
            if let Some(other) = replace(&side, id, numbers) {
                side.numbers[id.0 as usize] = Some(other);
                side.replaced.insert(id);
            }
            side.present.insert(number);
        }
        Some(side)
    }

    /// Absent in code that cannot be reached.
    pub fn number(&self, operand: &Operand, numbers: &mut Numbers) -> Option<Number> {
        match &operand.value {
            ValueRef::Instruction(id) => self.number_of(*id),
            given => Some(numbers.of(Key::Given(operand.ty.clone(), given.clone()))),
        }
    }

    pub fn number_of(&self, id: InstId) -> Option<Number> {
        self.numbers[id.0 as usize]
    }

    pub fn has(&self, number: Option<Number>) -> bool {
        number.is_some_and(|it| self.present.contains(&it))
    }

    /// The instruction that computes a value, if the algebra can look into it.
    pub fn arithmetic(&self, operand: &Operand) -> Option<&'a Instruction> {
        let ValueRef::Instruction(id) = operand.value else { return None };
        Some(self.function.instruction(id))
            .filter(|it| is_arithmetic(it) && !self.replaced.contains(&id))
    }

    pub fn is_result(&self, id: InstId) -> bool {
        self.results.contains(&id)
    }

    /// The floats that anything but arithmetic with a permission uses.
    pub fn results(&self) -> Vec<&'a Operand> {
        used_floats(self.function).collect()
    }
}

fn is_permitted(instruction: &Instruction) -> bool {
    is_arithmetic(instruction) && instruction.flags.intersects(Flags::PERMISSIONS)
}

fn used_floats(function: &Function) -> impl Iterator<Item = &Operand> {
    let users = function.instructions.iter().filter(|it| !is_permitted(it));
    users.flat_map(|it| &it.operands).filter(|it| matches!(it.ty.scalar(), Type::Float(_)))
}

fn results(function: &Function) -> FxHashSet<InstId> {
    let used = used_floats(function).filter_map(|it| match it.value {
        ValueRef::Instruction(id) => Some(id),
        _ => None,
    });
    used.filter(|&id| is_arithmetic(function.instruction(id))).collect()
}
