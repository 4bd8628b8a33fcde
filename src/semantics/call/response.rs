//! All that an unknown callee does in one call, as unknown functions that both sides share.

use indexmap::IndexMap;

use crate::ir::{Effects, Type};
use crate::semantics::memory::Known;
use crate::semantics::promise::Promise;
use crate::semantics::{Core, Encoded, Scalar, Unmodelled, Value};
use crate::term::{Sort, Term, Width};

#[derive(Clone, Debug)]
pub(super) struct Response {
    /// The name of its unknown functions.
    name: String,
    /// What they are functions of.
    pub cause: Vec<Term>,
    /// That of an event.
    epoch: Option<Term>,
    /// What has been asked of it, apart from its result.
    answers: IndexMap<String, Term>,
}

impl Response {
    pub fn new(name: String, cause: Vec<Term>) -> Response {
        Response { name, cause, epoch: None, answers: IndexMap::new() }
    }

    /// The response of a callee to the event that is this epoch of memory.
    pub fn to_event(callee: Term, epoch: Term) -> Response {
        Response { epoch: Some(epoch), ..Response::new("call".into(), vec![callee, epoch]) }
    }

    /// A further response with the same cause.
    pub fn part(&self, name: String) -> Response {
        Response::new(format!("{}.{name}", self.name), self.cause.clone())
    }

    pub fn epoch(&self) -> Option<Term> {
        self.epoch
    }

    pub fn answer(&mut self, core: &mut Core, question: String, sort: Sort) -> Term {
        let answer = core.unknown(&format!("{}.{question}", self.name), &self.cause, sort);
        self.answers.insert(question, answer);
        answer
    }

    /// An answer that also depends on `about`, and that no other call is taken to repeat.
    pub fn answer_about(
        &self,
        core: &mut Core,
        question: &str,
        about: &[Term],
        sort: Sort,
    ) -> Term {
        core.unknown(&format!("{}.{question}", self.name), &[&self.cause, about].concat(), sort)
    }

    pub fn says(&mut self, core: &mut Core, question: impl Into<String>) -> Term {
        self.answer(core, question.into(), Sort::Bool)
    }

    /// Whether the callee has one effect.
    pub fn has(&mut self, core: &mut Core, effect: Effects) -> Term {
        self.says(core, format!("effect{}", effect.bits()))
    }

    /// The call makes a promise whose breach spoils the response. An event has no twin, so there
    /// the source's same promise is an excuse.
    pub fn spoil_if(&self, core: &mut Core, condition: Term, promise: Promise) {
        match self.epoch {
            Some(_) => core.promise(condition, promise, &self.cause),
            None => core.promise_inexcusably(condition, promise),
        }
    }

    /// Whether both give the same answers to what both have been asked.
    pub fn agrees_with(&self, core: &mut Core, other: &Response) -> Term {
        let pairs =
            self.answers.iter().filter_map(|(key, &own)| Some((own, *other.answers.get(key)?)));
        let equalities = Vec::from_iter(pairs.map(|(a, b)| core.terms.eq(a, b)));
        core.terms.all(equalities)
    }

    /// The result, whose pointers may be made from what is `known`.
    pub fn result(&self, core: &mut Core, ty: &Type, known: &Known) -> Encoded<Value> {
        let mut reads = Vec::new();
        let scalars = core.each_slot(ty, |core, position, ty| {
            let Width::Fixed(width) = core.scalar_width(ty)? else {
                return Err(Unmodelled::NeedsFixedWidths);
            };
            let name = format!("{}.result{position}", self.name);
            let reads = core.outside_may_be_undef.then_some(&mut reads);
            let mut bits =
                core.outside_bits(&format!("{name}.i{width}"), &self.cause, width, reads);
            if let Type::Ptr(space) = ty {
                bits = known.pointer(core, *space, bits);
            }
            Ok(Scalar {
                bits,
                poison: core.unknown(&format!("{name}.poison"), &self.cause, Sort::Bool),
            })
        })?;
        Ok(Value::with_reads(ty.clone(), scalars, reads))
    }
}
