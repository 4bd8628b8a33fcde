//! Finds a function in which a rule fires, and one in which a single clause stops it.

use fastrand::Rng;

use super::Proved;
use crate::api::examples::{Run, informed};
use crate::convert::{Example, ExampleFunction, Knowledge, Variation};
use crate::ir::{FloatKind, Type, TypeVar};
use crate::optimize::{Library, RuleId};
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Test, TypeClass, Typing};

/// Tried in turn, each as near as the rule allows. A clause about widths needs the later ones.
const WIDTHS: [u32; 16] = [8, 8, 8, 8, 32, 8, 16, 8, 32, 64, 5, 4, 3, 2, 1, 128];
const ODD_WIDTHS: [u32; 3] = [17, 7, 33];
/// How often each is tried. After the first round, one type is drawn apart from the others.
const ROUNDS: usize = 4;
/// How many examples are looked at for a typical one.
const MAX_CANDIDATES: usize = 8;

pub struct Search<'a> {
    pub proved: &'a Proved<'a>,
    /// All rules that the test is for, and this one among them.
    pub library: &'a Library,
    pub id: RuleId,
    pub triple: &'a str,
    pub attributes: &'a str,
}

/// The rule with one clause negated, or without it.
pub fn with_clause(rule: &Rule, position: usize, is_negated: bool) -> Rule {
    let mut changed = rule.clone();
    if let Some(precondition) = &mut changed.precondition {
        let mut clauses = precondition.clauses().to_vec();
        let clause = clauses.remove(position);
        let span = clause.span;
        clauses.extend(
            is_negated.then(|| Predicate { kind: PredicateKind::Not(clause.into()), span }),
        );
        precondition.kind = PredicateKind::All(clauses);
    }
    changed
}

fn tested(predicate: &Predicate, wanted: Test) -> Vec<NodeId> {
    let atoms = predicate.atoms().into_iter();
    let nodes = atoms.filter_map(|atom| match &atom.kind {
        PredicateKind::Test(test, arguments) if *test == wanted => Some(arguments[0]),
        _ => None,
    });
    nodes.collect()
}

/// Past 64 bits the optimizer's analyses know less than LLVM's, so its checks might not be met.
fn is_narrow(example: &Example) -> bool {
    example.widths().all(|width| width <= 64)
}

fn one_type(rule: &Rule, rng: &mut Rng) -> Typing {
    let variables = (0..).map(TypeVar).zip(&rule.types.variables);
    let types = variables.filter_map(|(var, variable)| match variable.class {
        _ if rule.types.is_computed(var) => None,
        TypeClass::Float => Some((var, Type::Float(rng.choice(FloatKind::ALL)?))),
        TypeClass::Integer => Some((var, Type::Int(rng.choice([8, 16, 32, 64])?))),
        _ => None,
    });
    let types = Vec::from_iter(types);
    Typing { types: rng.choice(types).into_iter().collect(), ..Typing::default() }
}

/// Makes some inputs what the tests of profit ask for. A rule that is tried out needs that unasked.
fn add_profit(example: &mut Example, rule: &Rule, rng: &mut Rng) {
    let is_input = |node: &NodeId| matches!(rule[*node].kind, NodeKind::Input);
    let mut wishes = Vec::new();
    for input in rule.node_ids().filter(is_input).filter(|_| rule.only_if_smaller) {
        wishes.extend(rng.choice([Knowledge::Constant, Knowledge::Inverted]).map(|it| (input, it)));
    }
    for atom in rule.precondition.iter().flat_map(Predicate::atoms) {
        wishes.extend(match &atom.kind {
            PredicateKind::Test(Test::IsConstant, tested) => Some((tested[0], Knowledge::Constant)),
            PredicateKind::Test(Test::IsFreeToInvert, tested) => {
                Some((tested[0], Knowledge::Inverted))
            }
            PredicateKind::IsOperation(node, operations) => {
                rng.choice(operations).map(|op| (*node, Knowledge::MadeBy(op.clone())))
            }
            _ => None,
        });
    }
    wishes.retain(|(node, _)| is_input(node) && rng.u8(..3) > 0);
    example.knowledge.extend(wishes);
}

impl Search<'_> {
    fn run(&self, library: &Library, only: Option<RuleId>, function: &ExampleFunction) -> Run {
        Run::of(library, &(self.triple.to_string() + &function.module(self.attributes)), only)
    }

    fn fires_in(
        &self,
        library: &Library,
        only: Option<RuleId>,
        id: RuleId,
        example: &Example,
    ) -> bool {
        example
            .function()
            .is_ok_and(|function| self.run(library, only, &function).fired.contains(&id))
    }

    /// A rule that is tried out needs the others.
    pub fn fires(&self, example: &Example) -> bool {
        let only = Some(self.id).filter(|_| !self.library[self.id].rule.only_if_smaller);
        self.fires_in(self.library, only, self.id, example)
    }

    pub fn firing<'a>(&self, rule: &'a Rule) -> Option<Example<'a>> {
        self.best(rule, &WIDTHS, |example| plain(example, &|it| self.fires(it)))
    }

    /// With a width that is no power of two, which it also gives.
    pub fn firing_at_odd_width<'a>(&self, rule: &'a Rule) -> Option<(u32, Example<'a>)> {
        let odd = |example: &Example| example.widths().find(|width| !width.is_power_of_two());
        let example = self.best(rule, &ODD_WIDTHS, |example| {
            (odd(&example).is_some() && is_narrow(&example)).then_some(())?;
            plain(example, &|it| self.fires(it))
        })?;
        Some((odd(&example)?, example))
    }

    /// Whether it shows this rule alone, and not some special case that others take.
    fn is_typical(&self, example: &Example) -> bool {
        let fired = |function: ExampleFunction| self.run(self.library, None, &function).fired;
        example.has_ordinary_constants()
            && is_narrow(example)
            && example.function().is_ok_and(|it| fired(it).iter().all(|&id| id == self.id))
    }

    /// The first example that is accepted and typical, or else the first that is accepted. They are
    /// seeded, so that the tests are the same at every run.
    fn best<'a>(
        &self,
        rule: &'a Rule,
        widths: &[u32],
        accept: impl Fn(Example<'a>) -> Option<Example<'a>>,
    ) -> Option<Example<'a>> {
        let mut rng = Rng::with_seed(0);
        let mut found =
            widths.repeat(ROUNDS).into_iter().enumerate().filter_map(|(draw, width)| {
                let given =
                    if draw < widths.len() { Typing::default() } else { one_type(rule, &mut rng) };
                let mut example = Example::draw(rule, width, given, &mut rng)?;
                if draw > 0 {
                    add_profit(&mut example, rule, &mut rng);
                }
                accept(example)
            });
        let first = found.next()?;
        let mut candidates = [first.clone()].into_iter().chain(found).take(MAX_CANDIDATES);
        Some(candidates.find(|example| self.is_typical(example)).unwrap_or(first))
    }

    /// An example that only this clause keeps the rule from. `fold` is one in which it fires, and
    /// `negated` is the rule with the clause negated.
    pub fn stopped_by<'a>(
        &self,
        rule: &Rule,
        clause: usize,
        fold: &Example<'a>,
        negated: &'a Rule,
    ) -> Option<Example<'a>> {
        // The rule without the clause is run as if it were proved. What it makes is never used.
        let (mut careless, file) = (Library::default(), &self.proved.selected.file.source);
        let without = Rule { only_if_smaller: false, ..with_clause(rule, clause, false) };
        careless.add(file, vec![without], Some(self.proved.proof())).ok()?;
        let id = careless.ids().next()?;
        let is_stopped =
            |example: &Example| self.fires_in(&careless, None, id, example) && !self.fires(example);
        let clause = &rule.precondition.as_ref()?.clauses()[clause];
        if let PredicateKind::Test(Test::Dominates, tested) = &clause.kind {
            // No match has an instruction after its root, with this clause or without.
            return Some(fold.varied(Variation::First(tested[1]))).filter(|it| !self.fires(it));
        }
        let used_once = tested(clause, Test::HasOneUse);

        // The nearer to the fold, the clearer the test.
        let mut near = vec![fold.clone()];
        near[0].other_uses.clone_from(&used_once);
        for input in rule.node_ids().filter(|it| fold.knowledge.contains_key(it)) {
            let (mut maybe_undef, mut unknown) = (near[0].clone(), near[0].clone());
            maybe_undef.may_be_undef.push(input);
            unknown.knowledge.remove(&input);
            near.extend([maybe_undef, unknown]);
        }
        near.into_iter().find(is_stopped).or_else(|| {
            self.best(negated, &WIDTHS, |mut example| {
                example.other_uses.clone_from(&used_once);
                plain(example, &|it| self.fires_in(&careless, None, id, it)).filter(is_stopped)
            })
        })
    }
}

/// With no more flags, facts and attributes than `fires` needs.
fn plain<'a>(example: Example<'a>, fires: &impl Fn(&Example) -> bool) -> Option<Example<'a>> {
    let mut example = informed(example, Knowledge::MaskedBits, fires)?;
    let mut inputs = Vec::from_iter(example.knowledge.keys().copied());
    inputs.sort();
    for input in inputs {
        example.may_be_undef.push(input);
        if !fires(&example) {
            example.may_be_undef.pop();
        }
    }
    Some(Some(example.with_written_flags_only()).filter(fires).unwrap_or(example))
}
