//! Equalities alone: each operation on wide values becomes an unknown function.
//!
//! Values then matter only as being equal or not, so a few bits can number them. This settles
//! queries in which both sides do the same to values that are equal for some reason, where a
//! circuit would have to be compared with its twin bit by bit.

use rustc_hash::FxHashMap;

use crate::ir::Bits;
use crate::term::{Sort, Term, TermOp, Terms, Width, term};

/// A formula that has a model if this one has. All widths are fixed.
pub fn by_equalities(terms: &mut Terms, formula: Term) -> Term {
    // In a model, a selection has the value of another term.
    let mut counts: FxHashMap<Sort, u32> = FxHashMap::default();
    for term in terms.cone(&[formula]) {
        *counts.entry(terms.sort(term)).or_default() += u32::from(*terms.op(term) != TermOp::Ite);
    }
    let numbering = |sort: Sort| match sort {
        Sort::Bits(Width::Fixed(width)) => {
            Some(counts[&sort].max(1).ilog2() + 1).filter(|&bits| bits < width)
        }
        _ => None,
    };
    let (mut functions, mut constants) = (FxHashMap::default(), FxHashMap::default());
    terms.transform(&[formula], |terms, term, args| {
        let node = terms.node(term).clone();
        let sorts: Vec<Sort> =
            node.args.iter().map(|&arg| terms.sort(arg)).chain([node.sort]).collect();
        let sort = numbering(node.sort).map_or(node.sort, Sort::bits);
        match (node.op, numbering(node.sort)) {
            (TermOp::Const(_), Some(bits)) => {
                let count: &mut u64 = constants.entry(node.sort).or_default();
                *count += 1;
                terms.constant(Bits::new(bits, *count - 1))
            }
            (op @ (TermOp::Ite | TermOp::Eq | TermOp::Var(_) | TermOp::Apply(_)), _) => {
                terms.make(op, args, sort)
            }
            (op, _) if sorts.iter().all(|&sort| numbering(sort).is_none()) => {
                terms.make(op, args, sort)
            }
            (op, _) => {
                let mut args = args.to_vec();
                if let (true, [a, b, ..]) = (op.commutes(), &mut args[..]) {
                    let (x, y) = (*a, *b);
                    (*a, *b) =
                        (term!(terms, (ite (ult x y) x y)), term!(terms, (ite (ult x y) y x)));
                }
                let function =
                    *functions.entry((op, sorts)).or_insert_with(|| terms.symbol("operation"));
                terms.apply(function, &args, sort)
            }
        }
    })[0]
}
