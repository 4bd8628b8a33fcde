//! What the top-level conjuncts of a formula say, put to use in the rest of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use crate::ir::TypeVar;
use crate::solve::{Budget, Stop};
use crate::term::{Sort, Term, TermOp, Terms, Width};

/// A Boolean, and the value that it must have.
pub type Literal = (Term, bool);

/// The parts that must all hold for `literal` to hold; or, with `any`, of which one must.
pub fn parts(terms: &Terms, literal: Literal, any: bool) -> Vec<Literal> {
    let (mut parts, mut pending, mut seen) = (Vec::new(), vec![literal], FxHashSet::default());
    while let Some((term, value)) = pending.pop() {
        let node = terms.node(term);
        match node.op {
            _ if !seen.insert((term, value)) => {}
            TermOp::Not => pending.push((node.args[0], !value)),
            TermOp::And | TermOp::Or if (node.op == TermOp::And) == (value != any) => {
                pending.extend(node.args.iter().rev().map(|&arg| (arg, value)));
            }
            _ => parts.push((term, value)),
        }
    }
    parts
}

pub fn conjuncts(terms: &Terms, formula: Term) -> Vec<Literal> {
    parts(terms, (formula, true), false)
}

pub fn assertion(terms: &mut Terms, (term, value): Literal) -> Term {
    if value { term } else { terms.not(term) }
}

/// The least value of each free width, as far as the conjuncts of a formula tell.
pub struct Floors(FxHashMap<TypeVar, u32>);

impl Floors {
    pub fn of(terms: &Terms, formula: Term) -> Floors {
        let mut floors = FxHashMap::default();
        for (term, value) in conjuncts(terms, formula) {
            let (var, floor) = match (terms.op(term), value) {
                (&TermOp::WidthLess(Width::Fixed(below), Width::Free(var)), true) => {
                    (var, below + 1)
                }
                (&TermOp::WidthLess(Width::Free(var), Width::Fixed(least)), false) => (var, least),
                _ => continue,
            };
            floors
                .entry(var)
                .and_modify(|known: &mut u32| *known = floor.max(*known))
                .or_insert(floor);
        }
        Floors(floors)
    }

    /// Whether going from one width to the other is known to add no bits.
    pub fn truncates(&self, from: Width, to: Width) -> bool {
        match (from, to) {
            (Width::Free(var), Width::Fixed(to)) => self.0.get(&var).copied().unwrap_or(1) >= to,
            _ => false,
        }
    }

    /// The number of places by which a shift by `amount` moves, if that is the same at all widths.
    /// A literal is not: as an `i1`, 2 is 0.
    pub fn shift_amount(&self, terms: &Terms, amount: Term) -> Option<u32> {
        match (terms.op(amount), terms.width(amount)) {
            (TermOp::Const(bits), _) => Some(bits.shift_amount()),
            (&TermOp::Literal(places), Width::Free(var)) => {
                let places = u32::try_from(places).ok()?;
                let mut wrapping =
                    self.0.get(&var).copied().unwrap_or(1).max(1)..=places.checked_ilog2()?;
                wrapping.all(|width| places % (1 << width) >= width).then_some(places)
            }
            _ => None,
        }
    }
}

impl Case {
    /// Replaces each variable that a conjunct defines.
    pub(super) fn eliminate_variables(
        &mut self,
        terms: &mut Terms,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (mut replacements, mut used) = (FxHashMap::default(), FxHashSet::default());
        for (term, value) in conjuncts(terms, self.formula) {
            let options = match terms.operands(term, TermOp::Eq) {
                Some([a, b]) if value => [(b, a), (a, b)],
                Some([a, b]) if terms.sort(a) == Sort::bits(1) => [(a, terms.not(b)); 2],
                _ => [(term, terms.bool(value)); 2],
            };
            for (var, definition) in options {
                if !matches!(terms.op(var), TermOp::Var(_))
                    || replacements.contains_key(&var)
                    || used.contains(&var)
                {
                    continue;
                }
                let cone = terms.cone(&[definition]);
                budget.spend(cone.len() / 16)?;
                if !cone.iter().any(|part| *part == var || replacements.contains_key(part)) {
                    replacements.insert(var, definition);
                    self.definitions.push((var, definition));
                    used.extend(cone);
                    break;
                }
            }
        }
        self.formula = terms.substitute(&[self.formula], &replacements)[0];
        Ok(())
    }
}

/// Replaces what a conjunct settles, everywhere but in that conjunct. A term is only replaced by
/// an older one or a constant, so no two facts can rest on each other.
pub fn apply_facts(terms: &mut Terms, formula: Term) -> Term {
    // Each is a term and its value.
    let mut facts: Vec<(Term, Term)> = Vec::new();
    let mut settled: FxHashMap<Term, Term> = FxHashMap::default();
    for (term, value) in conjuncts(terms, formula) {
        let fact = match terms.operands(term, TermOp::Eq) {
            Some([a, b]) if value && terms.is_constant(b) && !terms.is_constant(a) => (a, b),
            Some([a, b]) if value && !terms.is_constant(a.max(b)) => (a.max(b), a.min(b)),
            _ => (term, terms.bool(value)),
        };
        let fact = if settled.contains_key(&fact.0) { (term, terms.bool(value)) } else { fact };
        settled.entry(fact.0).or_insert(fact.1);
        facts.push(fact);
    }
    // For each term: what it becomes, and what it would if its own value were not known.
    let mut images: FxHashMap<Term, (Term, Term)> = FxHashMap::default();
    let image = |images: &FxHashMap<Term, (Term, Term)>, term: Term| {
        images.get(&term).map_or(term, |pair| pair.0)
    };
    let roots: Vec<Term> = facts.iter().flat_map(|&(term, value)| [term, value]).collect();
    for term in terms.cone(&roots) {
        let mut args = terms.node(term).args.clone();
        args.iter_mut().for_each(|arg| *arg = image(&images, *arg));
        let rebuilt = terms.with_args(term, &args);
        let replaced = match settled.get(&term) {
            Some(&value) if !terms.is_constant(term) => image(&images, value),
            _ => rebuilt,
        };
        images.insert(term, (replaced, rebuilt));
    }
    let restated: Vec<Term> = facts
        .into_iter()
        .map(|(term, value)| terms.eq(images[&term].1, image(&images, value)))
        .collect();
    terms.all(restated)
}
