//! Finds the inputs that cannot be undef, since the source branches on them.
//!
//! To branch on `%x == 0` is undefined behaviour if `%x` is undef. The picks that show it, zero at
//! every read and then another number, are not among those that make two results agree.

use rustc_hash::FxHashMap;

use super::{Instances, align, first_look};
use crate::solve::{Budget, Query, Stop};
use crate::term::{Signedness, Term, TermOp, Terms};

/// The query without the flags that no model has set. The rest of it is not changed, so a model of
/// the result, in which such a flag is false for want of a value, is one of the query.
pub fn without_idle_flags(
    terms: &mut Terms,
    query: &Query,
    budget: &Budget,
) -> Result<Query, Stop> {
    let mut query = query.clone();
    for flag in align::flags(terms, &query).into_iter().take(align::MAX_FLAGS) {
        let Some(compared) = first_compared_value(terms, query.formula, flag) else { continue };
        let with_flag = |terms: &mut Terms, value| {
            let settled = FxHashMap::from_iter([(flag, value)]);
            query.mapped(|roots| terms.substitute(roots, &settled))
        };
        let undef = with_flag(terms, Term::TRUE);
        let (instances, mut both) = (Instances::new(terms, &undef), Term::TRUE);
        for value in [compared, terms.not(compared)] {
            let own = instances.choices.iter().zip(&instances.picks[0]);
            let fits = |var| terms.sort(var) == terms.sort(value);
            let pick = own.map(|(it, &first)| if fits(it.var) { value } else { first }).collect();
            let instance = instances.under(terms, &pick);
            both = terms.and(both, instance);
        }
        if let Some((None, _)) = first_look(terms, both, budget)? {
            query = with_flag(terms, Term::FALSE);
        }
    }
    Ok(query)
}

/// The first constant with which the input of this flag, or its low part, is compared.
fn first_compared_value(terms: &mut Terms, formula: Term, flag: Term) -> Option<Term> {
    let (read, constant) = terms.cone(&[formula]).into_iter().find_map(|term| {
        let [side, constant] = terms.operands(term, TermOp::Eq)?;
        let read = terms.operands(side, TermOp::Extract(0)).map_or(side, |[whole]| whole);
        let [condition, ..] = terms.operands::<3>(read, TermOp::Ite)?;
        (condition == flag && terms.is_constant(constant)).then_some((read, constant))
    })?;
    Some(terms.resize(Signedness::Unsigned, constant, terms.width(read)))
}
