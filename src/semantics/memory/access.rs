//! When an access is undefined: by the state of its block, or by what the function has promised.

use std::sync::Arc;

use super::Storage;
use crate::ir::{AddressSpace, Bits};
use crate::semantics::call::{Conduct, Handling};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Side};
use crate::term::Signedness::Unsigned;
use crate::term::{Arithmetic, Sort, Term, Width};

/// What the attributes of the executing function promise.
#[derive(Clone, Debug)]
pub struct Contract {
    pub conduct: Conduct,
    pub null_is_valid: bool,
    /// The attributes that turn off what is known of the C library.
    pub no_builtins: Vec<Arc<str>>,
    /// For each tag, from 1.
    pub parameters: Vec<ParameterRules>,
}

impl Default for Contract {
    fn default() -> Contract {
        Contract {
            conduct: Conduct::all(),
            null_is_valid: false,
            no_builtins: Vec::new(),
            parameters: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterRules {
    pub handling: Handling,
    pub noalias: bool,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    LoadData,
    LoadPointer,
    StoreData,
    StorePointer,
}

impl Mode {
    fn writes(self) -> bool {
        matches!(self, Mode::StoreData | Mode::StorePointer)
    }
}

/// A number of bytes, which means nothing if it is too large for any block.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub bytes: Term,
    pub is_too_large: Term,
}

#[derive(Clone, Debug)]
pub(super) struct Access {
    guard: Term,
    pointer: Pointer,
    bytes: Term,
    mode: Mode,
    alias_claims: Vec<u64>,
}

/// A promise that the source makes, where `condition` holds, and that is not modelled.
#[derive(Debug)]
pub(super) struct Claim {
    condition: Term,
    key: String,
    subject: Term,
}

impl Machine {
    /// The current instruction makes a promise that is not modelled, if `condition` holds. In the
    /// target that stops a proof, unless the source makes one with the same `key` and `subject`.
    pub(crate) fn claim(&mut self, condition: Term, promise: &str, (key, subject): (String, Term)) {
        if self.side == Side::Source {
            let reached = self.run().reached;
            let condition = self.terms.and(reached, condition);
            return self.frame().claims.push(Claim { condition, key, subject });
        }
        let same = self.frame_of(Side::Source).claims.iter().filter(|old| {
            old.key == key && self.terms.sort(old.subject) == self.terms.sort(subject)
        });
        let mut unexcused = condition;
        for (condition, old) in same.map(|old| (old.condition, old.subject)).collect::<Vec<_>>() {
            let same_subject = self.terms.eq(old, subject);
            let excuse = self.terms.and(condition, same_subject);
            unexcused = self.terms.and_not(unexcused, excuse);
        }
        if unexcused == Term::FALSE {
            return;
        }
        let is_broken = self.terms.var("broken", Sort::Bool);
        let is_broken = self.terms.and(unexcused, is_broken);
        self.approximate_if(is_broken, format!("{promise} is not modelled here"));
        self.undefined_if(is_broken, "a promise may be broken");
    }

    /// A claim that may well be false, so that the source may be undefined.
    pub(crate) fn suspect(&mut self, condition: Term, promise: &str, key: (String, Term)) {
        if condition == Term::FALSE {
            return;
        }
        if self.side == Side::Source {
            self.approximate_if(condition, format!("{promise} is not modelled here"));
        }
        self.claim(condition, promise, key);
    }

    /// Whether the pointer is based on a parameter whose rules pass the test.
    pub(in crate::semantics) fn is_based_on(
        &mut self,
        pointer: Pointer,
        test: impl Fn(&ParameterRules) -> bool,
    ) -> Term {
        let parameters = self.frame().contract.parameters.clone();
        let tags = parameters.iter().zip(1..).filter(|(rules, _)| test(rules));
        let cases: Vec<Term> = tags.map(|(_, tag)| self.terms.eq_int(pointer.tag, tag)).collect();
        self.terms.any(cases)
    }

    /// Others get to do this with the pointer, where `condition` holds.
    pub(in crate::semantics) fn capture(
        &mut self,
        pointer: Pointer,
        condition: Term,
        mut how: Handling,
    ) {
        if how.intersects(Handling::KEEP_PROVENANCE | Handling::RETURN_PROVENANCE) {
            how |= Handling::READ | Handling::WRITE;
            let is_tagged = self.is_based_on(pointer, |_| true);
            self.frame().has_lost_tags |= is_tagged != Term::FALSE;
        }
        for (rules, tag) in self.frame().contract.parameters.clone().into_iter().zip(1..) {
            for liberty in (how - rules.handling).iter() {
                let is_it = self.terms.eq_int(pointer.tag, tag);
                let condition = self.terms.and(condition, is_it);
                let key = (format!("{liberty:?} {tag}"), Term::TRUE);
                self.suspect(condition, "what becomes of a parameter with attributes", key);
            }
        }
    }

    /// A length or a count as an offset.
    pub(in crate::semantics) fn as_size(&mut self, space: AddressSpace, count: Term) -> Size {
        let bytes =
            self.terms.resize(Unsigned, count, Width::Fixed(self.layout.index_width(space)));
        let back = self.terms.resize(Unsigned, bytes, self.terms.width(count));
        let (is_cut, is_huge) = (self.terms.ne(back, count), self.terms.is_negative(bytes));
        Size { bytes, is_too_large: self.terms.or(is_cut, is_huge) }
    }

    pub(in crate::semantics) fn fixed_size(&mut self, space: AddressSpace, bytes: u64) -> Size {
        let count = self.terms.constant(Bits::new(64, bytes));
        self.as_size(space, count)
    }

    /// The size of `count` elements.
    pub(in crate::semantics) fn array_size(&mut self, count: Size, element: Size) -> Size {
        let overflows = self.terms.overflows(Arithmetic::Mul, Unsigned, count.bytes, element.bytes);
        let bytes = self.terms.mul(count.bytes, element.bytes);
        let causes =
            [count.is_too_large, element.is_too_large, overflows, self.terms.is_negative(bytes)];
        Size { bytes, is_too_large: self.terms.any(causes) }
    }

    /// Whether this many bytes from the pointer leave its block.
    pub(in crate::semantics) fn overruns(&mut self, pointer: Pointer, size: Size) -> Term {
        let end = Pointer { offset: self.terms.add(pointer.offset, size.bytes), ..pointer };
        let [first, last] = [pointer, end].map(|pointer| self.is_out_of_bounds(pointer));
        self.terms.any([size.is_too_large, first, last])
    }

    pub(crate) fn is_dead_now(&mut self, pointer: Pointer) -> Term {
        let reached = self.run().reached;
        self.is_dead(pointer, self.moment(), reached)
    }

    pub(in crate::semantics) fn check_access(
        &mut self,
        pointer: Pointer,
        size: Size,
        alignment: u64,
        mode: Mode,
    ) -> Encoded<()> {
        if *self.memory.space.get_or_insert(pointer.space) != pointer.space {
            return Err(self.unsupported("access to more than one address space"));
        }
        let overruns = self.overruns(pointer, size);
        self.undefined_if(overruns, "the access is out of bounds");
        let is_dead = self.is_dead_now(pointer);
        self.undefined_if(is_dead, "the block is dead");
        let is_misaligned = self.is_misaligned(pointer, alignment);
        self.undefined_if(is_misaligned, "the address is not aligned");
        if mode.writes() {
            let is_read_only = self.is_read_only(pointer);
            self.undefined_if(is_read_only, "the block is read-only");
        }
        self.check_contract(pointer, mode);
        let (guard, alias_claims) = (self.run().reached, self.memory.alias_claims.clone());
        let access = Access { guard, pointer, bytes: size.bytes, mode, alias_claims };
        self.check_noalias(&access);
        self.check_claims(&access);
        self.check_punning(&access);
        self.frame().accesses.push(access);
        Ok(())
    }

    /// When an access through the pointer takes a liberty that the function's memory effects lack.
    /// `kind` is `Conduct::READ` or `Conduct::WRITE`.
    pub(in crate::semantics) fn exceeds_effects(
        &mut self,
        pointer: Pointer,
        kind: Conduct,
    ) -> Term {
        let lacking = kind - self.frame().contract.conduct;
        if lacking.is_empty() {
            return Term::FALSE;
        }
        let [as_argument, as_other] = [Conduct::ARGUMENTS, Conduct::OTHER]
            .map(|place| self.terms.bool(lacking.intersects(place)));
        let is_argument = self.is_based_on(pointer, |_| true);
        let forbidden = self.terms.ite(is_argument, as_argument, as_other);
        let is_exempt = self.is_object(pointer, |object| match object.storage {
            Storage::Argument => kind == Conduct::READ,
            storage => storage != Storage::Global,
        });
        self.terms.and_not(forbidden, is_exempt)
    }

    fn check_contract(&mut self, pointer: Pointer, mode: Mode) {
        let (kind, liberty) = match mode.writes() {
            true => (Conduct::WRITE, Handling::WRITE),
            false => (Conduct::READ, Handling::READ),
        };
        let conduct = self.frame().contract.conduct;
        // Code that may write may read back what it wrote.
        let rereads = !mode.writes() && conduct.intersects(Conduct::WRITE);
        let allowed = conduct & kind;
        let may_be_errno =
            allowed.intersects(Conduct::ERRNO) && !allowed.intersects(Conduct::OTHER);
        let exceeds = self.exceeds_effects(pointer, kind);
        if rereads || may_be_errno || self.frame().has_lost_tags {
            let key = (format!("{kind:?} {:?}", conduct & Conduct::MEMORY), pointer.block);
            self.suspect(exceeds, "the function's `memory` attribute", key);
        } else {
            self.undefined_if(exceeds, "the function's memory effects forbid this access");
        }
        let forbidden = self
            .is_based_on(pointer, |rules| !rules.handling.intersects(liberty | Handling::WRITE));
        self.undefined_if(forbidden, "the parameter's attributes forbid this access");
        if !mode.writes() {
            let is_write_only = self.is_based_on(pointer, |rules| {
                rules.handling & (Handling::READ | Handling::WRITE) == Handling::WRITE
            });
            self.suspect(is_write_only, "`writeonly`", ("writeonly".into(), pointer.tag));
        }
    }

    fn overlap(&mut self, old: &Access, new: &Access) -> Term {
        let same_block = self.is_same_block(old.pointer.block, new.pointer.block);
        if same_block == Term::FALSE {
            return Term::FALSE;
        }
        let [old_end, new_end] = [old, new].map(|it| self.terms.add(it.pointer.offset, it.bytes));
        let parts = [
            old.guard,
            same_block,
            self.terms.ult(old.pointer.offset, new_end),
            self.terms.ult(new.pointer.offset, old_end),
        ];
        self.terms.all(parts)
    }

    /// The earlier accesses that pass the test, if they or this one write.
    fn rivals(&mut self, new: &Access, test: impl Fn(&Access) -> bool) -> Vec<Access> {
        let earlier = self.frame().accesses.iter();
        earlier
            .filter(|old| (old.mode.writes() || new.mode.writes()) && test(old))
            .cloned()
            .collect()
    }

    fn check_noalias(&mut self, new: &Access) {
        let has_noalias = self.frame().contract.parameters.iter().any(|rules| rules.noalias);
        let mut conflict = Term::FALSE;
        for old in self.rivals(new, |old| has_noalias && old.pointer.tag != new.pointer.tag) {
            let exclusive =
                [&old, new].map(|it| self.is_based_on(it.pointer, |rules| rules.noalias));
            let parts = [
                self.terms.any(exclusive),
                self.terms.ne(old.pointer.tag, new.pointer.tag),
                self.overlap(&old, new),
            ];
            let conflicts = self.terms.all(parts);
            conflict = self.terms.or(conflict, conflicts);
        }
        if self.frame().has_lost_tags {
            self.suspect(conflict, "`noalias`", ("noalias".into(), new.pointer.block));
        } else {
            self.undefined_if(
                conflict,
                "a `noalias` parameter's memory is accessed by other means",
            );
        }
    }

    /// Metadata about aliasing can only be wrong where accesses with different metadata overlap.
    fn check_claims(&mut self, new: &Access) {
        if new.alias_claims.is_empty() {
            return;
        }
        let place = self.terms.concat(new.pointer.block, new.pointer.offset);
        for claim in &new.alias_claims {
            let key = (format!("{claim} {}", new.mode.writes()), place);
            self.claim(Term::TRUE, "metadata about aliasing", key);
        }
        let differs =
            |old: &Access| !old.alias_claims.is_empty() && old.alias_claims != new.alias_claims;
        for old in self.rivals(new, differs) {
            let overlap = self.overlap(&old, new);
            self.approximate_if(overlap, "metadata about aliasing is not modelled here");
        }
    }

    /// What unknown memory holds as a pointer is unrelated to what it holds as data.
    fn check_punning(&mut self, new: &Access) {
        let is_pun = |old: &&Access| {
            let modes = [old.mode, new.mode];
            modes.contains(&Mode::LoadPointer)
                && (modes.contains(&Mode::LoadData) || modes.contains(&Mode::StoreData))
        };
        let all = self.memory.frames.iter().flat_map(|frame| &frame.accesses);
        let puns: Vec<Access> = all.filter(is_pun).cloned().collect();
        let overlaps: Vec<Term> = puns.iter().map(|old| self.overlap(old, new)).collect();
        let overlaps = self.terms.any(overlaps);
        self.approximate_if(
            overlaps,
            "memory that is used as a pointer and as data is not modelled",
        );
    }
}
