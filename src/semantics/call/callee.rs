//! What an unknown callee can do: the memory that it reaches, how it ends and what it returns.

use super::event::Exit;
use super::site::Site;
use super::{Conduct, Handling};
use crate::ir::Type;
use crate::semantics::memory::Scope;
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Scalar, Side, Unmodelled, Value};
use crate::term::{Sort, Term, Width};

/// The memory that a callee can reach.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    pub read: Scope,
    pub written: Scope,
    pub freed: Scope,
    /// The local blocks that it can return or store pointers to.
    pub known: Scope,
    /// Whether it can reach the caller's stack, or could if it were no tail call.
    pub sees_stack: Term,
    /// Whether what it writes is known to include undef.
    pub leaves_undef: bool,
}

impl Machine {
    /// Each pointer among the scalars of a value.
    pub(crate) fn pointers_in(&mut self, value: &Value) -> Encoded<Vec<(Pointer, Scalar)>> {
        let slots = self.slots(&value.ty)?.into_iter().zip(&value.scalars);
        let pointers = slots.filter_map(|(slot, &scalar)| match slot.ty {
            Type::Ptr(space) => Some((self.unpack(space, scalar.bits), scalar)),
            _ => None,
        });
        Ok(pointers.collect())
    }

    /// What the callee may do with an argument, as far as its conduct lets it.
    fn handling(site: &Site, index: usize) -> Handling {
        let (conduct, mut handling) = (site.promised.conduct, site.promised.handlings[index]);
        let (is_copy, has_result) = (site.copied.contains(&index), site.result != Type::Void);
        let limits = [
            (conduct.contains(Conduct::READ_ARGUMENTS) || is_copy, Handling::READ),
            (conduct.contains(Conduct::WRITE_ARGUMENTS), Handling::WRITE),
            (conduct.contains(Conduct::FREE), Handling::FREE),
            (
                site.can_keep() || site.may_return_address(),
                Handling::KEEP_ADDRESS | Handling::KEEP_PROVENANCE,
            ),
            (has_result, Handling::RETURN),
        ];
        for (_, liberty) in limits.into_iter().filter(|(is_possible, _)| !is_possible) {
            handling -= liberty;
        }
        handling
    }

    /// Hands the arguments over, and checks the callee's liberties against the caller's promises.
    pub(super) fn reach(&mut self, site: &Site) -> Encoded<Reach> {
        let (conduct, reached) = (site.promised.conduct, self.run().reached);
        let [mut read, mut copied, mut written, mut returned] = [(); 4].map(|()| Scope::default());
        let mut exceeds = self.terms.bool(
            !self
                .frame_of(self.side)
                .contract
                .conduct
                .contains(conduct & (Conduct::MEMORY - Conduct::ARGUMENTS)),
        );
        for (index, argument) in site.arguments.iter().enumerate() {
            let handling = Self::handling(site, index);
            // A callee cannot use a pointer that varies, so one read of it will do.
            let usual = Value::new(argument.ty.clone(), self.split_undef(argument).0);
            for (pointer, scalar) in self.pointers_in(&usual)? {
                let (is_usable, is_local) =
                    (self.terms.not(scalar.poison), self.is_local(pointer.block));
                self.capture(pointer, is_usable, handling);
                let uses = [
                    (
                        Handling::READ,
                        Conduct::READ,
                        if site.copied.contains(&index) { &mut copied } else { &mut read },
                    ),
                    (Handling::WRITE, Conduct::WRITE, &mut written),
                ];
                for (_, kind, scope) in
                    uses.into_iter().filter(|(liberty, ..)| handling.contains(*liberty))
                {
                    scope.blocks.push((pointer.block, is_usable));
                    let is_forbidden = self.exceeds_effects(pointer, kind);
                    exceeds = self.terms.or(exceeds, is_forbidden);
                }
                if is_local != Term::FALSE && handling.contains(Handling::KEEP_PROVENANCE) {
                    let is_kept = self.terms.and(reached, is_usable);
                    self.trace().kept.blocks.push((pointer.block, is_kept));
                    if !site.can_keep() {
                        self.approximate_if(
                            is_local,
                            "an allocation that escapes in an integer is not modelled",
                        );
                    }
                }
                if is_local != Term::FALSE && handling.contains(Handling::RETURN_PROVENANCE) {
                    returned.blocks.push((pointer.block, is_usable));
                }
            }
        }
        self.check_liberties(site, exceeds);
        let kept = self.trace().kept.clone();
        let given = Scope { outside: false, blocks: [&read.blocks[..], &copied.blocks].concat() };
        let escaped = self.reachable_locals(&kept, &given);
        self.trace().kept = escaped.clone();
        for (scope, kind) in [(&mut read, Conduct::READ), (&mut written, Conduct::WRITE)] {
            if (conduct & kind).intersects(Conduct::OTHER | Conduct::ERRNO) {
                scope.outside = true;
                scope.blocks.retain(|&(block, _)| self.is_local(block) != Term::FALSE);
                scope.blocks.extend(&escaped.blocks);
            }
        }
        let everything =
            Scope { outside: true, blocks: [&read.blocks[..], &written.blocks].concat() };
        let sees_stack = self.without_stack(&everything).1;
        if site.is_tail {
            (read, written) = (self.without_stack(&read).0, self.without_stack(&written).0);
        }
        // The caller makes the copies, even for a tail call.
        read.blocks.extend(copied.blocks);
        // An allocator keeps its books where the module cannot see them.
        let mut freed = Scope {
            outside: written.outside || conduct.contains(Conduct::WRITE_HIDDEN),
            ..written.clone()
        };
        if !conduct.contains(Conduct::FREE) {
            freed = Scope::default();
        }
        returned.blocks.extend(escaped.blocks);
        Ok(Reach { read, written, freed, known: returned, sees_stack, leaves_undef: false })
    }

    /// `exceeds` is when the callee may access memory that the caller has promised not to.
    fn check_liberties(&mut self, site: &Site, exceeds: Term) {
        let (conduct, contract) = (site.promised.conduct, self.frame().contract.clone());
        let key = (format!("calls {:?}", contract.conduct & Conduct::MEMORY), vec![site.key]);
        self.suspect(exceeds, "the function's `memory` attribute", key);
        let mut unproved =
            conduct & (self.frame_of(Side::Source).contract.conduct - contract.conduct);
        // To free is to write, which has been checked.
        if !contract.conduct.intersects(Conduct::WRITE) {
            unproved -= Conduct::FREE;
        }
        let is_unproved =
            unproved.intersects(Conduct::FREE | Conduct::SYNCHRONISE | Conduct::RECURSE);
        self.claim_by_name(self.terms.bool(is_unproved), "a new `nofree`, `nosync` or `norecurse`");
        let is_rival = self.terms.bool(conduct.intersects(Conduct::ARGUMENTS | Conduct::OTHER));
        for (_, tag) in contract.parameters.iter().zip(1..).filter(|(rules, _)| rules.noalias) {
            self.suspect(
                is_rival,
                "`noalias` beside a call",
                (format!("noalias {tag}"), vec![site.key]),
            );
        }
        if conduct.intersects(Conduct::ERRNO) && !conduct.intersects(Conduct::OTHER) {
            self.approximate_if(Term::TRUE, "`errnomem` is not modelled");
        }
    }

    /// Makes what follows depend on the call's return, which is an unknown function of `response`.
    /// Returns whether it diverges and whether it unwinds.
    pub(super) fn leave(&mut self, site: &Site, name: &str, response: &[Term]) -> [Term; 2] {
        let possible = site.declared.conduct;
        let mut decide = |exit: Conduct, later: Conduct, label: &str| match possible.contains(exit)
        {
            true if possible.intersects(later) => {
                self.unknown(&format!("{name}.{label}"), response, Sort::Bool)
            }
            is_last => self.terms.bool(is_last),
        };
        let diverges = decide(Conduct::DIVERGE, Conduct::UNWIND | Conduct::RETURN, "diverges");
        let unwinds = decide(Conduct::UNWIND, Conduct::RETURN, "unwinds");
        let unwinds = self.terms.and_not(unwinds, diverges);
        let stays = self.terms.or(diverges, unwinds);
        let returns = self.terms.not(stays);
        let allowed = site.promised.conduct & (self.frame().contract.conduct | Conduct::RETURN);
        let exits = [
            (Conduct::DIVERGE, diverges, "the callee never returns, against `willreturn`"),
            (Conduct::UNWIND, unwinds, "the callee unwinds, against `nounwind`"),
            (Conduct::RETURN, returns, "the callee returns, against `noreturn`"),
        ];
        for (_, happens, reason) in exits.into_iter().filter(|(exit, ..)| !allowed.contains(*exit))
        {
            self.undefined_if(happens, reason);
        }
        let reached = self.run().reached;
        let (diverged, unwound) =
            (self.terms.and(reached, diverges), self.terms.and(reached, unwinds));
        self.trace().exits.push(Exit { callee: site.number, diverged, unwound });
        let goes_on = if allowed.contains(Conduct::RETURN) { returns } else { Term::FALSE };
        self.run().reached = self.terms.and(reached, goes_on);
        [diverges, unwinds]
    }

    /// A result that is an unknown function of `response`.
    pub(super) fn unknown_result(
        &mut self,
        ty: &Type,
        name: &str,
        response: &[Term],
        known: &Scope,
    ) -> Encoded<Value> {
        let mut reads = Vec::new();
        let scalars = self.each_slot(ty, |machine, position, ty| {
            let Width::Fixed(width) = machine.scalar_width(ty)? else {
                return Err(Unmodelled::NeedsFixedWidths);
            };
            let name = format!("{name}.result{position}");
            let reads = machine.memory.outside_may_be_undef.then_some(&mut reads);
            let mut bits =
                machine.outside_bits(&format!("{name}.i{width}"), response, width, reads);
            if let Type::Ptr(space) = ty {
                bits = machine.pointer_from_outside(*space, bits, known);
            }
            Ok(Scalar {
                bits,
                poison: machine.unknown(&format!("{name}.poison"), response, Sort::Bool),
            })
        })?;
        Ok(Value::with_reads(ty.clone(), scalars, reads))
    }
}
