//! Inputs, and what their reads become once both sides are encoded.
//!
//! While encoding, each read of an input is a placeholder. Afterwards the target's reads become free
//! values and the source's become picks. Where the target reads an input once, the source can pick
//! that value at all its reads, so undef costs nothing.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Core, Encoded, Origin, Scalar, Value};
use crate::ir::Type;
use crate::term::{Sort, Term};

/// An analysis is assumed for at most this many combinations of reads.
const MAX_COMBINATIONS: usize = 256;
/// How many of the target's reads are suggested for one of the source's. Suggesting all would take
/// quadratic room.
const MAX_PICKS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UndefModel {
    Never,
    /// Each scalar of an input is wholly undef or not at all, as a function's parameter.
    Whole,
    /// An input is a set of values, such as `and undef, 1`, as in a rule.
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputModel {
    pub undef: UndefModel,
    pub poison: bool,
}

impl InputModel {
    pub const DEFINED: InputModel = InputModel { undef: UndefModel::Never, poison: false };
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub ty: Type,
    pub(super) model: UndefModel,
    /// Variables for its first value and its poison.
    pub scalars: Vec<Scalar>,
    /// For each scalar, whether it is wholly undef.
    pub undef: Vec<Term>,
    /// For each scalar, whether the target compares a read with the first value.
    pub(super) usual_is_read: Vec<bool>,
}

/// A placeholder for "`fact` holds, whatever the reads give".
#[derive(Clone, Debug)]
pub(super) struct EveryRead {
    placeholder: Term,
    fact: Term,
    reads: Vec<Term>,
}

/// What the placeholders of an encoding stand for.
#[derive(Debug, Default)]
pub struct Resolution {
    /// The value of each read of an input.
    pub reads: FxHashMap<Term, Term>,
    /// The meaning of each result of [`Core::at_every_read`].
    pub analyses: FxHashMap<Term, Term>,
    /// The source's picks among reads, each with the values worth trying.
    pub picks: Vec<Pick>,
    /// The variables for the values of an input's scalar, by input and position. The first is its own.
    pub values: FxHashMap<(usize, usize), Vec<Term>>,
    /// The conditions for being wholly undef that only give the source more to pick from: the
    /// target reads that scalar at most once, and nothing else asks whether it is undef.
    pub harmless_undef: Vec<Term>,
}

#[derive(Debug)]
pub struct Pick {
    pub var: Term,
    pub candidates: Vec<Term>,
    /// The placeholder that it decides.
    pub read: Term,
}

impl Core {
    /// A new input, which may be undef or poison as the input model says.
    pub fn input(&mut self, name: &str, ty: &Type) -> Encoded<Value> {
        self.input_with(name, ty, self.input_model)
    }

    /// A new input, with another model than the machine's.
    pub fn input_with(&mut self, name: &str, ty: &Type, model: InputModel) -> Encoded<Value> {
        let input = self.inputs.len();
        let (mut own, mut undef, mut reads) = (Vec::new(), Vec::new(), Vec::new());
        let scalars = self.each_slot(ty, |core, position, ty| {
            let sort = Sort::Bits(core.scalar_width(ty)?);
            let mut flag = |wanted: bool, what: &str| match wanted {
                true => core.terms.var(format!("{name}.{what}"), Sort::Bool),
                false => Term::FALSE,
            };
            let poison = flag(model.poison, "poison");
            undef.push(flag(model.undef == UndefModel::Whole, "undef"));
            let first = Scalar { bits: core.terms.var(name, sort), poison };
            own.push(first);
            if model.undef == UndefModel::Never {
                return Ok(first);
            }
            let bits = core.choice(Origin::Input { input, position }, sort);
            reads.push(bits);
            Ok(Scalar { bits, poison })
        })?;
        let usual_is_read = vec![false; own.len()];
        let (name, ty) = (name.to_owned(), ty.clone());
        self.inputs.push(Input {
            name,
            ty: ty.clone(),
            model: model.undef,
            scalars: own,
            undef,
            usual_is_read,
        });
        Ok(Value::with_reads(ty, scalars, reads))
    }

    /// That `fact` holds whatever values the `reads`, which nothing else uses, give. Other undef in `fact`
    /// must be the source's, which ranges over all values anyway. Only use it as an assumption.
    pub fn at_every_read(&mut self, fact: Term, reads: &[Term]) -> Term {
        let mut live = self.variables_in(&[fact]);
        live.retain(|(term, variable)| {
            reads.contains(term) && matches!(variable.origin, Origin::Input { .. })
        });
        if live.is_empty() {
            return fact;
        }
        let placeholder = self.terms.var("analysis", Sort::Bool);
        let reads = live.into_iter().map(|(term, _)| term).collect();
        self.every_read.push(EveryRead { placeholder, fact, reads });
        placeholder
    }

    /// Decides the placeholders, given the terms that make up the query.
    pub fn resolve(&mut self, roots: &[Term]) -> Resolution {
        let mut resolution = Resolution::default();
        let mut reads: IndexMap<(usize, usize), [Vec<Term>; 2]> = IndexMap::new();
        let analysed = self.every_read.iter().flat_map(|every| &every.reads);
        let analysed: FxHashSet<Term> = analysed.copied().collect();
        let facts = self.every_read.iter().map(|every| every.fact);
        let roots: Vec<Term> = roots.iter().copied().chain(facts).collect();
        let mut live = self.variables_in(&roots);
        live.retain(|(term, _)| !analysed.contains(term));
        for (term, variable) in live {
            if let Origin::Input { input, position } = variable.origin {
                reads.entry((input, position)).or_default()[variable.side as usize].push(term);
            }
        }
        // A read that nothing depends on still needs a value to show.
        for (&term, variable) in &self.variables {
            if let Origin::Input { input, position } = variable.origin {
                resolution.reads.insert(term, self.inputs[input].scalars[position].bits);
            }
        }
        let mut flags = Vec::new();
        for (scalar @ (input, position), [source, target]) in reads {
            if self.terms.check().is_err() {
                return resolution;
            }
            self.resolve_scalar(scalar, &source, &target, &mut resolution);
            let flag = self.inputs[input].undef[position];
            if flag != Term::FALSE && resolution.values[&scalar].len() == 1 {
                flags.push(flag);
            }
        }
        if !flags.is_empty() {
            let mentioned = self.terms.cone(&roots);
            flags.retain(|flag| mentioned.binary_search(flag).is_err());
            resolution.harmless_undef = flags;
        }
        for every in std::mem::take(&mut self.every_read) {
            if self.terms.check().is_err() {
                return resolution;
            }
            let assumed = self.expand(&every, &resolution);
            resolution.analyses.insert(every.placeholder, assumed);
        }
        resolution
    }

    fn resolve_scalar(
        &mut self,
        (input, position): (usize, usize),
        source_reads: &[Term],
        target_reads: &[Term],
        resolution: &mut Resolution,
    ) {
        let Input { name, scalars, undef, usual_is_read, .. } = &self.inputs[input];
        let (name, first, is_undef) = (name.clone(), scalars[position].bits, undef[position]);
        let sort = self.terms.sort(first);
        let partial = self.inputs[input].model == UndefModel::Partial;
        // The first value is free, so one read can be it, unless reads are compared with it.
        let skipped = usize::from(usual_is_read[position]);
        let mut values = vec![first];
        for (order, &read) in target_reads.iter().enumerate() {
            if order + skipped > 0 {
                let other = self.terms.var(format!("{name}.read{}", values.len()), sort);
                values.push(other);
                let value = if partial { other } else { self.terms.ite(is_undef, other, first) };
                resolution.reads.insert(read, value);
            }
        }
        for (order, &read) in source_reads.iter().enumerate() {
            if self.terms.check().is_err() {
                break;
            }
            let likeliest = (order + skipped).min(values.len() - 1);
            let value = if partial {
                self.pick_among(read, &values, likeliest, resolution)
            } else {
                let var = self.terms.var(format!("{name}.pick"), sort);
                let first_near = (likeliest + 1).saturating_sub(MAX_PICKS / 2);
                let first_near = first_near.min(values.len().saturating_sub(MAX_PICKS));
                let mut candidates = values[first_near..][..values.len().min(MAX_PICKS)].to_vec();
                candidates.swap(0, likeliest - first_near);
                candidates.push(self.terms.not(first));
                resolution.picks.push(Pick { var, candidates, read });
                self.terms.ite(is_undef, var, first)
            };
            resolution.reads.insert(read, value);
        }
        resolution.values.insert((input, position), values);
    }

    /// One of `values`, by Boolean picks: unlike a value, those mean the same at every width.
    fn pick_among(
        &mut self,
        read: Term,
        values: &[Term],
        likeliest: usize,
        resolution: &mut Resolution,
    ) -> Term {
        let mut picked = values[0];
        for (order, &value) in values.iter().enumerate().skip(1) {
            let var = self.terms.var("pick", Sort::Bool);
            let candidates =
                [order == likeliest, order != likeliest].map(|pick| self.terms.bool(pick));
            resolution.picks.push(Pick { var, candidates: candidates.to_vec(), read });
            picked = self.terms.ite(var, value, picked);
        }
        picked
    }

    fn expand(&mut self, every: &EveryRead, resolution: &Resolution) -> Term {
        let mut combinations = vec![FxHashMap::default()];
        for read in &every.reads {
            let Origin::Input { input, position } = self.variables[read].origin else { continue };
            let own = [self.inputs[input].scalars[position].bits];
            let values = resolution.values.get(&(input, position)).map_or(&own[..], Vec::as_slice);
            let extended = values.iter().flat_map(|&value| {
                combinations.iter().cloned().map(move |mut combination| {
                    combination.insert(*read, value);
                    combination
                })
            });
            combinations = extended.take(MAX_COMBINATIONS + 1).collect();
        }
        if combinations.len() > MAX_COMBINATIONS {
            self.approximate_if(Term::TRUE, "an analysis covers too many reads of undef");
        }
        let instances: Vec<Term> = combinations
            .iter()
            .map(|reads| self.terms.substitute(&[every.fact], reads)[0])
            .collect();
        self.terms.all(instances)
    }
}
