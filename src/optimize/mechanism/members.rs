//! Follows a member of a struct or an array back through `insertvalue`, at any type and path.

use super::Builder;
use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Flags, Op};

/// How many `insertvalue` are looked through.
const MAX_STEPS: usize = 64;

/// The path, the aggregate and the member of an `insertvalue`.
fn insertion<'a>(graph: &'a Graph, id: ValueId) -> Option<(&'a [u32], ValueId, ValueId)> {
    match (graph[id].op().filter(|_| graph[id].pure)?, &graph[id].operands[..]) {
        (Op::InsertValue(path), &[aggregate, member]) => Some((path, aggregate, member)),
        _ => None,
    }
}

impl Builder<'_, '_> {
    pub(super) fn member_from_source(&mut self) -> Option<ValueId> {
        let graph = &*self.graph;
        let whole = *graph[self.root].operands.first()?;
        graph.is_spelled(self.root).then_some(())?;
        match graph[self.root].op()? {
            Op::ExtractValue(path) => self.extracted(whole, &path.clone()),
            Op::InsertValue(_) => self.reassembled(),
            _ => None,
        }
    }

    fn extracted(&mut self, first: ValueId, mut path: &[u32]) -> Option<ValueId> {
        let mut whole = first;
        for _ in 0..MAX_STEPS {
            let Some((place, aggregate, member)) = insertion(self.graph, whole) else { break };
            match path.strip_prefix(place) {
                Some([]) => return Some(member).filter(|&id| self.graph.is_spelled(id)),
                Some(rest) => (whole, path) = (member, rest),
                None if place.starts_with(path) => break,
                None => whole = aggregate,
            }
        }
        let ty = self.graph[self.root].ty.clone();
        match self.graph[whole].constant() {
            Some(same @ (Constant::Undef | Constant::Poison | Constant::Zero))
                if ty.member(0).is_none() =>
            {
                Some(self.graph.constant(&ty, &same.clone()))
            }
            _ if whole == first || !self.graph.is_spelled(whole) => None,
            _ => Some(self.add(Op::ExtractValue(path.into()), Flags::empty(), ty, &[whole])),
        }
    }

    /// The aggregate that each member was taken from, and put back in its place.
    fn reassembled(&self) -> Option<ValueId> {
        let (graph, ty) = (&*self.graph, &self.graph[self.root].ty);
        let (mut whole, mut source, mut filled) = (self.root, None, Vec::new());
        while let Some((path, aggregate, member)) = insertion(graph, whole) {
            let &[place] = path else { return None };
            if !filled.contains(&place) {
                let is_own =
                    matches!(graph[member].op(), Some(Op::ExtractValue(from)) if **from == *path);
                let from = *graph[member].operands.first().filter(|_| is_own)?;
                (*source.get_or_insert(from) == from).then_some(())?;
            }
            filled.push(place);
            let is_complete = (0..)
                .take_while(|&at| ty.member(at).is_some())
                .all(|at| filled.contains(&(at as u32)));
            if is_complete || source == Some(aggregate) {
                return source.filter(|&id| graph[id].ty == *ty && graph.is_spelled(id));
            }
            (filled.len() < MAX_STEPS).then_some(())?;
            whole = aggregate;
        }
        None
    }
}
