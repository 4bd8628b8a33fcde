//! Joins bitcasts. A rule would have to name each shape of vector.

use super::Builder;
use crate::analysis::ValueId;
use crate::ir::{CastOp, Flags, Op, Type};

impl Builder<'_, '_> {
    /// The type in between changes no bit. It can only make more lanes poison.
    pub(super) fn bitcast_from_source(&mut self) -> Option<ValueId> {
        let (graph, ty) = (&*self.graph, self.graph[self.root].ty.clone());
        let first = graph[self.root].operands[0];
        let is_bitcast = graph[first].pure && graph[first].op() == graph[self.root].op();
        let source = if is_bitcast { graph[first].operands[0] } else { first };
        matches!(ty.scalar(), Type::Int(_) | Type::Float(_)).then_some(())?;
        if graph[source].ty == ty {
            return Some(source);
        }
        is_bitcast.then(|| self.add(Op::Cast(CastOp::Bitcast), Flags::empty(), ty, &[source]))
    }
}
