//! Writes a function with some changes. What they do not touch is copied from its text.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::ir::{
    Access, Attr, BlockId, Flags, Function, InstId, Metadata, Op, Operand, Span, Type, ValueRef,
};
use crate::syntax::ll::entity::{Header, is_numbered, patched, respelled, without};
use crate::syntax::ll::number_in;

#[derive(Clone, PartialEq)]
pub enum Change {
    /// A new last parameter takes the place of these values.
    Parameter(Vec<InstId>),
    Remove(InstId),
    /// An operand takes the place of this value.
    Forward(InstId, Operand),
    /// This terminator always goes to that block.
    Jump(InstId, BlockId),
    /// The function returns this value as soon as it has it.
    Return(InstId),
    ReturnBefore(InstId, Operand),
    DropParameter(u32),
    /// An instruction, a parameter or the function loses its attributes and metadata.
    Bare(InstId),
    BareParameter(u32),
    BareHeader,
    /// Unused values go.
    Sweep,
    /// A block with one predecessor joins it, if that has no other successor.
    Merge,
}

/// A numbered value gets a name that begins with this, since numbers may have no gaps.
const MADE_UP: char = 'v';

/// Whether a name says nothing of which value it is.
pub(super) fn is_made_up(name: &str) -> bool {
    number_in(name.strip_prefix(MADE_UP).unwrap_or(name).trim_end_matches('_')).is_some()
}

struct Draft<'a> {
    text: &'a str,
    function: &'a Function,
    changes: &'a [Change],
    /// The new name of each value and block, by its old one.
    names: HashMap<&'a str, String>,
    /// The values for which another is used.
    forwards: HashMap<InstId, &'a Operand>,
    /// The instructions that go, and for those that become a parameter, its name.
    removed: HashMap<InstId, Option<String>>,
    jumps: HashMap<InstId, BlockId>,
    /// The instruction before which the function now returns, the value and its type.
    ending: Option<(InstId, Operand, String)>,
    /// For each block that can be reached, the blocks that lead to it, once for each edge.
    predecessors: HashMap<BlockId, Vec<BlockId>>,
    /// For a block that has joined another, that one.
    joined: HashMap<BlockId, BlockId>,
}

/// The new text of `function`, which stands in `text`, and the names of its parameters. The other
/// side of a pair passes those on as `parameter_names`.
pub fn redrafted(
    text: &str,
    function: &Function,
    changes: &[Change],
    parameter_names: &[String],
) -> Option<(String, Vec<String>)> {
    let mut draft = Draft {
        text,
        function,
        changes,
        names: HashMap::new(),
        forwards: HashMap::new(),
        removed: HashMap::new(),
        jumps: HashMap::new(),
        ending: None,
        predecessors: HashMap::new(),
        joined: HashMap::new(),
    };
    let header = Header::of(text.get(function.span.range())?)?;
    let parameters = draft.name_all(parameter_names);
    draft.apply()?;
    draft.follow_edges();
    if changes.contains(&Change::Sweep) {
        draft.sweep();
    }
    let written = draft.header(&header, &parameters)? + &draft.body();
    Some((written, parameters.into_iter().map(|(_, name)| name).collect()))
}

impl<'a> Draft<'a> {
    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Gives the new parameters, each as what it was and with its name.
    fn name_all(&mut self, given: &[String]) -> Vec<(ValueRef, String)> {
        let function = self.function;
        let kept = (0..function.parameters.len() as u32)
            .filter(|&at| !self.changes.contains(&Change::DropParameter(at)))
            .map(|at| (ValueRef::Parameter(at), Some(&*function.parameters[at as usize].name)));
        let added = self.changes.iter().filter_map(|change| match change {
            Change::Parameter(ids) => ids.first(),
            _ => None,
        });
        let added =
            added.map(|&id| (ValueRef::Instruction(id), function.instruction(id).name.as_deref()));
        let parameters: Vec<(ValueRef, Option<&str>)> = kept.chain(added).collect();

        let mut taken: HashSet<String> = given.iter().cloned().collect();
        let old_names = parameters.iter().map(|(_, name)| name.unwrap_or_default());
        self.names.extend(old_names.clone().zip(given.iter().cloned()));
        let values = function.instructions.iter().filter_map(|it| it.name.as_deref());
        for old in old_names.chain(values).chain(function.blocks.iter().map(|it| &*it.name)) {
            self.names.entry(old).or_insert_with(|| {
                let mut name =
                    number_in(old).map_or(old.into(), |number| format!("{MADE_UP}{number}"));
                while !taken.insert(name.clone()) {
                    name.insert(name.trim_end_matches('"').len(), '_');
                }
                name
            });
        }
        let named =
            |(value, old): (_, Option<&str>)| (value, self.names[old.unwrap_or_default()].clone());
        parameters.into_iter().map(named).collect()
    }

    fn apply(&mut self) -> Option<()> {
        let function = self.function;
        for change in self.changes {
            match change {
                Change::Parameter(ids) => {
                    let name = self.defined_name(*ids.first()?);
                    self.removed.extend(ids.iter().map(|&id| (id, name.clone())));
                }
                Change::Remove(id) => _ = self.removed.insert(*id, None),
                Change::Forward(id, operand) => _ = self.forwards.insert(*id, operand),
                Change::Jump(id, block) => _ = self.jumps.insert(*id, *block),
                Change::Return(id) => {
                    let (ty, value) =
                        (function.instruction(*id).ty.clone(), ValueRef::Instruction(*id));
                    let operand =
                        Operand { ty, value, span: Span::default(), type_span: Span::default() };
                    self.ending = Some((InstId(id.0 + 1), operand, self.type_text(*id)));
                }
                Change::ReturnBefore(id, operand) => {
                    self.ending = Some((*id, operand.clone(), operand.ty.to_string()));
                }
                _ => {}
            }
        }
        if let Some((id, ..)) = &mut self.ending {
            let rest = function.instructions.get(id.0 as usize..)?;
            id.0 += rest.iter().position(|it| it.op != Op::Phi)? as u32;
        }
        Some(())
    }

    fn defined_name(&self, id: InstId) -> Option<String> {
        self.function.instruction(id).name.as_deref().map(|name| self.names[name].clone())
    }

    /// A named struct has its name only where a use writes it.
    fn type_text(&self, id: InstId) -> String {
        let ty = &self.function.instruction(id).ty;
        let mut uses = self.function.instructions.iter().flat_map(|it| &it.operands);
        let is_use = |it: &&Operand| {
            it.value == ValueRef::Instruction(id) && !it.type_span.range().is_empty()
        };
        let written =
            matches!(ty, Type::Struct { .. } | Type::Array(..)).then(|| uses.find(is_use));
        written.flatten().map_or_else(|| ty.to_string(), |it| self.slice(it.type_span).into())
    }

    /// The instructions of a block that come before any new `ret`, and whether there is one.
    fn instructions(&self, block: BlockId) -> (&'a [InstId], bool) {
        let all = &self.function.block(block).instructions;
        let end = self.ending.as_ref().and_then(|(id, ..)| all.iter().position(|it| it == id));
        (&all[..end.unwrap_or(all.len())], end.is_some())
    }

    fn successors(&self, block: BlockId) -> Vec<BlockId> {
        match self.instructions(block) {
            ([.., last], false) if self.jumps.contains_key(last) => vec![self.jumps[last]],
            (_, false) => self.function.successors(block).to_vec(),
            (_, true) => Vec::new(),
        }
    }

    fn reached_blocks(&self) -> impl Iterator<Item = BlockId> {
        let all = (0..self.function.blocks.len() as u32).map(BlockId);
        all.filter(|block| self.predecessors.contains_key(block))
    }

    fn follow_edges(&mut self) {
        self.predecessors.insert(BlockId(0), Vec::new());
        let mut pending = vec![BlockId(0)];
        while let Some(block) = pending.pop() {
            for next in self.successors(block) {
                let sources = self.predecessors.entry(next).or_default();
                pending.extend((sources.is_empty() && next != BlockId(0)).then_some(next));
                sources.push(block);
            }
        }
        if !self.changes.contains(&Change::Merge) {
            return;
        }
        for block in self.reached_blocks().collect::<Vec<_>>() {
            let [only] = self.predecessors[&block][..] else { continue };
            for &id in &self.function.block(block).instructions {
                if let [(operand, _)] = self.incoming(id, block)[..] {
                    self.forwards.entry(id).or_insert(operand);
                }
            }
            if self.jump_of(only) == Some(block) {
                self.joined.insert(block, only);
            }
        }
    }

    /// Where a block goes, if it ends in a plain jump.
    fn jump_of(&self, block: BlockId) -> Option<BlockId> {
        let ([.., last], false) = self.instructions(block) else { return None };
        let terminator = self.function.instruction(*last);
        let is_plain = terminator.op == Op::Br && terminator.blocks.len() == 1;
        self.jumps.get(last).copied().or_else(|| is_plain.then(|| terminator.blocks[0]))
    }

    /// The operands of a phi whose edges are left.
    fn incoming(&self, id: InstId, block: BlockId) -> Vec<(&'a Operand, BlockId)> {
        let phi = self.function.instruction(id);
        let mut edges =
            if phi.op == Op::Phi { self.predecessors[&block].clone() } else { Vec::new() };
        let is_left = |(_, from): &(_, BlockId)| {
            edges.iter().position(|it| it == from).map(|at| edges.swap_remove(at)).is_some()
        };
        phi.operands.iter().zip(phi.blocks.iter().copied()).filter(is_left).collect()
    }

    /// What is used where the text has this operand.
    fn resolved<'b>(&'b self, mut operand: &'b Operand) -> &'b Operand {
        for _ in 0..self.forwards.len() {
            match operand.value {
                ValueRef::Instruction(id) if !self.removed.contains_key(&id) => {
                    match self.forwards.get(&id) {
                        Some(other) => operand = other,
                        None => break,
                    }
                }
                _ => break,
            }
        }
        operand
    }

    fn is_written(&self, id: InstId) -> bool {
        !self.removed.contains_key(&id) && !self.forwards.contains_key(&id)
    }

    fn sweep(&mut self) {
        let (mut uses, mut pending) = (HashMap::new(), Vec::new());
        let instruction_of = |operand| match self.resolved(operand).value {
            ValueRef::Instruction(id) => Some(id),
            _ => None,
        };
        pending.extend(self.ending.as_ref().and_then(|(_, value, _)| instruction_of(value)));
        for block in self.reached_blocks() {
            for &id in self.instructions(block).0.iter().filter(|&&id| self.is_written(id)) {
                let instruction = self.function.instruction(id);
                let operands: Vec<&Operand> = match instruction.op {
                    Op::Phi => self.incoming(id, block).into_iter().map(|it| it.0).collect(),
                    Op::Ret if self.ending.is_some() => Vec::new(),
                    _ if self.jumps.contains_key(&id) => Vec::new(),
                    _ => instruction.operands.iter().collect(),
                };
                uses.insert(id, Vec::from_iter(operands.into_iter().filter_map(instruction_of)));
                let only_gives_value = instruction.op.is_pure()
                    || matches!(
                        instruction.op,
                        Op::Phi
                            | Op::Alloca { .. }
                            | Op::Load(Access { volatile: false, atomic: None, .. })
                    );
                pending.extend((!only_gives_value).then_some(id));
            }
        }
        while let Some(id) = pending.pop() {
            pending.extend(uses.remove(&id).unwrap_or_default());
        }
        self.removed.extend(uses.into_keys().map(|id| (id, None)));
    }

    fn value(&self, operand: &Operand) -> String {
        let operand = self.resolved(operand);
        let name = match operand.value {
            ValueRef::Constant(_) => return self.slice(operand.span).into(),
            ValueRef::Parameter(at) => {
                self.names.get(&*self.function.parameters[at as usize].name).cloned()
            }
            ValueRef::Instruction(id) => {
                self.removed.get(&id).cloned().flatten().or(self.defined_name(id))
            }
        };
        name.map_or("poison".into(), |name| format!("%{name}"))
    }

    fn label(&self, mut block: BlockId) -> &str {
        while let Some(&earlier) = self.joined.get(&block) {
            block = earlier;
        }
        &self.names[&*self.function.block(block).name]
    }

    fn header(&self, old: &Header, parameters: &[(ValueRef, String)]) -> Option<String> {
        let mut calls = self.function.instructions.iter().zip((0..).map(InstId));
        let must_keep_signature = calls.any(|(it, id)| {
            it.call.as_ref().is_some_and(|it| it.attributes.function.has(Attr::MustTail))
                && self.is_written(id)
        });
        let own = (0..self.function.parameters.len() as u32).map(ValueRef::Parameter);
        if must_keep_signature && !parameters.iter().map(|it| it.0.clone()).eq(own) {
            return None;
        }
        let mut list = Vec::new();
        for (origin, name) in parameters {
            let declared = match *origin {
                ValueRef::Parameter(at) if self.changes.contains(&Change::BareParameter(at)) => {
                    self.function.parameters[at as usize].ty.to_string()
                }
                ValueRef::Parameter(at) => without(old.parameters.get(at as usize)?, |word| {
                    word == "returned" && self.ending.is_some()
                }),
                ValueRef::Instruction(id) => self.type_text(id),
                ValueRef::Constant(_) => return None,
            };
            list.push(format!("{declared} %{name}"));
        }
        list.extend(self.function.variadic.then(|| "...".into()));
        let is_bare = self.changes.contains(&Change::BareHeader);
        let result = match &self.ending {
            Some((_, _, ty)) => ty.clone(),
            None if is_bare => self.function.result.to_string(),
            None => old.result.into(),
        };
        let rest =
            if is_bare || old.rest.is_empty() { String::new() } else { format!(" {}", old.rest) };
        Some(format!("define {result} {}({}){rest} {{\n", old.name, list.join(", ")))
    }

    fn body(&self) -> String {
        let heads: Vec<BlockId> =
            self.reached_blocks().filter(|it| !self.joined.contains_key(it)).collect();
        let mut text = String::new();
        for &head in &heads {
            if heads.len() > 1 {
                let _ = writeln!(text, "{}:", self.label(head));
            }
            let follower =
                |&block: &BlockId| self.jump_of(block).filter(|it| self.joined.contains_key(it));
            for block in std::iter::successors(Some(head), follower) {
                let (all, returns) = self.instructions(block);
                let own = &all[..all.len() - usize::from(follower(&block).is_some())];
                for &id in own.iter().filter(|&&id| self.is_written(id)) {
                    let _ = writeln!(text, "  {}", self.instruction(id, block));
                }
                if let Some((_, value, ty)) = self.ending.as_ref().filter(|_| returns) {
                    let _ = writeln!(text, "  ret {ty} {}", self.value(value));
                }
            }
        }
        text + "}"
    }

    fn instruction(&self, id: InstId, block: BlockId) -> String {
        let instruction = self.function.instruction(id);
        let definition =
            self.defined_name(id).map(|name| format!("%{name} = ")).unwrap_or_default();
        if let Some(&to) = self.jumps.get(&id) {
            return format!("br label %{}", self.label(to));
        }
        if let (Op::Ret, Some((_, _, ty))) = (&instruction.op, &self.ending) {
            return format!("ret {ty} poison");
        }
        let (start, own) = (instruction.span.start, self.slice(instruction.span));
        // A name may hold `=`, but only within quotes.
        let name_end =
            own.strip_prefix("%\"").and_then(|rest| rest.find('"')).map_or(0, |at| at + 3);
        let opcode = own[name_end..].find('=').filter(|_| own.starts_with('%'));
        let opcode = opcode.map_or(0, |at| name_end + at + 1);
        if instruction.op == Op::Phi {
            let words = own[opcode..].split_whitespace().skip(1);
            let flags = words.take_while(|it| Flags::from_keyword(it).is_some());
            let flags: String = flags.flat_map(|flag| [flag, " "]).collect();
            let edge = |(value, from)| format!("[ {}, %{} ]", self.value(value), self.label(from));
            let edges: Vec<String> = self.incoming(id, block).into_iter().map(edge).collect();
            return format!("{definition}phi {flags}{} {}", self.type_text(id), edges.join(", "));
        }
        let is_bare = self.changes.contains(&Change::Bare(id));
        let locals =
            instruction.operands.iter().filter(|it| !matches!(it.value, ValueRef::Constant(_)));
        let dropped =
            instruction.metadata.iter().filter(|it| is_bare || it.kind == Metadata::Debug);
        let mut edits: Vec<(Span, String)> = (locals.map(|it| (it.span, self.value(it))))
            .chain(dropped.map(|it| (it.span, String::new())))
            .map(|(span, new)| (Span { start: span.start - start, end: span.end - start }, new))
            .chain([(Span::new(0..opcode), String::new())])
            .collect();
        edits.sort_by_key(|(span, _)| *span);
        let mut written = patched(own, edits);
        if !instruction.blocks.is_empty() {
            written = self.with_new_labels(&written);
        }
        if is_bare {
            written = without(&written, |word| word.starts_with('#') && is_numbered(word));
        }
        definition + written.trim_start()
    }

    fn with_new_labels(&self, terminator: &str) -> String {
        let mut is_label = false;
        respelled(terminator, |key| {
            let name = key.strip_prefix('%').filter(|_| is_label);
            is_label = key == "label";
            Some(format!("%{}", self.names.get(name?)?))
        })
    }
}
