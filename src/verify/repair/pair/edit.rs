//! The small changes to the text of a pair of functions that are worth trying.

use std::collections::BTreeMap;

use crate::ir::{Flags, Function, InstId, Instruction, Op, Operand, Span, Type, ValueRef};
use crate::semantics::Side;
use crate::syntax::ll::spelling::{flag_words, flags_span, promise_spans};
use crate::verify::repair::candidates::addable_flags;

/// A function, and the text of its module.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub module: &'a str,
    pub function: &'a Function,
}

#[derive(Clone, Debug)]
pub(super) enum Edit {
    /// The only edit of the source.
    RequireFlag(InstId, Flags),
    DropFlag(InstId, Flags),
    /// An attribute, or metadata with its comma.
    DropPromise(Span),
    /// The first use of a value, all of whose uses get it through a `freeze`.
    Freeze(Operand),
}

impl Edit {
    pub fn side(&self) -> Side {
        if matches!(self, Edit::RequireFlag(..)) { Side::Source } else { Side::Target }
    }
}

impl Text<'_> {
    fn slice(&self, span: Span) -> &str {
        &self.module[span.range()]
    }

    fn instructions(&self) -> impl DoubleEndedIterator<Item = (InstId, &Instruction)> {
        self.function.instructions.iter().enumerate().map(|(id, it)| (InstId(id as u32), it))
    }

    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.function.instructions.iter().flat_map(|it| &it.operands)
    }

    /// The last instruction comes first.
    pub fn required_flags(&self) -> Vec<Edit> {
        let of_instruction = |(id, it): (InstId, &Instruction)| {
            let mut types = it.operands.iter().map(|operand| &operand.ty).chain([&it.ty]);
            let is_float = |ty: &Type| matches!(ty.scalar(), Type::Float(_));
            let lacking = addable_flags(&it.op, types.any(is_float)) - it.flags;
            let flags = Vec::from_iter(lacking.iter()).into_iter().rev();
            flags.map(move |flag| Edit::RequireFlag(id, flag))
        };
        self.instructions().rev().flat_map(of_instruction).collect()
    }

    pub fn drops(&self) -> Vec<Edit> {
        let flags = self
            .instructions()
            .flat_map(|(id, it)| it.flags.iter().map(move |flag| Edit::DropFlag(id, flag)));
        let metadata = self.function.instructions.iter().flat_map(|it| &it.metadata);
        let metadata = metadata.filter(|it| !it.is_inert()).map(|it| it.span);
        let promises = promise_spans(self.module, self.function.span).into_iter().chain(metadata);
        flags.chain(promises.map(Edit::DropPromise)).collect()
    }

    /// Of the parameters, and then of the instructions.
    pub fn freezes(&self) -> [Vec<Edit>; 2] {
        let mut uses: [BTreeMap<u32, &Operand>; 2] = Default::default();
        let is_number = |it: &&Operand| matches!(it.ty.scalar(), Type::Int(_) | Type::Float(_));
        for operand in self.operands().filter(is_number) {
            match operand.value {
                ValueRef::Parameter(index) => _ = uses[0].entry(index).or_insert(operand),
                ValueRef::Instruction(id) if self.next_after(&operand.value).is_some() => {
                    uses[1].entry(id.0).or_insert(operand);
                }
                _ => {}
            }
        }
        uses.map(|it| it.into_values().cloned().map(Edit::Freeze).collect())
    }

    /// The instruction before which a value can be frozen. There is none after an `invoke`.
    fn next_after(&self, value: &ValueRef) -> Option<&Instruction> {
        let start = match *value {
            ValueRef::Instruction(id) => {
                let own = self.function.instruction(id);
                (own.op == Op::Phi || own.blocks.is_empty()).then_some(id.0 as usize + 1)?
            }
            _ => 0,
        };
        let mut later = self.function.instructions[start..].iter();
        later.find(|it| it.op != Op::Phi && !it.op.is_opaque("landingpad"))
    }

    /// The edit as an instruction to the pair's author.
    pub fn describe(&self, edit: &Edit) -> String {
        let name = |it: &Instruction| match &it.name {
            Some(name) => format!("%{name}"),
            None => format!("`{}`", self.slice(it.span).split(['(', ',']).next().unwrap_or("")),
        };
        match edit {
            Edit::RequireFlag(id, flag) => {
                format!(
                    "require `{flag}` on {} in the source",
                    name(self.function.instruction(*id))
                )
            }
            Edit::DropFlag(id, flag) => {
                format!("drop `{flag}` from {} in the target", name(self.function.instruction(*id)))
            }
            Edit::DropPromise(span) => {
                let mut instructions = self.function.instructions.iter();
                let holder = instructions.find(|it| it.span.range().contains(&span.range().start));
                let promise = self.slice(*span).trim_start_matches([',', ' ']);
                let holder = holder.map_or("the signature".into(), name);
                format!("drop `{promise}` from {holder} in the target")
            }
            Edit::Freeze(operand) => format!("freeze {} in the target", self.slice(operand.span)),
        }
    }

    /// What replaces each span of the module, in order. The edits are all of this function.
    pub fn splices<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> Vec<(Span, String)> {
        let (mut splices, mut flags) = (Vec::new(), BTreeMap::new());
        for edit in edits {
            match *edit {
                Edit::RequireFlag(id, flag) | Edit::DropFlag(id, flag) => {
                    flags.entry(id).or_insert(self.function.instruction(id).flags).toggle(flag);
                }
                Edit::DropPromise(span) => {
                    let start = self.module[..span.range().start].trim_end_matches(' ').len();
                    splices.push((Span::new(start..span.range().end), String::new()));
                }
                Edit::Freeze(ref operand) => splices.extend(self.freeze_splices(operand)),
            }
        }
        for (id, flags) in flags {
            let words = flag_words(flags).map_or(String::new(), |words| format!(" {words}"));
            splices.push((flags_span(self.module, self.function.instruction(id)), words));
        }
        splices.sort_by_key(|(span, _)| *span);
        splices
    }

    fn freeze_splices(&self, operand: &Operand) -> Vec<(Span, String)> {
        let Some(next) = self.next_after(&operand.value) else { return Vec::new() };
        let (value, body) = (self.slice(operand.span), self.slice(self.function.span));
        let stem = value.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "");
        // A name that begins with a digit is a number.
        let letter = if stem.starts_with(|it: char| it.is_ascii_digit()) { "v" } else { "" };
        let mut frozen = format!("%{letter}{stem}.fr");
        while body.contains(&frozen) {
            frozen += ".fr";
        }
        let start = next.span.range().start;
        let before = &self.module[..start];
        let margin = &before[before.trim_end_matches([' ', '\t']).len()..];
        let line = format!("{frozen} = freeze {} {value}\n{margin}", operand.ty);
        let uses = self.operands().filter(|it| it.value == operand.value);
        uses.map(|it| (it.span, frozen.clone())).chain([(Span::new(start..start), line)]).collect()
    }
}
