//! Where a terminator leads.

use indexmap::IndexMap;

use super::{Core, Encoded, Value};
use crate::ir::{BlockId, Instruction, Op};
use crate::term::Term;

impl Core {
    /// Each successor of a `br`, a `switch` or an `unreachable`, with the condition of going there.
    pub fn jumps(
        &mut self,
        terminator: &Instruction,
        operands: &[Value],
    ) -> Encoded<IndexMap<BlockId, Term>> {
        let conditions = match (&terminator.op, operands) {
            (Op::Unreachable, _) => {
                self.undefined_if(Term::TRUE, "`unreachable` is reached");
                Vec::new()
            }
            (_, []) => vec![Term::TRUE],
            (op, [selector, cases @ ..]) => {
                let selector = self.read(selector)?;
                let bits = self.defined_bits(&selector, "the branch depends on undef or poison");
                let terms = &mut self.terms;
                if *op == Op::Br {
                    let taken = terms.eq_int(bits, 1);
                    vec![taken, terms.not(taken)]
                } else {
                    let cases: Vec<Term> =
                        cases.iter().map(|case| terms.eq(bits, case.scalars[0].bits)).collect();
                    let listed = terms.any(cases.iter().copied());
                    [terms.not(listed)].into_iter().chain(cases).collect()
                }
            }
        };
        let mut jumps = IndexMap::new();
        for (&successor, condition) in terminator.blocks.iter().zip(conditions) {
            let any = jumps.entry(successor).or_insert(Term::FALSE);
            *any = self.terms.or(*any, condition);
        }
        Ok(jumps)
    }
}
