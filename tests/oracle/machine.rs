//! The state of a run, and what each instruction does to it.

use fastrand::Rng;

use super::attribute::{Attribute, Rights};
use super::choice::{Chooser, Chosen};
use super::doubt::{Doubt, Reading};
use super::frame::Frame;
use super::gate::Access;
use super::lap::Laps;
use super::outcome::Seen;
use super::program::*;
use super::trace::{Clue, Trace};
use super::value::*;
use super::world::{World, one_in};

/// What common allocators give.
const MALLOC_ALIGN: u8 = 16;
/// Blocks and tags are bits of a word. These leave room for all that one step can add.
const MOST_BLOCKS: usize = 40;
const SPARE_TAGS: u32 = 4;

/// Why a run does not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Undefined(&'static str),
    Unwinds,
    Hangs,
    /// The choices made so far contradict each other.
    Impossible,
    /// The source computes with undef, which the oracle only moves around.
    Intractable,
    /// The run needs more laps, blocks or tags than the oracle has.
    Unfinished,
}

pub type Flow<T = ()> = Result<T, Stop>;

pub fn undefined_if(condition: bool, reason: &'static str) -> Flow {
    if condition { Err(Stop::Undefined(reason)) } else { Ok(()) }
}

pub struct Machine<'a> {
    pub module: &'a Module,
    pub world: &'a World<'a>,
    pub reading: &'a Reading,
    pub chooser: Chooser<'a>,
    pub chosen: Chosen,
    pub memory: Memory,
    pub frames: Vec<Frame>,
    pub accesses: Vec<Access>,
    pub used_tags: Tags,
    /// One bit for each block.
    pub slots_of_ended_calls: u64,
    /// Parameters of finished calls that `captures` no longer lets read, or write.
    pub unreadable: Tags,
    pub unwritable: Tags,
    /// Inaccessible memory: what callees have noted, a digest of that, and a pointer they keep.
    pub events: Vec<Seen>,
    pub callee_state: u64,
    pub kept: Option<Value>,
    /// What the allocator has noted there.
    pub frees_of_outside_blocks: u8,
    /// How often a callee has acted on that state, or on the number of events.
    pub looks_at_history: usize,
    /// If the run loops for ever, how many of the last events it repeats.
    pub period: Option<usize>,
    /// A `captures` was not kept.
    pub captured: bool,
    /// The run stands for others that are not enumerated.
    pub approximate: bool,
    /// If asked for, what the callees did.
    pub story: Option<Vec<String>>,
    pub trace: Trace,
}

impl<'a> Machine<'a> {
    pub fn new(
        module: &'a Module,
        world: &'a World,
        reading: &'a Reading,
        chooser: Chooser<'a>,
    ) -> Machine<'a> {
        Machine {
            module,
            world,
            reading,
            chooser,
            chosen: Chosen::default(),
            memory: world.memory_for(module),
            frames: Vec::new(),
            accesses: Vec::new(),
            used_tags: 0,
            slots_of_ended_calls: 0,
            unreadable: 0,
            unwritable: 0,
            events: Vec::new(),
            callee_state: 0,
            kept: None,
            frees_of_outside_blocks: 0,
            looks_at_history: 0,
            period: None,
            captured: false,
            approximate: false,
            story: None,
            trace: Trace::new(world.leaves_clues),
        }
    }

    pub fn holds(&self, doubt: Doubt) -> bool {
        self.reading.holds(doubt)
    }

    /// Calls the function under test.
    pub fn start(&mut self) -> Flow<Option<Value>> {
        let Module { globals, signature, body, .. } = self.module;
        for (global, block) in globals.iter().zip(&self.memory.blocks) {
            let misaligned = block.address.unwrap() % global.align as u64 != 0;
            undefined_if(misaligned && self.holds(Doubt::ModuleIsJudgedWhole), "global-alignment")?;
        }
        let arguments = self.world.arguments.clone();
        self.call(&[&signature.attributes], false, arguments, |m, values| m.run(body, values))
    }

    fn run(&mut self, body: &Body, mut values: Vec<Value>) -> Flow<Option<Value>> {
        let (mut condition, mut skipping) = (false, false);
        let (mut next, mut laps) = (0, Laps::default());
        values
            .resize(body.steps.iter().fold(values.len(), |n, s| n.max(s.name + 1)), Value::Poison);
        while let Some(step) = body.steps.get(next) {
            next += 1;
            let result = match step.op {
                Op::Label(_) | Op::Merge(_) => None,
                Op::Branch { .. } => {
                    next = self.branch(body, next - 1, &mut values, &mut laps)?;
                    None
                }
                Op::If(operand) => {
                    condition = defined_bit(evaluate(operand, &values), "branch")?;
                    skipping = !condition;
                    None
                }
                Op::Else | Op::Join => {
                    skipping = condition && step.op == Op::Else;
                    None
                }
                _ if skipping => None,
                Op::Phi(a, b) => Some(evaluate(if condition { a } else { b }, &values)),
                _ => self.execute(step, body, &values)?,
            };
            self.trace.step(result);
            if let Some(result) = result {
                values[step.name] = result;
            }
        }
        Ok(body.returned.map(|operand| evaluate(operand, &values)))
    }

    fn execute(&mut self, step: &Step, body: &Body, values: &[Value]) -> Flow<Option<Value>> {
        if self.memory.blocks.len() > MOST_BLOCKS || self.used_tags.count_zeros() < SPARE_TAGS {
            return Err(Stop::Unfinished);
        }
        let get = |operand: &Operand| evaluate(*operand, values);
        let result = match &step.op {
            Op::Arithmetic { kind, nuw, nsw, left, right } => {
                let operands = (self.settle(get(left))?, self.settle(get(right))?);
                arithmetic(*kind, (*nuw, *nsw), left.ty(), operands)?
            }
            Op::Compare(predicate, a, b) => self.compare(*predicate, a.ty(), get(a), get(b))?,
            Op::Select(condition, a, b) => match self.settle(get(condition))? {
                Value::Int { bits, .. } => get(if bits & 1 == 1 { a } else { b }),
                _ => Value::Poison,
            },
            Op::Freeze(operand) => self.freeze(get(operand), operand.ty()),
            Op::Cast(operand) => self.cast(get(operand), step.ty.unwrap())?,
            Op::SignExtend(operand) => match self.settle(get(operand))? {
                Value::Int { bits, .. } => {
                    Value::int(operand.ty().signed(bits) as u64 & step.ty.unwrap().mask())
                }
                _ => Value::Poison,
            },
            Op::Offset { inbounds, base, bytes } => {
                self.offset(*inbounds, get(base), get(bytes), bytes.ty())?
            }
            Op::Alloca { size, align } => {
                let slot = self.memory.add(Storage::Stack, *size, *align);
                let marker = Op::LifetimeStart(step.result().unwrap());
                if body.steps.iter().all(|step| step.op != marker) {
                    self.bring_to_life(slot)?;
                }
                Value::Pointer(Pointer::to(slot))
            }
            Op::Malloc(size) => self.malloc(*size)?,
            Op::ErrnoLocation if self.holds(Doubt::ErrnoLocationIsUnknown) => {
                let mut rng = Rng::with_seed(!self.world.seed);
                undefined_if(one_in(&mut rng, 8), "in-callee")?;
                let pointer = Value::Pointer(self.world.pointer(&mut rng));
                if one_in(&mut rng, 8) { Value::Poison } else { pointer }
            }
            Op::ErrnoLocation => Value::Pointer(Pointer::to(self.world.errno)),
            Op::Load { from, align, metadata } => {
                let value = self.load(get(from), step.ty.unwrap(), *align)?;
                self.constrain(value, metadata.iter())?
            }
            Op::Call { callee, arguments, attributes, tail } => {
                let mut index = *callee;
                if let Definition::Alias(aliasee) = self.module.callees[index].definition {
                    index = aliasee;
                }
                let Callee { signature, definition } = &self.module.callees[index];
                let (arguments, all) =
                    (arguments.iter().map(get), [&signature.attributes, attributes]);
                return self.call(&all, *tail, arguments.collect(), |m, values| match definition {
                    Definition::Here(body) => m.run(body, values),
                    _ => m.run_unknown_callee(index, &values),
                });
            }
            op => return self.perform(op, values).map(|()| None),
        };
        Ok(Some(result))
    }

    /// Runs an instruction that has no result.
    fn perform(&mut self, op: &Op, values: &[Value]) -> Flow {
        let get = |operand: &Operand| evaluate(*operand, values);
        match op {
            Op::LifetimeStart(slot) => {
                let slot = defined_pointer(get(slot))?.block.unwrap() as usize;
                self.memory.contents_mut(slot).fill(Byte::Undef);
                self.bring_to_life(slot)
            }
            Op::LifetimeEnd(slot) => {
                let slot = defined_pointer(get(slot))?.block.unwrap() as usize;
                self.memory.blocks[slot].alive = false;
                Ok(())
            }
            Op::Free(pointer) => self.free(get(pointer)),
            Op::Store { value, to, align } => {
                self.write(get(to), &get(value).bytes(value.ty().size()), *align)
            }
            Op::Memcpy { to, from, size } => {
                let bytes = self.read_for_copy(get(from), *size, 1)?;
                self.write(get(to), &bytes, 1)?;
                let (to, from) = (defined_pointer(get(to))?, defined_pointer(get(from))?);
                let distance = to.offset.abs_diff(from.offset);
                undefined_if(
                    to.block == from.block && (1..*size as u64).contains(&distance),
                    "overlap",
                )
            }
            Op::Memset { to, value, size } => {
                // Whether an undef value is read once or for each byte is not said.
                let byte = self.settle(get(value))?.byte(0);
                self.write(get(to), &vec![byte; *size as usize], 1)
            }
            Op::Assume(fact) => undefined_if(!defined_bit(get(fact), "assume")?, "assume"),
            Op::SideEffect => {
                // It "does nothing", but is declared to access inaccessible memory.
                if self.holds(Doubt::SideEffectAccesses) {
                    self.touch_inaccessible(Rights::ALL)?;
                }
                self.events.push(Seen::SideEffect);
                Ok(())
            }
            _ => unreachable!("{op:?} has a result or is control flow"),
        }
    }

    /// Gives an undef operand one value. That loses the runs where a later use sees another, which
    /// for the source may be the very ones that match.
    fn settle(&mut self, value: Value) -> Flow<Value> {
        if !value.is_undef() {
            return Ok(value);
        }
        let Chooser::Target(rng) = &mut self.chooser else { return Err(Stop::Intractable) };
        self.approximate = true;
        let Value::Int { bits, undef, .. } = value else {
            return Ok(Value::Pointer(Pointer::NULL));
        };
        // These bytes are also values of an `i1`.
        let fill = |bits, index| bits | rng.u64(..2) << (8 * index);
        Ok(Value::int((0..8).filter(|index| undef >> index & 1 == 1).fold(bits, fill)))
    }

    /// Only integers are frozen. The source tries every value of up to eight bits.
    fn freeze(&mut self, value: Value, ty: Type) -> Value {
        if value != Value::Poison && !value.is_undef() {
            return value;
        }
        let bits = match &mut self.chooser {
            Chooser::Target(rng) => self.world.ingredients.number(rng),
            Chooser::Source { target, .. } => {
                let first = target.bytes.get(self.chosen.bytes.len()).copied().unwrap_or(0);
                self.approximate |= ty.size() > 1;
                first.wrapping_add(self.chooser.index(ty.mask() as u8 as usize + 1) as u64)
            }
        };
        self.chosen.bytes.push(bits & ty.mask());
        Value::int(bits & ty.mask())
    }

    fn cast(&mut self, value: Value, to: Type) -> Flow<Value> {
        let (bits, reveals) = match self.settle(value)? {
            Value::Int { bits, reveals, .. } => (bits, if to == I1 { 0 } else { reveals }),
            Value::Pointer(pointer) => {
                self.look_at(pointer, false)?;
                self.expose(pointer)?;
                // Arithmetic can tell more addresses apart than the source gets to try.
                let is_new = pointer.block.is_some_and(|block| self.is_new(block as usize));
                self.approximate |= is_new;
                (self.address(pointer, None)?, pointer.tags)
            }
            _ => return Ok(Value::Poison),
        };
        Ok(Value::Int { bits: bits & to.mask(), undef: 0, reveals })
    }

    fn compare(&mut self, predicate: Predicate, ty: Type, a: Value, b: Value) -> Flow<Value> {
        let (a, b, reveals) = match (self.settle(a)?, self.settle(b)?) {
            (Value::Int { bits: a, .. }, Value::Int { bits: b, .. }) => (a, b, 0),
            (Value::Pointer(a), Value::Pointer(b)) => {
                let equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
                self.look_at(a, equality && b.is_plain_null())?;
                self.look_at(b, equality && a.is_plain_null())?;
                let from_outside = |p: Pointer| p.block.is_some_and(|b| !self.is_new(b as usize));
                // Only an equality is sure to tell something that attributes do not already say.
                let telling = equality && from_outside(a) && from_outside(b);
                let (first, second) = self.addresses(a, b)?;
                self.trace.note(Clue::Comparison(a, second));
                self.trace.note(Clue::Comparison(b, first));
                (first, second, if telling && first == second { a.tags ^ b.tags } else { 0 })
            }
            _ => return Ok(Value::Poison),
        };
        let holds = match predicate {
            Predicate::Eq => a == b,
            Predicate::Ne => a != b,
            Predicate::Ult => a < b,
            Predicate::Ule => a <= b,
            Predicate::Slt => ty.signed(a) < ty.signed(b),
            Predicate::Sle => ty.signed(a) <= ty.signed(b),
        };
        Ok(Value::Int { bits: holds as u64, undef: 0, reveals })
    }

    fn offset(&mut self, inbounds: bool, base: Value, bytes: Value, ty: Type) -> Flow<Value> {
        let (Value::Pointer(base), Value::Int { bits, .. }) =
            (self.settle(base)?, self.settle(bytes)?)
        else {
            return Ok(Value::Poison);
        };
        let bytes = ty.signed(bits);
        let result = base.plus(bytes);
        if inbounds {
            self.trace.note(Clue::Access(result, 0));
        }
        let within = |pointer| self.memory.block_holding(pointer, 0).is_some();
        let poison = inbounds && bytes != 0 && !(within(base) && within(result));
        Ok(if poison { Value::Poison } else { Value::Pointer(result) })
    }

    fn malloc(&mut self, size: u8) -> Flow<Value> {
        if self.holds(Doubt::AllocatorHasEffects) {
            self.touch_inaccessible(Rights::ALL)?;
        }
        let fails = match &mut self.chooser {
            Chooser::Target(rng) => one_in(rng, 6),
            Chooser::Source { target, .. } => {
                let ever_failed = target.malloc_failures.contains(&true);
                if ever_failed && self.reading.holds(Doubt::HeapExhaustionIsGiven) {
                    target.malloc_failures.get(self.chosen.malloc_failures.len()) == Some(&true)
                } else {
                    (ever_failed || self.reading.holds(Doubt::SourceMayExhaustHeap))
                        && self.chooser.index(2) == 1
                }
            }
        };
        self.chosen.malloc_failures.push(fails);
        if fails {
            return Ok(Value::Pointer(Pointer::NULL));
        }
        let align = match size {
            _ if self.holds(Doubt::MallocAlignsNothing) => 1,
            1..MALLOC_ALIGN if self.holds(Doubt::MallocAlignsWhatFits) => 1 << size.ilog2(),
            _ => MALLOC_ALIGN,
        };
        let block = self.memory.add(Storage::Heap, size, align);
        self.bring_to_life(block)?;
        Ok(Value::Pointer(Pointer::to(block)))
    }

    pub fn load(&mut self, from: Value, ty: Type, align: u8) -> Flow<Value> {
        let bytes = self.read(from, ty.size(), align)?;
        if bytes.contains(&Byte::Poison) {
            return Ok(Value::Poison);
        }
        if let (Type::Pointer, Byte::Pointer(pointer, _)) = (ty, bytes[0])
            && bytes.iter().zip(0..).all(|(byte, index)| *byte == Byte::Pointer(pointer, index))
        {
            return Ok(Value::Pointer(pointer));
        }
        let (mut bits, mut undef, mut punned) = (0, 0, false);
        for (index, byte) in bytes.into_iter().enumerate() {
            match byte {
                Byte::Data(data) => bits |= (data as u64) << (8 * index),
                Byte::Pointer(pointer, part) => {
                    self.look_at(pointer, false)?;
                    punned |= !pointer.is_plain_null();
                    bits |= (self.address(pointer, None)? >> (8 * part) & 0xff) << (8 * index);
                }
                _ => undef |= 1 << index,
            }
        }
        punned |= ty == Type::Pointer && bits != 0;
        Ok(match ty {
            _ if punned && self.holds(Doubt::PunningIsPoison) => Value::Poison,
            Type::Int(_) => Value::Int { bits, undef, reveals: 0 },
            Type::Pointer if undef != 0 => {
                self.approximate |= undef != u8::MAX;
                Value::UndefPointer
            }
            Type::Pointer => Value::Pointer(self.pointer_from_bits(bits)),
        })
    }

    fn pointer_from_bits(&self, bits: u64) -> Pointer {
        let within = |(index, block): (usize, &Block)| {
            let offset = bits.wrapping_sub(block.address?);
            (block.alive && offset < block.size as u64)
                .then(|| Pointer::to(index).plus(offset as i64))
        };
        let found = self.memory.blocks.iter().enumerate().find_map(within);
        found.filter(|_| self.holds(Doubt::IntegersCarryProvenance)).unwrap_or(Pointer::at(bits))
    }

    /// Applies the attributes that speak of a value: first those that make it poison.
    pub fn constrain<'b>(
        &mut self,
        mut value: Value,
        attributes: impl Iterator<Item = &'b Attribute> + Clone,
    ) -> Flow<Value> {
        for attribute in attributes.clone() {
            let fits = match (*attribute, value) {
                (Attribute::NonNull, Value::Pointer(pointer)) => !self.is_null(pointer)?,
                (Attribute::Align(align), Value::Pointer(p)) => self.is_aligned(p, align)?,
                (Attribute::Range(low, high), Value::Int { bits, undef: 0, .. }) => {
                    (bits as u8).wrapping_sub(low) < high.wrapping_sub(low)
                }
                // An undef may take a value that does not fit.
                (Attribute::NonNull | Attribute::Align(_) | Attribute::Range(..), _) => false,
                _ => true,
            };
            value = if fits { value } else { Value::Poison };
        }
        let ill_defined = value == Value::Poison || value.is_undef();
        for attribute in attributes {
            match (*attribute, value) {
                (Attribute::NoUndef, _) => undefined_if(ill_defined, "noundef")?,
                (Attribute::DereferenceableOrNull(_), Value::Pointer(p)) if self.is_null(p)? => {}
                (Attribute::DereferenceableOrNull(_), _)
                    if ill_defined && !self.holds(Doubt::OrNullImpliesNoundef) => {}
                (Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size), _) => {
                    undefined_if(!self.is_dereferenceable(value, size), "dereferenceable")?
                }
                _ => {}
            }
        }
        Ok(value)
    }

    fn is_dereferenceable(&mut self, value: Value, size: u8) -> bool {
        let Value::Pointer(pointer) = value else { return false };
        self.trace.note(Clue::Access(pointer, size.into()));
        self.memory.block_holding(pointer, size.into()).is_some_and(|block| {
            let Block { alive, storage, .. } = self.memory.blocks[block];
            let expired = pointer.tags & self.unreadable != 0;
            (alive && !expired)
                || ((alive || storage == Storage::Stack)
                    && self.holds(Doubt::NotTrappingIsDereferenceable))
        })
    }
}

pub fn evaluate(operand: Operand, values: &[Value]) -> Value {
    match operand {
        Operand::Local(_, name) => values[name],
        Operand::Int(_, bits) => Value::int(bits),
        Operand::Poison(_) => Value::Poison,
        Operand::Null => Value::Pointer(Pointer::NULL),
        Operand::Global(index) => Value::Pointer(Pointer::to(index)),
    }
}

pub fn defined_bit(value: Value, reason: &'static str) -> Flow<bool> {
    match value {
        Value::Int { bits, undef: 0, .. } => Ok(bits == 1),
        _ => Err(Stop::Undefined(reason)),
    }
}

pub fn defined_pointer(value: Value) -> Flow<Pointer> {
    match value {
        Value::Pointer(pointer) => Ok(pointer),
        _ => Err(Stop::Undefined("poison-pointer")),
    }
}

fn arithmetic(
    kind: Arithmetic,
    (nuw, nsw): (bool, bool),
    ty: Type,
    operands: (Value, Value),
) -> Flow<Value> {
    use Arithmetic::*;
    let bad_divisor = matches!(operands.1, Value::Poison | Value::Int { bits: 0, .. });
    undefined_if(matches!(kind, Udiv | Urem) && bad_divisor, "division")?;
    let (Value::Int { bits: a, .. }, Value::Int { bits: b, .. }) = operands else {
        return Ok(Value::Poison);
    };
    if matches!(kind, Shl | Lshr) && b >= ty.mask().count_ones().into() {
        return Ok(Value::Poison);
    }
    let exact = |x: i128, y: i128| match kind {
        Add => x + y,
        Sub => x - y,
        And => x & y,
        Xor => x ^ y,
        Udiv => x / y,
        Urem => x % y,
        Mul => x.wrapping_mul(y),
        Or => x | y,
        Shl => x << b,
        Lshr => x >> b,
        Umin | Smin => x.min(y),
        Umax | Smax => x.max(y),
    };
    let unsigned = exact(a.into(), b.into());
    let signed = exact(ty.signed(a).into(), ty.signed(b).into());
    let bits = if matches!(kind, Smin | Smax) { signed } else { unsigned } as u64 & ty.mask();
    let wraps = (nuw && unsigned != bits.into()) || (nsw && signed != ty.signed(bits).into());
    Ok(if wraps { Value::Poison } else { Value::int(bits) })
}
