//! A rule's source as a list of steps, each of which pairs one node with one value.

use super::effect_pattern::{Sequence, is_nothing};
use crate::ir::{CallSite, CastOp, Diagnostic, Effect, Op};
use crate::rule::{NodeId, NodeKind, Rule, Sites};

/// The most nodes of a rule that is run. It bounds every recursion over a rule.
const MAX_NODES: usize = 500;

/// Where a step gets its value.
#[derive(Debug)]
pub enum Place {
    Root,
    Operand {
        step: usize,
        position: usize,
    },
    /// An instruction beside the root's operands. It is sought among the users of the value of the
    /// step `anchor`, and theirs, which `path` lists up to the instruction itself.
    Context {
        anchor: usize,
        path: Vec<NodeId>,
    },
    /// A memory access or a call that the root does not use. It is sought among the latest ones.
    Earlier,
}

#[derive(Debug)]
pub struct Step {
    pub node: NodeId,
    pub place: Place,
    /// An operand that stays a scalar when its instruction works on vectors.
    pub immediate: bool,
    /// A constant here may have poison lanes, since nothing needs its user as it is.
    pub may_have_poison: bool,
}

#[derive(Debug)]
pub struct Pattern {
    /// The root's tree in preorder, and then that of each context. The operands of a node follow
    /// only its first step.
    pub steps: Vec<Step>,
    /// For each node, its first step.
    first: Vec<Option<usize>>,
    /// The rule is about scalars, and holds for each lane of vectors alike.
    pub liftable: bool,
    /// For each node of a rule with a `phi`, where it is read.
    pub sites: Vec<Sites>,
    pub sequence: Sequence,
}

impl Pattern {
    pub fn new(rule: &Rule) -> Result<Pattern, Diagnostic> {
        if rule.nodes.len() > MAX_NODES {
            return Err(Diagnostic::new(rule.span, format!("it has more than {MAX_NODES} parts")));
        }
        if let Some(obstacle) = rule.obstacle().or_else(|| unrunnable_part(rule)) {
            return Err(obstacle);
        }
        let mut pattern = Pattern {
            steps: Vec::new(),
            first: vec![None; rule.nodes.len()],
            liftable: rule.is_lane_wise(),
            sites: if rule.edge.is_some() { rule.sites() } else { Vec::new() },
            sequence: Sequence::new(rule)?,
        };
        pattern.add(rule, rule.source.root, Place::Root, false);
        for node in pattern.sequence.source.clone().into_iter().rev() {
            if pattern.step_of(node).is_none() {
                pattern.add(rule, node, Place::Earlier, false);
            }
        }

        let is_context = |&node: &NodeId| rule[node].kind.is_code() && !rule.is_constant(node);
        let contexts: Vec<NodeId> =
            rule.source.statements.iter().copied().filter(is_context).collect();
        while let Some(&open) = contexts.iter().find(|&&node| pattern.step_of(node).is_none()) {
            let mut unplaced =
                contexts.iter().rev().filter(|&&node| pattern.step_of(node).is_none());
            let found = unplaced.find_map(|&node| Some((node, pattern.anchor(rule, node)?)));
            let Some((node, (anchor, path))) = found else {
                let message = "this shares no value with the result, so it cannot be found";
                return Err(Diagnostic::new(rule[open].span, message));
            };
            if path.iter().any(|&node| rule.entries(node).is_some()) {
                let message = "this can be found only through a `phi` that the result does not use";
                return Err(Diagnostic::new(rule[node].span, message));
            }
            pattern.add(rule, node, Place::Context { anchor, path }, false);
        }
        if rule.lanes.poison {
            pattern.allow_poison(&rule.taken_as_they_are());
        }
        Ok(pattern)
    }

    fn allow_poison(&mut self, is_needed: &[bool]) {
        for position in 0..self.steps.len() {
            if let Place::Operand { step: user, .. } = self.steps[position].place {
                self.steps[position].may_have_poison = !is_needed[self.steps[user].node.index()];
            }
        }
    }

    pub fn step_of(&self, node: NodeId) -> Option<usize> {
        self.first[node.index()]
    }

    /// Whether the root is this kind of operation.
    pub fn may_start_at(&self, rule: &Rule, op: &Op) -> bool {
        match &rule[self.steps[0].node].kind {
            _ if rule.entries(self.steps[0].node).is_some() => *op == Op::Phi,
            NodeKind::Instruction(root) => {
                same_operation(&root.op, op) || op.swapped().as_ref() == Some(&root.op)
            }
            _ => *op == Op::ShuffleVector,
        }
    }

    fn add(&mut self, rule: &Rule, node: NodeId, place: Place, immediate: bool) {
        let (node, step) = (rule.unaliased(node), self.steps.len());
        self.steps.push(Step { node, place, immediate, may_have_poison: false });
        if *self.first[node.index()].get_or_insert(step) != step {
            return;
        }
        let kind = &rule[node].kind;
        let operands = kind.matched_operands().iter().enumerate();
        for (position, &operand) in operands.filter(|&(_, &operand)| rule.edge != Some(operand)) {
            self.add(rule, operand, Place::Operand { step, position }, kind.is_immediate(position));
        }
    }

    /// The nearest value below `top` that has a step, and the nodes from there up to `top`.
    fn anchor(&self, rule: &Rule, top: NodeId) -> Option<(usize, Vec<NodeId>)> {
        let mut seen = vec![false; rule.nodes.len()];
        let mut paths = std::collections::VecDeque::from([vec![top]]);
        while let Some(path) = paths.pop_front() {
            let NodeKind::Instruction(template) = &rule[path[0]].kind else { continue };
            for operand in template.operands.iter().map(|&operand| rule.unaliased(operand)) {
                if rule.is_constant(operand) || std::mem::replace(&mut seen[operand.index()], true)
                {
                    continue;
                }
                match self.step_of(operand) {
                    Some(step) => return Some((step, path)),
                    None => paths.push_back([&[operand], &path[..]].concat()),
                }
            }
        }
        None
    }
}

/// Whether a real operation is the template's, apart from the type that `getelementptr` steps
/// over and the alignment of an access.
pub fn same_operation(template: &Op, real: &Op) -> bool {
    match (template, real) {
        (Op::Gep(_), Op::Gep(_))
        | (Op::Load(_), Op::Load(_))
        | (Op::Store(_), Op::Store(_))
        | (Op::Cast(CastOp::ZExtOrTrunc), Op::Cast(CastOp::ZExt | CastOp::Trunc))
        | (Op::Cast(CastOp::SExtOrTrunc), Op::Cast(CastOp::SExt | CastOp::Trunc)) => true,
        _ => template == real,
    }
}

fn unrunnable_part(rule: &Rule) -> Option<Diagnostic> {
    let is_literal = |&member: &NodeId| {
        let kind = &rule[rule.unaliased(member)].kind;
        !matches!(kind, NodeKind::Input | NodeKind::Instruction(_) | NodeKind::Splat(_))
    };
    rule.node_ids().find_map(|id| {
        let node = &rule[id];
        let message = match &node.kind {
            NodeKind::Instruction(template)
                if template.op.effect() == Effect::Assumption
                    && !(is_nothing(rule, id) && rule.target.statements.contains(&id)) =>
            {
                "the optimizer does not match or make assumptions"
            }
            NodeKind::Instruction(template)
                if template.call.as_deref().is_some_and(has_attributes) =>
            {
                "the optimizer does not match or make attributes"
            }
            NodeKind::Members(members) if !members.iter().all(is_literal) => {
                "the members of this literal are not all constants"
            }
            _ => return None,
        };
        Some(Diagnostic::new(node.span, message))
    })
}

fn has_attributes(call: &CallSite) -> bool {
    let attributes = &call.attributes;
    let mut sets = attributes.parameters.iter().chain([&attributes.result, &attributes.function]);
    !call.bundles.is_empty() || sets.any(|set| !set.0.is_empty())
}
