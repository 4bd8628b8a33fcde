//! What has been found out about each formula, whatever their variables are called.
//!
//! The lanes of a vector ask the same question, and so do the attempts on one pair.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::passes::FixedPass;
use super::{Choice, Decision, Method};
use crate::term::{Sort, Symbol, Term, TermOp, Terms};

#[derive(Debug, PartialEq, Eq, Hash)]
struct Line {
    op: TermOp,
    sort: Sort,
    /// Earlier lines.
    args: SmallVec<[u32; 3]>,
    is_choice: bool,
}

/// A formula written out, with its symbols numbered as they come. Two formulas with the same outline
/// differ only in their symbols and in the order of operands that commute.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Outline(Vec<Line>);

/// A hash of a node whose operands have these hashes, in any order if they commute.
pub fn mix(label: impl Hash, op: &TermOp, mut args: SmallVec<[u64; 3]>) -> u64 {
    if op.commutes() {
        args[..2].sort_unstable();
    }
    FxBuildHasher.hash_one((label, args))
}

fn renamed(op: &TermOp, rename: impl FnOnce(Symbol) -> Symbol) -> TermOp {
    match *op {
        TermOp::Var(symbol) => TermOp::Var(rename(symbol)),
        TermOp::Apply(symbol) => TermOp::Apply(rename(symbol)),
        ref other => other.clone(),
    }
}

impl Outline {
    pub fn of(terms: &Terms, formula: Term, choices: &[Choice]) -> Outline {
        let choices: FxHashSet<Term> = choices.iter().map(|choice| choice.var).collect();
        let mut hashes: FxHashMap<Term, u64> = FxHashMap::default();
        for term in terms.cone(&[formula]) {
            let node = terms.node(term);
            let label = (renamed(&node.op, |_| Symbol(0)), node.sort, choices.contains(&term));
            let args = node.args.iter().map(|arg| hashes[arg]).collect();
            hashes.insert(term, mix(label, &node.op, args));
        }
        let (mut lines, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut symbols: IndexSet<Symbol, FxBuildHasher> = IndexSet::default();
        let mut pending = vec![formula];
        while let Some(&term) = pending.last() {
            let node = terms.node(term);
            let mut args = node.args.clone();
            if node.op.commutes() {
                args[..2].sort_by_key(|arg| hashes[arg]);
            }
            if let Some(&unwritten) = args.iter().find(|&arg| !numbers.contains_key(arg)) {
                pending.push(unwritten);
                continue;
            }
            pending.pop();
            let op = renamed(&node.op, |symbol| Symbol(symbols.insert_full(symbol).0 as u32));
            let args = args.iter().map(|arg| numbers[arg]).collect();
            numbers.insert(term, lines.len() as u32);
            lines.push(Line { op, sort: node.sort, args, is_choice: choices.contains(&term) });
        }
        Outline(lines)
    }
}

/// What is known of one formula.
#[derive(Debug, Default)]
pub struct Findings {
    /// The method that has shown that there is no model.
    pub proof: Cell<Option<Method>>,
    /// The passes that have had all their steps, and decided nothing.
    pub failures: RefCell<Vec<FixedPass>>,
}

/// Copies share what they know.
#[derive(Clone, Debug, Default)]
pub struct Memo(Rc<RefCell<FxHashMap<Outline, Rc<Findings>>>>);

impl Memo {
    pub fn about(&self, terms: &Terms, formula: Term, choices: &[Choice]) -> Rc<Findings> {
        self.0.borrow_mut().entry(Outline::of(terms, formula, choices)).or_default().clone()
    }
}

impl Findings {
    /// The proof that is known, or else what `decide` finds.
    pub fn or_decide(&self, decide: impl FnOnce() -> Decision) -> Decision {
        let decision = self.proof.get().map_or_else(decide, |method| Ok((None, method)))?;
        self.proof.set(decision.0.is_none().then_some(decision.1));
        Ok(decision)
    }
}
