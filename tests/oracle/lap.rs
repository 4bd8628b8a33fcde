//! Branches between labelled blocks, and runs that never end.
//!
//! A run that comes back to an earlier state can go round for ever. The state is saved after 1, 2,
//! 4, ... laps and compared after each, which is Brent's way to find a cycle.

use super::attribute::Attribute;
use super::graph::{Graph, Labels};
use super::machine::{Flow, Machine, Stop, defined_bit, evaluate, undefined_if};
use super::program::*;
use super::value::*;

/// Enough to see an `i8` come round, after a start of up to twice that length.
const MOST_LAPS: usize = 800;

#[derive(Default)]
pub struct Laps {
    block: Label,
    count: usize,
    saved: Option<Saved>,
    /// The blocks that were entered since then.
    visited: Labels,
}

struct Saved {
    block: Label,
    values: Vec<Value>,
    memory: Memory,
    rest: Rest,
    events: usize,
    looks_at_history: usize,
    frozen: usize,
}

/// The kept pointer, the expired tags, the number of accesses, and two flags.
type Rest = (Option<Value>, [Tags; 2], usize, [bool; 2]);

impl Machine<'_> {
    /// Takes the branch at this position, sets the phis that it leads to, and gives their position.
    pub fn branch(
        &mut self,
        body: &Body,
        position: usize,
        values: &mut [Value],
        laps: &mut Laps,
    ) -> Flow<usize> {
        let Op::Branch { condition, to, .. } = &body.steps[position].op else { unreachable!() };
        let holds = condition.map_or(Ok(true), |c| defined_bit(evaluate(c, values), "branch"))?;
        let label = *to.get(usize::from(!holds)).ok_or(Stop::Undefined("unreachable"))?;
        let is_start = |step: &Step| matches!(step.op, Op::Label(other) if other == label);
        let start = body.steps.iter().position(is_start).unwrap();
        // All phis of a block read before any of them writes.
        let merged = body.steps[start + 1..].iter().map_while(|step| {
            let Op::Merge(incoming) = &step.op else { return None };
            let (value, _) = incoming.iter().find(|(_, from)| *from == laps.block).unwrap();
            Some((step.name, evaluate(*value, values)))
        });
        for (name, value) in merged.collect::<Vec<_>>() {
            values[name] = value;
        }
        laps.block = label;
        laps.visited |= 1 << label;
        if start < position {
            self.finish_lap(body, values, laps)?;
        }
        Ok(start + 1)
    }

    fn finish_lap(&mut self, body: &Body, values: &mut [Value], laps: &mut Laps) -> Flow {
        self.forget_ended_calls(values);
        let flags = [self.captured, self.frames[0].wrote_inaccessible];
        let rest = (self.kept, [self.unreadable, self.unwritable], self.accesses.len(), flags);
        if let Some(saved) = &laps.saved
            && (saved.block, &saved.values[..], saved.rest) == (laps.block, values, rest)
            && saved.memory == self.memory
            // Further events change nothing if no callee looks at them.
            && (saved.events == self.events.len()
                || saved.looks_at_history == self.looks_at_history)
        {
            // Other choices in later rounds would give other events.
            self.approximate |=
                saved.events < self.events.len() && saved.frozen < self.chosen.bytes.len();
            return self.go_round_for_ever(body, laps.visited, self.events.len() - saved.events);
        }
        laps.count += 1;
        if laps.count.is_power_of_two() {
            laps.visited = 0;
            laps.saved = Some(Saved {
                block: laps.block,
                values: values.to_vec(),
                memory: self.memory.clone(),
                rest,
                events: self.events.len(),
                looks_at_history: self.looks_at_history,
                frozen: self.chosen.bytes.len(),
            });
        }
        if laps.count < MOST_LAPS { Ok(()) } else { Err(Stop::Unfinished) }
    }

    /// Only an event is progress: a plain store does not "interact with the environment".
    fn go_round_for_ever(&mut self, body: &Body, cycle: Labels, events: usize) -> Flow {
        if events == 0 {
            let promised = &self.module.signature.attributes.function;
            undefined_if(promised.contains(&Attribute::MustProgress), "mustprogress")?;
            // A marked loop "is required to terminate", so it may not stay in an inner one either.
            let stuck = Graph::new(body).marked_loops().any(|blocks| cycle & !blocks == 0);
            undefined_if(stuck, "mustprogress")?;
        }
        self.period = Some(events);
        Err(Stop::Hangs)
    }

    /// Frees the tags of ended calls, but for those that mark a pointer as expired.
    fn forget_ended_calls(&mut self, values: &mut [Value]) {
        let own = self.frames[0].parameters.iter().fold(0, |tags, p| tags | p.tag);
        self.merge_accesses(own);
        if self.used_tags == own {
            return;
        }
        let (meaningful, mut held) = (own | self.unwritable, own);
        let mut trim = |pointer: &mut Pointer| {
            pointer.tags &= meaningful;
            held |= pointer.tags;
        };
        for value in values.iter_mut().chain(&mut self.kept) {
            match value {
                Value::Pointer(pointer) => trim(pointer),
                Value::Int { reveals, .. } => *reveals &= own,
                _ => {}
            }
        }
        for byte in &mut self.memory.bytes {
            if let Byte::Pointer(pointer, _) = byte {
                trim(pointer);
            }
        }
        self.used_tags = held;
        self.unreadable &= held;
        self.unwritable &= held;
    }
}
