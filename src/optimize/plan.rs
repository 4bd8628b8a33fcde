//! The code that a rule makes for one match. It is planned in full before the function changes,
//! since any part of it may turn out to be impossible.

use std::sync::Arc;

use smallvec::SmallVec;

use super::conditions::Answers;
use super::outcome::Miss;
use crate::analysis::{Analysis, Graph, Reading, Scopes, ValueId};
use crate::ir::{
    Bits, CastOp, Constant, DataLayout, Flags, Intrinsic, Op, Operand, Span, Type, ValueRef,
};
use crate::rule::{NodeId, NodeKind, Template};
use crate::syntax::ll::spelling::{Spelling, is_well_typed};

#[derive(Clone)]
enum Part {
    Existing(ValueId),
    Constant(Type, Constant),
    /// By its position in the plan.
    New(usize),
}

struct NewInstruction {
    op: Op,
    flags: Flags,
    ty: Type,
    operands: SmallVec<[Part; 3]>,
    /// The instruction that it precedes: the root, unless the rule has a `phi`.
    before: ValueId,
}

enum Effect {
    Replace(Vec<NewInstruction>, Part),
    /// The target is the root with further flags.
    AddFlags(Flags),
    /// The root gives no value. It goes, unless the target has it too.
    Effects {
        new: Vec<NewInstruction>,
        keeps_root: bool,
    },
}

pub struct Plan {
    effect: Effect,
    /// The matched instructions that the target reuses, and the flags that each may keep.
    reused: Vec<(ValueId, Flags)>,
    /// The matched memory accesses and calls that the target does without.
    dropped: SmallVec<[ValueId; 2]>,
}

struct Planner<'a, 'b> {
    answers: &'a mut Answers<'b>,
    spelling: Spelling,
    instructions: Vec<NewInstruction>,
    parts: Vec<Option<Part>>,
    reused: Vec<bool>,
}

impl Plan {
    pub fn new(answers: &mut Answers, spelling: Spelling) -> Result<Plan, Miss> {
        let (matched, rule) = (answers.matched, answers.matched.rule);
        let count = rule.nodes.len();
        let (parts, reused) = (vec![None; count], vec![false; count]);
        let mut planner = Planner { answers, spelling, instructions: Vec::new(), parts, reused };
        planner.check_constants()?;
        let (root, sequence) = (&matched.graph[matched.root], &matched.pattern.sequence);
        for &node in &sequence.new {
            planner.part(node, false)?;
        }
        for node in sequence.source.iter().filter(|node| !sequence.dropped().contains(node)) {
            planner.reused[node.index()] = true;
        }
        let dropped = sequence.dropped().iter().filter_map(|&node| matched.value(node)).collect();
        if root.ty == Type::Void {
            if sequence.dropped().is_empty() && sequence.new.is_empty() {
                return Err(Miss::NoChange);
            }
            let reused = planner.reused_instructions();
            matched.check_choices(&planner.reused)?;
            let effect =
                Effect::Effects { new: planner.instructions, keeps_root: sequence.keeps_root };
            return Ok(Plan { effect, reused, dropped });
        }
        let result = planner.part(rule.target.root, false)?;
        if root.named_type || planner.type_of(&result) != root.ty {
            return Err(Miss::Unwritable(rule[rule.target.root].span));
        }
        let reused = planner.reused_instructions();
        matched.check_choices(&planner.reused)?;
        let effect = match planner
            .flags_beyond(&result, matched.root)
            .filter(|_| sequence.source.is_empty())
        {
            Some(flags) if flags.is_empty() => return Err(Miss::NoChange),
            // The proof shows that these flags give poison only where the source does.
            Some(flags) if !flags.intersects(Flags::FAST) => Effect::AddFlags(flags),
            _ => Effect::Replace(planner.instructions, result),
        };
        Ok(Plan { effect, reused, dropped })
    }

    /// Changes the function. Gives the instructions to visit next, in order, in place of the root.
    pub fn apply(self, graph: &mut Graph, scopes: &Scopes, root: ValueId) -> Vec<ValueId> {
        self.reused.iter().for_each(|&(value, flags)| graph.keep_only(value, flags));
        let (instructions, result) = match self.effect {
            Effect::Replace(instructions, result) => (instructions, Some(result)),
            Effect::Effects { keeps_root: true, .. } => {
                self.dropped.iter().for_each(|&id| graph.erase_unless_used(id));
                return vec![root];
            }
            Effect::Effects { new, .. } => (new, None),
            Effect::AddFlags(flags) => {
                graph.add_flags(root, flags);
                return vec![root];
            }
        };
        let (mut values, mut added) = (Vec::new(), Vec::new());
        let value_of = |graph: &mut Graph, values: &[ValueId], part: &Part| match part {
            Part::Existing(value) => *value,
            Part::Constant(ty, constant) => graph.constant(ty, constant),
            Part::New(position) => values[*position],
        };
        for NewInstruction { op, flags, ty, operands, before } in instructions {
            let operands: SmallVec<[ValueId; 3]> =
                operands.iter().map(|part| value_of(graph, &values, part)).collect();
            let analysis = Analysis { graph, scopes, block: graph[root].block };
            if op == Op::Freeze && analysis.is_well_defined(operands[0]) {
                values.push(operands[0]);
            } else if before == root && op != Op::Phi {
                added.push(graph.add(root, op, flags, ty, &operands));
                values.extend(added.last());
            } else {
                let id = graph.add(before, op, flags, ty, &operands);
                graph.list_later(id);
                values.push(id);
            }
        }
        if let Some(result) = result {
            let result = value_of(graph, &values, &result);
            graph.replace(root, result);
        }
        self.dropped.iter().rev().for_each(|&id| graph.erase_unless_used(id));
        added
    }
}

/// LLVM takes an address, and a mask for one, only at the index width of the pointer.
fn fits_layout(new: &NewInstruction, operands: &[Operand], layout: &DataLayout) -> bool {
    let (pointer, integer) = match (&new.op, operands) {
        (Op::Cast(CastOp::PtrToAddr), [pointer]) => (&pointer.ty, &new.ty),
        (Op::Intrinsic(Intrinsic::PtrMask), [pointer, mask]) => (&pointer.ty, &mask.ty),
        _ => return true,
    };
    matches!(
        (pointer.scalar(), integer.scalar()),
        (&Type::Ptr(space), &Type::Int(width)) if width == layout.index_width(space)
    )
}

impl Planner<'_, '_> {
    /// The proof assumes that each constant has a value, even one that the result does not need.
    fn check_constants(&mut self) -> Result<(), Miss> {
        let rule = self.answers.matched.rule;
        for &statement in rule.source.statements.iter().chain(&rule.target.statements) {
            let mut pending = vec![statement];
            while let Some(node) = pending.pop() {
                match &rule[node].kind {
                    NodeKind::Function(..) => drop(self.answers.numbers(node)?),
                    // It is a statement of its own.
                    _ if node != statement && rule[node].name.is_some() => {}
                    kind => pending.extend(kind.operands()),
                }
            }
        }
        Ok(())
    }

    fn part(&mut self, node: NodeId, immediate: bool) -> Result<Part, Miss> {
        let (matched, rule) = (self.answers.matched, self.answers.matched.rule);
        let node = rule.unaliased(node);
        let ty = self.answers.instance.real_type(&rule[node].ty, immediate);
        let unwritable = Miss::Unwritable(rule[node].span);
        let constant = match (&rule[node].kind, matched.value(node)) {
            (NodeKind::Input | NodeKind::Instruction(_) | NodeKind::Splat(_), Some(value)) => {
                self.reused[node.index()] = true;
                return if matched.graph[value].named_type {
                    Err(unwritable)
                } else {
                    Ok(Part::Existing(value))
                };
            }
            (NodeKind::Input, None) => return Err(unwritable),
            (NodeKind::Instruction(_) | NodeKind::Splat(_), None) => {
                if self.parts[node.index()].is_none() {
                    self.parts[node.index()] = Some(match &rule[node].kind {
                        _ if rule.entries(node).is_some() => self.phi(node, ty)?,
                        NodeKind::Instruction(template) => self.instruction(node, template, ty)?,
                        splat => self.splat(node, splat.operands()[0], ty)?,
                    });
                }
                return self.parts[node.index()].clone().ok_or(unwritable);
            }
            (NodeKind::Undef, _) => Constant::Undef,
            (NodeKind::Poison, _) => Constant::Poison,
            (NodeKind::Zero, _) => Constant::Zero,
            (NodeKind::Members(members), _) => {
                let members = members.iter().map(|&member| match self.part(member, false)? {
                    Part::Constant(_, constant) => Ok(constant),
                    _ => Err(unwritable),
                });
                Constant::Aggregate(members.collect::<Result<_, _>>()?)
            }
            _ => {
                let lanes = self.answers.numbers(node)?.into_iter().map(Constant::Bits);
                let lanes: Arc<[Constant]> = lanes.collect();
                match (&lanes[..], ty.lanes()) {
                    _ if !matches!(ty.scalar(), Type::Int(_) | Type::Float(_)) => {
                        return Err(unwritable);
                    }
                    ([number], None) => number.clone(),
                    ([number], Some(_)) => Constant::Splat(Arc::new(number.clone())),
                    (_, Some(_)) => Constant::Aggregate(lanes),
                    (_, None) => return Err(unwritable),
                }
            }
        };
        Ok(Part::Constant(ty, constant))
    }

    fn instruction(&mut self, node: NodeId, template: &Template, ty: Type) -> Result<Part, Miss> {
        let kind = &self.answers.matched.rule[node].kind;
        let operands = template.operands.iter().enumerate();
        let operands =
            operands.map(|(position, &operand)| self.part(operand, kind.is_immediate(position)));
        let operands: SmallVec<[Part; 3]> = operands.collect::<Result<_, _>>()?;
        let op = match &template.op {
            Op::Gep(element) => Op::Gep(self.answers.instance.typing.resolve(element)),
            Op::Cast(cast @ (CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)) => {
                match self.type_of(&operands[0]).scalar().cmp(ty.scalar()) {
                    std::cmp::Ordering::Equal => return Ok(operands[0].clone()),
                    std::cmp::Ordering::Greater => Op::Cast(CastOp::Trunc),
                    _ if *cast == CastOp::ZExtOrTrunc => Op::Cast(CastOp::ZExt),
                    _ => Op::Cast(CastOp::SExt),
                }
            }
            // With typed pointers, a cast between pointers says what they point to.
            Op::Cast(CastOp::Bitcast)
                if self.type_of(&operands[0]) == ty && !matches!(ty.scalar(), Type::Ptr(_)) =>
            {
                return Ok(operands[0].clone());
            }
            other => other.clone(),
        };
        // Without a flag that an older LLVM lacks, the target is only better defined.
        let flags = (template.flags | self.answers.carried_flags(node)) & self.spelling.flags(&op);
        self.add(node, NewInstruction { op, flags, ty, operands, before: self.place_for(node)? })
    }

    fn place_for(&self, node: NodeId) -> Result<ValueId, Miss> {
        let matched = self.answers.matched;
        matched.place_for(node).ok_or(Miss::NoPlace(matched.rule[node].span))
    }

    fn phi(&mut self, node: NodeId, ty: Type) -> Result<Part, Miss> {
        let (matched, rule) = (self.answers.matched, self.answers.matched.rule);
        // An entry of another typed pointer would need a cast on its edge.
        let is_writable =
            !(self.spelling.typed_pointers && ty.contains(&|it| matches!(it, Type::Ptr(_))));
        let found = matched.join().zip(rule.entries(node)).filter(|_| is_writable);
        let (join, [first, second]) = found.ok_or(Miss::Unwritable(rule[node].span))?;
        let entries = [self.part(first, false)?, self.part(second, false)?];
        let operands = join.in_written_order(matched.graph, entries).into_iter().collect();
        let (flags, before) = (Flags::empty(), self.place_for(node)?);
        self.instructions.push(NewInstruction { op: Op::Phi, flags, ty, operands, before });
        Ok(Part::New(self.instructions.len() - 1))
    }

    fn splat(&mut self, node: NodeId, lane: NodeId, ty: Type) -> Result<Part, Miss> {
        let lane = self.part(lane, false)?;
        if let Some(number @ Constant::Bits(_)) = self.constant_of(&lane) {
            return Ok(Part::Constant(ty, Constant::Splat(Arc::new(number.clone()))));
        }
        let poison = Part::Constant(ty.clone(), Constant::Poison);
        let first = Part::Constant(Type::Int(64), Constant::Bits(Bits::zero(64)));
        let mask = Part::Constant(ty.with_scalar(Type::Int(32)), Constant::Zero);
        let before = self.place_for(node)?;
        let new = |op, operands: [Part; 3]| NewInstruction {
            op,
            flags: Flags::empty(),
            ty: ty.clone(),
            operands: operands.into(),
            before,
        };
        let inserted = self.add(node, new(Op::InsertElement, [poison.clone(), lane, first]))?;
        self.add(node, new(Op::ShuffleVector, [inserted, poison, mask]))
    }

    fn add(&mut self, node: NodeId, new: NewInstruction) -> Result<Part, Miss> {
        let operand = |part| Operand {
            ty: self.type_of(part),
            value: self
                .constant_of(part)
                .cloned()
                .map_or(ValueRef::Parameter(0), ValueRef::Constant),
            span: Span::default(),
            type_span: Span::default(),
        };
        let operands: SmallVec<[Operand; 3]> = new.operands.iter().map(operand).collect();
        let layout = &self.answers.matched.graph.module.layout;
        if !self.spelling.has(&new.op)
            || new.op.is_pure() && !is_well_typed(&new.op, new.flags, &operands, &new.ty)
            || !fits_layout(&new, &operands, layout)
        {
            return Err(Miss::Unwritable(self.answers.matched.rule[node].span));
        }
        self.instructions.push(new);
        Ok(Part::New(self.instructions.len() - 1))
    }

    fn type_of(&self, part: &Part) -> Type {
        match part {
            Part::Existing(value) => self.answers.matched.graph[*value].ty.clone(),
            Part::Constant(ty, _) => ty.clone(),
            Part::New(position) => self.instructions[*position].ty.clone(),
        }
    }

    fn constant_of<'c>(&'c self, part: &'c Part) -> Option<&'c Constant> {
        match part {
            Part::Existing(value) => self.answers.matched.graph[*value].constant(),
            Part::Constant(_, constant) => Some(constant),
            Part::New(_) => None,
        }
    }

    /// Marks what the reused nodes are made from as reused too, and lists the instructions.
    fn reused_instructions(&mut self) -> Vec<(ValueId, Flags)> {
        let (matched, rule) = (self.answers.matched, self.answers.matched.rule);
        let mut instructions = Vec::new();
        for node in rule.node_ids().rev().filter(|&node| rule[node].kind.is_code()) {
            let Some(value) = matched.value(node).filter(|_| self.reused[node.index()]) else {
                continue;
            };
            for &operand in rule[node].kind.matched_operands() {
                self.reused[rule.unaliased(operand).index()] = true;
            }
            if let NodeKind::Instruction(template) = &rule[node].kind
                && !template.op.touches_memory()
            {
                let tested = self.answers.tested_flags.iter().filter(|(tested, _)| *tested == node);
                instructions
                    .push((value, tested.fold(template.flags, |all, (_, flag)| all | *flag)));
            }
        }
        instructions
    }

    /// If `part` computes `value` in the way that it already is: the flags that it has in addition.
    fn flags_beyond(&self, part: &Part, value: ValueId) -> Option<Flags> {
        let graph = self.answers.matched.graph;
        let same = match part {
            Part::Existing(existing) => *existing == value,
            Part::Constant(ty, constant) => graph.is_constant(value, ty, constant),
            Part::New(position) => {
                let new = &self.instructions[*position];
                let views =
                    [Reading::AsWritten, Reading::Swapped].map(|way| graph.view(value, way));
                let same = views.iter().flatten().any(|view| {
                    let mut operands = new.operands.iter().zip(&view.operands);
                    view.op == new.op
                        && view.operands.len() == new.operands.len()
                        && operands.all(|(part, &operand)| {
                            self.flags_beyond(part, operand) == Some(Flags::empty())
                        })
                });
                return (same && graph[value].ty == new.ty).then(|| new.flags - graph[value].flags);
            }
        };
        same.then(Flags::empty)
    }
}
