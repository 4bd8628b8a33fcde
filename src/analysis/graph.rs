//! One function as values with lists of their users, which can be changed in place.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::constant::normal_form;
use super::journal::{Change, Checkpoint, Journal};
use super::stale::Staleness;
use crate::ir::{
    Attr, Bits, BlockId, Constant, Dominators, Flags, Function, InstId, Instruction, Intrinsic,
    Module, Op, Operand, Span, Type, ValueRef,
};

/// The instructions of the text come first, under their own numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(u32);

impl From<InstId> for ValueId {
    fn from(id: InstId) -> ValueId {
        ValueId(id.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Parameter(u32),
    /// A vector whose lanes are equal is a [`Constant::Splat`], however it was written.
    Constant(Constant),
    Instruction(Op),
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub user: ValueId,
    pub position: u32,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub ty: Type,
    /// `inbounds` comes with `nusw`.
    pub flags: Flags,
    /// Of a constant vector: its lanes, or the one lane of a splat.
    pub operands: SmallVec<[ValueId; 3]>,
    /// Not kept for constants.
    pub users: SmallVec<[Use; 1]>,
    /// For each operand, where this use is among that operand's users.
    pub(super) use_indices: SmallVec<[u32; 3]>,
    pub block: BlockId,
    /// The instruction of the text that this is, or directly before which it stands.
    pub origin: InstId,
    /// The type and the value as some operand writes them.
    pub written: Option<(Span, Span)>,
    /// An aggregate whose type is written with names, so that an equal [`Type`] may be another type.
    pub named_type: bool,
    /// A modelled operation that only computes a value.
    pub pure: bool,
    /// It has attributes or metadata, other than a debug location.
    pub annotated: bool,
    pub erased: bool,
    pub(super) replacement: Option<ValueId>,
    /// For a `getelementptr` with constant indices, the same step as a constant number of bytes.
    pub(super) byte_offset: Option<ValueId>,
    pub(super) can_swap: bool,
    /// When the current sweep came to it.
    visited: u32,
    pub(super) staleness: Staleness,
}

impl Value {
    fn new(kind: Kind, ty: Type) -> Value {
        Value {
            can_swap: matches!(&kind, Kind::Instruction(op) if *op == Op::Phi || op.swapped().is_some()),
            kind,
            ty,
            flags: Flags::empty(),
            operands: SmallVec::new(),
            users: SmallVec::new(),
            use_indices: SmallVec::new(),
            block: BlockId(0),
            origin: InstId(0),
            written: None,
            named_type: false,
            pure: false,
            annotated: false,
            erased: false,
            replacement: None,
            byte_offset: None,
            visited: u32::MAX,
            staleness: Staleness::NEW,
        }
    }

    pub fn op(&self) -> Option<&Op> {
        if let Kind::Instruction(op) = &self.kind { Some(op) } else { None }
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Kind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    /// The number, if this is a scalar constant.
    pub fn bits(&self) -> Option<&Bits> {
        if let Kind::Constant(Constant::Bits(bits)) = &self.kind { Some(bits) } else { None }
    }
}

pub struct Graph<'a> {
    pub source: &'a str,
    pub module: &'a Module,
    pub function: &'a Function,
    pub dominators: &'a Dominators,
    /// The instructions of each block, in order. Erased ones may linger.
    pub blocks: Vec<Vec<ValueId>>,
    /// How many instructions of the text are gone.
    pub originals_erased: usize,
    /// How many instructions there are.
    pub size: usize,
    values: Vec<Value>,
    constants: FxHashMap<(Type, Constant), ValueId>,
    clock: u32,
    /// New instructions that are in no block's list yet.
    pub(super) unlisted: Vec<ValueId>,
    pub(super) journal: Journal,
    /// The values near which something changed, and that do not know it yet.
    pub(super) touched: Vec<ValueId>,
}

impl Index<ValueId> for Graph<'_> {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }
}

impl<'a> Graph<'a> {
    pub fn new(
        source: &'a str,
        module: &'a Module,
        function: &'a Function,
        dominators: &'a Dominators,
    ) -> Graph<'a> {
        let blocks = function.blocks.iter().map(|block| &block.instructions);
        let mut graph = Graph {
            source,
            module,
            function,
            dominators,
            blocks: blocks.map(|ids| ids.iter().map(|&id| id.into()).collect()).collect(),
            values: Vec::with_capacity(function.instructions.len() * 5 / 4 + 8),
            constants: FxHashMap::default(),
            originals_erased: 0,
            clock: 0,
            unlisted: Vec::new(),
            size: function.instructions.len(),
            journal: Journal::default(),
            touched: Vec::new(),
        };
        for (block, number) in function.blocks.iter().zip(0..) {
            for &origin in &block.instructions {
                let instruction = function.instruction(origin);
                graph.values.push(Value {
                    flags: instruction.flags.with_implied(),
                    block: BlockId(number),
                    origin,
                    pure: is_pure(instruction, module),
                    annotated: instruction.is_annotated(),
                    ..Value::new(Kind::Instruction(instruction.op.clone()), instruction.ty.clone())
                });
            }
        }
        for (parameter, position) in function.parameters.iter().zip(0..) {
            graph.values.push(Value::new(Kind::Parameter(position), parameter.ty.clone()));
        }
        for (instruction, id) in function.instructions.iter().zip(0..) {
            for operand in &instruction.operands {
                let value = graph.read_operand(operand);
                graph.add_operand(ValueId(id), value);
            }
        }
        graph
    }

    pub(super) fn at(&mut self, id: ValueId) -> &mut Value {
        &mut self.values[id.0 as usize]
    }

    fn push(&mut self, value: Value) -> ValueId {
        self.values.push(value);
        ValueId(self.values.len() as u32 - 1)
    }

    fn read_operand(&mut self, operand: &Operand) -> ValueId {
        let id = match &operand.value {
            ValueRef::Constant(constant) => self.constant(&operand.ty, constant),
            local => self.local(local).expect("it is not a constant"),
        };
        let named = matches!(operand.ty, Type::Struct { .. } | Type::Array(..))
            && self.source[operand.type_span.range()].contains(['%', '*']);
        let value = self.at(id);
        value.named_type |= named;
        if value.written.is_none_or(|(ty, _)| ty.range().is_empty()) {
            value.written = Some((operand.type_span, operand.span));
        }
        id
    }

    /// The value that the text refers to, unless it is a constant.
    pub fn local(&self, value: &ValueRef) -> Option<ValueId> {
        match value {
            ValueRef::Instruction(id) => Some((*id).into()),
            ValueRef::Parameter(at) => Some(ValueId(self.function.instructions.len() as u32 + at)),
            ValueRef::Constant(_) => None,
        }
    }

    /// Whether an operand of the text stands for this value.
    pub fn is_operand(&self, operand: &Operand, value: ValueId) -> bool {
        match &operand.value {
            ValueRef::Constant(constant) => self.is_constant(value, &operand.ty, constant),
            local => self.local(local) == Some(value),
        }
    }

    pub fn is_constant(&self, id: ValueId, ty: &Type, constant: &Constant) -> bool {
        self[id].ty == *ty && self[id].constant() == Some(&normal_form(ty, constant))
    }

    /// The value itself, or what has come to replace it.
    pub fn current(&self, mut id: ValueId) -> ValueId {
        while let Some(replacement) = self[id].replacement {
            id = replacement;
        }
        id
    }

    pub fn constant(&mut self, ty: &Type, constant: &Constant) -> ValueId {
        let key = (ty.clone(), normal_form(ty, constant));
        if let Some(&id) = self.constants.get(&key) {
            return id;
        }
        let lanes = match (&key.1, ty) {
            (Constant::Splat(lane), _) => std::slice::from_ref(&**lane),
            (Constant::Aggregate(lanes), Type::Vector(..)) => lanes,
            _ => &[],
        };
        let operands = lanes.iter().map(|lane| self.constant(ty.scalar(), lane)).collect();
        let id =
            self.push(Value { operands, ..Value::new(Kind::Constant(key.1.clone()), ty.clone()) });
        self.constants.insert(key, id);
        id
    }

    /// The instruction as it was read, if this is one of the text.
    pub fn original(&self, id: ValueId) -> Option<&'a Instruction> {
        self.function.instructions.get(id.0 as usize)
    }

    /// Makes `operand` the value of a use, which no other value may list.
    pub(super) fn attach(&mut self, used: Use, operand: ValueId) {
        let index = self[operand].users.len() as u32;
        if self[operand].constant().is_none() {
            self.at(operand).users.push(used);
        }
        let user = self.at(used.user);
        user.operands[used.position as usize] = operand;
        user.use_indices[used.position as usize] = index;
    }

    /// Takes a use off the list of its value.
    pub(super) fn detach(&mut self, Use { user, position }: Use) {
        let (operand, index) =
            (self[user].operands[position as usize], self[user].use_indices[position as usize]);
        if self[operand].constant().is_none() {
            self.at(operand).users.swap_remove(index as usize);
            if let Some(&moved) = self[operand].users.get(index as usize) {
                self.at(moved.user).use_indices[moved.position as usize] = index;
            }
        }
    }

    pub(super) fn add_operand(&mut self, user: ValueId, operand: ValueId) {
        let position = self[user].operands.len() as u32;
        self.at(user).operands.push(operand);
        self.at(user).use_indices.push(0);
        self.attach(Use { user, position }, operand);
    }

    pub(super) fn take_operands(&mut self, user: ValueId) -> SmallVec<[ValueId; 3]> {
        for position in 0..self[user].operands.len() as u32 {
            self.detach(Use { user, position });
        }
        self.at(user).use_indices.clear();
        std::mem::take(&mut self.at(user).operands)
    }

    /// Where the entries of a phi come from. A new one has the order of the one that it precedes.
    pub fn entry_blocks(&self, phi: ValueId) -> &'a [BlockId] {
        &self.function.instruction(self[phi].origin).blocks
    }

    /// A new instruction at the place of `root`. The caller puts it in
    /// [`Self::blocks`], or calls [`Self::list_later`].
    pub fn add(
        &mut self,
        root: ValueId,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[ValueId],
    ) -> ValueId {
        let (block, origin) = (self[root].block, self[root].origin);
        let (pure, new) = (op.is_pure(), Value::new(Kind::Instruction(op), ty));
        let id = self.push(Value { flags: flags.with_implied(), block, origin, pure, ..new });
        operands.iter().for_each(|&operand| self.add_operand(id, operand));
        self.size += 1;
        self.journal.note(|| Change::Added(id));
        id
    }

    /// For an instruction away from the one that a sweep is at, since the sweep holds that list.
    pub fn list_later(&mut self, id: ValueId) {
        self.unlisted.push(id);
    }

    /// Takes back what [`Self::list_later`] was given since the checkpoint.
    pub fn take_unlisted(&mut self, since: &Checkpoint) -> Vec<ValueId> {
        self.unlisted.split_off(since.unlisted)
    }

    /// Puts those in their blocks. Among the code that stands before one instruction of the text,
    /// each comes first, or last if it needs some of that.
    pub fn list_the_rest(&mut self) {
        const FIRST: u8 = 0;
        const AS_IT_WAS: u8 = 1;
        const LAST: u8 = 2;
        const ORIGIN: u8 = 3;
        let (mut ranks, mut blocks) = (FxHashMap::default(), FxHashSet::default());
        for id in std::mem::take(&mut self.unlisted) {
            let (value, block) = (&self[id], self[id].block.0 as usize);
            let is_in_the_way = |&operand: &ValueId| {
                self[operand].op().is_some()
                    && self[operand].origin == value.origin
                    && ranks.get(&operand) != Some(&FIRST)
            };
            ranks.insert(
                id,
                if value.pure && value.operands.iter().any(is_in_the_way) { LAST } else { FIRST },
            );
            blocks.insert(block);
            self.blocks[block].push(id);
        }
        for block in blocks {
            let mut list = std::mem::take(&mut self.blocks[block]);
            let usual = |id| if self.original(id).is_some() { ORIGIN } else { AS_IT_WAS };
            list.sort_by_key(|&id| (self[id].origin, ranks.get(&id).copied().unwrap_or(usual(id))));
            self.blocks[block] = list;
        }
    }

    /// Also erases what is then unused. No checkpoint may be open.
    pub fn set_operand(&mut self, user: ValueId, position: usize, new: ValueId) {
        let (used, old) = (Use { user, position: position as u32 }, self[user].operands[position]);
        self.detach(used);
        self.attach(used, new);
        self.touched.extend([user, old]);
        self.erase_if_unused(old);
    }

    /// Exchanges the first two operands, for `op` to give the same result.
    pub fn swap_operands(&mut self, id: ValueId, op: Op) {
        self.note_head(id);
        self.touched.push(id);
        self.journal.note(|| Change::Swapped(id));
        self.exchange_operands(id);
        self.at(id).kind = Kind::Instruction(op);
    }

    pub(super) fn exchange_operands(&mut self, id: ValueId) {
        let mut operands = self.take_operands(id);
        operands.swap(0, 1);
        operands.into_iter().for_each(|operand| self.add_operand(id, operand));
    }

    fn note_head(&mut self, id: ValueId) {
        let Value { kind, flags, annotated, .. } = &self.values[id.0 as usize];
        let (flags, annotated) = (*flags, *annotated);
        self.journal.note(|| Change::Head { id, kind: kind.clone(), flags, annotated });
    }

    pub fn add_flags(&mut self, id: ValueId, flags: Flags) {
        self.touched.push(id);
        self.note_head(id);
        self.at(id).flags |= flags.with_implied();
    }

    /// Takes away every attribute, all metadata but the debug location, and every other flag.
    pub fn keep_only(&mut self, id: ValueId, flags: Flags) {
        self.note_head(id);
        let value = self.at(id);
        value.flags &= flags.with_implied();
        value.annotated = false;
    }

    /// Gives the users of `old` to `new`, and erases what is then unused.
    pub fn replace(&mut self, old: ValueId, new: ValueId) {
        let uses = std::mem::take(&mut self.at(old).users);
        uses.iter().for_each(|&used| self.attach(used, new));
        self.touched.extend(uses.iter().map(|used| used.user));
        self.journal.note(|| Change::Replaced(old, uses));
        self.at(old).replacement = Some(new);
        self.erase_if_unused(old);
    }

    /// Erases an instruction if nothing needs it. Tells if it did.
    pub fn erase_if_unused(&mut self, id: ValueId) -> bool {
        self.is_unused(id).then(|| self.erase(id)).is_some()
    }

    /// Erases an instruction, whatever its effect, if it has no users.
    pub fn erase_unless_used(&mut self, id: ValueId) {
        if self[id].users.is_empty() {
            self.erase(id);
        }
    }

    /// Erases an instruction without users, and then whatever only it needed.
    pub fn erase(&mut self, first: ValueId) {
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            if !self[id].erased && (id == first || self.is_unused(id)) {
                self.at(id).erased = true;
                self.originals_erased += usize::from(self.original(id).is_some());
                self.size -= 1;
                let operands = self.take_operands(id);
                pending.extend(&operands);
                // Rules ask whether a value has one use, or none beside those that they match.
                let has_few_uses = |id: &&ValueId| self.values[id.0 as usize].users.len() <= 2;
                self.touched.extend(operands.iter().filter(has_few_uses));
                self.journal.note(|| Change::Erased(id, operands));
            }
        }
    }

    fn is_unused(&self, id: ValueId) -> bool {
        let value = &self[id];
        if !value.users.is_empty() || value.erased {
            return false;
        }
        let removable = match value.op() {
            Some(Op::Phi | Op::Alloca { .. }) => true,
            Some(Op::Load(access)) => access.is_plain(),
            _ => value.pure,
        };
        removable && self.dominators.is_reachable(value.block)
    }

    /// Starts a sweep, which visits instructions in an order that follows dominance.
    pub fn start_sweep(&mut self) {
        self.values.iter_mut().for_each(|value| value.visited = u32::MAX);
    }

    pub fn visit(&mut self, id: ValueId) {
        self.clock += 1;
        self.at(id).visited = self.clock;
        let offset = self.constant_step(id);
        self.at(id).byte_offset =
            offset.map(|bits| self.constant(&Type::Int(bits.width()), &Constant::Bits(bits)));
    }

    /// Whether a new instruction stands at the end of its block.
    pub fn is_at_terminator(&self, id: ValueId) -> bool {
        self.function.block(self[id].block).instructions.last() == Some(&self[id].origin)
    }

    /// For an instruction that was visited out of turn.
    pub fn forget_visit(&mut self, id: ValueId) {
        self.at(id).visited = u32::MAX;
    }

    /// Whether `above` is computed before `below` on every path. `below` has been visited.
    pub fn dominates(&self, above: ValueId, below: ValueId) -> bool {
        let (above, below) = (&self[above], &self[below]);
        match (above.op(), below.op()) {
            (None, _) => true,
            (_, None) => false,
            _ if above.block == below.block => above.visited < below.visited,
            _ => self.dominators.dominates(above.block, below.block),
        }
    }

    /// Orders visited instructions so that each comes after those that dominate it.
    pub fn visit_time(&self, id: ValueId) -> u32 {
        self[id].visited
    }
}

/// The text of a `blockaddress` changes with the numbers of blocks, so it is never copied.
pub fn has_block_address(code: Span, module: &Module) -> bool {
    let addresses = &module.text.block_addresses;
    let next = addresses.partition_point(|address| address.span.start < code.start);
    addresses.get(next).is_some_and(|at| at.span.start < code.end)
}

fn is_pure(instruction: &Instruction, module: &Module) -> bool {
    let has_address = has_block_address(instruction.span, module);
    let plain_call = instruction.call.as_ref().is_none_or(|call| {
        let attributes = &call.attributes.function;
        call.bundles.is_empty()
            && !attributes.has(Attr::StrictFp)
            && !attributes.has(Attr::MustTail)
    });
    let typed_call =
        module.text.typed_pointers && instruction.op == Op::Intrinsic(Intrinsic::PtrMask);
    let types = instruction.operands.iter().map(|operand| &operand.ty).chain([&instruction.ty]);
    let modelled = !types.into_iter().any(|ty| matches!(ty.scalar(), Type::Other(_)));
    instruction.op.is_pure() && plain_call && modelled && !has_address && !typed_call
}
