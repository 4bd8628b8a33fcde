//! What attributes do when a call begins and when it ends. The function under test is a call too.

use super::attribute::*;
use super::doubt::Doubt;
use super::machine::{Flow, Machine, Stop, undefined_if};
use super::value::*;

/// A call in progress.
pub struct Frame {
    pub effects: Effects,
    pub may_free: bool,
    pub tail: bool,
    pub parameters: Vec<Parameter>,
    /// The blocks from here on are its `byval` copies, and then those that it allocated.
    pub first_copy: usize,
    pub first_block: usize,
    /// Where its part of `Machine::accesses` begins.
    pub first_access: usize,
    pub wrote_inaccessible: bool,
}

/// A pointer that was passed to a call in progress.
pub struct Parameter {
    pub tag: Tags,
    pub pointer: Pointer,
    pub attributes: Vec<Attribute>,
    pub licence: Licence,
}

impl Parameter {
    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes.contains(&attribute)
    }

    /// How many bytes `initializes` covers.
    pub fn initializes(&self) -> u8 {
        let size = |attribute: &Attribute| match attribute {
            Attribute::Initializes(size) => *size,
            _ => 0,
        };
        self.attributes.iter().map(size).max().unwrap_or(0)
    }

    pub fn dereferenceable(&self) -> u8 {
        let size = |attribute: &Attribute| match attribute {
            Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size) => *size,
            _ => 0,
        };
        self.attributes.iter().map(size).max().unwrap_or(0)
    }
}

impl Machine<'_> {
    /// Runs `body` under the attributes of a function and, if there is one, of its call site.
    pub fn call(
        &mut self,
        attributes: &[&Attributes],
        tail: bool,
        mut arguments: Vec<Value>,
        body: impl FnOnce(&mut Self, Vec<Value>) -> Flow<Option<Value>>,
    ) -> Flow<Option<Value>> {
        let has = |attribute| attributes.iter().any(|some| some.function.contains(&attribute));
        self.enter(attributes, tail, &mut arguments)?;
        let gives_back = |index: &usize| {
            attributes.iter().any(|some| some.parameters[*index].contains(&Attribute::Returned))
        };
        let promised: Vec<Value> =
            (0..arguments.len()).filter(gives_back).map(|index| arguments[index]).collect();
        let first_copy = self.frames.last().unwrap().first_copy;
        let ending = body(self, arguments);
        for (index, block) in self.memory.blocks.iter_mut().enumerate().skip(first_copy) {
            if block.storage == Storage::Stack {
                block.alive = false;
                self.slots_of_ended_calls |= 1 << index;
            }
        }
        match ending {
            Ok(mut result) => {
                undefined_if(has(Attribute::NoReturn), "noreturn")?;
                if let Some(value) = &mut result {
                    *value =
                        self.constrain(*value, attributes.iter().flat_map(|some| &some.result))?;
                    for argument in promised {
                        self.check_returned(argument, value)?;
                    }
                }
                self.finish_initializing()?;
                self.leave(&mut result, false)?;
                Ok(result)
            }
            Err(Stop::Unwinds) => {
                undefined_if(has(Attribute::NoUnwind), "nounwind")?;
                self.leave(&mut None, true)?;
                Err(Stop::Unwinds)
            }
            Err(Stop::Hangs) if has(Attribute::WillReturn) => Err(Stop::Undefined("willreturn")),
            Err(stop) => Err(stop),
        }
    }

    fn enter(&mut self, attributes: &[&Attributes], tail: bool, arguments: &mut [Value]) -> Flow {
        let first_copy = self.memory.blocks.len();
        let mut parameters = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let own = attributes.iter().flat_map(|some| &some.parameters[index]);
            *argument = self.constrain(*argument, own.clone())?;
            if own.clone().any(|attribute| *attribute == Attribute::ByVal) {
                let bytes = self.read_for_copy(*argument, BYVAL_SIZE, BYVAL_SIZE)?;
                let copy = self.memory.add(Storage::Stack, BYVAL_SIZE, BYVAL_SIZE);
                self.memory.contents_mut(copy).copy_from_slice(&bytes);
                self.bring_to_life(copy)?;
                if self.frames.is_empty() && self.holds(Doubt::ByvalAddressIsGiven) {
                    self.place_as_the_caller_does(copy);
                }
                *argument = Value::Pointer(Pointer::to(copy));
            }
            if let Value::Pointer(pointer) = argument {
                let tag = 1 << self.used_tags.trailing_ones();
                self.used_tags |= tag;
                pointer.tags |= tag;
                let (licence, attributes) = (Licence::of(own.clone()), own.copied().collect());
                parameters.push(Parameter { tag, pointer: *pointer, attributes, licence });
            } else if own.clone().any(|attribute| matches!(attribute, Attribute::Initializes(_))) {
                undefined_if(self.holds(Doubt::InitializesAccesses), "poison-pointer")?;
            }
        }
        let stored_back: Vec<(Pointer, u8)> = (parameters.iter())
            .filter(|p| p.has(Attribute::Writable) && p.dereferenceable() > 0)
            .map(|p| (p.pointer, p.dereferenceable()))
            .collect();
        let function = attributes.iter().flat_map(|some| &some.function);
        self.frames.push(Frame {
            effects: Effects::of(function.clone()),
            may_free: function.clone().all(|attribute| *attribute != Attribute::NoFree),
            tail,
            parameters,
            first_copy,
            first_block: self.memory.blocks.len(),
            first_access: self.accesses.len(),
            wrote_inaccessible: false,
        });
        for (pointer, size) in stored_back {
            if !self.is_null(pointer)? {
                let bytes = self.read(Value::Pointer(pointer), size, 1)?;
                self.write(Value::Pointer(pointer), &bytes, 1)?;
            }
        }
        Ok(())
    }

    fn check_returned(&mut self, argument: Value, result: &mut Value) -> Flow {
        let kept = match (argument, *result) {
            (Value::Pointer(a), Value::Pointer(b)) => {
                (a.block, a.offset) == (b.block, b.offset)
                    && (a.tags & !b.tags == 0 || !self.holds(Doubt::ReturnedIsExact))
            }
            (Value::Int { bits: a, undef: x, .. }, Value::Int { bits: b, undef: y, .. })
                if x == y =>
            {
                a == b && (x == 0 || !self.holds(Doubt::ReturnedIsExact))
            }
            _ if argument == *result => true,
            _ => {
                if argument == Value::Poison || (argument.is_undef() && *result != Value::Poison) {
                    *result = argument;
                }
                !self.holds(Doubt::ReturnedIsExact)
            }
        };
        if !kept {
            undefined_if(self.holds(Doubt::BrokenPromiseIsUndefined), "returned")?;
            *result = Value::Poison;
        }
        Ok(())
    }

    /// `initializes`: on a normal return, the bytes that were not written become undef.
    fn finish_initializing(&mut self) -> Flow {
        let frame = self.frames.last().unwrap();
        let mut missing = Vec::new();
        for parameter in &frame.parameters {
            let bytes = (0..parameter.initializes()).map(|i| parameter.pointer.plus(i as i64));
            missing
                .extend(bytes.filter(|byte| !self.was_written(frame, *byte, Some(parameter.tag))));
        }
        for byte in missing {
            let block = self.memory.block_holding(byte, 1);
            let old = block.map(|block| self.memory.contents(block)[byte.offset as usize]);
            let stays = old == Some(Byte::Poison) && !self.holds(Doubt::InitializesCuresPoison);
            let new = if stays { Byte::Poison } else { Byte::Undef };
            if self.holds(Doubt::InitializesAccesses) {
                self.write(Value::Pointer(byte), &[new], 1)?;
            } else if let Some(block) = block {
                self.memory.contents_mut(block)[byte.offset as usize] = new;
            }
        }
        Ok(())
    }

    fn leave(&mut self, result: &mut Option<Value>, unwinding: bool) -> Flow {
        let frame = self.frames.pop().unwrap();
        for parameter in &frame.parameters {
            if parameter.has(Attribute::DeadOnReturn)
                || (unwinding && parameter.has(Attribute::DeadOnUnwind))
            {
                self.kill_contents(&frame, parameter);
            }
        }
        for parameter in frame.parameters.iter().filter(|p| p.licence.after_call != Rights::ALL) {
            self.enforce_captures(parameter, result)?;
        }
        Ok(())
    }

    fn kill_contents(&mut self, frame: &Frame, parameter: &Parameter) {
        let Some(block) = parameter.pointer.block.map(usize::from) else { return };
        let Block { size, storage, .. } = self.memory.blocks[block];
        let writable = !matches!(storage, Storage::ConstantGlobal | Storage::ReadOnly);
        for offset in 0..size {
            let byte = Pointer::to(block).plus(offset as i64);
            if self.was_written(frame, byte, Some(parameter.tag))
                || (writable && self.holds(Doubt::WholeBlockDies))
            {
                self.memory.contents_mut(block)[offset as usize] = Byte::Poison;
            }
        }
    }

    fn enforce_captures(&mut self, parameter: &Parameter, result: &mut Option<Value>) -> Flow {
        let Parameter { tag, licence, .. } = *parameter;
        match result {
            Some(Value::Pointer(pointer)) if licence.give_back => pointer.tags &= !tag,
            Some(Value::Int { reveals, .. }) if *reveals & tag != 0 && !licence.reveal_address => {
                self.break_captures()?
            }
            _ => {}
        }
        let left_behind = self.visible_blocks(*result).into_iter().any(|block| {
            let holds = |byte: &Byte| matches!(byte, Byte::Pointer(p, _) if p.tags & tag != 0);
            self.memory.contents(block).iter().any(holds)
        }) || [*result, self.kept]
            .iter()
            .any(|value| matches!(value, Some(Value::Pointer(p)) if p.tags & tag != 0));
        if left_behind && (!licence.reveal_address || self.holds(Doubt::LeavingCaptures)) {
            self.break_captures()?;
        }
        self.unwritable |= tag;
        self.unreadable |= if licence.after_call.read { 0 } else { tag };
        Ok(())
    }

    /// The live blocks that can be read after the innermost call has ended with this result.
    pub fn visible_blocks(&self, result: Option<Value>) -> Vec<usize> {
        let known = |block: &usize| !self.is_new(*block) || !self.frames.is_empty();
        let alive = |block: &usize| self.memory.blocks[*block].alive;
        let mut visible: Vec<usize> =
            (0..self.memory.blocks.len()).filter(known).filter(alive).collect();
        let reach = |visible: &mut Vec<usize>, byte: Byte| {
            if let Byte::Pointer(Pointer { block: Some(block), .. }, _) = byte
                && alive(&(block as usize))
                && !visible.contains(&(block as usize))
            {
                visible.push(block as usize);
            }
        };
        for root in [result, self.kept].into_iter().flatten() {
            reach(&mut visible, root.byte(0));
        }
        let mut next = 0;
        while let Some(&block) = visible.get(next) {
            self.memory.contents(block).iter().for_each(|byte| reach(&mut visible, *byte));
            next += 1;
        }
        visible
    }

    fn break_captures(&mut self) -> Flow {
        self.captured = true;
        undefined_if(self.holds(Doubt::BrokenPromiseIsUndefined), "captures")
    }

    fn forbids(&self, tags: Tags, allows: impl Fn(Licence) -> bool) -> bool {
        let mut parameters = self.frames.iter().flat_map(|frame| &frame.parameters);
        parameters.any(|parameter| parameter.tag & tags != 0 && !allows(parameter.licence))
    }

    /// The pointer's address is computed with, or only tested for null.
    pub fn look_at(&mut self, pointer: Pointer, only_nullness: bool) -> Flow {
        let allows = |l: Licence| l.reveal_address || (only_nullness && l.test_for_null);
        match self.forbids(pointer.tags, allows) && self.holds(Doubt::LookingCaptures) {
            true => self.break_captures(),
            false => Ok(()),
        }
    }

    /// The pointer goes through `ptrtoint`, which unlike `ptrtoaddr` is said to capture provenance.
    pub fn expose(&mut self, pointer: Pointer) -> Flow {
        let allows = |licence: Licence| licence.after_call == Rights::ALL;
        match self.forbids(pointer.tags, allows) && self.holds(Doubt::CastingCaptures) {
            true => self.break_captures(),
            false => Ok(()),
        }
    }

    /// What the run does certainly depends on the addresses of these parameters.
    pub fn reveal(&mut self, tags: Tags) -> Flow {
        match self.forbids(tags, |licence| licence.reveal_address) {
            true => self.break_captures(),
            false => Ok(()),
        }
    }
}
