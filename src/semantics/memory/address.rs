//! Addresses. What is known of where a block lies is stated only once its address is used.

use super::Memory;
use super::block::{Object, Storage, away_from_zero};
use crate::ir::{AddressSpace, PointerUses, Type};
use crate::semantics::pointer::{BLOCK_BITS, TAG_BITS};
use crate::semantics::promise::Promise;
use crate::semantics::{Core, Origin, Pointer, Side};
use crate::term::Signedness::Unsigned;
use crate::term::{Arithmetic, Sort, Term, TermOp};

/// Every two placed blocks cost a fact; further blocks are allowed to overlap.
const MAX_PLACEMENTS: usize = 24;

/// A block whose address has been looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    pub space: AddressSpace,
    pub block: Term,
    pub start: Term,
    pub end: Term,
}

fn unknown_base(core: &mut Core, pointer: Pointer) -> Term {
    let sort = core.terms.sort(pointer.offset);
    let any = core.unknown(&format!("base.{}", pointer.space.0), &[pointer.block], sort);
    let (base, zero) = (away_from_zero(core, any), core.terms.int_like(any, 0));
    let is_null = core.terms.eq_int(pointer.block, 0);
    core.terms.ite(is_null, zero, base)
}

impl Memory {
    /// The address of the pointer's block, with nothing stated about it.
    pub fn block_base(&self, core: &mut Core, pointer: Pointer) -> Term {
        let of_object = |_: &mut Core, it: &Object| (it.space == pointer.space).then_some(it.base);
        self.property(core, pointer.block, of_object, |core| unknown_base(core, pointer))
    }

    /// Whether any block may lie at address 0, as it can where null is valid.
    fn may_lie_at_zero(&self, core: &mut Core, space: AddressSpace) -> Term {
        if space.0 == 0 && !self.contract(Side::Source).null_is_valid {
            return Term::FALSE;
        }
        let may = core.switch("blocks-at-zero");
        core.doubt(may, "an object at address 0 is not modelled");
        may
    }

    pub(super) fn address(&mut self, core: &mut Core, pointer: Pointer) -> Term {
        let base = self.block_base(core, pointer);
        if self.valid_bases.insert(base) {
            let size = self.block_size(core, pointer);
            let wraps = core.terms.overflows(Arithmetic::Add, Unsigned, base, size);
            let [at_zero, is_null] = [base, pointer.block].map(|term| core.terms.eq_int(term, 0));
            let may_be_at_zero = self.may_lie_at_zero(core, pointer.space);
            let is_excused = core.terms.or(is_null, may_be_at_zero);
            let misplaced = core.terms.and_not(at_zero, is_excused);
            let invalid = core.terms.or(wraps, misplaced);
            let valid = core.terms.not(invalid);
            core.assumptions.push(valid);
        }
        self.sum_by_cases(core, pointer).unwrap_or_else(|| core.terms.add(base, pointer.offset))
    }

    /// The offset of a pointer that was made of an integer is that integer less the base. The base
    /// cancels only if it is added in the same arm of a selection.
    fn sum_by_cases(&self, core: &mut Core, pointer: Pointer) -> Option<Term> {
        let [condition, offsets @ ..] = core.terms.operands::<3>(pointer.offset, TermOp::Ite)?;
        let [same, blocks @ ..] = core.terms.operands::<3>(pointer.block, TermOp::Ite)?;
        if same != condition || offsets.iter().all(|&it| *core.terms.op(it) != TermOp::Sub) {
            return None;
        }
        let [then, otherwise] = [0, 1].map(|arm| {
            let base = self.block_base(core, Pointer { block: blocks[arm], ..pointer });
            core.terms.add(base, offsets[arm])
        });
        Some(core.terms.ite(condition, then, otherwise))
    }

    pub fn is_null(&mut self, core: &mut Core, pointer: Pointer) -> Term {
        let outside = self.is_out_of_bounds(core, pointer);
        let in_null_block = core.terms.eq_int(pointer.block, 0);
        let causes = [outside, in_null_block, self.may_lie_at_zero(core, pointer.space)];
        let possible = core.terms.any(causes);
        if possible == Term::FALSE {
            return Term::FALSE;
        }
        let address = self.address(core, pointer);
        let at_zero = core.terms.eq_int(address, 0);
        let is_null = core.terms.and(possible, at_zero);
        self.depend_on_placement(core, pointer, is_null);
        is_null
    }

    /// Whether the pointer is null although the parameter that it is based on is not. To test for
    /// that is to compare the parameter's address with a number.
    pub(in crate::semantics) fn null_tells_address(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
    ) -> Term {
        let mut tells = self.is_null(core, pointer);
        for parameter in self.parameters.iter().filter(|it| it.space == pointer.space) {
            let parts = [
                core.terms.eq(parameter.tag, pointer.tag),
                core.terms.eq(parameter.block, pointer.block),
                core.terms.eq(parameter.offset, pointer.offset),
            ];
            let is_it = core.terms.all(parts);
            tells = core.terms.and_not(tells, is_it);
        }
        tells
    }

    /// `alignment` is a power of two.
    pub(in crate::semantics) fn is_misaligned(
        &self,
        core: &mut Core,
        pointer: Pointer,
        alignment: u64,
    ) -> Term {
        let bits = alignment.trailing_zeros().min(core.layout.index_width(pointer.space));
        if bits == 0 {
            return Term::FALSE;
        }
        let base = self.property(
            core,
            pointer.block,
            |core, it| (it.space == pointer.space).then(|| core.terms.extract(it.base, 0, bits)),
            |core| {
                let base = unknown_base(core, pointer);
                core.terms.extract(base, 0, bits)
            },
        );
        if core.side == Side::Source {
            let is_by_luck = self.is_object(core, pointer.block, |it| it.alignment < alignment);
            self.depend_on_placement(core, pointer, is_by_luck);
        }
        let offset = core.terms.extract(pointer.offset, 0, bits);
        let remainder = core.terms.add(base, offset);
        core.terms.ne_int(remainder, 0)
    }

    /// The source may place its allocations where it likes, but here they lie where the
    /// counterexample says. So a counterexample must not depend on where that is.
    pub(super) fn depend_on_placement(&self, core: &mut Core, pointer: Pointer, condition: Term) {
        let is_chosen = self.is_object(core, pointer.block, |object| object.storage.is_own());
        let depends = core.terms.and(is_chosen, condition);
        core.approximate_if(depends, "the choice of an allocation's address is not modelled");
    }

    /// The address, where it may be compared with any other. The function takes these parts of the
    /// pointer.
    pub(in crate::semantics) fn expose(
        &mut self,
        core: &mut Core,
        pointer: Pointer,
        parts: PointerUses,
    ) -> Term {
        self.addresses_matter = true;
        self.depend_on_placement(core, pointer, Term::TRUE);
        self.inspect(core, pointer, parts);
        self.place(core, pointer);
        self.address(core, pointer)
    }

    fn place(&mut self, core: &mut Core, pointer: Pointer) {
        let (start, size) = (self.block_base(core, pointer), self.block_size(core, pointer));
        let end = core.terms.add(start, size);
        let placement = Placement { space: pointer.space, block: pointer.block, start, end };
        if self.placements.contains(&placement) {
        } else if self.placements.len() < MAX_PLACEMENTS {
            self.placements.push(placement);
        } else {
            let reason = format!("the addresses of more than {MAX_PLACEMENTS} blocks are compared");
            core.approximate_if(Term::TRUE, reason);
        }
    }

    /// When the source has placed one pointer's block so that the other, which is from outside, differs
    /// from it, so that `icmp eq %slot, %p` may become false. It can for every such test at once, if
    /// nothing else depends on the address.
    pub(super) fn is_placed_apart(&mut self, core: &mut Core, a: Pointer, b: Pointer) -> Term {
        if core.side == Side::Target {
            return Term::FALSE;
        }
        let unobserved = self.locals.iter().filter(|(it, _)| !it.escapes && !it.is_pinned);
        let unobserved: Vec<u32> = unobserved.map(|(_, object)| object.number).collect();
        let cases = [(a, b), (b, a)].map(|(own, other)| {
            let is_unobserved =
                self.is_object(core, own.block, |it| unobserved.contains(&it.number));
            let is_local = core.is_local(other.block);
            core.terms.and_not(is_unobserved, is_local)
        });
        let is_possible = core.terms.any(cases);
        if is_possible == Term::FALSE {
            return Term::FALSE;
        }
        let avoids =
            *self.avoids_others.get_or_insert_with(|| core.choice(Origin::Unspecified, Sort::Bool));
        core.terms.and(is_possible, avoids)
    }

    /// `ptrtoaddr` cannot stand for `ptrtoint`: no pointer to the block can be made of its result.
    pub(super) fn withhold_provenance(&self, core: &mut Core, pointer: Pointer) {
        let [old, new] = Side::BOTH
            .map(|side| self.frame_of(side).escapes.exposed.contains(core, pointer.block));
        let is_lost =
            if core.side == Side::Source { Term::TRUE } else { core.terms.and_not(old, new) };
        core.promise_without_doubt(is_lost, Promise::Unexposed, &[pointer.block]);
    }

    /// The pointer that an integer becomes, which matters where `used` holds. Its block and its tag
    /// are unknown functions of the address and its meaning; in a counterexample the block holds
    /// the address.
    pub(super) fn pointer_at(
        &mut self,
        core: &mut Core,
        space: AddressSpace,
        integer: Term,
        used: Term,
    ) -> Term {
        let null = core.block_pointer(space, 0);
        let address = core.terms.resize(Unsigned, integer, core.terms.width(null.offset));
        let is_zero = core.terms.eq_int(address, 0);
        if is_zero == Term::TRUE {
            return core.pack(null);
        }
        let may_be_a_block = self.may_lie_at_zero(core, space);
        let is_zero = core.terms.and_not(is_zero, may_be_a_block);
        self.addresses_matter = true;
        let key = [address, self.conversions.meaning(core, address)];
        let [any, any_tag] = [("block", BLOCK_BITS), ("tag", TAG_BITS)].map(|(name, width)| {
            core.unknown(&format!("{name}-at.{}", space.0), &key, Sort::bits(width))
        });
        // Code that has been given a pointer may have made an integer of it.
        let escapes = &self.frame(core).escapes;
        let (owner, may_be_local) = match escapes.has_exposed_locals {
            true => (any, Term::TRUE),
            false => (escapes.known.block(core, any), escapes.known.locals.contains(core, any)),
        };
        let block = core.terms.ite(is_zero, null.block, owner);
        let start = Pointer { block, tag: escapes.known.tag(core, any_tag, block), ..null };
        if !escapes.known.tagged.is_empty() {
            core.promise_inexcusably(used, Promise::Unbased);
        }
        self.place(core, start);
        let (base, size) = (self.address(core, start), self.block_size(core, start));
        let offset = core.terms.sub(address, base);
        let inside = core.terms.ult(offset, size);
        let is_exact = core.terms.or(is_zero, inside);
        let is_inexact = core.terms.and_not(used, is_exact);
        let may_be_local = core.terms.and(used, may_be_local);
        core.approximate_if(
            may_be_local,
            "a pointer from the address of an allocation is not modelled",
        );
        core.approximate_if(is_inexact, "a pointer from an address in no block is not modelled");
        core.pack(Pointer { offset, ..start })
    }

    /// What others can tell of a pointer. The tag ends with the function, and LLVM takes any
    /// pointer at address 0 for null.
    pub(in crate::semantics) fn observable_pointer(
        &mut self,
        core: &mut Core,
        space: AddressSpace,
        bits: Term,
    ) -> Term {
        let untagged = core.untagged(&Type::Ptr(space), bits);
        let (pointer, null) = (core.unpack(space, bits), core.block_pointer(space, 0));
        let (is_null, null) = (self.is_null(core, pointer), core.pack(null));
        core.terms.ite(is_null, null, untagged)
    }

    /// Two blocks that differ here might correspond after all: if both are local, or if both are
    /// constants and one may be merged with another.
    pub(in crate::semantics) fn doubt_pairing(&self, core: &mut Core, source: Term, target: Term) {
        if source == target {
            return;
        }
        let differ = core.terms.ne(source, target);
        if self.has_locals(Side::Source) {
            let parts = [core.is_local(source), core.is_local(target), differ];
            let are_unpaired = core.terms.all(parts);
            core.doubt(are_unpaired, "which allocations correspond is not modelled here");
        }
        let may_merge = self.may_merge(core, source, target);
        let are_unmerged = core.terms.and(may_merge, differ);
        core.doubt(are_unmerged, "the merging of `unnamed_addr` constants is not modelled");
    }

    /// "A constant with significant address can be merged with an `unnamed_addr` constant"
    /// (Language Reference, Global Variables).
    pub(super) fn may_merge(&self, core: &mut Core, a: Term, b: Term) -> Term {
        let unnamed =
            [a, b].map(|it| self.is_object(core, it, |it| it.storage == Storage::Unnamed));
        let parts = [core.terms.any(unnamed), self.is_constant(core, a), self.is_constant(core, b)];
        core.terms.all(parts)
    }

    /// Whether the target's pointer may stand for the source's.
    pub fn pointer_refines(
        &mut self,
        core: &mut Core,
        space: AddressSpace,
        source: Term,
        target: Term,
    ) -> Term {
        let [old, new] = [source, target].map(|bits| core.unpack(space, bits).block);
        self.doubt_pairing(core, old, new);
        // Null can stand for another pointer only once an address has been looked at.
        let mut observable = |side, bits| match self.addresses_matter {
            true => core.as_side(side, |core| self.observable_pointer(core, space, bits)),
            false => core.untagged(&Type::Ptr(space), bits),
        };
        let (source, target) = (observable(Side::Source, source), observable(Side::Target, target));
        core.terms.eq(source, target)
    }
}
