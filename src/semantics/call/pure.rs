//! Calls that write nothing. They may be moved, merged and, if they return, dropped.

use indexmap::IndexMap;

use super::Conduct;
use super::callee::Reach;
use super::site::Site;
use crate::ir::Type;
use crate::semantics::memory::Scope;
use crate::semantics::{Encoded, Machine, Origin, Scalar, Side, Value};
use crate::term::{Sort, Term};

/// Every two calls of a function cost two facts; further calls are unrelated to the others.
const MAX_RELATED_CALLS: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct PureCall {
    pub side: Side,
    pub site: Site,
    /// The name of its unknown functions, which calls on the same memory share.
    name: String,
    /// The arguments as the callee sees them.
    arguments: Vec<Scalar>,
    /// The blocks that they point to.
    blocks: Vec<Term>,
    /// The number of earlier events, if the callee can tell.
    count: Option<Term>,
    moment: usize,
    read: Scope,
    sees_stack: Term,
    result: Value,
    is_undefined: Term,
    exit: [Term; 2],
}

impl Machine {
    /// `is_total` says that the callee never has undefined behaviour.
    pub(super) fn pure_call(&mut self, site: Site, reach: Reach, is_total: bool) -> Encoded<Value> {
        let (mut arguments, mut blocks) = (Vec::new(), Vec::new());
        for argument in &site.arguments {
            self.require_all_lanes(&argument.ty)?;
            for (slot, &Scalar { mut bits, poison }) in
                self.slots(&argument.ty)?.iter().zip(&argument.scalars)
            {
                self.fixed_width(bits)?;
                if let Type::Ptr(space) = slot.ty {
                    blocks.push(self.unpack(space, bits).block);
                    bits = self.observable_pointer(space, bits);
                }
                let nothing = self.terms.int_like(bits, 0);
                arguments.push(Scalar { bits: self.terms.ite(poison, nothing, bits), poison });
            }
        }
        self.check_undef_arguments(&site);
        let position = self.trace().position;
        let count =
            site.promised.conduct.contains(Conduct::READ_HIDDEN).then(|| self.count(position));
        let moment = if reach.read == Scope::default() { 0 } else { self.moment() };
        let state = if moment == 0 { String::new() } else { format!("{:?}{moment}", self.side) };
        let is_cut_off = site.is_tail && reach.sees_stack != Term::FALSE;
        let name = format!("pure.{}.{:?}.{is_cut_off}.{state}", site.signature, site.effects());
        let mut response = vec![site.key];
        response.extend(count);
        response.extend(arguments.iter().flat_map(|scalar| [scalar.bits, scalar.poison]));
        let mut is_undefined = Term::FALSE;
        if !is_total {
            is_undefined = self.unknown(&format!("{name}.undefined"), &response, Sort::Bool);
            self.undefined_if(is_undefined, "the callee has undefined behaviour");
        }
        let is_stricter = |call: &PureCall| {
            call.side != self.side && call.site.key == site.key && !call.site.keeps_to(&site)
        };
        if self.calls.pure.iter().any(is_stricter) {
            self.approximate_if(Term::TRUE, "a call that loses attributes is not modelled here");
        }
        let has_partner = self.calls.pure.iter().any(|call| call.site.number == site.number);
        if site.is_replaceable && (self.side == Side::Source || !has_partner)
            || site.number.is_none()
        {
            self.approximate_if(Term::TRUE, "what this callee computes is not modelled");
        }
        if reach.sees_stack != Term::FALSE {
            self.approximate_if(
                reach.sees_stack,
                "a callee that reads an `alloca` is not modelled here",
            );
        }
        let result = self.unknown_result(&site.result, &name, &response, &reach.known)?;
        let exit = self.leave(&site, &name, &response);
        self.doubt(exit[1], "whether a function that writes nothing can unwind is not modelled");
        let (side, Reach { read, sees_stack, .. }) = (self.side, reach);
        let call = PureCall {
            side,
            site,
            name,
            arguments,
            blocks,
            count,
            moment,
            read,
            sees_stack,
            result,
            is_undefined,
            exit,
        };
        let result = call.result.clone();
        self.calls.pure.push(call);
        Ok(result)
    }

    /// The callee is given one read of each argument, though it may tell undef from any one value.
    /// So the target must not pass undef where the source has settled on a value by choice.
    fn check_undef_arguments(&mut self, site: &Site) {
        let is_settled = |argument: &Value| {
            let mut variables = self.variables_in(&argument.terms()).into_iter();
            variables
                .any(|(term, it)| it.origin != Origin::Float && !argument.reads.contains(&term))
        };
        let sources =
            self.calls.pure.iter().filter(|it| it.side == Side::Source && it.site.key == site.key);
        if self.side == Side::Source || !sources.flat_map(|it| &it.site.arguments).any(is_settled) {
            return;
        }
        for argument in &site.arguments {
            let varies = self.split_undef(argument).1;
            let varies = self.terms.any(varies);
            let promise = "undef in place of a frozen argument";
            self.suspect(varies, promise, (promise.into(), vec![site.key]));
        }
    }

    /// States what follows for the calls of each function from its being one function.
    pub(super) fn relate_pure_calls(&mut self) -> Encoded<()> {
        let mut families: IndexMap<(Term, String), Vec<PureCall>> = IndexMap::new();
        for call in &self.calls.pure {
            families
                .entry((call.site.key, call.site.signature.clone()))
                .or_default()
                .push(call.clone());
        }
        for calls in families.values() {
            if calls.len() > MAX_RELATED_CALLS {
                self.doubt(Term::TRUE, "so many calls of one function are not modelled");
            }
            let calls = &calls[..calls.len().min(MAX_RELATED_CALLS)];
            for (index, old) in calls.iter().enumerate() {
                for new in calls[index + 1..].iter().filter(|new| new.name != old.name) {
                    let same = self.same_arguments(old, new);
                    self.relate(old, new, same)?;
                    if old.side == new.side {
                        self.relate(new, old, same)?;
                    }
                }
                if old.side == Side::Source {
                    self.relate_by_poison(old, calls)?;
                    let has_locals = self.frame_of(Side::Source).has_locals();
                    for new in calls.iter().filter(|it| has_locals && it.side == Side::Target) {
                        old.blocks
                            .iter()
                            .zip(&new.blocks)
                            .for_each(|(&a, &b)| self.doubt_pairing(a, b));
                    }
                }
            }
        }
        Ok(())
    }

    fn same_arguments(&mut self, a: &PureCall, b: &PureCall) -> Term {
        let pairs = a.arguments.iter().zip(&b.arguments);
        let pairs = pairs.flat_map(|(a, b)| [(a.bits, b.bits), (a.poison, b.poison)]);
        let equalities: Vec<Term> = pairs.map(|(a, b)| self.terms.eq(a, b)).collect();
        self.terms.all(equalities)
    }

    /// A call of the source on poison may behave as a call on any one value. Unless the target makes
    /// the same call, it follows the first that refines it.
    fn relate_by_poison(&mut self, source: &PureCall, calls: &[PureCall]) -> Encoded<()> {
        let targets: Vec<&PureCall> = calls.iter().filter(|it| it.side == Side::Target).collect();
        let mut is_free = self.terms.any(source.arguments.iter().map(|scalar| scalar.poison));
        for target in &targets {
            let same = self.same_arguments(source, target);
            is_free = self.terms.and_not(is_free, same);
        }
        if targets.len() > 1 {
            self.doubt(is_free, "which call refines one on poison is not modelled");
        }
        for target in targets {
            let refines = self.scalars_refine(&source.arguments, &target.arguments);
            let follows = self.terms.and(is_free, refines);
            self.relate(source, target, follows)?;
            is_free = self.terms.and_not(is_free, refines);
        }
        Ok(())
    }

    /// States that where `condition` holds and memory is refined, one call refines another.
    fn relate(&mut self, old: &PureCall, new: &PureCall, condition: Term) -> Encoded<()> {
        if condition == Term::FALSE || !new.site.keeps_to(&old.site) {
            return Ok(());
        }
        let mut premises = vec![condition];
        premises.extend(old.count.zip(new.count).map(|(a, b)| self.terms.eq(a, b)));
        if new.site.is_tail && !old.site.is_tail {
            premises.push(self.terms.not(old.sees_stack));
        }
        if old.name != new.name {
            let moments = [old, new].map(|call| (call.side, call.moment));
            premises.push(self.memory_refines(moments, &old.read)?);
        }
        let alike = [
            self.terms.not(new.is_undefined),
            self.terms.eq(old.exit[0], new.exit[0]),
            self.terms.eq(old.exit[1], new.exit[1]),
            self.scalars_refine(&old.result.scalars, &new.result.scalars),
        ];
        let (premise, alike) = (self.terms.all(premises), self.terms.all(alike));
        let applies = self.terms.and_not(premise, old.is_undefined);
        let fact = self.terms.implies(applies, alike);
        self.assumptions.push(fact);
        Ok(())
    }

    pub(super) fn scalars_refine(&mut self, old: &[Scalar], new: &[Scalar]) -> Term {
        let mut refines = Term::TRUE;
        for (old, new) in old.iter().zip(new).filter(|(old, new)| old != new) {
            let same = self.terms.eq(old.bits, new.bits);
            let same = self.terms.and_not(same, new.poison);
            let allowed = self.terms.or(old.poison, same);
            refines = self.terms.and(refines, allowed);
        }
        refines
    }
}
