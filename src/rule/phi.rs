//! The `phi`s of a rule. They stand in one block, which is entered by one of two edges.
//!
//! Each is a `select` on a symbolic constant that tells the edge, so the prover needs nothing more.
//! What a `select` cannot say is where each value is computed, and that is worked out here.

use super::infer::Checked;
use super::{NodeId, NodeKind, Predicate, PredicateKind, Rule};
use crate::ir::{Diagnostic, Traps};

bitflags::bitflags! {
    /// Where a value is read. In a loop, one name may have another value at each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sites: u8 {
        const ROOT = 1;
        const FIRST_EDGE = 2;
        const SECOND_EDGE = 4;
    }
}

impl Sites {
    const EDGES: [Sites; 2] = [Sites::FIRST_EDGE, Sites::SECOND_EDGE];

    pub fn are_several(self) -> bool {
        self.bits().count_ones() > 1
    }

    /// The number of the edge, if that is the only site.
    pub fn edge(self) -> Option<usize> {
        Sites::EDGES.iter().position(|&edge| edge == self)
    }
}

impl Rule {
    /// The two entries of a node that is a `phi`.
    pub fn entries(&self, id: NodeId) -> Option<[NodeId; 2]> {
        match (&self[id].kind, self[id].kind.operands()) {
            (NodeKind::Instruction(_), &[edge, first, second]) if self.edge == Some(edge) => {
                Some([first, second])
            }
            _ => None,
        }
    }

    /// For each node, where either side reads it.
    pub fn sites(&self) -> Vec<Sites> {
        let mut sites = vec![Sites::empty(); self.nodes.len()];
        // A test of two values speaks of them at one time.
        let atoms = self.precondition.iter().flat_map(Predicate::atoms);
        let related = atoms.flat_map(|atom| match &atom.kind {
            PredicateKind::Test(test, both)
                if test.is_about_values()
                    && both.iter().filter(|&&id| !self.is_constant(id)).count() > 1 =>
            {
                &both[..]
            }
            _ => &[],
        });
        for id in related.chain([&self.source.root, &self.target.root]) {
            sites[id.index()] = Sites::ROOT;
        }
        // An instruction that is only context is matched above the root, wherever the target reads it.
        let leads_to_root = self.reached_from([self.source.root]);
        for id in self.source.statements.iter().filter(|id| !leads_to_root[id.index()]) {
            sites[id.index()] = Sites::ROOT;
        }
        for id in self.node_ids().rev() {
            let kind = &self[id].kind;
            if sites[id.index()].is_empty() && !self.is_constant(id) {
                sites[id.index()] = Sites::ROOT;
            }
            let own = sites[id.index()];
            match self.entries(id) {
                Some(both) => {
                    both.iter().zip(Sites::EDGES).for_each(|(it, edge)| sites[it.index()] |= edge);
                }
                None if matches!(kind, NodeKind::Function(..)) => {}
                None => kind.operands().iter().for_each(|it| sites[it.index()] |= own),
            }
        }
        sites
    }
}

/// The proof computes both entries, though a program may compute only one.
pub(super) fn check(rule: &Rule) -> Checked {
    if rule.edge.is_none() {
        return Ok(());
    }
    for (id, sites) in rule.node_ids().zip(rule.sites()) {
        let NodeKind::Instruction(template) = &rule[id].kind else { continue };
        let is_harmless = template.op.is_pure()
            && template.op.behaviour().traps == Traps::Never
            && template.call.is_none();
        let message = match rule.entries(id) {
            _ if sites == Sites::ROOT => continue,
            Some(_) => "a `phi` cannot lead to an entry of another",
            None if is_harmless => continue,
            None => "what leads to an entry of a `phi` must have no effect or undefined behaviour",
        };
        return Err(Diagnostic::new(rule[id].span, message));
    }
    Ok(())
}
