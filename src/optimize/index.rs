//! A trie of the rules' sources in preorder. A look-up walks only the branches that the code has,
//! so rules that cannot match cost nothing.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::RuleId;
use super::lanes::is_number;
use super::pattern::{Pattern, Place};
use crate::analysis::{Graph, ValueId};
use crate::ir::{CastOp, Op, Type};
use crate::rule::{NodeKind, Rule};

/// How many instructions of a source the trie tells apart. Each may double the paths of a look-up.
const MAX_INSTRUCTIONS: usize = 6;

#[derive(Default)]
struct State {
    /// The rules whose source ends here.
    rules: Vec<RuleId>,
    anything: Option<usize>,
    number: Option<usize>,
    /// By the low bits of the literal, which are the same at every type that is wide enough.
    literals: FxHashMap<u8, usize>,
    /// By the operation and its number of operands.
    operations: FxHashMap<(Op, usize), usize>,
}

pub struct RuleIndex {
    states: Vec<State>,
}

impl Default for RuleIndex {
    fn default() -> RuleIndex {
        RuleIndex { states: vec![State::default()] }
    }
}

fn key(op: &Op, operands: usize) -> (Op, usize) {
    (if matches!(op, Op::Gep(_)) { Op::Gep(Type::Void) } else { op.clone() }, operands)
}

impl RuleIndex {
    pub fn insert(&mut self, id: RuleId, rule: &Rule, pattern: &Pattern) {
        // For each step, whether the trie looks at its operands.
        let mut entered = vec![false; pattern.steps.len()];
        let (mut state, mut instructions) = (0, 0);
        for (position, step) in pattern.steps.iter().enumerate() {
            match step.place {
                Place::Root => {}
                Place::Operand { step, .. } if entered[step] => {}
                _ => continue,
            }
            let fresh = self.states.len();
            let from = &mut self.states[state];
            state = *match &rule[step.node].kind {
                kind if rule.lanes.is_any() && is_number(kind)
                    || rule.entries(step.node).is_some() =>
                {
                    from.anything.get_or_insert(fresh)
                }
                NodeKind::Instruction(template)
                    if pattern.step_of(step.node) == Some(position)
                        && instructions < MAX_INSTRUCTIONS
                        && !matches!(
                            template.op,
                            Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)
                        ) =>
                {
                    (entered[position], instructions) = (true, instructions + 1);
                    from.operations
                        .entry(key(&template.op, template.operands.len()))
                        .or_insert(fresh)
                }
                NodeKind::Integer { value, .. } => match value.to_i128() {
                    Some(value) => from.literals.entry(value as u8).or_insert(fresh),
                    None => from.number.get_or_insert(fresh),
                },
                NodeKind::Symbol | NodeKind::Float(_) | NodeKind::Function(..) => {
                    from.number.get_or_insert(fresh)
                }
                _ => from.anything.get_or_insert(fresh),
            };
            if state == fresh {
                self.states.push(State::default());
            }
        }
        self.states[state].rules.push(id);
    }

    /// The rules that may match at `root`, in order.
    pub fn candidates(&self, graph: &Graph, root: ValueId) -> SmallVec<[RuleId; 16]> {
        let mut found = SmallVec::new();
        self.walk(graph, 0, &mut SmallVec::from_slice(&[root]), &mut found);
        found.sort_unstable();
        found.dedup();
        found
    }

    /// `pending` holds the values still to be read, the next one last, and is left as it was.
    fn walk(
        &self,
        graph: &Graph,
        state: usize,
        pending: &mut SmallVec<[ValueId; 16]>,
        found: &mut SmallVec<[RuleId; 16]>,
    ) {
        let state = &self.states[state];
        let Some(value) = pending.pop() else {
            found.extend_from_slice(&state.rules);
            return;
        };
        if let Some(next) = state.anything {
            self.walk(graph, next, pending, found);
        }
        if let Some(bits) = graph.number(value) {
            if let Some(next) = state.number {
                self.walk(graph, next, pending, found);
            }
            if bits.width() >= 8 && matches!(graph[value].ty.scalar(), Type::Int(_)) {
                let low = bits.resize(8).to_u64().unwrap_or_default() as u8;
                state
                    .literals
                    .get(&low)
                    .into_iter()
                    .for_each(|&next| self.walk(graph, next, pending, found));
            } else {
                state.literals.values().for_each(|&next| self.walk(graph, next, pending, found));
            }
        }
        if !state.operations.is_empty() {
            for view in
                graph.readings(value).iter().filter_map(|&reading| graph.view(value, reading))
            {
                if let Some(&next) = state.operations.get(&key(&view.op, view.operands.len())) {
                    let rest = pending.len();
                    pending.extend(view.operands.into_iter().rev());
                    self.walk(graph, next, pending, found);
                    pending.truncate(rest);
                }
            }
        }
        pending.push(value);
    }
}
