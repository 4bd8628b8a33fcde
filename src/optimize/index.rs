//! A trie of the rules' keys. A look-up walks only the branches that the code has, so rules that
//! cannot match cost nothing.

use smallvec::SmallVec;

use super::RuleId;
use super::key::Key;
use super::lanes::uneven_lanes;
use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Op, Type};

#[derive(Default)]
struct State {
    /// The rules whose keys end here.
    rules: SmallVec<[RuleId; 2]>,
    /// In the order of the keys.
    next: SmallVec<[(Key, u32); 2]>,
}

pub struct RuleIndex {
    states: Vec<State>,
}

impl Default for RuleIndex {
    fn default() -> RuleIndex {
        RuleIndex { states: vec![State::default()] }
    }
}

pub type Candidates = SmallVec<[RuleId; 32]>;

struct Walk<'a> {
    states: &'a [State],
    graph: &'a Graph<'a>,
    /// The values still to be read, the next one last.
    pending: SmallVec<[ValueId; 16]>,
    read: SmallVec<[ValueId; 16]>,
    found: Candidates,
}

impl RuleIndex {
    pub fn insert(&mut self, id: RuleId, keys: impl IntoIterator<Item = Key>) {
        let mut state = 0;
        for key in keys {
            let fresh = self.states.len();
            let next = &mut self.states[state].next;
            state = match next.binary_search_by_key(&key, |&(key, _)| key) {
                Ok(position) => next[position].1 as usize,
                Err(position) => {
                    next.insert(position, (key, fresh as u32));
                    self.states.push(State::default());
                    fresh
                }
            };
        }
        self.states[state].rules.push(id);
    }

    /// The rules that may match at `root`, in order.
    pub fn candidates(&self, graph: &Graph, root: ValueId) -> Candidates {
        let (pending, read, found) =
            (SmallVec::from_slice(&[root]), SmallVec::new(), SmallVec::new());
        let mut walk = Walk { states: &self.states, graph, pending, read, found };
        walk.from(0);
        walk.found.sort_unstable();
        walk.found.dedup();
        walk.found
    }
}

impl Walk<'_> {
    /// Leaves `pending` and `read` as they were.
    fn from(&mut self, state: u32) {
        let state = &self.states[state as usize];
        let Some(value) = self.pending.pop() else {
            self.found.extend_from_slice(&state.rules);
            return;
        };
        self.read.push(value);
        let (leaves, operations) =
            state.next.split_at(state.next.partition_point(|&(key, _)| key < Key::FIRST_OPERATION));
        for &(key, next) in leaves {
            if self.is_leaf(value, key) {
                self.from(next);
            }
        }
        if !operations.is_empty() && self.graph[value].op().is_some() {
            self.enter(value, operations);
        }
        self.read.pop();
        self.pending.push(value);
    }

    fn is_leaf(&self, value: ValueId, key: Key) -> bool {
        let ty = &self.graph[value].ty;
        match key {
            Key::ANYTHING => return true,
            Key::INTEGER => return matches!(ty.scalar(), Type::Int(_)),
            Key::BOOLEAN => return matches!(ty.scalar(), Type::Int(1)),
            Key::FLOAT => return matches!(ty.scalar(), Type::Float(_)),
            Key::POINTER => return matches!(ty.scalar(), Type::Ptr(_)),
            Key::VECTOR => return ty.lanes().is_some(),
            Key::UNDEFINED => {
                return matches!(
                    self.graph[value].constant(),
                    Some(Constant::Undef | Constant::Poison)
                );
            }
            _ => {}
        }
        if key >= Key::FIRST_REPEAT {
            return self.read[key.detail() as usize] == value;
        }
        match (self.graph.number(value), ty.scalar()) {
            (Some(bits), &Type::Int(width)) if key != Key::NUMBER => {
                let compared = 0xff >> (8 - width.min(8));
                bits.resize(8).to_u64() == Some((key.detail() & compared).into())
            }
            (number, _) => number.is_some() || uneven_lanes(self.graph, value).is_some(),
        }
    }

    fn enter(&mut self, value: ValueId, operations: &[(Key, u32)]) {
        let find = |op: &Op, operands| {
            let found =
                operations.binary_search_by_key(&Key::operation(op, operands), |&(key, _)| key);
            found.ok().map(|position| operations[position].1)
        };
        if self.graph[value].op() == Some(&Op::Phi) {
            return find(&Op::Phi, 0).into_iter().for_each(|next| self.from(next));
        }
        for &reading in self.graph.readings(value) {
            let Some(view) = self.graph.view(value, reading) else { continue };
            if let Some(next) = find(&view.op, view.operands.len()) {
                let rest = self.pending.len();
                self.pending.extend(view.operands.into_iter().rev());
                self.from(next);
                self.pending.truncate(rest);
            }
        }
    }
}
