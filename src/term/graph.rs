//! The store of terms. Equal terms are one node, and arguments always precede their users.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Allowance, Overrun, Sort, Symbol, TermOp, Width, WidthAssignment};
use crate::ir::{Bits, FloatKind};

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
    pub(super) simplification: Simplification,
    /// How many calls of `make` are under way.
    pub(super) nesting: u32,
    /// For a float, a term with the same value but for which NaN it is.
    pub(super) up_to_nan: FxHashMap<(Term, FloatKind), Term>,
    allowance: Option<Allowance>,
}

impl Default for Terms {
    fn default() -> Terms {
        Terms::new(Simplification::default())
    }
}

impl Terms {
    pub fn new(simplification: Simplification) -> Terms {
        let mut terms = Terms {
            nodes: IndexSet::with_capacity_and_hasher(14, FxBuildHasher),
            symbol_names: Vec::new(),
            simplification,
            nesting: 0,
            up_to_nan: FxHashMap::default(),
            allowance: None,
        };
        for value in [false, true] {
            terms.intern(TermOp::Bool(value), &[], Sort::Bool);
        }
        terms
    }

    /// From now on, building and walking terms draws on `allowance`.
    pub fn limit(&mut self, allowance: &Allowance) {
        self.allowance = Some(allowance.clone());
    }

    /// Whether work on this graph may go on. It is cheap enough for any loop whose length the
    /// input decides, and each such loop should ask.
    pub fn check(&self) -> Result<(), Overrun> {
        self.allowance.as_ref().map_or(Ok(()), Allowance::check)
    }

    pub(super) fn note_work(&self, terms: usize) {
        if let Some(allowance) = &self.allowance {
            allowance.spend(terms, self.node_count());
        }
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

    pub fn op(&self, term: Term) -> &TermOp {
        &self.node(term).op
    }

    /// The arguments of `term`, if its operation is `op`.
    pub fn operands<const N: usize>(&self, term: Term, op: TermOp) -> Option<[Term; N]> {
        let node = self.node(term);
        if node.op == op { node.args[..].try_into().ok() } else { None }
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

    /// Whether the term is a number, of fixed or free width, or a truth value.
    pub fn is_constant(&self, term: Term) -> bool {
        matches!(self.op(term), TermOp::Bool(_) | TermOp::Const(_) | TermOp::Literal(_))
    }

    /// A number that the constant equals modulo 2^width; the signed value if the width is fixed.
    pub fn as_int(&self, term: Term) -> Option<i128> {
        match self.op(term) {
            TermOp::Bool(value) => Some(-i128::from(*value)),
            TermOp::Const(bits) => bits.to_i128(),
            TermOp::Literal(value) => Some(*value),
            _ => None,
        }
    }

    /// Whether the term is the constant `value` modulo 2^width.
    pub fn is_int(&self, term: Term, value: i128) -> bool {
        match self.op(term) {
            TermOp::Bool(own) => *own == (value & 1 == 1),
            TermOp::Const(bits) => *bits == Bits::from_i128(bits.width(), value),
            TermOp::Literal(own) => *own == value,
            _ => false,
        }
    }

    /// The roots and all that they are built from, arguments first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        self.cone_within(roots, |_| true)
    }

    /// The part of the cone that is reached through wanted terms alone.
    pub(super) fn cone_within(
        &self,
        roots: &[Term],
        is_wanted: impl Fn(Term) -> bool,
    ) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if is_wanted(term) && seen.insert(term) {
                pending.extend(&self.node(term).args);
            }
        }
        self.note_work(roots.len() + seen.len());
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
        for term in self.cone_within(roots, |term| term >= oldest) {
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

    /// The roots with the assigned free widths fixed. Variables keep their symbols.
    pub fn instantiate(&mut self, roots: &[Term], widths: &WidthAssignment) -> Vec<Term> {
        let fix = |width| match width {
            Width::Free(var) => widths.get(&var).map_or(width, |&bits| Width::Fixed(bits)),
            Width::Fixed(_) => width,
        };
        self.transform(roots, |terms, term, args| {
            let own = fix(terms.width(term));
            let sort = if terms.sort(term) == Sort::Bool { Sort::Bool } else { Sort::Bits(own) };
            match terms.op(term).clone() {
                TermOp::Literal(value) => terms.int(own, value),
                TermOp::SignedMin => terms.signed_min(own),
                TermOp::WidthOf(measured) => terms.width_of(fix(measured), own),
                TermOp::WidthLess(a, b) => terms.width_less(fix(a), fix(b)),
                TermOp::WidthMultiple(width, factor) => terms.width_multiple(fix(width), factor),
                op => terms.make(op, args, sort),
            }
        })
    }

    /// Maps the cone bottom-up. `rebuild` gets each term, and the images of its arguments.
    pub fn transform(
        &mut self,
        roots: &[Term],
        mut rebuild: impl FnMut(&mut Terms, Term, &[Term]) -> Term,
    ) -> Vec<Term> {
        let mut images: FxHashMap<Term, Term> = FxHashMap::default();
        for term in self.cone(roots) {
            let args: SmallVec<[Term; 3]> =
                self.node(term).args.iter().map(|arg| images[arg]).collect();
            images.insert(term, rebuild(self, term, &args));
        }
        roots.iter().map(|root| images[root]).collect()
    }

    /// The operation of `term` on other arguments of the same sorts.
    pub fn with_args(&mut self, term: Term, args: &[Term]) -> Term {
        let node = self.node(term);
        if node.args[..] == *args { term } else { self.make(node.op.clone(), args, node.sort) }
    }
}
