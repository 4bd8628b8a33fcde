//! Where a module names its globals and functions, and what it does with their addresses.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Access, Attr, Callee, Function, Instruction, Module, Op, Span, ValueRef};

/// One `@name` in the text.
#[derive(Clone, Debug)]
pub struct Mention {
    pub name: Arc<str>,
    pub span: Span,
}

impl Module {
    /// The mentions in the text of a global, a function, an instruction or an operand.
    pub fn mentions_in(&self, span: Span) -> &[Mention] {
        let before = |offset| self.mentions.partition_point(|it| it.span.start < offset);
        &self.mentions[before(span.start)..before(span.end)]
    }

    /// These names, those that their initializers mention, and so on.
    pub fn names_reached_from<'a>(
        &'a self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> IndexSet<&'a str> {
        let (mut reached, mut next) = (IndexSet::from_iter(names), 0);
        while let Some(&name) = reached.get_index(next) {
            let mentions = self.globals.get(name).map_or(&[][..], |it| self.mentions_in(it.span));
            reached.extend(mentions.iter().map(|it| &*it.name));
            next += 1;
        }
        reached
    }

    /// Whether this is a variable that no other module can name and that this one only loads from,
    /// so that it holds its initializer for ever.
    pub fn is_only_loaded(&self, name: &str) -> bool {
        self.only_loaded.get_or_init(|| self.find_only_loaded()).contains(name)
    }

    fn find_only_loaded(&self) -> FxHashSet<Arc<str>> {
        if !self.assembly.is_empty() {
            return FxHashSet::default();
        }
        let is_plain_load = |inst: &Instruction, _| {
            matches!(inst.op, Op::Load(Access { volatile: false, atomic: None, .. }))
        };
        // A mention in a malformed function or in an initializer is never taken off this count.
        let mut other_uses: FxHashMap<&str, usize> = FxHashMap::default();
        for mention in &self.mentions {
            *other_uses.entry(&mention.name).or_default() += 1;
        }
        for function in self.functions.values() {
            for name in function.globals_used_only_as(is_plain_load) {
                other_uses.entry(name).and_modify(|count| *count = count.saturating_sub(1));
            }
        }
        let only_loaded = self.globals.iter().filter(|(name, global)| {
            // The linker gives other modules the bounds of a section.
            global.properties.has_local_linkage()
                && !global.properties.has(Attr::Section)
                && !global.is_replaceable()
                && other_uses.get(&***name).is_none_or(|&count| count == 0)
        });
        only_loaded.map(|(name, _)| name.clone()).collect()
    }
}

impl Function {
    /// A global for each operand that is its address, or an offset from it, and that ends up only
    /// as operands that `is_allowed` accepts by their instruction and position. It is followed
    /// through `getelementptr`, `phi` and `select`.
    pub fn globals_used_only_as(
        &self,
        is_allowed: impl Fn(&Instruction, usize) -> bool,
    ) -> Vec<&Arc<str>> {
        let mut pending = Vec::new();
        for inst in &self.instructions {
            let others = (inst.operands.iter().enumerate())
                .filter(|&(position, _)| !is_base(inst, position) && !is_allowed(inst, position));
            pending.extend(others.map(|(_, operand)| &operand.value));
        }
        let mut has_other_use = vec![false; self.instructions.len()];
        while let Some(value) = pending.pop() {
            if let ValueRef::Instruction(id) = *value
                && !std::mem::replace(&mut has_other_use[id.0 as usize], true)
            {
                let inst = self.instruction(id);
                let bases = inst.operands.iter().enumerate().filter(|it| is_base(inst, it.0));
                pending.extend(bases.map(|(_, operand)| &operand.value));
            }
        }
        let mut globals = Vec::new();
        for (inst, has_other_use) in self.instructions.iter().zip(has_other_use) {
            for (position, operand) in inst.operands.iter().enumerate() {
                if let ValueRef::Constant(constant) = &operand.value
                    && (is_allowed(inst, position) || is_base(inst, position) && !has_other_use)
                {
                    globals.extend(constant.base_global());
                }
            }
        }
        globals
    }
}

/// Whether the instruction's result may be this operand, or an offset from it.
fn is_base(instruction: &Instruction, position: usize) -> bool {
    match &instruction.op {
        Op::Gep(_) => position == 0,
        Op::Phi => true,
        Op::Select => position > 0,
        Op::Call(Callee::Named(name)) => name.starts_with("llvm.threadlocal.address"),
        _ => false,
    }
}
