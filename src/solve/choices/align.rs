//! The first pick: where both sides compute the same from reads of undef, they read the same.
//!
//! It is a guess, and any pick is sound.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Groups;
use crate::solve::memo::mix;
use crate::solve::{Budget, Choice, Query, Stop};
use crate::term::{Sort, Term, TermOp, Terms};

/// With more inputs that may be undef, there are too many cases.
pub const MAX_FLAGS: usize = 6;

/// The variables that say whether an input is undef: a choice counts only if its flag is true.
pub fn flags(terms: &Terms, query: &Query) -> Vec<Term> {
    let choices: FxHashSet<Term> = query.choices.iter().map(|choice| choice.var).collect();
    let flag = |term| {
        let [flag, then, _] = terms.operands(term, TermOp::Ite)?;
        let is_free = matches!(terms.op(flag), TermOp::Var(_)) && !choices.contains(&flag);
        (is_free && choices.contains(&then)).then_some(flag)
    };
    let mut flags: Vec<Term> = terms.cone(&[query.formula]).into_iter().filter_map(flag).collect();
    flags.sort_unstable();
    flags.dedup();
    flags
}

/// The query with only the choices and the candidates that its formula has a use for, the likeliest first.
pub fn aligned(terms: &Terms, query: &Query, budget: &Budget) -> Result<Query, Stop> {
    let cone = terms.cone(&[query.formula]);
    budget.spend(cone.len() / 2)?;
    let is_used = |term: &Term| cone.binary_search(term).is_ok();
    let choices = query.choices.iter().filter(|choice| is_used(&choice.var)).cloned().collect();
    let mut query = Query { formula: query.formula, choices };
    if query.choices.is_empty() {
        return Ok(query);
    }
    let candidates: Vec<Term> = query.choices.iter().flat_map(|it| it.candidates.clone()).collect();
    let mut foreign = FxHashSet::default();
    for term in terms.cone(&candidates) {
        let node = terms.node(term);
        let is_number = matches!(node.op, TermOp::Var(_)) && node.sort != Sort::Bool;
        if is_number && !is_used(&term) || node.args.iter().any(|arg| foreign.contains(arg)) {
            foreign.insert(term);
        }
    }
    let picks = Aligner::new(terms, &query, &cone).picks(query.formula);
    for Choice { var, candidates } in &mut query.choices {
        let first_used = candidates.iter().find(|it| !foreign.contains(it));
        let pick = picks.get(var).or(first_used).or(candidates.first()).copied();
        candidates.retain(|&it| !foreign.contains(&it) && Some(it) != pick);
        candidates.splice(..0, pick);
    }
    Ok(query)
}

/// What a term has in common with every copy of it that only reads anew.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    height: u32,
    hash: u64,
}

struct Aligner<'a> {
    terms: &'a Terms,
    flags: Vec<Term>,
    shapes: FxHashMap<Term, Shape>,
    /// The terms that depend on a choice.
    chosen: FxHashSet<Term>,
}

impl<'a> Aligner<'a> {
    fn new(terms: &'a Terms, query: &Query, cone: &[Term]) -> Aligner<'a> {
        // A choice and the variables among its candidates are reads of one thing.
        let mut reads = Groups::default();
        for choice in &query.choices {
            let variables = choice.candidates.iter().filter(|&&it| terms.node(it).args.is_empty());
            for &other in variables.filter(|&&it| !terms.is_constant(it)) {
                reads.join(choice.var, other);
            }
        }
        let mut own = Aligner {
            terms,
            flags: flags(terms, query),
            shapes: FxHashMap::default(),
            chosen: query.choices.iter().map(|choice| choice.var).collect(),
        };
        for &term in cone {
            let (node, read) = (terms.node(term), own.read(term));
            let args = node.args.iter().map(|arg| own.shapes[arg]);
            let shape = match reads.find(read) {
                Some(leader) => Shape { height: 0, hash: leader.index() as u64 },
                None => Shape {
                    height: 1 + args.clone().map(|it| it.height).max().unwrap_or(0),
                    hash: mix((&node.op, node.sort), &node.op, args.map(|it| it.hash).collect()),
                },
            };
            own.shapes.insert(term, shape);
            if node.args.iter().any(|arg| own.chosen.contains(arg)) {
                own.chosen.insert(term);
            }
        }
        own
    }

    /// The term, with the input taken to be undef if it is the read of one.
    fn read(&self, term: Term) -> Term {
        match self.terms.operands(term, TermOp::Ite) {
            Some([flag, then, _]) if self.flags.binary_search(&flag).is_ok() => then,
            _ => term,
        }
    }

    /// The numbers that each side computes, the source's first, oldest first, by their shapes.
    fn copies(&self, formula: Term) -> BTreeMap<Reverse<Shape>, [Vec<Term>; 2]> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![formula]);
        while let Some(term) = pending.pop() {
            if seen.insert(term) && self.shapes[&term].height > 0 {
                pending.extend(&self.terms.node(term).args);
            }
        }
        let mut numbers = Vec::from_iter(seen);
        numbers.retain(|&term| self.terms.sort(term) != Sort::Bool);
        numbers.sort_unstable_by_key(|&term| self.read(term));
        let mut copies: BTreeMap<_, [Vec<Term>; 2]> = BTreeMap::new();
        for term in numbers {
            let sides = copies.entry(Reverse(self.shapes[&term])).or_default();
            sides[usize::from(!self.chosen.contains(&term))].push(term);
        }
        copies
    }

    /// The largest computations are paired first, and those of one shape in their order.
    fn picks(&self, formula: Term) -> FxHashMap<Term, Term> {
        let (mut picks, mut paired) = (FxHashMap::default(), FxHashSet::default());
        for [ours, theirs] in self.copies(formula).into_values() {
            let Some(&last) = theirs.last() else { continue };
            let free: Vec<Term> = theirs.into_iter().filter(|it| !paired.contains(it)).collect();
            let (mut free, mut partner) = (free.into_iter(), last);
            for own in ours {
                if !paired.contains(&own) {
                    partner = free.next().unwrap_or(partner);
                    self.pair([own, partner], &mut picks, &mut paired);
                }
            }
        }
        picks
    }

    fn pair(
        &self,
        roots: [Term; 2],
        picks: &mut FxHashMap<Term, Term>,
        paired: &mut FxHashSet<Term>,
    ) {
        let mut pending = vec![roots];
        while let Some([own, other]) = pending.pop() {
            if !self.chosen.contains(&own) || !paired.insert(own) {
                continue;
            }
            paired.insert(other);
            if self.shapes[&own].height == 0 {
                let [own, other] = [own, other].map(|it| self.read(it));
                picks.extend(
                    Some((own, other)).filter(|_| self.terms.sort(own) == self.terms.sort(other)),
                );
                continue;
            }
            let [ours, theirs] = [own, other].map(|term| {
                let mut args = self.terms.node(term).args.clone();
                if self.terms.op(term).commutes() {
                    args[..2].sort_by_key(|&arg| (self.shapes[&arg], self.read(arg)));
                }
                args
            });
            pending.extend(ours.into_iter().zip(theirs).map(<[Term; 2]>::from));
        }
    }
}
