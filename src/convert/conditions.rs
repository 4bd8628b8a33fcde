//! A rule's precondition and constants as terms, so that they mean in a proof what they mean to
//! the prover. Variables stand for what the function has as values.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::ir::{AddressSpace, DataLayout, Diagnostic, Lanes, Op, Span, Type};
use crate::rule::{ConstFunction, NodeId, NodeKind, Predicate, PredicateKind, Rule, Test, Typing};
use crate::semantics::precondition::{
    Argument, Bindings, Conditions, Truth, fact, is_sound_measure,
};
use crate::semantics::{Encoded, Unmodelled};
use crate::term::{Signedness, Simplification, Sort, Term, Terms, Width};
use crate::verify::{Concrete, Counterexample, Setting};

/// What a variable stands for.
#[derive(Clone, Copy)]
pub enum StandIn {
    Node(NodeId),
    /// That a fact holds in every lane of vectors of this length.
    Everywhere(Term, Lanes),
    /// The answer of an analysis, which becomes one more parameter.
    Measure(ConstFunction, NodeId),
    VScale,
}

pub struct Meaning<'a> {
    pub rule: &'a Rule,
    pub setting: Setting,
    /// Its constants take the place of the symbolic ones.
    example: Option<&'a Counterexample>,
    pub terms: Terms,
    pub stand_ins: IndexMap<Term, StandIn>,
    /// Each constant that is an operand of an instruction.
    pub constants: FxHashMap<NodeId, Term>,
    /// What the source assumes, with the place in the rule that asks for it.
    pub assumed: Vec<(Span, Term)>,
    /// The values that the precondition says are not undef or not poison.
    pub well_defined: Vec<NodeId>,
}

/// An answer that says nothing about the values.
const EITHER: Truth = Truth { holds: Term::TRUE, fails: Term::TRUE };

/// Each doubles the number of pairs.
const MAX_TESTED_FLAGS: usize = 6;

fn becomes_noundef(test: Test) -> bool {
    use Test::*;
    matches!(
        test,
        IsGuaranteedNotToBeUndef | IsGuaranteedNotToBePoison | IsGuaranteedNotToBeUndefOrPoison
    )
}

/// A function has `noundef` always or never, so the precondition must not hold without its test.
fn check_noundef(predicate: &Predicate, is_required: bool) -> Encoded<()> {
    match &predicate.kind {
        PredicateKind::All(parts) => parts.iter().try_for_each(|it| check_noundef(it, is_required)),
        PredicateKind::Any(parts) => parts.iter().try_for_each(|it| check_noundef(it, false)),
        PredicateKind::Not(inner) => check_noundef(inner, false),
        PredicateKind::Test(test, _) if !is_required && becomes_noundef(*test) => {
            let message = format!("`{test}` under `||` or `!` cannot be written as LLVM IR");
            Err(Unmodelled::Unsupported(Diagnostic::new(predicate.span, message)))
        }
        _ => Ok(()),
    }
}

impl<'a> Meaning<'a> {
    /// One for each choice of the flags that the precondition asks about or the target carries.
    /// An example has made that choice.
    pub fn cases(
        rule: &'a Rule,
        typing: &Typing,
        example: Option<&'a Counterexample>,
    ) -> Encoded<Vec<Meaning<'a>>> {
        let plain = Setting::new(typing.clone(), DataLayout::default());
        let mut settings = Setting::with_tested_flags(vec![plain], rule);
        settings.retain(|setting| example.is_none_or(|it| it.has_flags_of(rule, setting)));
        if settings.len() > 1 << MAX_TESTED_FLAGS {
            let message = format!(
                "a rule that tests or carries over {MAX_TESTED_FLAGS} flags is not converted"
            );
            return Err(Unmodelled::TooLarge(Diagnostic::new(rule.span, message)));
        }
        settings.into_iter().map(|setting| Meaning::of(rule, setting, example)).collect()
    }

    fn of(
        rule: &'a Rule,
        setting: Setting,
        example: Option<&'a Counterexample>,
    ) -> Encoded<Meaning<'a>> {
        let typing = &setting.typing.clone();
        let mut meaning = Meaning {
            rule,
            setting,
            example,
            terms: Terms::new(Simplification::Local),
            stand_ins: IndexMap::new(),
            constants: FxHashMap::default(),
            assumed: Vec::new(),
            well_defined: Vec::new(),
        };
        for clause in rule.precondition.iter().flat_map(Predicate::clauses) {
            check_noundef(clause, true)?;
            let holds =
                Conditions { rule, typing, bindings: &mut meaning }.predicate(clause)?.holds;
            meaning.assumed.push((clause.span, holds));
        }
        let users = rule.nodes.iter().filter(|node| !matches!(node.kind, NodeKind::Function(..)));
        let roots = [&rule.source.root, &rule.target.root];
        for &node in users.flat_map(|user| user.kind.operands()).chain(roots) {
            use NodeKind::*;
            if matches!(
                rule[node].kind,
                Symbol | Integer { .. } | Float(_) | Function(..) | SizeOf(_)
            ) {
                let constant =
                    Conditions { rule, typing, bindings: &mut meaning }.constant(node)?;
                meaning.constants.insert(node, constant.bits);
                meaning.assumed.push((rule[node].span, constant.defined));
            }
        }
        meaning.assumed.retain(|&(_, condition)| condition != Term::TRUE);
        Ok(meaning)
    }

    pub fn false_clause(&self) -> Option<Span> {
        self.assumed.iter().find(|(_, holds)| *holds == Term::FALSE).map(|&(span, _)| span)
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.setting.typing.resolve(&self.rule[node].ty)
    }

    fn stand_in(&mut self, meaning: StandIn, sort: Sort) -> Term {
        let known = self.stand_ins.iter().find(|(_, known)| match (**known, meaning) {
            (StandIn::Node(a), StandIn::Node(b)) => a == b,
            _ => false,
        });
        let term = known.map(|(&term, _)| term).unwrap_or_else(|| self.terms.var("", sort));
        self.stand_ins.insert(term, meaning);
        term
    }

    /// One lane of a node's value.
    fn lane(&mut self, node: NodeId) -> Encoded<Term> {
        let width = match self.ty(node).scalar() {
            Type::Int(width) => *width,
            Type::Float(kind) => kind.width(),
            Type::Ptr(space) => self.setting.layout.pointer_width(*space),
            other => return Err(self.inexpressible(node, &format!("a test of `{other}`"))),
        };
        Ok(self.stand_in(StandIn::Node(node), Sort::bits(width)))
    }

    fn everywhere(&mut self, fact: Term, shaped_like: NodeId) -> Term {
        match self.ty(shaped_like).lanes() {
            Some(lanes) => self.stand_in(StandIn::Everywhere(fact, lanes), Sort::Bool),
            None => fact,
        }
    }

    fn inexpressible(&self, node: NodeId, what: &str) -> Unmodelled {
        let message = format!("{what} cannot be written as LLVM IR");
        Unmodelled::Unsupported(Diagnostic::new(self.rule[node].span, message))
    }

    fn lane_count(&mut self, vector: NodeId) -> Encoded<Term> {
        let (count, scale) = match self.ty(vector).lanes() {
            Some(Lanes::Fixed(count)) => (count, self.terms.int(Width::Fixed(64), 1)),
            Some(Lanes::Scalable(count)) => (count, self.stand_in(StandIn::VScale, Sort::bits(64))),
            _ => return Err(self.inexpressible(vector, "the length of this value")),
        };
        let count = self.terms.int(Width::Fixed(64), count.into());
        Ok(self.terms.mul(scale, count))
    }

    /// The value that the counterexample gives a symbolic constant.
    pub fn example_value(&self, node: NodeId) -> Option<&'a Concrete> {
        let name = self.rule[node].name.as_ref()?;
        let (_, input) = self.example?.inputs.iter().find(|(input, _)| input == name)?;
        Some(&input.value)
    }
}

impl Bindings for Meaning<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    fn index_width(&self, space: AddressSpace) -> u32 {
        self.setting.layout.index_width(space)
    }

    fn symbol(&mut self, node: NodeId) -> Encoded<Term> {
        match self.example_value(node) {
            Some(Concrete::Int(bits) | Concrete::Float(_, bits)) => {
                Ok(self.terms.constant(bits.clone()))
            }
            _ => self.lane(node),
        }
    }

    fn size_of(&mut self, ty: &Type, width: Width) -> Encoded<Term> {
        let size = self.setting.layout.alloc_size(ty);
        let size = size.ok_or_else(|| self.inexpressible(self.rule.source.root, "this size"))?;
        Ok(self.terms.int(width, size.into()))
    }

    fn analyse(&mut self, test: Test, arguments: &[Argument]) -> Encoded<Truth> {
        let first = arguments[0].node;
        if let Some(flag) = test.flag() {
            return Ok(Truth::known(self.setting.has_flag(self.rule, first, flag)));
        }
        if becomes_noundef(test) {
            self.well_defined.push(first);
            return Ok(EITHER);
        }
        if test.is_about_profit() {
            return Ok(EITHER);
        }
        let lanes = arguments.iter().map(|it| it.constant.map_or_else(|| self.lane(it.node), Ok));
        let (lanes, ty) = (lanes.collect::<Encoded<Vec<Term>>>()?, self.ty(first));
        let holds = fact(&mut self.terms, test, ty.scalar(), &lanes);
        let holds = holds.ok_or_else(|| self.inexpressible(first, &format!("`{test}`")))?;
        Ok(Truth { holds: self.everywhere(holds, first), ..EITHER })
    }

    fn is_operation(&mut self, _: NodeId, _: &[Op]) -> Truth {
        EITHER
    }

    fn measure(&mut self, function: ConstFunction, argument: NodeId) -> Encoded<Option<Term>> {
        let is_it = |known: &StandIn| matches!(*known, StandIn::Measure(f, a) if (f, a) == (function, argument));
        if let Some((&answer, _)) = self.stand_ins.iter().find(|(_, known)| is_it(known)) {
            return Ok(Some(answer));
        }
        let counts_lanes = function == ConstFunction::MaxLanes;
        let measured = if counts_lanes { self.lane_count(argument)? } else { self.lane(argument)? };
        let answer = self.stand_in(StandIn::Measure(function, argument), self.terms.sort(measured));
        let sound = match counts_lanes {
            true => self.terms.less_or_equal(Signedness::Unsigned, measured, answer),
            false => {
                let sound = is_sound_measure(&mut self.terms, function, measured, answer);
                let positive = self.terms.ne_int(answer, 0);
                let counts_bits = function == ConstFunction::ComputeNumSignBits;
                let sound = if counts_bits { self.terms.and(sound, positive) } else { sound };
                self.everywhere(sound, argument)
            }
        };
        self.assumed.push((self.rule[argument].span, sound));
        Ok(Some(answer))
    }
}
