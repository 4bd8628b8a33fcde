//! A call of a function whose body is unknown, and what its attributes say of its result.

use super::Conduct;
use super::site::Site;
use crate::ir::{AddressSpace, Attr, AttributeArgument, SignatureAttributes, Type};
use crate::semantics::memory::{Allocation, Havoc, Scope, Storage};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Side, Value};
use crate::term::{Sort, Term};

/// Whether the result points to a new block.
pub(super) fn is_fresh(lists: &[&SignatureAttributes]) -> bool {
    lists.iter().any(|list| list.result.has(Attr::NoAlias))
}

impl Machine {
    pub(super) fn unknown_call(
        &mut self,
        mut site: Site,
        lists: &[&SignatureAttributes],
        is_convergent: bool,
    ) -> Encoded<Value> {
        site.promised.conduct -= self.inherited_promises();
        let is_fresh = is_fresh(lists);
        let parameters = lists.iter().flat_map(|list| list.parameters.iter().zip(&site.arguments));
        let returned = parameters
            .filter(|(list, argument)| list.has(Attr::Returned) && argument.ty == site.result);
        let returned = returned.map(|(_, argument)| argument.clone()).next();
        let arguments = site.arguments.clone();
        let reach = self.reach(&site)?;
        let value = if site.promised.conduct.intersects(Conduct::WRITE) || is_convergent || is_fresh
        {
            let site = Site { is_replaceable: site.is_replaceable || is_convergent, ..site };
            let known = reach.known.clone();
            let (mut value, response) = self.event(site, reach)?;
            if let (&Type::Ptr(space), true) = (&value.ty, is_fresh) {
                value.scalars[0].bits = self.fresh_block(space, response, known)?;
            }
            value
        } else {
            let is_total = lists.iter().any(|list| list.function.has(Attr::Speculatable));
            self.pure_call(site, reach, is_total)?
        };
        if let Some(argument) = returned {
            // A second read, since the first has been passed.
            return self.renew(&argument, &argument.reads);
        }
        match lists.iter().find_map(|list| list.function.get(Attr::AllocSize)) {
            Some(AttributeArgument::Integers(positions)) => {
                self.allocated(value, positions, &arguments)
            }
            _ => Ok(value),
        }
    }

    /// The result of an `allocsize` function has as many bytes as these arguments multiply to.
    fn allocated(
        &mut self,
        result: Value,
        positions: &[u64],
        arguments: &[Value],
    ) -> Encoded<Value> {
        let pointer = self.defined_pointer(&result)?;
        let mut size = self.fixed_size(pointer.space, 1);
        for &position in positions {
            let factor =
                arguments.get(position as usize).filter(|it| matches!(it.ty, Type::Int(_)));
            let factor = factor.ok_or_else(|| self.unsupported("this form of `allocsize`"))?;
            let factor = self.defined_bits(factor, "the size is undef or poison");
            let factor = self.as_size(pointer.space, factor);
            size = self.array_size(factor, size);
        }
        self.require_dereferenceable(pointer, size.bytes, true);
        Ok(result)
    }

    /// A `noalias` result: null, or a block that nothing else points to. It may hold pointers to
    /// itself, and to the local blocks that the callee has `known`.
    fn fresh_block(
        &mut self,
        space: AddressSpace,
        response: [Term; 2],
        mut known: Scope,
    ) -> Encoded<Term> {
        let size = self.unknown_size("fresh-size", space, &response);
        let pointer = self.allocate(Allocation::in_order(Storage::Returned), space, size, 1)?;
        let own = Scope { outside: false, blocks: vec![(pointer.block, Term::TRUE)] };
        known.blocks.extend(&own.blocks);
        let (position, read, freed) = (response[1], own.clone(), Scope::default());
        self.record_havoc(Havoc {
            position,
            read,
            written: own,
            freed,
            known,
            leaves_undef: false,
        });
        let (fails, null) =
            (self.unknown("fails", &response, Sort::Bool), self.block_pointer(space, 0));
        let block = self.terms.ite(fails, null.block, pointer.block);
        Ok(self.pack(Pointer { block, ..pointer }))
    }

    /// The liberties that the source gives up for itself, and so for its callees. `nofree` only
    /// protects what is older than the function, which is all there is until something allocates.
    fn inherited_promises(&mut self) -> Conduct {
        let mut inherited = Conduct::SYNCHRONISE | Conduct::RECURSE;
        inherited
            .set(Conduct::FREE, *self.position() == Default::default() && !self.has_heap_blocks());
        inherited - self.frame_of(Side::Source).contract.conduct
    }
}
