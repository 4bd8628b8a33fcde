//! Calls that write nothing. They may be moved, merged and, if they return, dropped.

use super::Caller;
use super::handover::Reach;
use super::response::Response;
use super::site::Site;
use crate::ir::{Effects, PointerUses, Type};
use crate::semantics::promise::Promise;
use crate::semantics::signature::Signature;
use crate::semantics::{Core, Encoded, Origin, Scalar, Side, Value};
use crate::term::{Sort, Term};

/// Every two calls of a function cost two facts; further calls are unrelated to the others.
const MAX_RELATED_CALLS: usize = 24;

pub(super) const REPEATED_CALLS: &str = "what one call tells of another is not modelled";

/// Calls that are alike in this are the same unknown function of their callee and arguments.
#[derive(Debug, PartialEq)]
pub(super) struct Family {
    signature: Signature,
    /// Whether the callee can tell how many events came before.
    counts_events: bool,
    /// The memory that it can read, unless that is as on entry.
    memory: Option<(Side, usize)>,
}

#[derive(Clone, Debug)]
pub(super) struct PureCall {
    pub side: Side,
    pub site: Site,
    family: usize,
    /// The arguments as the callee sees them.
    arguments: Vec<Scalar>,
    events_before: Term,
    moment: usize,
    reach: Reach,
    response: Response,
    result: Value,
    /// The callee itself has undefined behaviour.
    is_undefined: Term,
}

/// A pure call whose callee has not responded yet.
pub(super) struct Question {
    pub response: Response,
    family: usize,
    arguments: Vec<Scalar>,
}

pub(super) fn scalars_refine(core: &mut Core, old: &[Scalar], new: &[Scalar]) -> Term {
    let mut refines = Term::TRUE;
    for (old, new) in old.iter().zip(new).filter(|(old, new)| old != new) {
        let same = core.terms.eq(old.bits, new.bits);
        let same = core.terms.and_not(same, new.poison);
        let allowed = core.terms.or(old.poison, same);
        refines = core.terms.and(refines, allowed);
    }
    refines
}

fn same_arguments(core: &mut Core, a: &PureCall, b: &PureCall) -> Term {
    let pairs = a.arguments.iter().zip(&b.arguments);
    let pairs = pairs.flat_map(|(a, b)| [(a.bits, b.bits), (a.poison, b.poison)]);
    let equalities: Vec<Term> = pairs.map(|(a, b)| core.terms.eq(a, b)).collect();
    core.terms.all(equalities)
}

impl Caller<'_> {
    pub(super) fn begin_pure_call(&mut self, site: &Site) -> Encoded<Question> {
        let events_before = self.event_count();
        let Caller { core, memory, calls } = self;
        let mut arguments = Vec::new();
        for argument in &site.arguments {
            core.require_all_lanes(&argument.ty)?;
            for (slot, scalar) in core.slots(&argument.ty)?.iter().zip(&argument.scalars) {
                let Scalar { mut bits, poison } = *scalar;
                core.fixed_width(bits)?;
                if let Type::Ptr(space) = slot.ty {
                    bits = memory.observable_pointer(core, space, bits);
                }
                let nothing = core.terms.int_like(bits, 0);
                arguments.push(Scalar { bits: core.terms.ite(poison, nothing, bits), poison });
            }
        }
        let mut indices = 0..site.arguments.len();
        let has_pointer = |index: usize| matches!(site.arguments[index].ty.scalar(), Type::Ptr(_));
        let reads = site.declared.effects.intersects(Effects::READ_OTHER | Effects::READ_ERRNO)
            || indices.any(|it| has_pointer(it) && site.uses(it)[0].contains(PointerUses::READ));
        let moment = if reads { memory.moment(core.side) } else { 0 };
        let family = Family {
            signature: site.signature.clone(),
            counts_events: site.declared.effects.intersects(Effects::READ & Effects::UNADDRESSED),
            memory: (moment > 0).then_some((core.side, moment)),
        };
        let mut cause = vec![site.key];
        cause.extend(family.counts_events.then_some(events_before));
        cause.extend(arguments.iter().flat_map(|scalar| [scalar.bits, scalar.poison]));
        // Or else the source could choose what it stores after it has seen the response.
        if core.side == Side::Source {
            cause.extend(memory.source_choices(core, moment));
        }
        let family = calls.families.iter().position(|it| *it == family).unwrap_or_else(|| {
            calls.families.push(family);
            calls.families.len() - 1
        });
        Ok(Question { response: Response::new(format!("pure{family}"), cause), family, arguments })
    }

    /// `is_total` says that the callee never has undefined behaviour.
    pub(super) fn end_pure_call(
        &mut self,
        (site, reach): (Site, Reach),
        Question { mut response, family, arguments }: Question,
        is_total: bool,
    ) -> Encoded<Value> {
        self.check_undef_arguments(&site);
        let (events_before, side) = (self.event_count(), self.core.side);
        let mut is_undefined = Term::FALSE;
        if !is_total {
            is_undefined = response.answer_about(self.core, "undefined", &[], Sort::Bool);
            self.core.undefined_if(is_undefined, "the callee has undefined behaviour");
        }
        // It may hold undef, on which the callee can do all that it does on any one value.
        let locals = Vec::from_iter(reach.read.blocks.iter().map(|&(block, belongs)| {
            let is_local = self.core.is_local(block);
            self.core.terms.and(belongs, is_local)
        }));
        let reads_local = self.core.terms.any(locals.into_iter().chain([reach.sees_stack]));
        let reason = "a callee that reads an `alloca` or another allocation is not modelled here";
        self.core.approximate_if(reads_local, reason);
        let result = response.result(self.core, &site.signature.result, &reach.known)?;
        self.doubt_origin(&site, &result)?;
        let unwinds = self.leave(&site, &mut response, &reach.known)?;
        self.core
            .doubt(unwinds, "whether a function that writes nothing can unwind is not modelled");
        let moment = self.memory.moment(side);
        self.calls.pure.push(PureCall {
            side,
            site,
            family,
            arguments,
            events_before,
            moment,
            reach,
            response,
            result: result.clone(),
            is_undefined,
        });
        Ok(result)
    }

    /// A callee that reads nothing cannot find a parameter or an allocation that an earlier one has kept.
    fn doubt_origin(&mut self, site: &Site, result: &Value) -> Encoded<()> {
        let core = &mut *self.core;
        if !site.returns_pointer() {
            return Ok(());
        }
        let (mut given, mut reads) = (Vec::new(), site.promised.effects & Effects::READ);
        for argument in &site.arguments {
            given.extend(core.pointers_in(argument)?.into_iter().map(|(pointer, _)| pointer));
        }
        if given.is_empty() {
            reads -= Effects::READ_ARGUMENTS;
        }
        if !reads.is_empty() {
            return Ok(());
        }
        for (pointer, _) in core.pointers_in(result)? {
            let (mut is_parameter, mut is_local) =
                (core.terms.ne_int(pointer.tag, 0), core.is_local(pointer.block));
            for given in &given {
                let has_tag = core.terms.eq(given.tag, pointer.tag);
                is_parameter = core.terms.and_not(is_parameter, has_tag);
                let has_block = core.is_same_block(given.block, pointer.block);
                is_local = core.terms.and_not(is_local, has_block);
            }
            let is_found = core.terms.or(is_parameter, is_local);
            core.approximate_if(is_found, "where this callee finds its result is not modelled");
        }
        Ok(())
    }

    /// The callee is given one read of each argument, though it may tell undef from any one value.
    /// So the target must not pass undef where the source has settled on a value by choice.
    fn check_undef_arguments(&mut self, site: &Site) {
        let core = &mut *self.core;
        let is_settled = |argument: &Value| {
            let mut variables = core.variables_in(&argument.terms()).into_iter();
            variables
                .any(|(term, it)| it.origin != Origin::Float && !argument.reads.contains(&term))
        };
        let sources =
            self.calls.pure.iter().filter(|it| it.side == Side::Source && it.site.key == site.key);
        if core.side == Side::Source || !sources.flat_map(|it| &it.site.arguments).any(is_settled) {
            return;
        }
        for argument in &site.arguments {
            let varies = core.split_undef(argument).1;
            let varies = core.terms.any(varies);
            core.promise(varies, Promise::UndefArgument, &[site.key]);
        }
    }

    /// States what follows for the calls of each function from its being one function.
    pub(super) fn relate_pure_calls(&mut self) -> Encoded<()> {
        let mut by_callee: Vec<Vec<PureCall>> = Vec::new();
        for call in &self.calls.pure {
            let is_same = |it: &PureCall| {
                (it.site.key, &it.site.signature) == (call.site.key, &call.site.signature)
            };
            if by_callee.iter().any(|it| it[0].site.key == call.site.key && !is_same(&it[0])) {
                self.core
                    .doubt(Term::TRUE, "calls of one function in different ways are not modelled");
            }
            match by_callee.iter_mut().find(|calls| is_same(&calls[0])) {
                Some(calls) => calls.push(call.clone()),
                None => by_callee.push(vec![call.clone()]),
            }
        }
        for calls in &by_callee {
            if calls.len() > MAX_RELATED_CALLS {
                self.core.doubt(Term::TRUE, "so many calls of one function are not modelled");
            }
            let sources = || calls.iter().filter(|it| it.side == Side::Source);
            if sources().count() > 1 && sources().any(|it| !it.site.trusted.is_empty()) {
                self.core.doubt(Term::TRUE, REPEATED_CALLS);
            }
            let calls = &calls[..calls.len().min(MAX_RELATED_CALLS)];
            self.doubt_events_between(calls);
            for (index, old) in calls.iter().enumerate() {
                for new in calls[index + 1..].iter().filter(|new| new.family != old.family) {
                    let same = same_arguments(self.core, old, new);
                    self.relate(old, new, same)?;
                    if old.side == new.side {
                        self.relate(new, old, same)?;
                    }
                }
                if old.side == Side::Source {
                    self.relate_by_poison(old, calls)?;
                    for new in calls.iter().filter(|it| it.side == Side::Target) {
                        self.doubt_pair(Term::TRUE, &old.site, &new.site)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Each event is taken to change the memory without addresses, though some cannot.
    fn doubt_events_between(&mut self, calls: &[PureCall]) {
        let Caller { core, calls: all, .. } = self;
        let reads = calls[0].site.declared.effects & Effects::READ & Effects::UNADDRESSED;
        if reads.is_empty() {
            return;
        }
        let events = all.traces.iter().flat_map(|trace| &trace.events);
        let idle =
            events.filter(|it| !it.site.promised.effects.intersects(reads.writes_of_reads()));
        // Nor can that memory decide whether a callee reads it, where a call says that it does not.
        let is_limited = calls.iter().any(|it| !it.site.promised.effects.contains(reads));
        let is_limited = core.terms.bool(is_limited);
        let has_idle = core.terms.any(idle.map(|event| event.guard).chain([is_limited]));
        let counts = calls.iter().map(|it| core.terms.ne(it.events_before, calls[0].events_before));
        let counts = Vec::from_iter(counts);
        let are_apart = core.terms.any(counts);
        let is_doubtful = core.terms.and(has_idle, are_apart);
        core.doubt(
            is_doubtful,
            "which calls change the hidden memory that a callee reads is not modelled",
        );
    }

    /// A call of the source on poison may behave as a call on any one value. Unless the target makes
    /// the same call, it follows the first that refines it.
    fn relate_by_poison(&mut self, source: &PureCall, calls: &[PureCall]) -> Encoded<()> {
        let targets: Vec<&PureCall> = calls.iter().filter(|it| it.side == Side::Target).collect();
        let mut is_free = self.core.terms.any(source.arguments.iter().map(|scalar| scalar.poison));
        for target in &targets {
            let same = same_arguments(self.core, source, target);
            is_free = self.core.terms.and_not(is_free, same);
        }
        // In truth it may behave as any of them, and the model follows at most one.
        for other in calls.iter().filter(|it| targets.len() > 1 || it.side == Side::Source) {
            let refines = scalars_refine(self.core, &source.arguments, &other.arguments);
            let same = same_arguments(self.core, source, other);
            let is_loose = self.core.terms.and_not(refines, same);
            self.core.doubt(is_loose, "which call refines one on poison is not modelled");
        }
        for target in targets {
            let refines = scalars_refine(self.core, &source.arguments, &target.arguments);
            let follows = self.core.terms.and(is_free, refines);
            self.relate(source, target, follows)?;
            is_free = self.core.terms.and_not(is_free, refines);
        }
        Ok(())
    }

    /// States that where `condition` holds and memory is refined, one call refines another.
    fn relate(&mut self, old: &PureCall, new: &PureCall, condition: Term) -> Encoded<()> {
        if condition == Term::FALSE {
            return Ok(());
        }
        let Caller { core, memory, .. } = self;
        core.check_allowance()?;
        let mut premises = vec![condition];
        if old.site.promised.effects.intersects(Effects::READ & Effects::UNADDRESSED) {
            premises.push(core.terms.eq(old.events_before, new.events_before));
        }
        if old.family != new.family {
            let moments = [old, new].map(|call| (call.side, call.moment));
            premises.push(memory.memory_refines(core, moments, &old.reach.read)?);
        }
        let alike = [
            core.terms.not(new.is_undefined),
            old.response.agrees_with(core, &new.response),
            scalars_refine(core, &old.result.scalars, &new.result.scalars),
        ];
        let (premise, alike) = (core.terms.all(premises), core.terms.all(alike));
        let is_excused =
            core.terms.any([old.is_undefined, old.reach.breaks_promise, old.reach.reads_poison]);
        let applies = core.terms.and_not(premise, is_excused);
        let fact = core.terms.implies(applies, alike);
        core.assumptions.push(fact);
        Ok(())
    }

    /// Where the target's call may seem to differ from the source's although it does not: it lacks
    /// an attribute that is trusted, or it gets another pointer and the callee cannot tell.
    pub(super) fn doubt_pair(&mut self, guard: Term, old: &Site, new: &Site) -> Encoded<()> {
        let Caller { core, memory, .. } = self;
        if let Some((_, lost)) = old.trusted.iter().find(|it| !new.trusted.contains(it)) {
            core.doubt(guard, &format!("a call that loses `{}` is not modelled here", lost.name));
        }
        for (index, (a, b)) in old.arguments.iter().zip(&new.arguments).enumerate() {
            let uses = old.uses(index)[1];
            for ((a, a_scalar), (b, b_scalar)) in
                core.pointers_in(a)?.into_iter().zip(core.pointers_in(b)?)
            {
                memory.doubt_pairing(core, a.block, b.block);
                // The callee can do with poison all that it does with a pointer, and does not here.
                let is_settled = core.terms.and_not(a_scalar.poison, b_scalar.poison);
                let is_settled = core.terms.and(guard, is_settled);
                core.doubt(is_settled, "what a callee does with a poison pointer is not modelled");
                // What only its result may tell cannot decide whether it returns.
                let always_returns =
                    !old.promised.effects.intersects(Effects::DIVERGE | Effects::UNWIND);
                if uses.contains(PointerUses::KEEP_ADDRESS)
                    || uses.contains(PointerUses::RETURN_ADDRESS) && always_returns
                {
                    // The source's own `captures` may keep the callee from looking at it.
                    let is_hidden = memory.is_based_on(core, (Side::Source, a), |rules| {
                        !rules.uses.contains(PointerUses::KEEP_ADDRESS)
                    });
                    let changes = [
                        b_scalar.poison,
                        core.terms.ne(a.block, b.block),
                        core.terms.ne(a.offset, b.offset),
                    ];
                    let (is_changed, size) = (core.terms.any(changes), memory.block_size(core, a));
                    let has_no_byte = core.terms.ule(size, a.offset);
                    let may_not_matter = core.terms.or(has_no_byte, b_scalar.poison);
                    let is_doubtful =
                        core.terms.all([guard, is_hidden, is_changed, may_not_matter]);
                    core.doubt(
                        is_doubtful,
                        "what `captures` says of a callee is not modelled here",
                    );
                    continue;
                }
                // Without the address, all that it can tell is what it finds there.
                let is_moved = core.terms.ne(a.block, b.block);
                let may_be_alike =
                    if (uses - PointerUses::KEEP_NULLNESS - PointerUses::RETURN).is_empty() {
                        let is_shifted = core.terms.ne(a.offset, b.offset);
                        core.terms.or(is_moved, is_shifted)
                    } else {
                        let is_copy = [a, b].map(|it| core.is_local(it.block));
                        let is_read_only = [a, b].map(|it| memory.is_read_only(core, it.block));
                        let is_read_only = core.terms.all(is_read_only);
                        let size = memory.block_size(core, a);
                        let is_empty = core.terms.eq_int(size, 0);
                        let is_inert = core.terms.or(is_read_only, is_empty);
                        let is_copy = core.terms.any(is_copy);
                        let cases =
                            [core.terms.and(is_moved, is_copy), core.terms.and(is_moved, is_inert)];
                        core.terms.any(cases)
                    };
                let may_be_alike = core.terms.and(guard, may_be_alike);
                core.doubt(
                    may_be_alike,
                    "another pointer for a callee that does not capture it is not modelled",
                );
            }
        }
        Ok(())
    }
}
