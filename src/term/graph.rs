//! The store of terms. Equal terms are one node, and arguments always precede their users.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Sort, Symbol, TermOp, Width};
use crate::ir::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TermNode {
    pub op: TermOp,
    pub args: SmallVec<[Term; 3]>,
    pub sort: Sort,
}

/// How much a graph rewrites the terms that it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Simplification {
    /// Folds constants and nothing else, so that another solver can check our simplifier.
    ConstantsOnly,
    /// Also applies cheap local identities.
    #[default]
    Local,
}

#[derive(Clone, Debug)]
pub struct Terms {
    nodes: IndexSet<TermNode, FxBuildHasher>,
    symbol_names: Vec<String>,
    simplification: Simplification,
}

impl Default for Terms {
    fn default() -> Terms {
        Terms::new(Simplification::default())
    }
}

impl Terms {
    pub fn new(simplification: Simplification) -> Terms {
        let mut terms =
            Terms { nodes: IndexSet::default(), symbol_names: Vec::new(), simplification };
        for value in [false, true] {
            terms.intern(TermOp::Bool(value), &[], Sort::Bool);
        }
        terms
    }

    /// The term for an operation, or a simpler one with the same value.
    pub fn make(&mut self, op: TermOp, args: &[Term], sort: Sort) -> Term {
        self.intern(op, args, sort)
    }

    pub(super) fn intern(&mut self, op: TermOp, args: &[Term], sort: Sort) -> Term {
        Term(self.nodes.insert_full(TermNode { op, args: args.into(), sort }).0 as u32)
    }

    /// A new symbol. Names are for people, and need not be unique.
    pub fn symbol(&mut self, name: impl Into<String>) -> Symbol {
        self.symbol_names.push(name.into());
        Symbol(self.symbol_names.len() as u32 - 1)
    }

    pub fn symbol_name(&self, symbol: Symbol) -> &str {
        &self.symbol_names[symbol.0 as usize]
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: Term) -> &TermNode {
        &self.nodes[term.index()]
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    /// A Boolean counts as one bit.
    pub fn width(&self, term: Term) -> Width {
        match self.sort(term) {
            Sort::Bool => Width::Fixed(1),
            Sort::Bits(width) => width,
        }
    }

    pub fn fixed_width(&self, term: Term) -> Option<u32> {
        match self.width(term) {
            Width::Fixed(width) => Some(width),
            Width::Free(_) => None,
        }
    }

    pub fn as_bits(&self, term: Term) -> Option<&Bits> {
        match &self.node(term).op {
            TermOp::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_bool(&self, term: Term) -> Option<bool> {
        (term <= Term::TRUE).then_some(term == Term::TRUE)
    }

    /// The roots and all that they are built from, arguments first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        self.cone_from(roots, Term::FALSE)
    }

    fn cone_from(&self, roots: &[Term], oldest: Term) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if term >= oldest && seen.insert(term) {
                pending.extend(&self.node(term).args);
            }
        }
        let mut cone: Vec<Term> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// The roots with each key of `replacements` replaced by its value, all at once.
    pub fn substitute(
        &mut self,
        roots: &[Term],
        replacements: &FxHashMap<Term, Term>,
    ) -> Vec<Term> {
        // Nothing older than every key can contain one.
        let Some(&oldest) = replacements.keys().min() else { return roots.to_vec() };
        let mut rewritten = FxHashMap::default();
        for term in self.cone_from(roots, oldest) {
            if let Some(&replacement) = replacements.get(&term) {
                rewritten.insert(term, replacement);
                continue;
            }
            let node = self.node(term);
            if node.args.iter().any(|arg| rewritten.contains_key(arg)) {
                let args: SmallVec<[Term; 3]> =
                    node.args.iter().map(|arg| *rewritten.get(arg).unwrap_or(arg)).collect();
                let result = self.make(node.op.clone(), &args, node.sort);
                rewritten.insert(term, result);
            }
        }
        roots.iter().map(|root| *rewritten.get(root).unwrap_or(root)).collect()
    }
}
