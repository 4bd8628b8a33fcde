//! Ways to make both sides of a pair smaller at once.
//!
//! Almost any change to one side makes a pair wrong, and so hides the fault that it had. These cuts
//! are made at twins: instructions that play the same part on each side.

use std::collections::{HashMap, HashSet, VecDeque};

use super::cuts::{has_plain_value, ids, is_statement, is_unused};
use super::draft::is_made_up;
use super::trace::is_branch;
use super::{Change, Cut, Stage, Trace, constant_of};
use crate::ir::{Access, Effect, Function, InstId, Instruction, Op, Operand, Type, ValueRef};
use crate::verify::Mismatch;

/// With more pairs of values than this, none is tried by guessing.
const MAX_GUESSES: usize = 10_000;

/// What two instructions may have in common, from the surest sign that they are twins.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Likeness {
    Name(String, Type),
    Computation(Op, Type, Vec<ValueRef>),
    /// An operation with an effect, which pairs up in order.
    Effect(Op),
}

struct Twins<'a> {
    traces: &'a [Trace<'a>; 2],
    /// A source's instruction and a target's, in the order of the target.
    pairs: Vec<[InstId; 2]>,
    /// By side, the instruction of the source that stands for another with the same value.
    leaders: [HashMap<InstId, InstId>; 2],
}

pub fn cuts_of_pair(traces: &[Trace; 2], kind: Mismatch, stage: Stage) -> Vec<Cut> {
    let twins = Twins::find(traces);
    let both = |changes: [Change; 2]| Cut::of(changes.map(|it| vec![it]));
    match stage {
        Stage::Path => twins.paths(),
        Stage::Ending => twins.endings(kind).into_iter().map(both).collect(),
        Stage::Instructions => {
            let in_source = unread_slots(traces[0].function).map(|it| Cut::of([it, Vec::new()]));
            let in_target = unread_slots(traces[1].function).map(|it| Cut::of([Vec::new(), it]));
            let in_both = twins.pairs.iter().filter_map(|&pair| twins.removal(pair));
            in_both.chain(in_source).chain(in_target).collect()
        }
        Stage::Guesses => twins.guesses(),
        Stage::Parameters => {
            let all = 0..traces[0].function.parameters.len() as u32;
            let unused = all.filter(|&at| traces.iter().all(|it| is_unused(it.function, at)));
            unused.map(|at| both([at, at].map(Change::DropParameter))).collect()
        }
        // The counterexample says nothing of other paths, and a promise may justify a right change.
        Stage::Branches | Stage::Operands | Stage::Annotations => Vec::new(),
    }
}

/// `opt` fills in and raises alignments.
fn unaligned(op: &Op) -> Op {
    match op {
        Op::Load(access) => Op::Load(Access { align: None, ..*access }),
        Op::Store(access) => Op::Store(Access { align: None, ..*access }),
        Op::Alloca { allocated, .. } => Op::Alloca { allocated: allocated.clone(), align: None },
        _ => op.clone(),
    }
}

fn is_effect(instruction: &Instruction) -> bool {
    instruction.ty == Type::Void || matches!(instruction.op, Op::Call(_))
}

/// For each `alloca` that is only written, what writes it. One side can do without these.
fn unread_slots(function: &Function) -> impl Iterator<Item = Vec<Change>> {
    let slots =
        ids(function).filter(|&id| matches!(function.instruction(id).op, Op::Alloca { .. }));
    slots.filter_map(|slot| {
        let is_slot = |operand: &Operand| operand.value == ValueRef::Instruction(slot);
        let users =
            ids(function).filter(|&id| function.instruction(id).operands.iter().any(is_slot));
        let removal = |id| {
            let Instruction { op, operands, .. } = function.instruction(id);
            let is_write = matches!(op, Op::Store(_)) && !is_slot(&operands[0]);
            (is_write || op.effect() == Effect::Lifetime && is_statement(function, id))
                .then_some(Change::Remove(id))
        };
        users.map(removal).collect()
    })
}

impl<'a> Twins<'a> {
    fn find(traces: &'a [Trace<'a>; 2]) -> Twins<'a> {
        let mut twins = Twins { traces, pairs: Vec::new(), leaders: Default::default() };
        let mut waiting: HashMap<Likeness, VecDeque<InstId>> = HashMap::new();
        let mut firsts = HashMap::new();
        for id in ids(traces[0].function) {
            // A target may use one result where the source computes it twice.
            let value = traces[0].value(&ValueRef::Instruction(id)).map(ToString::to_string);
            let op = &twins.instruction(0, id).op;
            if *op != Op::Phi && (op.is_pure() || value.is_some()) {
                let leader = *firsts.entry((twins.computation(0, id), value)).or_insert(id);
                twins.leaders[0].insert(id, leader);
            }
            for likeness in twins.likenesses(0, id) {
                waiting.entry(likeness).or_default().push_back(id);
            }
        }
        let mut taken = HashSet::new();
        for id in ids(traces[1].function) {
            let twin = twins.likenesses(1, id).iter().find_map(|likeness| {
                let queue = waiting.get_mut(likeness)?;
                std::iter::from_fn(|| queue.pop_front()).find(|&it| taken.insert(it))
            });
            if let Some(twin) = twin {
                twins.leaders[1].insert(id, twins.leader(twin));
                twins.pairs.push([twin, id]);
            }
        }
        twins
    }

    fn instruction(&self, side: usize, id: InstId) -> &'a Instruction {
        self.traces[side].function.instruction(id)
    }

    fn leader(&self, id: InstId) -> InstId {
        self.leaders[0].get(&id).copied().unwrap_or(id)
    }

    /// The operand as the source would name it. A target's value without a twin is like no other.
    fn in_source(&self, side: usize, operand: &Operand) -> ValueRef {
        let ValueRef::Instruction(id) = operand.value else { return operand.value.clone() };
        let alone = if side == 0 { id } else { InstId(u32::MAX) };
        ValueRef::Instruction(self.leaders[side].get(&id).copied().unwrap_or(alone))
    }

    fn computation(&self, side: usize, id: InstId) -> Likeness {
        let Instruction { op, ty, operands, .. } = self.instruction(side, id);
        let operands = operands.iter().map(|operand| self.in_source(side, operand));
        Likeness::Computation(unaligned(op), ty.clone(), operands.collect())
    }

    fn likenesses(&self, side: usize, id: InstId) -> Vec<Likeness> {
        let Instruction { name, op, ty, .. } = self.instruction(side, id);
        let name = name.as_ref().filter(|name| !is_made_up(name));
        let likenesses = [
            name.map(|name| Likeness::Name(name.to_string(), ty.clone())),
            Some(self.computation(side, id)),
            is_effect(self.instruction(side, id)).then(|| Likeness::Effect(unaligned(op))),
        ];
        likenesses.into_iter().flatten().collect()
    }

    /// Whether the counterexample shows two values to differ.
    fn differ(&self, values: [&ValueRef; 2]) -> bool {
        let constant = |side: usize| match values[side] {
            ValueRef::Constant(constant) => Some(constant.clone()),
            value => constant_of(&self.traces[side].value(value)?.value),
        };
        match [0, 1].map(|side| self.traces[side].value(values[side])) {
            [Some(old), Some(new)] => old != new,
            _ => constant(0).zip(constant(1)).is_some_and(|(old, new)| !old.is_same(&new)),
        }
    }

    /// Each two branches that are twins, and last all at once if each side has as many.
    fn paths(&self) -> Vec<Cut> {
        let jump = |side: usize, id| Some(Change::Jump(id, self.traces[side].exit(id)?));
        let all = [0, 1].map(|side| {
            let function = self.traces[side].function;
            let branches = ids(function).filter(|&id| is_branch(function, id));
            branches.filter_map(|id| jump(side, id)).collect::<Vec<_>>()
        });
        let both = |&[old, new]: &[InstId; 2]| Some([vec![jump(0, old)?], vec![jump(1, new)?]]);
        let mut changes: Vec<_> = self.pairs.iter().filter_map(both).collect();
        changes.extend((all[0].len() == all[1].len() && !all[0].is_empty()).then_some(all));
        changes.into_iter().map(Cut::of).collect()
    }

    /// Places where both sides may return, from the nearest to the fault.
    fn endings(&self, kind: Mismatch) -> Vec<[Change; 2]> {
        let values = self.pairs.iter().filter(|pair| self.are_values(**pair));
        if kind == Mismatch::UndefinedBehaviour {
            return values.map(|pair| pair.map(Change::Return)).collect();
        }
        // A difference is followed back from the effects, for as long as both sides do the same.
        let has_effect = |&&[old, _]: &&[InstId; 2]| is_effect(self.instruction(0, old));
        let mut users: Vec<[InstId; 2]> = self.pairs.iter().filter(has_effect).copied().collect();
        let (mut endings, mut seen) = (Vec::new(), HashSet::new());
        while let Some(user) = users.pop() {
            for operands in self.differing_operands(user) {
                let values = operands.map(|operand| operand.value.clone());
                if !seen.insert(values.clone()) {
                    continue;
                }
                endings.push([0, 1].map(|side| match values[side] {
                    ValueRef::Instruction(id) => Change::Return(id),
                    _ => Change::ReturnBefore(user[side], operands[side].clone()),
                }));
                if let [ValueRef::Instruction(old), ValueRef::Instruction(new)] = values {
                    users.push([old, new]);
                }
            }
        }
        endings.reverse();
        let differs = |pair: &&[InstId; 2]| self.differ(pair.map(ValueRef::Instruction).each_ref());
        endings.extend(values.filter(differs).map(|pair| pair.map(Change::Return)));
        endings
    }

    /// Two values that are proved equal can be a parameter. And if the rest is proved once two
    /// values that differ are a parameter, the fault lies in those.
    fn guesses(&self) -> Vec<Cut> {
        let [old, new] = self.traces.each_ref().map(|trace| {
            let has_value = |&id: &InstId| trace.value(&ValueRef::Instruction(id)).is_some();
            let plain = ids(trace.function).filter(|&id| has_plain_value(trace.function, id));
            plain.filter(has_value).collect::<Vec<_>>()
        });
        if old.len() * new.len() > MAX_GUESSES {
            return Vec::new();
        }
        let pairs = new.iter().flat_map(|&new| old.iter().map(move |&old| [old, new]));
        let alike =
            pairs.filter(|&[old, new]| self.instruction(0, old).ty == self.instruction(1, new).ty);
        let (differing, equal): (Vec<_>, Vec<_>) =
            alike.partition(|pair| self.differ(pair.map(ValueRef::Instruction).each_ref()));
        let endings = differing.into_iter().map(|pair| Cut {
            premise: Some(pair.map(|id| Change::Parameter(vec![id]))),
            ..Cut::of(pair.map(|id| vec![Change::Return(id)]))
        });
        let removal = |pair: [InstId; 2]| {
            Some(Cut { premise: Some(pair.map(Change::Return)), ..self.removal(pair)? })
        };
        equal.into_iter().rev().filter_map(removal).chain(endings).collect()
    }

    fn differing_operands(&self, user: [InstId; 2]) -> Vec<[&'a Operand; 2]> {
        let [old, new] = [0, 1].map(|side| self.instruction(side, user[side]));
        let differing = |others: Vec<&'a Operand>| {
            let pairs = old.operands.iter().zip(others).map(|(old, new)| [old, new]);
            let differs =
                |[a, b]: &[&Operand; 2]| a.ty == b.ty && self.differ([&a.value, &b.value]);
            pairs.filter(differs).collect::<Vec<_>>()
        };
        let straight = (unaligned(&old.op) == unaligned(&new.op))
            .then(|| differing(new.operands.iter().collect()));
        let swapped = (old.op.swapped().as_ref() == Some(&new.op) && old.operands.len() == 2)
            .then(|| differing(new.operands.iter().rev().collect()));
        let fewest = straight.into_iter().chain(swapped).min_by_key(Vec::len).unwrap_or_default();
        // Where more than one differs, a right rewrite may have changed them together.
        let is_meant = fewest.len() == 1 && old.op != Op::Phi && old.op.effect() != Effect::Control;
        if is_meant || matches!(old.op, Op::Ret | Op::Call(_)) { fewest } else { Vec::new() }
    }

    fn are_values(&self, pair: [InstId; 2]) -> bool {
        [0, 1].iter().all(|&side| has_plain_value(self.traces[side].function, pair[side]))
    }

    /// Takes twins out, unless a right change elsewhere is likely to rest on them.
    fn removal(&self, pair @ [old, new]: [InstId; 2]) -> Option<Cut> {
        let source = self.traces[0].function;
        if is_statement(source, old) {
            let reads = |it: &Instruction| it.ty != Type::Void && it.op.touches_memory();
            let may_be_read = source.instructions[old.0 as usize..].iter().any(reads);
            let changes = pair.map(|id| vec![Change::Remove(id)]);
            return (!may_be_read).then(|| Cut::of(changes));
        }
        // A new pointer could be equal to any other.
        let accesses = source.instructions.iter().filter(|it| it.op.touches_memory());
        let may_alias = matches!(source.instruction(old).ty, Type::Ptr(_)) && accesses.count() > 1;
        let values = pair.map(ValueRef::Instruction);
        if !self.are_values(pair) || may_alias || self.differ(values.each_ref()) {
            return None;
        }
        // The twins of its equals have a cut of their own, and are left out of this one.
        let is_paired = |id| self.pairs.iter().any(|pair| pair[0] == id);
        let is_equal = |&id: &InstId| id != old && self.leader(id) == self.leader(old);
        let equals = ids(source).filter(is_equal).filter(|&id| !is_paired(id));
        let value = self.traces[0].value(&values[0]).map(|it| it.value.clone());
        let changes = [[old].into_iter().chain(equals).collect(), vec![new]];
        Some(Cut {
            values: vec![value],
            ..Cut::of(changes.map(|ids| vec![Change::Parameter(ids)]))
        })
    }
}
