//! Pairs the nodes of a rule's source with the values of a function, in every way that fits.

use num_traits::ToPrimitive;
use smallvec::{SmallVec, smallvec};

use super::effect_match::RecentEffects;
use super::lanes::{has_poison_lane, is_number, uneven_lanes};
use super::outcome::Miss;
use super::pattern::{Pattern, Place, same_operation};
use crate::analysis::{Graph, Reading, ValueId};
use crate::ir::{Bits, Constant, Lanes, Op, Type};
use crate::rule::{NodeId, NodeKind, Rule, Typing};

/// How many pairings one rule may try at one root.
const MAX_PAIRINGS: u32 = 4096;
/// How many users of a value are searched for a context.
pub const MAX_USERS: usize = 128;
/// How many of those are tried, so that a value with many like users costs no more than others.
const MAX_CONTEXTS: usize = 8;

/// The value of one step.
#[derive(Clone)]
pub struct Bound {
    pub value: ValueId,
    pub reading: Reading,
    operands: SmallVec<[ValueId; 3]>,
}

pub struct Match<'a> {
    pub graph: &'a Graph<'a>,
    pub rule: &'a Rule,
    pub pattern: &'a Pattern,
    pub root: ValueId,
    pub recent: &'a RecentEffects,
    /// One for each step so far.
    bound: SmallVec<[Bound; 8]>,
    pairings: u32,
    miss: Miss,
}

/// The types at which a rule matched.
pub struct Instance {
    pub typing: Typing,
    /// The lanes over which a rule about scalars is lifted.
    lift: Option<Lanes>,
}

impl<'a> Match<'a> {
    /// The first result of `accept` for a complete match, or else how close any match came.
    pub fn find<T>(
        (graph, recent): (&'a Graph<'a>, &'a RecentEffects),
        rule: &'a Rule,
        pattern: &'a Pattern,
        root: ValueId,
        accept: &mut dyn FnMut(&Match) -> Result<T, Miss>,
    ) -> Result<T, Miss> {
        let (bound, miss) = (SmallVec::new(), Miss::Shape(0, rule[rule.source.root].span));
        let mut search = Match { graph, rule, pattern, root, recent, bound, pairings: 0, miss };
        search.extend(accept).ok_or(search.miss)
    }

    pub fn bound(&self, node: NodeId) -> Option<&Bound> {
        Some(&self.bound[self.pattern.step_of(self.rule.unaliased(node))?])
    }

    pub fn value(&self, node: NodeId) -> Option<ValueId> {
        self.bound(node).map(|bound| bound.value)
    }

    /// Each mention of a node in the source, with its value.
    pub fn pairs(&self) -> impl Iterator<Item = (NodeId, ValueId)> {
        self.pattern.steps.iter().zip(&self.bound).map(|(step, bound)| (step.node, bound.value))
    }

    fn extend<T>(&mut self, accept: &mut dyn FnMut(&Match) -> Result<T, Miss>) -> Option<T> {
        let position = self.bound.len();
        let Some(step) = self.pattern.steps.get(position) else {
            return accept(self).map_err(|miss| self.miss = self.miss.max(miss)).ok();
        };
        self.miss = self.miss.max(Miss::Shape(position, self.rule[step.node].span));
        let candidates = match &step.place {
            Place::Root => smallvec![self.root],
            Place::Operand { step, position } => smallvec![self.bound[*step].operands[*position]],
            Place::Context { anchor, path } => self.contexts(self.bound[*anchor].value, path),
            Place::Earlier => self.earlier_effects(step.node),
        };
        for value in candidates {
            let has_operands = self.pattern.step_of(step.node) == Some(position)
                && matches!(self.rule[step.node].kind, NodeKind::Instruction(_));
            let readings =
                if has_operands { self.graph.readings(value) } else { &[Reading::AsWritten] };
            for &reading in readings {
                self.pairings += 1;
                if self.pairings > MAX_PAIRINGS {
                    return None;
                }
                if let Some(operands) = self.pair(position, value, reading) {
                    self.bound.push(Bound { value, reading, operands });
                    if let Some(found) = self.extend(accept) {
                        return Some(found);
                    }
                    self.bound.pop();
                }
            }
        }
        None
    }

    /// The instructions that dominate the root and are built on `anchor`, the outermost first.
    fn contexts(&self, anchor: ValueId, path: &[NodeId]) -> SmallVec<[ValueId; 4]> {
        let graph = self.graph;
        let mut found = smallvec![anchor];
        for &node in path {
            let NodeKind::Instruction(template) = &self.rule[node].kind else { continue };
            let other = template.op.swapped();
            let fits = |op: &Op| same_operation(&template.op, op) || other.as_ref() == Some(op);
            let users = found.iter().flat_map(|&value| &graph[value].users).take(MAX_USERS);
            found = (users.map(|used| used.user))
                .filter(|&user| {
                    graph[user].op().is_some_and(fits) && graph.dominates(user, self.root)
                })
                .collect::<SmallVec<[ValueId; 4]>>();
            found.sort_by_key(|&user| graph.visit_time(user));
            found.dedup();
        }
        found.truncate(MAX_CONTEXTS);
        found
    }

    /// The latest effects that have the operands which the node is known to have, the nearest first.
    fn earlier_effects(&self, node: NodeId) -> SmallVec<[ValueId; 4]> {
        let wanted = self.rule[node].kind.operands().iter().map(|&operand| {
            let step = self.pattern.step_of(self.rule.unaliased(operand))?;
            self.bound
                .get(step)
                .map(|bound| bound.value)
                .filter(|_| !self.rule.is_constant(operand))
        });
        let wanted: SmallVec<[Option<ValueId>; 4]> = wanted.collect();
        let fits = |&id: &ValueId| {
            let operands = &self.graph[id].operands;
            operands.len() == wanted.len()
                && operands
                    .iter()
                    .zip(&wanted)
                    .all(|(&real, wanted)| wanted.is_none_or(|it| it == real))
        };
        self.recent.oldest_first(self.graph).rev().filter(fits).collect()
    }

    /// If the value, read this way, can be that of the step: the values of the node's operands.
    fn pair(&self, step: usize, id: ValueId, reading: Reading) -> Option<SmallVec<[ValueId; 3]>> {
        let (graph, node, value) = (self.graph, self.pattern.steps[step].node, &self.graph[id]);
        let first = self.pattern.step_of(node).filter(|&first| first != step);
        let fits = match (&self.rule[node].kind, first.map(|first| self.bound[first].value)) {
            (_, None) if self.rule.entries(node).is_some() => return self.pair_phi(id, reading),
            (NodeKind::Instruction(template), None) => {
                let view =
                    value.flags.contains(template.flags).then(|| graph.view(id, reading))??;
                let fits = same_operation(&template.op, &view.op)
                    && template.operands.len() == view.operands.len();
                return fits.then_some(view.operands);
            }
            // The lanes are compared once the types are known.
            (kind, _)
                if self.rule.lanes.is_any()
                    && is_number(kind)
                    && uneven_lanes(graph, id).is_some() =>
            {
                self.pattern.steps[step].may_have_poison || !has_poison_lane(graph, id)
            }
            (kind, Some(earlier)) if is_number(kind) && uneven_lanes(graph, earlier).is_some() => {
                graph.number(id).is_some()
            }
            (_, Some(earlier)) => {
                earlier == id
                    || self.rule.is_constant(node)
                        && graph
                            .number_value(id)
                            .is_some_and(|n| graph.number_value(earlier) == Some(n))
            }
            (NodeKind::Splat(_), _) => return Some(smallvec![graph.splat_lane(id)?]),
            (NodeKind::Members(members), _) => {
                return match (value.constant()?, value.operands.len()) {
                    (Constant::Splat(_), _) => Some(smallvec![value.operands[0]; members.len()]),
                    (_, count) => (count == members.len()).then(|| value.operands.clone()),
                };
            }
            (NodeKind::Input, _) => true,
            (NodeKind::Undef, _) => value.constant() == Some(&Constant::Undef),
            (NodeKind::Poison, _) => value.constant() == Some(&Constant::Poison),
            (NodeKind::Zero, _) => {
                value.constant() == Some(&Constant::Zero)
                    || graph.number(id).is_some_and(Bits::is_zero)
            }
            // Only a quick refusal: once the types are known, every number is evaluated.
            (NodeKind::Integer { value: literal, .. }, _) => {
                let bits = graph.number(id)?;
                match (literal.to_i128(), value.ty.scalar()) {
                    (Some(literal), Type::Int(width)) => *bits == Bits::from_i128(*width, literal),
                    _ => true,
                }
            }
            _ => graph.number(id).is_some(),
        };
        fits.then(SmallVec::new)
    }

    /// The assignment to the rule's variables, if the rule is about the matched types.
    pub fn instance(&self) -> Option<Instance> {
        let root = &self.graph[self.root].ty;
        let lift = root.member(0).unwrap_or(root).lanes().filter(|_| self.pattern.liftable);
        let mut instance = Instance { typing: Typing::default(), lift };
        for (position, (step, bound)) in self.pattern.steps.iter().zip(&self.bound).enumerate() {
            let (node, value) = (&self.rule[step.node], &self.graph[bound.value]);
            let lift = lift.filter(|_| !step.immediate);
            unify(&node.ty, &value.ty, lift, &mut instance.typing)?;
            if let (NodeKind::Instruction(template), Some(Op::Gep(real))) = (&node.kind, value.op())
                && let Op::Gep(element) = &template.op
                && self.pattern.step_of(step.node) == Some(position)
            {
                let real = if bound.reading == Reading::Bytes { &Type::Int(8) } else { real };
                unify(element, real, None, &mut instance.typing)?;
            }
        }
        self.rule.types.complete(&mut instance.typing);
        self.rule.types.admits(&instance.typing).then_some(instance)
    }

    /// A proof lets the source make its choices to suit the target. That is right only if nothing
    /// else sees them, and if they are made anew each time that the root runs. `reused` marks the
    /// nodes whose choices the proof shares.
    pub fn check_choices(&self, reused: &[bool]) -> Result<(), Miss> {
        let (graph, rule) = (self.graph, self.rule);
        let mut chosen = vec![false; rule.nodes.len()];
        for node in
            rule.node_ids().filter(|&node| rule[node].kind.is_code() && !reused[node.index()])
        {
            let Some(id) = self.value(node) else { continue };
            let mut operands = rule[node].kind.matched_operands().iter();
            // An effect is either kept as it is or gone.
            chosen[node.index()] = graph[id]
                .op()
                .is_some_and(|op| !op.touches_memory() && op.chooses(graph[id].flags))
                || operands.any(|&operand| chosen[rule.unaliased(operand).index()]);
            if !chosen[node.index()] || node == rule.source.root {
                continue;
            }
            let mut mentions = self.pairs().filter(|&(_, value)| value == id);
            let uses = self.pattern.steps.iter().filter(|step| step.node == node);
            let uses = uses.filter(|step| matches!(step.place, Place::Operand { .. })).count();
            // Between a splat and its lane stands an `insertelement`.
            let hidden =
                matches!(rule[node].kind, NodeKind::Splat(_)).then(|| graph[id].operands[0]);
            let private = mentions.all(|(other, _)| other == node)
                && graph[id].users.len() == uses
                && graph[id].block == graph[self.root].block
                && hidden.is_none_or(|insert| graph[insert].users.len() == 1);
            if !private {
                return Err(Miss::SharedChoice(rule[node].span));
            }
        }
        let root = &graph[self.root];
        let shared_insert = matches!(rule[rule.source.root].kind, NodeKind::Splat(_))
            && chosen[rule.source.root.index()]
            && graph[root.operands[0]].users.len() > 1;
        if shared_insert { Err(Miss::SharedChoice(rule[rule.source.root].span)) } else { Ok(()) }
    }
}

impl Instance {
    /// The type in the function of something whose type in the rule is `ty`.
    pub fn real_type(&self, ty: &Type, immediate: bool) -> Type {
        fn lifted(ty: Type, lanes: Lanes) -> Type {
            match ty {
                Type::Struct { packed, fields } => Type::Struct {
                    packed,
                    fields: fields.iter().map(|field| lifted(field.clone(), lanes)).collect(),
                },
                scalar => Type::vector(lanes, scalar),
            }
        }
        match self.lift.filter(|_| !immediate) {
            Some(lanes) => lifted(self.typing.resolve(ty), lanes),
            None => self.typing.resolve(ty),
        }
    }
}

fn unify(template: &Type, real: &Type, lift: Option<Lanes>, typing: &mut Typing) -> Option<()> {
    let same = match (template, real, lift) {
        (
            Type::Struct { packed, fields },
            Type::Struct { packed: real_packed, fields: real },
            _,
        ) => {
            (packed == real_packed && fields.len() == real.len()).then_some(())?;
            return fields.iter().zip(real.iter()).try_for_each(|(a, b)| unify(a, b, lift, typing));
        }
        (_, Type::Vector(lanes, lane), Some(lift)) if *lanes == lift => {
            return unify(template, lane, None, typing);
        }
        (_, _, Some(_)) => false,
        (Type::Var(var), ..) => typing.types.entry(*var).or_insert_with(|| real.clone()) == real,
        (Type::Vector(lanes, lane), Type::Vector(real_lanes, real), _) => {
            unify(lane, real, None, typing)?;
            match lanes {
                Lanes::Var(var) => typing.lanes.entry(*var).or_insert(*real_lanes) == real_lanes,
                known => known == real_lanes,
            }
        }
        (Type::Array(length, element), Type::Array(real_length, real), _) => {
            unify(element, real, None, typing)?;
            length == real_length
        }
        _ => template == real,
    };
    same.then_some(())
}
