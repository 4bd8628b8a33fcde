//! Decides whether a rule holds on given inputs, by running it on sets.
//!
//! A value is the set of what a read of it may give, poison included, and an instruction applies to
//! every combination of its operands' elements. That is all there is to undef here: no terms, no
//! counting of reads. What is chosen once, as by `freeze`, splits the run.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use num_traits::ToPrimitive;

use super::reference::{self, Fault, Int, Lane, Step};
use super::values::combinations;
use crate::ir::{Comparison, Flags, Intrinsic, Op, Type};
use crate::rule::{
    ConstFunction, NodeId, NodeKind, Predicate, PredicateKind, Rule, Template, Test, Typing,
    WidthOperand,
};

/// On one input.
const MAX_WORK: usize = 100_000;
const MAX_RUNS: usize = 256;
const MAX_COMBINATIONS: usize = 1 << 12;

/// Sorted, without repeats, and never empty.
pub type Set = Vec<Lane>;

/// A set for a scalar, or one for each member of a struct.
pub type Value = Vec<Set>;

/// One way through a side: the value of each node so far.
type Run = Vec<Option<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    /// The precondition fails, or a constant does not exist.
    Inapplicable,
    /// The source may have undefined behaviour.
    Undefined,
    Refines,
    Violated,
}

enum Halt {
    Fault(Fault),
    /// A constant expression has no value.
    Stopped,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Halt {
        Halt::Fault(fault)
    }
}

pub fn set_of(lanes: impl IntoIterator<Item = Lane>) -> Set {
    let mut set: Set = lanes.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// A rule at fixed types, whose flags are all written out.
pub struct Instance<'a> {
    rule: &'a Rule,
    types: Vec<Type>,
    /// For each node, whether the target uses it.
    reused: Vec<bool>,
    /// What a run is given: inputs, symbolic constants, and the answers of analyses.
    pub given: Vec<NodeId>,
    /// How many operations have been applied, and runs split off.
    pub work: Cell<usize>,
}

impl<'a> Instance<'a> {
    pub fn new(rule: &'a Rule, typing: &Typing) -> Instance<'a> {
        let mut instance = Instance {
            rule,
            types: rule.nodes.iter().map(|node| typing.resolve(&node.ty)).collect(),
            reused: rule.reached_from(rule.target.values()),
            given: Vec::new(),
            work: Cell::new(0),
        };
        let is_given = |&node: &NodeId| {
            matches!(rule[node].kind, NodeKind::Input | NodeKind::Symbol)
                || instance.first_mention(node) == Some(node)
        };
        instance.given = rule.node_ids().filter(is_given).collect();
        instance
    }

    /// The type of what is given for a node. An analysis answers at its argument's width.
    pub fn given_type(&self, node: NodeId) -> &Type {
        self.ty(self.analysis(node).map_or(node, |(_, argument)| argument))
    }

    fn ty(&self, node: NodeId) -> &Type {
        &self.types[node.index()]
    }

    fn analysis(&self, node: NodeId) -> Option<(ConstFunction, NodeId)> {
        let NodeKind::Function(function, arguments) = &self.rule[node].kind else { return None };
        function.analyses_value().then(|| (*function, arguments[0]))
    }

    /// An analysis gives the same answer at each mention.
    fn first_mention(&self, node: NodeId) -> Option<NodeId> {
        let analysis = self.analysis(node)?;
        self.rule.node_ids().find(|&other| self.analysis(other) == Some(analysis))
    }

    pub fn judge(&self, given: &[Value]) -> Result<Judgement, Fault> {
        let mut start: Run = vec![None; self.types.len()];
        for (node, value) in self.given.iter().zip(given) {
            start[node.index()] = Some(value.clone());
        }
        let sources = match self.runs(start, self.rule.source.values()) {
            Ok(runs) => runs,
            Err(Halt::Stopped) => return Ok(Judgement::Inapplicable),
            Err(Halt::Fault(fault)) => return Err(fault),
        };
        // What the target reuses stays in the program as it was chosen. The rest is the source's to
        // choose, even so as to have undefined behaviour.
        let mut groups: BTreeMap<Run, Vec<Run>> = BTreeMap::new();
        let mut undefined = Vec::new();
        for (run, is_defined) in sources {
            let kept = run
                .iter()
                .zip(&self.reused)
                .map(|(value, &reused)| value.clone().filter(|_| reused));
            match is_defined {
                true => groups.entry(kept.collect()).or_default().push(run),
                false => undefined.push(kept.collect::<Run>()),
            }
        }
        let mut judgement =
            if undefined.is_empty() { Judgement::Inapplicable } else { Judgement::Undefined };
        let begins =
            |early: &Run, run: &Run| early.iter().zip(run).all(|(a, b)| a.is_none() || a == b);
        let most_work = self.work.get() + MAX_WORK;
        for (kept, group) in groups {
            if self.work.get() > most_work {
                return Err(Fault::Beyond);
            }
            if undefined.iter().any(|early| begins(early, &kept)) {
                continue;
            }
            match self.judge_group(&group) {
                Ok(Judgement::Violated) => return Ok(Judgement::Violated),
                Ok(Judgement::Refines) => judgement = Judgement::Refines,
                Ok(Judgement::Inapplicable | Judgement::Undefined) | Err(Halt::Stopped) => {}
                Err(Halt::Fault(fault)) => return Err(fault),
            }
        }
        Ok(judgement)
    }

    /// For the source's runs that agree on all that the target reuses.
    fn judge_group(&self, sources: &[Run]) -> Result<Judgement, Halt> {
        let mut allowed = BTreeSet::new();
        for run in sources {
            let holds =
                self.rule.precondition.as_ref().map_or(Ok(true), |pre| self.can_be(true, pre, run));
            if !(holds? && self.answers_are_sound(run)?) {
                return Ok(Judgement::Inapplicable);
            }
            allowed.insert(self.value(self.rule.source.root, run)?);
        }
        let covers = |source: &Set, target: &Set| {
            source.contains(&None) || target.iter().all(|lane| source.contains(lane))
        };
        for (run, is_defined) in self.runs(sources[0].clone(), self.rule.target.values())? {
            if !is_defined {
                return Ok(Judgement::Violated);
            }
            let target = self.value(self.rule.target.root, &run)?;
            if !allowed.iter().any(|source| source.iter().zip(&target).all(|(s, t)| covers(s, t))) {
                return Ok(Judgement::Violated);
            }
        }
        Ok(Judgement::Refines)
    }

    /// Every way to execute the statements, and whether it is free of undefined behaviour.
    fn runs(
        &self,
        start: Run,
        statements: impl Iterator<Item = NodeId>,
    ) -> Result<Vec<(Run, bool)>, Halt> {
        let (mut live, mut ended) = (vec![start], Vec::new());
        for node in statements {
            let NodeKind::Instruction(template) = &self.rule[node].kind else { continue };
            for run in std::mem::take(&mut live) {
                if run[node.index()].is_some() {
                    live.push(run);
                    continue;
                }
                match self.execute(node, template, &run) {
                    Ok(results) => {
                        let copies = std::iter::repeat_n(run, results.len());
                        for (mut next, result) in copies.zip(results) {
                            next[node.index()] = Some(result);
                            live.push(next);
                        }
                    }
                    Err(Halt::Fault(Fault::UndefinedBehaviour)) => ended.push((run, false)),
                    Err(halt) => return Err(halt),
                }
                if live.len() > MAX_RUNS {
                    return Err(Fault::Beyond.into());
                }
            }
        }
        Ok(live.into_iter().map(|run| (run, true)).chain(ended).collect())
    }

    /// The value of an instruction, for each choice that it can make.
    fn execute(&self, node: NodeId, template: &Template, run: &Run) -> Result<Vec<Value>, Halt> {
        let Template { op, flags, operands, call } = template;
        let has_attributes = call.as_ref().is_some_and(|call| {
            let attributes = &call.attributes;
            let mut all =
                attributes.parameters.iter().chain([&attributes.result, &attributes.function]);
            all.any(|attributes| !attributes.0.is_empty())
        });
        if has_attributes || operands.is_empty() || flags.intersects(Flags::PERMISSIONS) {
            return Err(Fault::Beyond.into());
        }
        let mut values =
            operands.iter().map(|&node| self.value(node, run)).collect::<Result<Vec<_>, _>>()?;
        match op {
            Op::Intrinsic(Intrinsic::Assume) if values[0][0] == [Some(1)] => {
                return Ok(vec![vec![]]);
            }
            Op::Intrinsic(Intrinsic::Assume) => return Err(Fault::UndefinedBehaviour.into()),
            Op::ExtractValue(path) => return Ok(vec![vec![values[0][path[0] as usize].clone()]]),
            Op::InsertValue(path) => {
                values[0][path[0] as usize] = values[1][0].clone();
                return Ok(vec![values.swap_remove(0)]);
            }
            _ => {}
        }
        let types: Vec<Type> = operands.iter().map(|&node| self.ty(node).clone()).collect();
        let sets: Vec<Set> = values.into_iter().map(|mut value| value.swap_remove(0)).collect();
        let reads = combinations(&sets, MAX_COMBINATIONS).ok_or(Fault::Beyond)?;
        let mut members = Vec::new();
        for (member, result) in member_types(self.ty(node))?.iter().enumerate() {
            let step = Step { op, flags: *flags, operands: &types, result, member };
            let results =
                reads.iter().map(|lanes| step.apply(lanes)).collect::<Result<Vec<_>, _>>()?;
            let set = set_of(results.concat());
            self.work.set(self.work.get() + reads.len() + set.len());
            members.push(if *op == Op::Freeze || reads.len() == 1 {
                set.iter().map(|&lane| vec![lane]).collect()
            } else if self.rule.target.statements.contains(&node) {
                // Whether a NaN or a zero's sign may change with the read of an operand is not
                // settled. Here the source's may and the target's may not, so no alarm rests on it.
                let nth =
                    |n: usize| set_of(results.iter().map(|allowed| allowed[n % allowed.len()]));
                (0..results.iter().map(Vec::len).max().unwrap_or(1)).map(nth).collect()
            } else {
                vec![set]
            });
        }
        Ok(combinations(&members, MAX_RUNS).ok_or(Fault::Beyond)?)
    }

    fn value(&self, node: NodeId, run: &Run) -> Result<Value, Halt> {
        let types = member_types(self.ty(node))?;
        match &self.rule[node].kind {
            NodeKind::Input | NodeKind::Instruction(_) => Ok(run[node.index()].clone().unwrap()),
            NodeKind::Copy(inner) => self.value(*inner, run),
            NodeKind::Poison => Ok(vec![vec![None]; types.len()]),
            NodeKind::Undef => {
                Ok(types.iter().map(reference::every_value).collect::<Result<_, _>>()?)
            }
            _ => Ok(vec![vec![Some(self.constant(node, run)?.bits)]]),
        }
    }

    fn constant(&self, node: NodeId, run: &Run) -> Result<Int, Halt> {
        let (ty, width) = (self.ty(node), reference::width(self.ty(node))?);
        let given = |node: NodeId| i128::from(run[node.index()].as_ref().unwrap()[0][0].unwrap());
        let value = match (&self.rule[node].kind, ty) {
            (NodeKind::Symbol, _) => given(node),
            (NodeKind::Copy(inner), _) => return self.constant(*inner, run),
            (NodeKind::Zero, _) => 0,
            (NodeKind::Float(value), &Type::Float(kind)) => reference::encode(kind, *value).into(),
            (NodeKind::Integer { value, .. }, Type::Int(_))
            | (NodeKind::Integer { value, hexadecimal: true }, _) => {
                value.to_i128().ok_or(Fault::Beyond)?
            }
            (NodeKind::Function(ConstFunction::Width, arguments), _) => {
                reference::width(self.ty(arguments[0]))?.into()
            }
            (NodeKind::Function(function, _), _) if function.analyses_value() => {
                given(self.first_mention(node).unwrap())
            }
            (NodeKind::Function(function, arguments), _) if !function.measures_type() => {
                let bits = arguments.iter().map(|&node| Ok(self.constant(node, run)?.bits));
                let bits: Vec<u64> = bits.collect::<Result<_, Halt>>()?;
                let value = reference::constant_function(*function, self.ty(arguments[0]), &bits)?;
                value.ok_or(Halt::Stopped)?
            }
            _ => return Err(Fault::Beyond.into()),
        };
        Ok(Int::wrap(width, value))
    }

    fn answers_are_sound(&self, run: &Run) -> Result<bool, Halt> {
        for &node in &self.given {
            let Some((function, argument)) = self.analysis(node) else { continue };
            let answer = run[node.index()].as_ref().unwrap()[0][0].unwrap();
            let width = reference::width(self.ty(argument))?;
            let counts_sign_bits = function == ConstFunction::ComputeNumSignBits;
            if counts_sign_bits && !(1..=width.into()).contains(&answer) {
                return Ok(false);
            }
            let number = |bits, signed| Int { width, bits }.value(signed);
            let describes = |&bits: &u64| match function {
                ConstFunction::ComputeUnsignedMin => answer <= bits,
                ConstFunction::ComputeUnsignedMax => bits <= answer,
                ConstFunction::ComputeSignedMin => number(answer, true) <= number(bits, true),
                ConstFunction::ComputeSignedMax => number(bits, true) <= number(answer, true),
                ConstFunction::ComputeKnownZeroBits => bits & answer == 0,
                ConstFunction::ComputeKnownOneBits => bits & answer == answer,
                _ => {
                    matches!(number(bits, true) >> (u64::from(width) - answer), 0 | -1)
                }
            };
            if !self.value(argument, run)?[0].iter().flatten().all(describes) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the optimizer could get this answer for a predicate.
    fn can_be(&self, answer: bool, predicate: &Predicate, run: &Run) -> Result<bool, Halt> {
        let exact = match &predicate.kind {
            PredicateKind::Not(inner) => return self.can_be(!answer, inner, run),
            kind @ (PredicateKind::All(parts) | PredicateKind::Any(parts)) => {
                // From left to right, until one part decides.
                let deciding = matches!(kind, PredicateKind::Any(_));
                for part in parts {
                    if answer == deciding && self.can_be(deciding, part, run)? {
                        return Ok(true);
                    } else if !self.can_be(!deciding, part, run)? {
                        return Ok(false);
                    }
                }
                return Ok(answer != deciding);
            }
            PredicateKind::IsOperation(..) => return Ok(true),
            PredicateKind::Compare(order, a, b) if matches!(self.ty(*a), Type::Int(_)) => self
                .constant(*a, run)
                .and_then(|a| Ok(reference::compare(*order, a, self.constant(*b, run)?))),
            PredicateKind::CompareFloats(order, a, b) => self.constant(*a, run).and_then(|left| {
                let bits = [left.bits, self.constant(*b, run)?.bits];
                Ok(reference::passes(Comparison::Float(*order), self.ty(*a), &bits)?)
            }),
            PredicateKind::CompareWidths(order, a, b) => {
                let [a, b] = [a, b].map(|operand| match *operand {
                    WidthOperand::Of(node) => reference::width(self.ty(node)).map(i128::from),
                    WidthOperand::Literal(value) => Ok(value.max(0).into()),
                });
                Ok(reference::compare(*order, Int::wrap(64, a?), Int::wrap(64, b?)))
            }
            PredicateKind::Test(test, arguments) => {
                if test.is_about_profit() {
                    return Ok(true);
                }
                if let (Some(flag), NodeKind::Instruction(template)) =
                    (test.flag(), &self.rule[arguments[0]].kind)
                {
                    return Ok(template.flags.with_implied().contains(flag) == answer);
                }
                let is_one_sided = !arguments.iter().all(|&node| self.rule.is_constant(node));
                self.is_true(*test, arguments, run).map(|holds| holds && (answer || !is_one_sided))
            }
            _ => Err(Fault::Beyond.into()),
        };
        match exact {
            Err(Halt::Stopped) => Ok(false),
            exact => Ok(exact? == answer),
        }
    }

    /// Whether a fact holds at every read that is not poison.
    fn is_true(&self, test: Test, arguments: &[NodeId], run: &Run) -> Result<bool, Halt> {
        let values =
            arguments.iter().map(|&node| self.value(node, run)).collect::<Result<Vec<_>, _>>()?;
        let never_undef = values[0].iter().all(|set| set.iter().flatten().count() <= 1);
        let never_poison = values[0].iter().all(|set| !set.contains(&None));
        match test {
            Test::IsGuaranteedNotToBeUndef => return Ok(never_undef),
            Test::IsGuaranteedNotToBePoison => return Ok(never_poison),
            Test::IsGuaranteedNotToBeUndefOrPoison => return Ok(never_undef && never_poison),
            Test::ImpliesPoison => {
                let mut lanes = values[0].iter().zip(&values[1]);
                return Ok(lanes.all(|(a, b)| !a.contains(&None) || b.iter().all(Option::is_none)));
            }
            _ => {}
        }
        let numbers: Vec<Vec<u64>> =
            values.iter().map(|value| value[0].iter().flatten().copied().collect()).collect();
        for bits in combinations(&numbers, MAX_COMBINATIONS).ok_or(Fault::Beyond)? {
            if !reference::fact(test, self.ty(arguments[0]), &bits)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The scalars of a type that is one, or is a struct of them.
pub fn member_types(ty: &Type) -> Result<&[Type], Fault> {
    let members = match ty {
        Type::Struct { fields, .. } => fields,
        scalar => std::slice::from_ref(scalar),
    };
    members.iter().try_for_each(|member| reference::width(member).map(drop))?;
    Ok(members)
}
