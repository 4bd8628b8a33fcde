//! A problem as a circuit, some of whose inputs stand for comparisons of integers.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::form::{Affine, Form};
use crate::solve::sat::{Circuit, Wire};

/// A wire that is true just if the form of this number is at most `limit`.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub wire: Wire,
    pub form: usize,
    pub limit: i128,
}

pub struct Problem {
    pub circuit: Circuit,
    /// Clauses that must hold. The search takes them as they come.
    pub clauses: Vec<Vec<Wire>>,
    /// The search takes these too.
    pub comparisons: Vec<Comparison>,
    /// Each form that is compared, with its wire for each limit. Its factors have no common
    /// divisor, and the first is positive.
    pub forms: IndexMap<Form, BTreeMap<i128, Wire>, FxBuildHasher>,
    unknowns: usize,
    /// For each unknown function, its result for each argument.
    pub functions: Vec<IndexMap<Affine, Wire, FxBuildHasher>>,
    selections: FxHashMap<(Wire, Affine, Affine), Affine>,
}

impl Problem {
    pub fn new() -> Problem {
        Problem {
            circuit: Circuit::new(),
            clauses: Vec::new(),
            comparisons: Vec::new(),
            forms: IndexMap::default(),
            unknowns: 0,
            functions: Vec::new(),
            selections: FxHashMap::default(),
        }
    }

    pub fn unknown(&mut self) -> Affine {
        let form = Form::unit(self.unknowns);
        self.unknowns += 1;
        self.forms.insert(form.clone(), BTreeMap::new());
        Affine { form, offset: 0 }
    }

    pub fn at_most(&mut self, a: &Affine, b: &Affine) -> Option<Wire> {
        let Affine { mut form, offset } = a.plus(-1, b)?;
        let Some(&(_, first)) = form.parts().first() else {
            return Some(Wire::FALSE.negated_if(offset <= 0));
        };
        // The form's value is an integer, so the limit is rounded down.
        let divisor = form.divisor(0);
        let limit = offset.checked_neg()?.div_euclid(divisor);
        form.divide(divisor * first.signum());
        // `-f <= n` is the negation of `f <= -n - 1`.
        Some(if first > 0 { self.comparison(form, limit) } else { !self.comparison(form, !limit) })
    }

    fn comparison(&mut self, form: Form, limit: i128) -> Wire {
        let entry = self.forms.entry(form);
        let (form, wires) = (entry.index(), entry.or_default());
        if let Some(&known) = wires.get(&limit) {
            return known;
        }
        let wire = self.circuit.input();
        // Each limit implies the next higher one.
        self.clauses.extend(wires.range(..limit).next_back().map(|(_, &lower)| vec![!lower, wire]));
        self.clauses.extend(wires.range(limit..).next().map(|(_, &higher)| vec![!wire, higher]));
        wires.insert(limit, wire);
        self.comparisons.push(Comparison { wire, form, limit });
        wire
    }

    pub fn equal(&mut self, a: &Affine, b: &Affine) -> Option<Wire> {
        let (at_most, at_least) = (self.at_most(a, b)?, self.at_most(b, a)?);
        Some(self.circuit.and(at_most, at_least))
    }

    pub fn select(&mut self, condition: Wire, then: &Affine, otherwise: &Affine) -> Option<Affine> {
        let key = (condition, then.clone(), otherwise.clone());
        if condition <= Wire::TRUE {
            return Some(if condition == Wire::TRUE { key.1 } else { key.2 });
        }
        if let Some(known) = self.selections.get(&key) {
            return Some(known.clone());
        }
        let value = self.unknown();
        for (taken, arm) in [(condition, then), (!condition, otherwise)] {
            let is_arm = self.equal(&value, arm)?;
            self.clauses.push(vec![!taken, is_arm]);
        }
        self.selections.insert(key, value.clone());
        Some(value)
    }

    /// A positive `weight` if the wire is true, and otherwise zero.
    pub fn indicator(&mut self, wire: Wire, weight: i128) -> Option<Affine> {
        let value = self.select(wire, &Affine::number(weight), &Affine::number(0))?;
        // This holds before the wire has a value.
        self.require_up_to(&value, weight)?;
        Some(value)
    }

    /// The value must be from 0 to `most`.
    pub fn require_up_to(&mut self, value: &Affine, most: i128) -> Option<()> {
        let [least, most] = [0, most].map(Affine::number);
        let bounds = [self.at_most(&least, value)?, self.at_most(value, &most)?];
        self.clauses.extend(bounds.map(|bound| vec![bound]));
        Some(())
    }

    /// Nothing says yet that equal arguments give equal results.
    pub fn apply(&mut self, function: usize, argument: &Affine) -> Wire {
        *self.functions[function].entry(argument.clone()).or_insert_with(|| self.circuit.input())
    }
}
