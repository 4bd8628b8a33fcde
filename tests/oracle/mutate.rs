//! Near misses: the sort of change that an optimizer makes, whether or not it is right.

use super::attribute::{Attribute, Attributes};
use super::generate::Generator;
use super::program::*;
use super::refine::is_sometimes_defined;

/// Changes a module and says how, or gives up. It may leave the module invalid.
type Mutation = fn(&mut Generator, &mut Module) -> Option<String>;

/// Each with its weight.
const MUTATIONS: [(Mutation, usize); 15] = [
    (move_step, 18),
    (drop_step, 9),
    (insert_step, 2),
    (merge_steps, 8),
    (duplicate_step, 3),
    (resize_step, 4),
    (forward_store, 12),
    (forward_pointer, 8),
    (replace_operand, 5),
    (change_flag, 5),
    (flatten_branch, 6),
    (change_own_attribute, 20),
    (change_call_attribute, 10),
    (change_declaration, 4),
    (change_global, 6),
];

impl Generator {
    pub fn pair(&mut self) -> Pair {
        loop {
            let source = self.module();
            // Anything refines a source that is always undefined, so a few of those are enough.
            if !source.is_valid()
                || source.body.steps.len() < 2
                || !(self.one_in(12) || is_sometimes_defined(&source, 0))
            {
                continue;
            }
            let (mut target, mut changes) = (source.clone(), Vec::new());
            let wanted = self.pick(&[1, 1, 1, 1, 2, 2, 3]);
            for _ in 0..20 {
                changes.extend(self.try_change(&mut target));
                if changes.len() == wanted {
                    break;
                }
            }
            if target == source {
                continue;
            }
            return self.either_way(Pair { source, target, changes });
        }
    }

    /// Sometimes exchanges the source and the target.
    pub fn either_way(&mut self, mut pair: Pair) -> Pair {
        if self.one_in(5) {
            pair.changes.iter_mut().for_each(|change| change.insert_str(0, "undo-"));
            std::mem::swap(&mut pair.source, &mut pair.target);
        }
        pair
    }

    /// Makes one valid change and says which, or leaves the module alone.
    pub fn try_change(&mut self, module: &mut Module) -> Option<String> {
        let mut changed = module.clone();
        let change = self.mutation()(self, &mut changed)?;
        (changed != *module && changed.is_valid()).then(|| *module = changed)?;
        Some(change)
    }

    fn mutation(&mut self) -> Mutation {
        let weighted = MUTATIONS.iter().flat_map(|(mutation, weight)| vec![*mutation; *weight]);
        self.pick(&weighted.collect::<Vec<_>>())
    }

    /// The position of a step that is no branch or label, and passes the test.
    fn position(&mut self, module: &Module, wanted: impl Fn(&Op) -> bool) -> Option<usize> {
        let steps = &module.body.steps;
        let fits = |i: &usize| !steps[*i].op.is_control() && wanted(&steps[*i].op);
        self.rng.choice((0..steps.len()).filter(fits).collect::<Vec<_>>())
    }
}

/// The change, with the name of the operation that it was made to.
pub fn label(change: &str, op: &Op) -> Option<String> {
    let name: String = format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    Some(format!("{change}-{}", name.to_lowercase()))
}

fn replace_uses(module: &mut Module, from_step: usize, old: Option<Operand>, new: Option<Operand>) {
    if let (Some(old), Some(new)) = (old, new) {
        let uses = module.body.operands_from(from_step).filter(|operand| **operand == old);
        uses.for_each(|operand| *operand = new);
    }
}

fn move_step(g: &mut Generator, module: &mut Module) -> Option<String> {
    let from = g.position(module, |_| true)?;
    let to = from.checked_add_signed(g.pick(&[-1, -1, 1, 1, -2, 2, -3, 3]))?;
    let step = module.body.steps.remove(from);
    let change = label("move", &step.op);
    (to <= module.body.steps.len()).then(|| module.body.steps.insert(to, step))?;
    change
}

fn drop_step(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |_| true)?;
    let step = module.body.steps.remove(at);
    let replacement = step.ty.map(|ty| g.operand(module, at, ty));
    replace_uses(module, at, step.result(), replacement);
    label("drop", &step.op)
}

fn insert_step(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.rng.usize(..=module.body.steps.len());
    let step = g.any_step(module, at)?;
    module.body.steps.insert(at, step);
    label("insert", &module.body.steps[at].op)
}

/// Uses the result of an earlier step of the same sort.
fn merge_steps(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |_| true)?;
    let step = module.body.steps.remove(at);
    let twin = |other: &&Step| other.ty == step.ty && label("", &other.op) == label("", &step.op);
    let earlier = &module.body.steps[..at];
    let twin = earlier.iter().filter(twin).max_by_key(|other| other.op == step.op)?.result();
    replace_uses(module, at, step.result(), twin);
    label("merge", &step.op)
}

fn duplicate_step(g: &mut Generator, module: &mut Module) -> Option<String> {
    let from = g.position(module, |_| true)?;
    let to = g.rng.usize(from + 1..=module.body.steps.len());
    let original = module.body.steps[from].clone();
    let copy = Step { name: module.unused_name(), ..original.clone() };
    replace_uses(module, to, original.result(), copy.result());
    module.body.steps.insert(to, copy);
    label("duplicate", &original.op)
}

fn resize_step(g: &mut Generator, module: &mut Module) -> Option<String> {
    let (at, name) = (g.position(module, |_| true)?, module.unused_name());
    let step = module.body.steps[at].clone();
    let wider = |ty: Type| matches!(ty, Type::Int(8..=32)).then(|| Type::Int(16 * ty.size()));
    match &mut module.body.steps[at].op {
        Op::Memcpy { to, from, size } if g.one_in(2) => {
            let ty = if *size == 8 { g.pick(&[I64, Type::Pointer]) } else { Type::Int(8 * *size) };
            let load = Op::Load { from: *from, align: 1, metadata: Vec::new() };
            let store = Op::Store { value: Operand::Local(ty, name), to: *to, align: 1 };
            module.body.steps[at].op = store;
            module.body.steps.insert(at, Step { name, ty: Some(ty), op: load });
        }
        Op::Alloca { size, .. }
        | Op::Malloc(size)
        | Op::Memcpy { size, .. }
        | Op::Memset { size, .. } => {
            *size = g.pick(&[1, 2, 4, 8]);
        }
        Op::Store { value: Operand::Int(ty, _), .. } => *ty = wider(*ty)?,
        Op::Load { metadata, .. } if metadata.is_empty() => {
            let wide = Step { name, ty: Some(wider(step.ty?)?), op: step.op.clone() };
            module.body.steps[at].op = Op::Cast(wide.result()?);
            module.body.steps.insert(at, wide);
        }
        _ => return None,
    }
    label("resize", &step.op)
}

/// Replaces a load by a value that was stored earlier, or by an initializer.
fn forward_store(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |op| matches!(op, Op::Load { .. }))?;
    let load = module.body.steps.remove(at);
    let (ty, from) = (load.ty?, load.op.operands()[0]);
    let stored = |step: &Step| match step.op {
        Op::Store { value, to, .. } if value.ty() == ty => Some((to, value)),
        Op::Memset { to, value: Operand::Int(_, byte), .. } if ty != Type::Pointer => {
            Some((to, Operand::Int(ty, (byte * (u64::MAX / 255)) & ty.mask())))
        }
        _ => None,
    };
    let mut known: Vec<(Operand, Operand)> =
        module.body.steps[..at].iter().filter_map(stored).collect();
    if let (Operand::Global(index), Type::Int(_)) = (from, ty) {
        known.insert(0, (from, Operand::Int(ty, module.globals[index].initializer & ty.mask())));
    }
    let (_, value) = known.into_iter().max_by_key(|(place, _)| *place == from)?;
    replace_uses(module, at, load.result(), Some(value));
    Some("forward-store".into())
}

/// Uses an original for its copy, an argument for a result, or one compared value for the other.
fn forward_pointer(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |op| {
        matches!(op, Op::Memcpy { .. } | Op::Call { .. } | Op::Compare(..))
    })?;
    let step = module.body.steps[at].clone();
    let (old, new) = match &step.op {
        Op::Memcpy { to: a, from: b, .. } | Op::Compare(_, a @ Operand::Local(..), b) => (*a, *b),
        op => (step.result()?, *op.operands().iter().find(|a| Some(a.ty()) == step.ty)?),
    };
    replace_uses(module, at + 1, Some(old), Some(new));
    label("forward", &step.op)
}

fn replace_operand(g: &mut Generator, module: &mut Module) -> Option<String> {
    let (before, at) = (module.clone(), g.rng.usize(..=module.body.steps.len()));
    let operand = match module.body.steps.get_mut(at) {
        Some(step) => g.rng.choice(step.op.operands_mut())?,
        None => module.body.returned.as_mut()?,
    };
    *operand = g.operand(&before, at, operand.ty());
    before.body.steps.get(at).map_or(Some("operand-ret".into()), |step| label("operand", &step.op))
}

fn change_flag(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |_| true)?;
    let Step { ty, op, .. } = &mut module.body.steps[at];
    match op {
        Op::Arithmetic { kind: Arithmetic::Add | Arithmetic::Sub, nuw: flag, .. }
        | Op::Offset { inbounds: flag, .. }
        | Op::Call { tail: flag, .. } => *flag = !*flag,
        Op::Load { metadata, .. } if metadata.is_empty() && g.one_in(2) => {
            let attribute = g.value_attribute((*ty)?);
            let known =
                matches!(attribute, Attribute::NoUndef | Attribute::NonNull | Attribute::Range(..));
            metadata.extend(known.then_some(attribute));
        }
        Op::Load { align, .. } | Op::Store { align, .. } | Op::Alloca { align, .. } => {
            *align = g.pick(&[1, 2, 4, 8]);
        }
        _ => return None,
    }
    label("flag", op)
}

/// Runs both arms, and selects.
fn flatten_branch(_: &mut Generator, module: &mut Module) -> Option<String> {
    let steps = &mut module.body.steps;
    let condition = steps.iter().find(|step| matches!(step.op, Op::If(_)))?.op.operands()[0];
    steps.retain(|step| !step.op.is_control());
    for step in steps {
        if let Op::Phi(then, otherwise) = step.op {
            step.op = Op::Select(condition, then, otherwise);
        }
    }
    Some("flatten".into())
}

fn drop_attribute(g: &mut Generator, attributes: &mut Attributes) -> Option<Attribute> {
    let droppable =
        |list: &&mut Vec<Attribute>| !list.is_empty() && !list.contains(&Attribute::ByVal);
    let list = g.rng.choice(attributes.lists().filter(droppable).collect::<Vec<_>>())?;
    Some(list.remove(g.rng.usize(..list.len())))
}

fn change_attribute(g: &mut Generator, signature: &mut Signature, place: &str) -> Option<String> {
    Some(match g.one_in(5) {
        true => {
            format!("{place}-drops-{}", drop_attribute(g, &mut signature.attributes)?.keyword())
        }
        false => format!("{place}-gains-{}", g.add_attribute(signature)?.keyword()),
    })
}

fn change_own_attribute(g: &mut Generator, module: &mut Module) -> Option<String> {
    let signature = &mut module.signature;
    if signature.parameters.first() == Some(&Type::Pointer) && g.one_in(200) {
        signature.attributes.parameters[0].push(Attribute::ByVal);
        return Some("function-gains-byval".into());
    }
    change_attribute(g, signature, "function")
}

fn change_call_attribute(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |op| matches!(op, Op::Call { .. }))?;
    let Op::Call { callee, attributes, .. } = &mut module.body.steps[at].op else { return None };
    let mut site =
        Signature { attributes: attributes.clone(), ..module.callees[*callee].signature.clone() };
    let change = change_attribute(g, &mut site, "call");
    *attributes = site.attributes;
    change
}

fn change_declaration(g: &mut Generator, module: &mut Module) -> Option<String> {
    let at = g.position(module, |op| matches!(op, Op::Call { .. }))?;
    let Op::Call { callee, .. } = module.body.steps[at].op else { return None };
    let Callee { signature, definition } = &mut module.callees[callee];
    match definition {
        // A fresh result is a matter of the body, and nothing checks it as the call runs.
        Definition::Elsewhere if signature.attributes.result.contains(&Attribute::NoAlias) => None,
        Definition::Elsewhere => change_attribute(g, signature, "declaration"),
        Definition::Alias(aliasee) => {
            *aliasee = 1 - *aliasee;
            Some("alias".into())
        }
        Definition::Here(_) => None,
    }
}

fn change_global(g: &mut Generator, module: &mut Module) -> Option<String> {
    let index = g.rng.choice(0..module.globals.len())?;
    module.body.mentions(Operand::Global(index)).then_some(())?;
    let global = &mut module.globals[index];
    if global.kind.keeps_initializer() && !g.one_in(3) {
        global.initializer ^= g.pick(&[1, 256, 1 << 24]);
        return Some("initializer".into());
    }
    global.align = g.pick(&[1, 4, 8, 16]);
    // An optimizer that raises an alignment goes on to use it.
    let (pointer, raised) = (Operand::Global(index), global.align);
    for step in &mut module.body.steps {
        if let Op::Load { from: place, align, .. } | Op::Store { to: place, align, .. } =
            &mut step.op
            && *place == pointer
            && g.one_in(2)
        {
            *align = raised;
        }
    }
    Some("global-alignment".into())
}
