//! A rule as it was written, and the steps that turn it into a typed one.

use num_traits::Zero;

use super::infer::Inference;
use super::{Assignment, NodeId, NodeKind, Rule, check, constrain, derived_width, phi, resolve};
use crate::ir::{Diagnostic, Lanes, Op, Span, Type};

/// Why a rule was not loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleError {
    Malformed(Diagnostic),
    /// The rule may be well formed, but it uses something that is not modelled.
    Unsupported(Diagnostic),
}

impl RuleError {
    pub fn diagnostic(&self) -> &Diagnostic {
        let (RuleError::Malformed(diagnostic) | RuleError::Unsupported(diagnostic)) = self;
        diagnostic
    }

    /// The same error, said of one instance of a rule.
    pub fn in_instance(mut self, assignment: &Assignment) -> RuleError {
        let (RuleError::Malformed(diagnostic) | RuleError::Unsupported(diagnostic)) = &mut self;
        diagnostic.message = assignment.qualify(&diagnostic.message);
        self
    }
}

/// What the text says about the type of a value.
#[derive(Clone, Debug)]
pub enum Written {
    Type(Type),
    /// This type, or a vector of it.
    Element(Type),
    /// A vector of any element.
    Lanes(Lanes),
    /// Any pointer, or a vector of them.
    Pointer,
    /// Any float, or a vector of them.
    Float,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub node: NodeId,
    pub written: Written,
    pub span: Span,
}

pub struct Draft {
    /// Its nodes have no types yet, and its type system holds only `Widths:`.
    pub rule: Rule,
    pub annotations: Vec<Annotation>,
    /// The variables of the written types, indexed by [`TypeVar`](crate::ir::TypeVar).
    pub type_names: Vec<String>,
    /// Likewise, indexed by [`LaneVar`](crate::ir::LaneVar).
    pub lane_names: Vec<String>,
}

impl Draft {
    pub fn finish(mut self) -> Result<Rule, Diagnostic> {
        self.recognize_splats();
        self.drop_unused_nodes();
        check::before_typing(&self.rule)?;
        phi::check(&self.rule)?;
        let inferred = Inference::run(&self)?;
        let mut rule = self.rule;
        resolve::assign_types(&mut rule, &inferred);
        constrain::constrain(&mut rule, &inferred.relations)?;
        check::after_typing(&rule)?;
        rule.types.derived = derived_width::derive(&rule);
        Ok(rule)
    }

    /// Replaces each `insertelement` and `shufflevector` that spell a splat by the splat.
    fn recognize_splats(&mut self) {
        let mut uses = vec![0; self.rule.nodes.len()];
        let operands = self.rule.nodes.iter().flat_map(|node| node.kind.operands());
        for id in operands.chain([&self.rule.source.root, &self.rule.target.root]) {
            uses[id.index()] += 1;
        }
        if let Some(precondition) = &mut self.rule.precondition {
            precondition.for_each_node(&mut |id| uses[id.index()] += 1);
        }
        for id in self.rule.node_ids() {
            let Some(idiom) = SplatIdiom::at(&self.rule, id) else { continue };
            let in_source = |id| self.rule.source.statements.contains(&id);
            if uses[idiom.insert.index()] > 1 || in_source(id) != in_source(idiom.insert) {
                continue;
            }
            self.annotate_splat(id, &idiom);
            self.rule.nodes[id.index()].kind = NodeKind::Splat(idiom.scalar);
            for side in [&mut self.rule.source, &mut self.rule.target] {
                side.statements.retain(|&statement| statement != idiom.insert);
            }
        }
    }

    /// Gives the splat the element type of the idiom's vectors, and the lanes of its mask.
    fn annotate_splat(&mut self, splat: NodeId, idiom: &SplatIdiom) {
        let written = |nodes: &[NodeId]| {
            let on_nodes = self.annotations.iter().filter(|found| nodes.contains(&found.node));
            on_nodes.map(|found| found.written.clone()).collect::<Vec<_>>()
        };
        let vectors = written(&[idiom.insert, idiom.fillers[0], idiom.fillers[1]]);
        let lanes =
            written(&[idiom.mask]).iter().chain(&vectors).find_map(|written| match written {
                Written::Type(ty) => ty.lanes(),
                Written::Lanes(lanes) => Some(*lanes),
                _ => None,
            });
        let elements = vectors.iter().filter_map(|written| match written {
            Written::Type(ty) => Some(Written::Element(ty.scalar().clone())),
            _ => None,
        });
        let span = self.rule[splat].span;
        let moved = elements.chain(lanes.map(Written::Lanes));
        self.annotations.extend(moved.map(|written| Annotation { node: splat, written, span }));
    }

    /// Unused nodes would bring type variables and constraints that mean nothing.
    fn drop_unused_nodes(&mut self) {
        let rule = &mut self.rule;
        let mut roots: Vec<NodeId> = rule.source.values().chain(rule.target.values()).collect();
        if let Some(precondition) = &mut rule.precondition {
            precondition.for_each_node(&mut |id| roots.push(*id));
        }
        let used = rule.reached_from(roots);
        let numbering = used
            .iter()
            .scan(0, |next, &used| Some(NodeId(std::mem::replace(next, *next + u32::from(used)))));
        let numbering: Vec<NodeId> = numbering.collect();
        let mut renumber = |id: &mut NodeId| *id = numbering[id.index()];

        let mut keep = used.iter();
        rule.nodes.retain(|_| keep.next() == Some(&true));
        rule.nodes.iter_mut().flat_map(|node| node.kind.operands_mut()).for_each(renumber);
        for side in [&mut rule.source, &mut rule.target] {
            side.statements.iter_mut().chain([&mut side.root]).for_each(renumber);
        }
        if let Some(precondition) = &mut rule.precondition {
            precondition.for_each_node(&mut renumber);
        }
        rule.edge.iter_mut().for_each(renumber);
        for carry in &mut rule.carries {
            carry.from.iter_mut().chain([&mut carry.to]).for_each(renumber);
        }
        self.annotations.retain(|annotation| used[annotation.node.index()]);
        self.annotations.iter_mut().for_each(|annotation| renumber(&mut annotation.node));
    }
}

/// `%insert = insertelement filler, %scalar, 0`, and then `shufflevector %insert, filler, zeros`.
struct SplatIdiom {
    scalar: NodeId,
    insert: NodeId,
    fillers: [NodeId; 2],
    mask: NodeId,
}

impl SplatIdiom {
    fn at(rule: &Rule, shuffle: NodeId) -> Option<SplatIdiom> {
        let operands = |id: NodeId, op: Op| match &rule[id].kind {
            NodeKind::Instruction(template) if template.op == op => {
                <[NodeId; 3]>::try_from(&template.operands[..]).ok()
            }
            _ => None,
        };
        let [insert, second, mask] = operands(shuffle, Op::ShuffleVector)?;
        let [first, scalar, index] = operands(insert, Op::InsertElement)?;
        let is_zero = |&id: &NodeId| match &rule[id].kind {
            NodeKind::Integer { value, .. } => value.is_zero(),
            other => matches!(other, NodeKind::Zero),
        };
        let zero_mask = match &rule[mask].kind {
            NodeKind::Members(lanes) => lanes.iter().all(is_zero),
            other => matches!(other, NodeKind::Zero),
        };
        let fillers = [first, second];
        let is_filler = |&id: &NodeId| matches!(rule[id].kind, NodeKind::Undef | NodeKind::Poison);
        (zero_mask && is_zero(&index) && fillers.iter().all(is_filler)).then_some(SplatIdiom {
            scalar,
            insert,
            fillers,
            mask,
        })
    }
}
