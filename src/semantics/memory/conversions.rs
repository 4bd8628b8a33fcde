//! Which block the address of an `inttoptr` stands for.
//!
//! One address may stand for two blocks: the end of one and the start of the next, or a block and
//! one that is allocated after it is freed. So two terms that have the same address may differ in
//! their *meaning*. That is a number, which is 0 for the first of them.

use indexmap::{IndexMap, IndexSet};

use crate::semantics::{Core, Side};
use crate::term::Term;

const MEANING_BITS: u32 = 20;
/// Past this many addresses, each is taken to repeat an earlier one.
const MAX_COMPARED: usize = 24;

#[derive(Debug, Default)]
pub(super) struct Conversions {
    /// The source's addresses, each with its meaning.
    source: IndexMap<Term, Term>,
    target: IndexSet<Term>,
}

fn are_equal(core: &mut Core, a: Term, b: Term) -> Term {
    if core.terms.sort(a) == core.terms.sort(b) { core.terms.eq(a, b) } else { Term::FALSE }
}

impl Conversions {
    pub fn meaning(&mut self, core: &mut Core, address: Term) -> Term {
        if core.side == Side::Target {
            return self.in_target(core, address);
        }
        let known = self.source.get(&address).copied();
        let meaning = known.unwrap_or_else(|| self.new_meaning(core, address));
        self.source.insert(address, meaning);
        meaning
    }

    fn new_meaning(&self, core: &mut Core, address: Term) -> Term {
        let mut repeats = Term::TRUE;
        if self.source.len() <= MAX_COMPARED {
            let same = Vec::from_iter(self.source.keys().map(|&it| are_equal(core, address, it)));
            repeats = core.terms.any(same);
        }
        let may_differ = core.switch("address-of-two-blocks");
        let differs = core.terms.and(may_differ, repeats);
        core.doubt(differs, "an address that stands for two blocks is not modelled");
        let [own, usual] = [self.source.len() as u64, 0].map(|it| core.number(MEANING_BITS, it));
        core.terms.ite(differs, own, usual)
    }

    /// The target may mean any block that the source does. An address that it computes in another
    /// way is most likely the source's at the same position.
    fn in_target(&mut self, core: &mut Core, address: Term) -> Term {
        let (position, usual) = (self.target.insert_full(address).0, core.number(MEANING_BITS, 0));
        let twin = self.source.get_key_value(&address).or(self.source.get_index(position));
        let Some((&twin, &meaning)) = twin else { return usual };
        let is_twin = are_equal(core, address, twin);
        core.terms.ite(is_twin, meaning, usual)
    }
}
