//! Nondeterminism: undef, which may differ at each read, and choices that are made once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::scalars_from;
use super::{Core, Encoded, Scalar, Side, UndefModel, Value};
use crate::ir::Type;
use crate::term::{Sort, Term};

/// Sharing doubles the reads at each level, so a long computation needs a limit.
const MAX_READS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A read of one scalar of an input that may be undef.
    Input { input: usize, position: usize },
    /// A read of any other undef.
    Undef,
    /// What `freeze` makes of poison.
    Freeze,
    /// Which NaN an operation gives, or which zero.
    Float,
    /// Anything else that LLVM leaves open.
    Unspecified,
}

impl Origin {
    pub(super) fn is_read(self) -> bool {
        matches!(self, Origin::Input { .. } | Origin::Undef)
    }

    fn name(self) -> &'static str {
        match self {
            Origin::Input { .. } => "read",
            Origin::Undef => "undef",
            Origin::Freeze => "freeze",
            Origin::Float => "float",
            Origin::Unspecified => "choice",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub origin: Origin,
    pub side: Side,
    pub in_symbolic_lane: bool,
    /// What the other side should pick to do likewise.
    pub offer: Term,
}

/// Every variable that stands for a read or a choice.
pub(super) type Variables = FxHashMap<Term, Variable>;

impl Core {
    /// A value that the executing side may pick.
    pub fn choice(&mut self, origin: Origin, sort: Sort) -> Term {
        self.new_variable(origin, sort, self.lanes.in_symbolic_lane)
    }

    fn new_variable(&mut self, origin: Origin, sort: Sort, in_symbolic_lane: bool) -> Term {
        let var = self.terms.var(origin.name(), sort);
        let variable = Variable { origin, side: self.side, in_symbolic_lane, offer: var };
        self.variables.insert(var, variable);
        var
    }

    /// Says what comes of a choice, where that is not the choice itself.
    pub fn offer(&mut self, choice: Term, outcome: Term) {
        self.variables.entry(choice).and_modify(|variable| variable.offer = outcome);
    }

    pub fn variable(&self, term: Term) -> Option<Variable> {
        self.variables.get(&term).copied()
    }

    /// The reads and choices that the terms depend on, oldest first.
    pub fn variables_in(&self, roots: &[Term]) -> Vec<(Term, Variable)> {
        if self.variables.is_empty() {
            return Vec::new();
        }
        let cone = self.terms.cone(roots).into_iter();
        cone.filter_map(|term| Some((term, self.variable(term)?))).collect()
    }

    /// Whether the source makes a choice that lasts, as `freeze` does.
    pub fn source_chooses(&self) -> bool {
        self.variables.values().any(|it| it.side == Side::Source && !it.origin.is_read())
    }

    /// The source's reads and choices that the terms depend on.
    pub(super) fn source_choices_in(&self, roots: &[Term]) -> Vec<Term> {
        let variables = self.variables_in(roots).into_iter();
        variables
            .filter(|(_, variable)| variable.side == Side::Source)
            .map(|(term, _)| term)
            .collect()
    }

    /// Bits from outside, which are an unknown function of `cause`. They may be undef if there is a
    /// list of `reads` to add to.
    pub(super) fn outside_bits(
        &mut self,
        name: &str,
        cause: &[Term],
        width: u32,
        reads: Option<&mut impl Extend<Term>>,
    ) -> Term {
        let bits = self.unknown(name, cause, Sort::bits(width));
        let Some(reads) = reads else { return bits };
        let is_undef = self.unknown(&format!("{name}.undef"), cause, Sort::Bool);
        let read = self.choice(Origin::Undef, Sort::bits(width));
        reads.extend([read]);
        self.terms.ite(is_undef, read, bits)
    }

    /// Whether a choice that is made once has been made since the graph had `node_count` terms.
    pub fn has_chosen_since(&self, node_count: usize) -> bool {
        let mut variables = self.variables.iter();
        variables.any(|(term, variable)| term.index() >= node_count && !variable.origin.is_read())
    }

    /// One read of a value by the executing side.
    pub fn read(&mut self, value: &Value) -> Encoded<Value> {
        if value.reads.is_empty() {
            return Ok(value.clone());
        }
        let is_own = |read| self.variables[read].side == self.side;
        if value.reads.iter().all(is_own) && value.unread.replace(false) {
            let Value { ty, scalars, reads, .. } = value.clone();
            return Ok(Value::with_reads(ty, scalars, reads));
        }
        self.renew(value, &value.reads)
    }

    /// The value with `variables` replaced by new ones of the executing side.
    pub fn renew(&mut self, value: &Value, variables: &[Term]) -> Encoded<Value> {
        self.check_allowance()?;
        let terms = value.terms();
        let wanted: FxHashSet<Term> = variables.iter().copied().collect();
        let mut live = self.variables_in(&terms);
        live.retain(|(term, _)| wanted.contains(term));
        if live.len() > MAX_READS {
            let message = format!("a value here depends on more than {MAX_READS} reads of undef");
            return Err(self.too_large(message));
        }
        let mut renamed = FxHashMap::default();
        for (old, variable) in &live {
            let sort = self.terms.sort(*old);
            let in_symbolic_lane = variable.in_symbolic_lane || self.lanes.in_symbolic_lane;
            let new = self.new_variable(variable.origin, sort, in_symbolic_lane);
            renamed.insert(*old, new);
        }
        for (old, variable) in live.iter().filter(|(old, variable)| variable.offer != *old) {
            self.check_allowance()?;
            let outcome = self.terms.substitute(&[variable.offer], &renamed)[0];
            self.offer(renamed[old], outcome);
        }
        let scalars = scalars_from(&self.terms.substitute(&terms, &renamed));
        let reads = value.reads.iter().filter_map(|read| renamed.get(read).copied()).collect();
        Ok(Value::with_reads(value.ty.clone(), scalars, reads))
    }

    /// A value of type `ty` whose scalars are copies of those of `from`, which has been read, at
    /// these positions; absent ones are poison. Each copy of an undef is undef on its own.
    pub(super) fn copy_scalars(
        &mut self,
        ty: &Type,
        from: &Value,
        positions: &[Option<usize>],
    ) -> Encoded<Value> {
        let mut reads = from.reads.clone();
        let mut copied = FxHashSet::default();
        let scalars = self.each_slot(ty, |core, slot, ty| {
            let Some(position) = positions[slot] else { return Ok(core.poison(ty)?.scalars[0]) };
            let scalar = from.scalars[position];
            if copied.insert(position) || from.reads.is_empty() {
                return Ok(scalar);
            }
            let again = core.renew(
                &Value::with_reads(ty.clone(), vec![scalar], from.reads.clone()),
                &from.reads,
            )?;
            reads.extend(again.reads);
            Ok(again.scalars[0])
        })?;
        Ok(Value::with_reads(ty.clone(), scalars, reads))
    }

    /// One particular read of the terms, the same on both sides: each input gives its first value,
    /// and any other undef gives zero.
    pub fn usual_read(&mut self, terms: &[Term], reads: &[Term]) -> Vec<Term> {
        let mut usual = FxHashMap::default();
        for &read in reads {
            let value = match self.variables[&read].origin {
                Origin::Input { input, position } => self.inputs[input].scalars[position].bits,
                _ if self.terms.sort(read) == Sort::Bool => Term::FALSE,
                _ => self.terms.int_like(read, 0),
            };
            usual.insert(read, value);
        }
        self.terms.substitute(terms, &usual)
    }

    /// The bits of each scalar of these values, at their usual read.
    pub(super) fn usual_bits(&mut self, values: &[Value]) -> Vec<Term> {
        let of_value = |value: &Value| {
            let bits = Vec::from_iter(value.scalars.iter().map(|scalar| scalar.bits));
            self.usual_read(&bits, &value.reads)
        };
        values.iter().flat_map(of_value).collect()
    }

    /// For a value that has been read: its usual read, and for each scalar a condition that the
    /// executing side can make true if the scalar is undef.
    pub fn split_undef(&mut self, value: &Value) -> (Vec<Scalar>, Vec<Term>) {
        let usual = scalars_from(&self.usual_read(&value.terms(), &value.reads));
        let mut varies = Vec::new();
        for (read, usual) in value.scalars.iter().zip(&usual) {
            let flag = self.undef_flag(read.bits).filter(|_| read.bits != usual.bits);
            varies.push(flag.unwrap_or_else(|| self.terms.ne(read.bits, usual.bits)));
        }
        if self.side == Side::Target {
            for read in &value.reads {
                if let Origin::Input { input, position } = self.variables[read].origin {
                    self.inputs[input].usual_is_read[position] = true;
                }
            }
        }
        (usual, varies)
    }

    /// No counterexample may have undef or poison in this value, since `construct` is not modelled.
    pub fn doubt_unless_defined(&mut self, value: &Value, construct: &str) -> Encoded<()> {
        let value = self.read(value)?;
        let mut faults = self.split_undef(&value).1;
        faults.extend(value.scalars.iter().map(|it| it.poison));
        // The source may read undef as it likes, so one that could be undef counts.
        faults.extend(value.reads.iter().map(|&it| self.may_vary(it)));
        let is_open = self.terms.any(faults);
        self.approximate_if(is_open, format!("{construct} is not modelled"));
        Ok(())
    }

    /// When the value that this is a read of may be undef.
    pub(super) fn may_vary(&self, read: Term) -> Term {
        self.undef_flag(read).unwrap_or(Term::TRUE)
    }

    /// Where `bits` is a read of an input that is wholly undef or not at all: whether it is.
    fn undef_flag(&self, bits: Term) -> Option<Term> {
        match self.variable(bits)?.origin {
            Origin::Input { input, position } if self.inputs[input].model == UndefModel::Whole => {
                Some(self.inputs[input].undef[position])
            }
            _ => None,
        }
    }

    /// For a value that has been read, where undef or poison is undefined behaviour.
    pub fn require_defined(&mut self, value: &Value, reason: &'static str) -> Value {
        let (usual, varies) = self.split_undef(value);
        let poisons = value.scalars.iter().chain(&usual).map(|scalar| scalar.poison);
        let ill_defined = self.terms.any(poisons.chain(varies));
        self.undefined_if(ill_defined, reason);
        let scalars = usual.iter().map(|scalar| Scalar::defined(scalar.bits)).collect();
        Value::new(value.ty.clone(), scalars)
    }

    /// The one value of a scalar that has been read, which must not be undef or poison.
    pub fn defined_bits(&mut self, value: &Value, reason: &'static str) -> Term {
        self.require_defined(value, reason).scalars[0].bits
    }

    /// The operand's read becomes the result's only value.
    pub(super) fn freeze(&mut self, operand: &Value) -> Encoded<Value> {
        let scalars = self.each_slot(&operand.ty, |core, position, ty| {
            let Scalar { bits, poison } = operand.scalars[position];
            // Settling an undef is a choice too, and the variable tells `has_chosen_since` so.
            if poison == Term::FALSE && operand.reads.is_empty() {
                return Ok(Scalar::defined(bits));
            }
            let choice = core.choice(Origin::Freeze, core.terms.sort(bits));
            let chosen = core.untagged(ty, choice);
            let frozen = core.terms.ite(poison, chosen, bits);
            core.offer(choice, frozen);
            Ok(Scalar::defined(frozen))
        })?;
        Ok(Value::new(operand.ty.clone(), scalars))
    }
}
