//! Addresses: where blocks lie. What is known of that is stated only once an address is used.

use super::{Scope, Storage};
use crate::ir::{AddressSpace, Bits};
use crate::semantics::call::Handling;
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Machine, Origin, Side};
use crate::term::Signedness::Unsigned;
use crate::term::{Arithmetic, Sort, Term, Width};

/// Every two placed blocks cost a fact; further blocks are allowed to overlap.
const MAX_PLACEMENTS: usize = 24;

/// A block whose address has been looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    space: AddressSpace,
    block: Term,
    start: Term,
    end: Term,
    /// Whether its addresses may serve another block at another time.
    is_reused: Term,
    /// Whether it may be on the heap, and whether it is freed before it meets a block at its addresses.
    is_on_heap: Term,
    is_gone: Term,
    is_constant: Term,
    /// Whether it is `unnamed_addr`, so that as a constant it may be merged with another.
    is_unnamed: Term,
}

impl Machine {
    /// Flips a bit, so that the solvers' favourite value, zero, makes a valid base.
    pub(super) fn away_from_zero(&mut self, any: Term) -> Term {
        let width = self.terms.fixed_width(any).unwrap_or(1);
        let bit = self.terms.constant(Bits::single(width, width / 4));
        self.terms.xor(any, bit)
    }

    fn unknown_base(&mut self, pointer: Pointer) -> Term {
        let sort = self.terms.sort(pointer.offset);
        let any = self.unknown(&format!("base.{}", pointer.space.0), &[pointer.block], sort);
        let (base, zero) = (self.away_from_zero(any), self.terms.int_like(any, 0));
        let is_null = self.terms.eq_int(pointer.block, 0);
        self.terms.ite(is_null, zero, base)
    }

    /// The address of the pointer's block, with nothing stated about it.
    pub(crate) fn block_base(&mut self, pointer: Pointer) -> Term {
        self.property(pointer, |_, object| object.base, |machine| machine.unknown_base(pointer))
    }

    /// Whether any block may lie at address 0, as it can where null is valid.
    fn may_lie_at_zero(&mut self, space: AddressSpace) -> Term {
        if space.0 == 0 && !self.frame_of(Side::Source).contract.null_is_valid {
            return Term::FALSE;
        }
        let may = self.switch("blocks-at-zero");
        self.doubt(may, "an object at address 0 is not modelled");
        may
    }

    pub(crate) fn address(&mut self, pointer: Pointer) -> Term {
        let base = self.block_base(pointer);
        if self.memory.valid_bases.insert(base) {
            let size = self.block_size(pointer);
            let wraps = self.terms.overflows(Arithmetic::Add, Unsigned, base, size);
            let [at_zero, is_null] = [base, pointer.block].map(|term| self.terms.eq_int(term, 0));
            let may_be_at_zero = self.may_lie_at_zero(pointer.space);
            let is_excused = self.terms.or(is_null, may_be_at_zero);
            let misplaced = self.terms.and_not(at_zero, is_excused);
            let invalid = self.terms.or(wraps, misplaced);
            let valid = self.terms.not(invalid);
            self.assumptions.push(valid);
        }
        self.terms.add(base, pointer.offset)
    }

    pub(crate) fn is_null(&mut self, pointer: Pointer) -> Term {
        let outside = self.is_out_of_bounds(pointer);
        let in_null_block = self.terms.eq_int(pointer.block, 0);
        let causes = [outside, in_null_block, self.may_lie_at_zero(pointer.space)];
        let possible = self.terms.any(causes);
        if possible == Term::FALSE {
            return Term::FALSE;
        }
        let address = self.address(pointer);
        let at_zero = self.terms.eq_int(address, 0);
        let is_null = self.terms.and(possible, at_zero);
        self.depend_on_placement(pointer, is_null);
        is_null
    }

    /// `alignment` is a power of two.
    pub(crate) fn is_misaligned(&mut self, pointer: Pointer, alignment: u64) -> Term {
        let bits = alignment.trailing_zeros().min(self.layout.index_width(pointer.space));
        if bits == 0 {
            return Term::FALSE;
        }
        let base = self.property(
            pointer,
            |machine, object| machine.terms.extract(object.base, 0, bits),
            |machine| {
                let base = machine.unknown_base(pointer);
                machine.terms.extract(base, 0, bits)
            },
        );
        if self.side == Side::Source {
            let is_by_luck = self.is_object(pointer, |object| object.alignment < alignment);
            self.depend_on_placement(pointer, is_by_luck);
        }
        let offset = self.terms.extract(pointer.offset, 0, bits);
        let remainder = self.terms.add(base, offset);
        self.terms.ne_int(remainder, 0)
    }

    /// The source may place its allocations where it likes, but here they lie where the
    /// counterexample says. So a counterexample must not depend on where that is.
    pub(crate) fn depend_on_placement(&mut self, pointer: Pointer, condition: Term) {
        let is_chosen = self.is_object(pointer, |object| object.storage.is_own());
        let depends = self.terms.and(is_chosen, condition);
        self.approximate_if(depends, "the choice of an allocation's address is not modelled");
    }

    /// The address, where it may be compared with any other.
    pub(crate) fn expose(&mut self, pointer: Pointer, with_provenance: bool) -> Term {
        self.memory.addresses_matter = true;
        self.depend_on_placement(pointer, Term::TRUE);
        self.take_liberties(pointer, Term::TRUE, Handling::KEEP_ADDRESS);
        if with_provenance {
            self.capture(pointer, Term::TRUE, Handling::CAPTURE);
            self.expose_block(pointer.block);
            self.frame().exposed.push(pointer.block);
        }
        self.place(pointer);
        self.address(pointer)
    }

    /// When the source has placed one pointer's block so that the other, which is from outside, differs
    /// from it. It can for every such test at once, if nothing else depends on the address.
    pub(crate) fn is_placed_apart(&mut self, a: Pointer, b: Pointer) -> Term {
        if self.side == Side::Target {
            return Term::FALSE;
        }
        let unobserved = self.memory.locals.iter().filter(|(it, _)| !it.escapes && !it.is_ordered);
        let unobserved: Vec<u32> = unobserved.map(|(_, object)| object.number).collect();
        let cases = [(a, b), (b, a)].map(|(own, other)| {
            let is_unobserved = self.is_object(own, |object| unobserved.contains(&object.number));
            let is_local = self.is_local(other.block);
            self.terms.and_not(is_unobserved, is_local)
        });
        let is_possible = self.terms.any(cases);
        if is_possible == Term::FALSE {
            return Term::FALSE;
        }
        let avoids = self
            .memory
            .avoids_others
            .unwrap_or_else(|| self.choice(Origin::Unspecified, Sort::Bool));
        self.memory.avoids_others = Some(avoids);
        self.terms.and(is_possible, avoids)
    }

    /// `ptrtoaddr` cannot stand for `ptrtoint`: no pointer to the block can be made of its result.
    pub(crate) fn withhold_provenance(&mut self, pointer: Pointer) {
        let [old, new] = [Side::Source, Side::Target].map(|side| {
            let blocks = self.frame_of(side).exposed.iter().map(|&block| (block, Term::TRUE));
            self.is_in_scope(&Scope { outside: false, blocks: blocks.collect() }, pointer.block)
        });
        let is_lost =
            if self.side == Side::Source { Term::TRUE } else { self.terms.and_not(old, new) };
        self.claim(
            is_lost,
            "`ptrtoaddr` in place of `ptrtoint`",
            ("ptrtoaddr".into(), vec![pointer.block]),
        );
    }

    pub(super) fn expose_block(&mut self, block: Term) {
        let is_local = self.is_local(block);
        let frame = self.frame();
        frame.has_exposed_locals |= is_local != Term::FALSE && frame.has_locals();
    }

    /// States that the pointer's block overlaps no other that has been placed.
    fn place(&mut self, pointer: Pointer) {
        use Storage::*;
        let (start, size) = (self.block_base(pointer), self.block_size(pointer));
        let is_reused =
            self.is_object(pointer, |object| matches!(object.storage, Scoped | Heap | Returned));
        let (space, block, end) = (pointer.space, pointer.block, self.terms.add(start, size));
        let unnamed = self.memory.unnamed.clone();
        let is_unnamed = self.is_object(pointer, |object| unnamed.contains(&object.number));
        let is_constant = self.is_object(pointer, |object| object.storage == Constant);
        let is_on_heap = self.property(
            pointer,
            |machine, object| machine.terms.bool(matches!(object.storage, Heap | Returned)),
            |_| Term::TRUE,
        );
        let is_gone = self.unknown("gone", &[block], Sort::Bool);
        let new = Placement {
            space,
            block,
            start,
            end,
            is_reused,
            is_on_heap,
            is_gone,
            is_constant,
            is_unnamed,
        };
        if self.memory.placements.contains(&new) {
            return;
        }
        if self.memory.placements.len() == MAX_PLACEMENTS {
            let reason = format!("the addresses of more than {MAX_PLACEMENTS} blocks are compared");
            return self.approximate_if(Term::TRUE, reason);
        }
        for old in self.memory.placements.clone().into_iter().filter(|old| old.space == space) {
            let cases = [
                self.is_same_block(old.block, block),
                self.terms.and(old.is_reused, is_reused),
                // A block of no bytes may lie anywhere.
                self.terms.eq(old.start, old.end),
                self.terms.eq(start, end),
                self.terms.ule(old.end, start),
                self.terms.ule(end, old.start),
            ];
            let (apart, is_unnamed) =
                (self.terms.any(cases), self.terms.or(old.is_unnamed, is_unnamed));
            let may_merge = self.terms.all([old.is_constant, is_constant, is_unnamed]);
            let either_is_gone = self.terms.or(old.is_gone, is_gone);
            let may_follow = self.terms.all([old.is_on_heap, is_on_heap, either_is_gone]);
            let [is_merged, follows] =
                [may_merge, may_follow].map(|it| self.terms.and_not(it, apart));
            self.doubt(follows, "the reuse of a freed block's address is not modelled");
            let is_possible = self.terms.any([apart, may_merge, may_follow]);
            self.doubt(is_merged, "the merging of `unnamed_addr` constants is not modelled");
            self.assumptions.push(is_possible);
        }
        self.memory.placements.push(new);
    }

    /// Once both sides have run: only a block that is dead by then can have given up its addresses.
    pub(crate) fn limit_reuse(&mut self) {
        for placement in self.memory.placements.clone() {
            if placement.is_on_heap == Term::FALSE {
                continue;
            }
            let pointer =
                Pointer { block: placement.block, ..self.block_pointer(placement.space, 0) };
            let is_dead = [Side::Source, Side::Target].map(|side| {
                self.as_side(side, |machine| machine.is_dead(pointer, machine.moment(), Term::TRUE))
            });
            let is_dead = self.terms.any(is_dead);
            let fact = self.terms.implies(placement.is_gone, is_dead);
            self.assumptions.push(fact);
        }
    }

    /// The pointer that an integer becomes, which matters where `used` holds. Its block is an
    /// unknown function of the address; in a counterexample it is the block that holds the address.
    pub(crate) fn pointer_at(&mut self, space: AddressSpace, integer: Term, used: Term) -> Term {
        let null = self.block_pointer(space, 0);
        let address = self.terms.resize(Unsigned, integer, self.terms.width(null.offset));
        let is_zero = self.terms.eq_int(address, 0);
        if is_zero == Term::TRUE {
            return self.pack(null);
        }
        self.memory.addresses_matter = true;
        let any =
            self.unknown(&format!("block-at.{}", space.0), &[address], Sort::bits(BLOCK_BITS));
        // Code that has been given a local block may have made an integer of its address.
        let kept = self.kept_locals();
        let is_known = match self.frame().has_exposed_locals {
            true => Term::TRUE,
            false => self.is_in_scope(&kept, any),
        };
        let foreign = self.slice(any, 0, BLOCK_BITS - 1);
        let foreign = self.terms.resize(Unsigned, foreign, Width::Fixed(BLOCK_BITS));
        let owner = self.terms.ite(is_known, any, foreign);
        let start = Pointer { block: self.terms.ite(is_zero, null.block, owner), ..null };
        self.place(start);
        let (base, size) = (self.address(start), self.block_size(start));
        let offset = self.terms.sub(address, base);
        let inside = self.terms.ult(offset, size);
        let is_exact = self.terms.or(is_zero, inside);
        let is_inexact = self.terms.and_not(used, is_exact);
        let may_be_local = self.terms.and(used, is_known);
        self.approximate_if(
            may_be_local,
            "a pointer from the address of an allocation is not modelled",
        );
        self.approximate_if(is_inexact, "a pointer from an address in no block is not modelled");
        self.pack(Pointer { offset, ..start })
    }
}
