//! Matches the memory accesses and calls of a rule, which its proof takes to run one after another.

use smallvec::SmallVec;

use super::matcher::Match;
use super::outcome::Miss;
use crate::analysis::{Graph, ValueId, has_block_address};
use crate::ir::{
    Access, Attachment, Attr, Attributes, Callee, Effect, Instruction, Metadata, Op, Type,
};
use crate::rule::{NodeId, NodeKind};

/// How many effects before the root are looked at.
const MAX_RECENT: usize = 16;

/// The instructions of the current block so far that are not pure, since the last that may do anything.
#[derive(Default)]
pub struct RecentEffects(SmallVec<[ValueId; MAX_RECENT]>);

impl RecentEffects {
    pub fn note(&mut self, graph: &Graph, id: ValueId) {
        if !graph.has_footprint(id) {
            self.0.clear();
        } else if self.0.len() == MAX_RECENT {
            self.0.remove(0);
        }
        self.0.push(id);
    }

    pub fn share_operand_with(&self, graph: &Graph, root: ValueId) -> bool {
        let is_shared = |operand| graph[root].operands.contains(operand);
        self.0.iter().any(|&id| graph[id].operands.iter().any(is_shared))
    }

    pub fn oldest_first<'a>(
        &'a self,
        graph: &'a Graph,
    ) -> impl DoubleEndedIterator<Item = ValueId> + 'a {
        self.0.iter().copied().filter(|&id| !graph[id].erased)
    }
}

impl Match<'_> {
    /// The source's effects must be so placed that they could be brought together, in their order.
    pub fn check_effects(&self) -> Result<(), Miss> {
        let (graph, sequence) = (self.graph, &self.pattern.sequence);
        let Some(&first) = sequence.source.first() else { return Ok(()) };
        let miss = |node: NodeId| Miss::Effect(self.rule[node].span);
        let values = sequence.source.iter().map(|&node| {
            self.value(node).filter(|&id| self.is_as_proved(node, id)).ok_or(miss(node))
        });
        let values: SmallVec<[ValueId; 2]> = values.collect::<Result<_, _>>()?;

        let recent = self
            .recent
            .oldest_first(graph)
            .chain(Some(self.root).filter(|&root| !graph[root].pure));
        let span: SmallVec<[ValueId; 8]> = recent.skip_while(|&id| id != values[0]).collect();
        let is_in_order = span.iter().filter(|id| values.contains(id)).eq(&values);
        // Everything moves up to the first if that stays, and otherwise down to the root.
        let moved = match sequence.keeps_first {
            true => &values[1..],
            false => &values[..values.len() - usize::from(values.last() == Some(&self.root))],
        };
        let is_passable = |&other: &ValueId| {
            values.contains(&other)
                || (!sequence.keeps_first || sequence.new.is_empty())
                    && moved.iter().all(|&own| graph.commute(own, other))
        };
        (is_in_order && span.iter().all(is_passable)).then_some(()).ok_or(miss(first))?;

        // One that others use cannot go. It may stay if it is a load that nothing dropped precedes.
        for (position, &node) in sequence.dropped().iter().enumerate() {
            let id = values[position + usize::from(sequence.keeps_first)];
            let may_stay = position == 0 && matches!(graph[id].op(), Some(Op::Load(_)));
            (id == self.root || may_stay || self.is_used_only_here(node, id))
                .then_some(())
                .ok_or(miss(node))?;
        }
        let is_reused = sequence.keeps_first && graph[values[0]].ty != Type::Void;
        (!is_reused || !may_add_poison(graph, values[0], self.root))
            .then_some(())
            .ok_or(miss(first))
    }

    /// Whether only the root uses the value, and only as this node, so that the target does not.
    fn is_used_only_here(&self, node: NodeId, id: ValueId) -> bool {
        self.graph[id].users.iter().all(|used| used.user == self.root)
            && self.pairs().all(|(other, value)| value != id || other == node)
    }

    /// A further promise of the instruction only adds undefined behaviour or poison.
    fn is_as_proved(&self, node: NodeId, id: ValueId) -> bool {
        let (graph, value) = (self.graph, &self.graph[id]);
        let NodeKind::Instruction(template) = &self.rule[node].kind else { return false };
        match (&template.op, value.op()) {
            _ if graph.module.text.typed_pointers => false,
            _ if graph
                .original(id)
                .is_some_and(|own| has_block_address(own.span, graph.module)) =>
            {
                false
            }
            (Op::Load(wanted), Some(Op::Load(real))) => is_aligned(graph, id, wanted, real),
            (Op::Store(wanted), Some(Op::Store(real))) => {
                is_aligned(graph, value.operands[0], wanted, real)
            }
            _ => graph.original(id).is_some_and(|call| is_ordinary_call(graph, call)),
        }
    }
}

fn is_aligned(graph: &Graph, moved: ValueId, wanted: &Access, real: &Access) -> bool {
    let bytes = |access: &Access| {
        access.align.or_else(|| graph.module.layout.abi_alignment(&graph[moved].ty))
    };
    bytes(wanted).zip(bytes(real)).is_some_and(|(wanted, real)| real >= wanted)
}

/// Whether the callee is what its name says, and gets the arguments as they are written.
fn is_ordinary_call(graph: &Graph, call: &Instruction) -> bool {
    let Some(site) = call.call.as_ref().filter(|site| site.bundles.is_empty()) else {
        return false;
    };
    let changes_meaning = |attributes: &Attributes| {
        use Attr::*;
        attributes.has_any(&[
            NoBuiltin,
            NoBuiltins,
            NoNamedBuiltin,
            ExternWeak,
            StrictFp,
            MustTail,
            CallingConvention,
            ByVal,
            InAlloca,
            Preallocated,
            SwiftError,
        ])
    };
    let is_declared_so = match &call.op {
        Op::Call(Callee::Named(name)) => graph.module.functions.get(name).is_some_and(|callee| {
            let arguments = call.operands.iter().map(|operand| &operand.ty);
            callee.is_declaration()
                && !callee.variadic
                && callee.result == call.ty
                && callee.parameters.iter().map(|parameter| &parameter.ty).eq(arguments)
                && !callee.attributes.lists().any(|(_, list)| changes_meaning(list))
                && !graph
                    .function
                    .attributes
                    .function
                    .has_any(&[Attr::NoBuiltins, Attr::NoNamedBuiltin])
        }),
        other => matches!(other.effect(), Effect::Access { .. }),
    };
    is_declared_so && !site.attributes.lists().any(|(_, list)| changes_meaning(list))
}

/// Whether what is attached to `kept` may make it poison where `root` is not. It cannot lose that.
fn may_add_poison(graph: &Graph, kept: ValueId, root: ValueId) -> bool {
    let Some(own) = graph.original(kept) else { return false };
    let others = graph.original(root).map_or(&[][..], |root| &root.metadata);
    let is_harmless = |attachment: &Attachment| {
        matches!(attachment.kind, Metadata::Debug | Metadata::Tbaa | Metadata::NoUndef)
            || others.iter().any(|other| {
                other.name == attachment.name && other.fingerprint == attachment.fingerprint
            })
    };
    let is_defined = own.metadata.iter().any(|attachment| attachment.kind == Metadata::NoUndef);
    own.call.is_some() || !is_defined && !own.metadata.iter().all(is_harmless)
}
