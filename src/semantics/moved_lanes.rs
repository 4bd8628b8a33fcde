//! Other lanes than the two that are held of a vector whose length is not known.
//!
//! The symbolic lane is a term in its index and in that lane of each input. So it gives any other
//! lane, once the inputs have variables for that one too. Nothing ties those to the variables of
//! other lanes, even where the indices are equal: that only adds behaviour, and such an encoding
//! never refutes.

use rustc_hash::FxHashMap;

use super::{Core, Encoded, InputModel, Origin, Scalar, Side, UndefModel, Unmodelled, Value};
use crate::ir::{Intrinsic, Lanes, Type};
use crate::term::Signedness::Unsigned;
use crate::term::{Term, TermOp};

#[derive(Debug, Default)]
pub(super) struct MovedLanes {
    /// For an input that is such a vector, the index of each of its scalars.
    indices: FxHashMap<usize, Vec<Term>>,
    /// By the operation, the lanes, the terms of the symbolic one, and whether it may be undef.
    reductions: FxHashMap<(Intrinsic, Lanes, [Term; 2], bool), Value>,
}

impl Core {
    fn unknown_lanes(&self, ty: &Type) -> Option<Lanes> {
        ty.lanes().filter(|&lanes| self.known_lane_count(lanes).is_none())
    }

    /// A lane of a vector that has been read. It means nothing if the `i64` is past the end.
    pub(super) fn lane_at(&mut self, vector: &Value, index: Term) -> Encoded<Scalar> {
        let known = self.terms.as_bits(index).and_then(|it| it.to_u64());
        let Some(lanes) = self.unknown_lanes(&vector.ty).filter(|_| known != Some(0)) else {
            if let Some(position) = known {
                return Ok(*vector.scalars.get(position as usize).unwrap_or(&vector.scalars[0]));
            }
            let mut element = vector.scalars[0];
            for (lane, &scalar) in vector.scalars.iter().enumerate().skip(1) {
                let is_chosen = self.terms.eq_int(index, lane as i128);
                element = Scalar::select(&mut self.terms, is_chosen, scalar, element);
            }
            return Ok(element);
        };
        if !self.variables_in(&[index]).is_empty() {
            return Err(Unmodelled::NeedsLaneCount);
        }
        self.moved_lane(vector, lanes, index)
    }

    fn moved_lane(&mut self, vector: &Value, lanes: Lanes, index: Term) -> Encoded<Scalar> {
        let step = FxHashMap::from_iter([(self.lane_indices(lanes)[1], index)]);
        let (Scalar { bits, poison }, mut images) = (vector.scalars[1], step.clone());
        let counts = self.counts_and_indices();
        for term in self.terms.cone(&[bits, poison]) {
            if !self.terms.op(term).is_unknown() || counts.contains(&term) {
                continue;
            }
            let image = match self.variable(term) {
                Some(variable) if !variable.in_symbolic_lane => term,
                Some(variable) if vector.reads.contains(&term) => {
                    let origin = match variable.origin {
                        Origin::Input { input, position } => {
                            Origin::Input { input, position: self.moved(input, position, &step)? }
                        }
                        other => other,
                    };
                    self.choice(origin, self.terms.sort(term))
                }
                // What is chosen for good in one lane must be the same wherever that lane goes.
                Some(_) => return Err(Unmodelled::NeedsLaneCount),
                None => self.moved_input(term, &step)?,
            };
            images.insert(term, image);
        }
        let moved = self.terms.substitute(&[bits, poison], &images);
        Ok(Scalar { bits: moved[0], poison: moved[1] })
    }

    /// Of any other unknown than an input's, it is not known how it varies from lane to lane.
    fn moved_input(&mut self, variable: Term, step: &FxHashMap<Term, Term>) -> Encoded<Term> {
        let own_terms = |core: &Core, input: usize, position: usize| {
            let (input, scalar) = (&core.inputs[input], core.inputs[input].scalars[position]);
            [scalar.bits, scalar.poison, input.undef[position]]
        };
        for input in 0..self.inputs.len() {
            for position in 0..self.inputs[input].scalars.len() {
                let own = own_terms(self, input, position);
                if let Some(part) = own.iter().position(|&it| it == variable) {
                    let position = self.moved(input, position, step)?;
                    return Ok(own_terms(self, input, position)[part]);
                }
            }
        }
        Err(Unmodelled::NeedsLaneCount)
    }

    /// The position of the input's scalar that takes the place of this one, after the step.
    fn moved(
        &mut self,
        input: usize,
        position: usize,
        step: &FxHashMap<Term, Term>,
    ) -> Encoded<usize> {
        let ty = self.inputs[input].ty.clone();
        let Some(lanes) = self.unknown_lanes(&ty) else {
            return self.require_all_lanes(&ty).map(|()| position);
        };
        let held = self.lane_indices(lanes);
        let indices = self.lanes.moved.indices.entry(input).or_insert(held);
        let index = self.terms.substitute(&[indices[position]], step)[0];
        if let Some(known) = indices.iter().position(|&it| it == index) {
            return Ok(known);
        }
        indices.push(index);
        let own = &mut self.inputs[input];
        let [bits, poison, undef] =
            [own.scalars[1].bits, own.scalars[1].poison, own.undef[1]].map(|it| {
                match self.terms.op(it) {
                    TermOp::Var(_) => self.terms.var(&own.name, self.terms.sort(it)),
                    _ => it,
                }
            });
        own.scalars.push(Scalar { bits, poison });
        own.undef.push(undef);
        own.usual_is_read.push(false);
        Ok(own.scalars.len() - 1)
    }

    /// A result, with the reads that [`Core::lane_at`] has made since the graph had `node_count` terms.
    pub(super) fn with_moved_reads(&self, value: Value, node_count: usize) -> Value {
        if !self.has_symbolic_length() {
            return value;
        }
        let variables = self.variables_in(&value.terms()).into_iter();
        let new = variables.filter(|(term, it)| term.index() >= node_count && it.origin.is_read());
        let new = new.map(|(term, _)| term).filter(|it| !value.reads.contains(it));
        let reads = Vec::from_iter(value.reads.iter().copied().chain(new));
        Value::with_reads(value.ty, value.scalars, reads)
    }

    /// A reduction of integers, for any number of lanes. That of a splat has a closed form. Any other
    /// is some value, or set of values, that depends on the lanes but not on their direction.
    pub(super) fn reduce_any_length(
        &mut self,
        intrinsic: Intrinsic,
        vector: &Value,
    ) -> Encoded<Value> {
        let (ty, lanes) = (vector.ty.scalar(), self.unknown_lanes(&vector.ty));
        let lanes =
            lanes.filter(|_| matches!(ty, Type::Int(_))).ok_or(Unmodelled::NeedsLaneCount)?;
        let (count, index) = (self.lane_count(lanes), self.lane_indices(lanes)[1]);
        let last = self.terms.int_like(count, -1);
        let last = self.terms.add(count, last);
        let opposite = self.terms.sub(last, index);
        let mirrored = self.moved_lane(vector, lanes, opposite)?;
        let (forward, has_reads) = self.outline_of_lane(vector, vector.scalars[1])?;
        let reads = Vec::from_iter(
            self.variables_in(&[mirrored.bits, mirrored.poison]).iter().map(|it| it.0),
        );
        let backward = self.usual_read(&[mirrored.bits, mirrored.poison], &reads);
        let is_splat = !self.varies_with_lane(&forward);
        // The source may read the same in each lane.
        if is_splat
            && (!has_reads || self.side == Side::Source)
            && intrinsic != Intrinsic::ReduceMul
        {
            let [element, poison] = forward;
            let times = self.terms.resize(Unsigned, count, self.terms.width(element));
            let bits = match intrinsic {
                Intrinsic::ReduceAdd => self.terms.mul(element, times),
                Intrinsic::ReduceXor => {
                    let (parity, zero) =
                        (self.terms.extract(count, 0, 1), self.terms.int_like(element, 0));
                    let is_odd = self.terms.eq_int(parity, 1);
                    self.terms.ite(is_odd, element, zero)
                }
                _ => element,
            };
            return Ok(Value::new(ty.clone(), vec![Scalar { bits, poison }]));
        }
        let key = (intrinsic, lanes, forward.min([backward[0], backward[1]]), has_reads);
        if !self.lanes.moved.reductions.contains_key(&key) {
            let undef = if has_reads { UndefModel::Partial } else { UndefModel::Never };
            let model = InputModel { undef, poison: forward[1] != Term::FALSE };
            let result = self.input_with("reduction", ty, model)?;
            self.lanes.moved.reductions.insert(key, result);
        }
        let result = self.lanes.moved.reductions[&key].clone();
        self.renew(&result, &result.reads)
    }

    /// The lane at its usual read, and whether it has reads. That tells what it may be only if each
    /// lane reads for itself, and no scalar of an input twice.
    fn outline_of_lane(&mut self, vector: &Value, lane: Scalar) -> Encoded<([Term; 2], bool)> {
        let (mut origins, mut reads) = (Vec::new(), Vec::new());
        for (term, variable) in self.variables_in(&[lane.bits, lane.poison]) {
            let is_plain = variable.in_symbolic_lane
                && matches!(variable.origin, Origin::Input { .. })
                && vector.reads.contains(&term)
                && !origins.contains(&variable.origin);
            if !is_plain {
                return Err(Unmodelled::NeedsLaneCount);
            }
            origins.push(variable.origin);
            reads.push(term);
        }
        let usual = self.usual_read(&[lane.bits, lane.poison], &reads);
        Ok(([usual[0], usual[1]], !reads.is_empty()))
    }

    /// Whether the terms mention the index of a symbolic lane, or an input's scalar at such an index.
    fn varies_with_lane(&mut self, roots: &[Term]) -> bool {
        let mut roots = roots.to_vec();
        let mut next = 0;
        while let Some(&root) = roots.get(next) {
            let cone = self.terms.cone(&[root]);
            if cone.iter().any(|&term| self.is_lane_index(term)) {
                return true;
            }
            for (&input, indices) in &self.lanes.moved.indices {
                let own = &self.inputs[input];
                for (position, &index) in indices.iter().enumerate() {
                    let Scalar { bits, poison } = own.scalars[position];
                    let is_used = |it: &Term| self.terms.op(*it).is_unknown() && cone.contains(it);
                    if [bits, poison, own.undef[position]].iter().any(is_used)
                        && !roots.contains(&index)
                    {
                        roots.push(index);
                    }
                }
            }
            next += 1;
        }
        false
    }
}
