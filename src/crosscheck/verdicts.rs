//! Holds the prover's verdict on a rule against the brute force.

use fastrand::Rng;

use super::brute_force::{Instance, Judgement, Set, Value, member_types, set_of};
use super::flags::{Matched, variant, variants};
use super::reference::{self, Fault};
use super::tools::Tally;
use super::values::{combinations, interesting, rows};
use crate::ir::{DataLayout, Flags, FloatKind, Type, TypeVar};
use crate::rule::{NodeKind, Rule, TypeClass, Typing};
use crate::solve::{Coverage, Limit};
use crate::syntax::{ParsedRule, parse_rules};
use crate::verify::{
    Concrete, Counterexample, Options, Outcome, Verdict, verify_rule_at, verify_written,
};

/// The most inputs that are tried at one typing, and the most work that is spent on them.
const INPUTS: usize = 300;
const WORK: usize = 10_000;
/// For the prover, on one instance.
const STEPS: u64 = 50_000;
/// Each leads to one typing: the first that the rule admits.
const NARROW_WIDTHS: [&[u32]; 3] = [&[1, 2, 3, 4, 8, 16], &[2, 3, 4, 1, 8, 16], &[3, 4, 2, 1, 16]];
const WIDE_WIDTHS: [u32; 9] = [4, 5, 7, 8, 13, 16, 32, 33, 64];
/// For a proof that claims every width.
const BEYOND_64: [u32; 4] = [65, 67, 128, 200];

pub const CONFIRMED: [&str; 2] = ["proofs confirmed", "counterexamples confirmed"];

/// What an input may be.
#[derive(Clone, Copy)]
pub enum Inputs {
    Plain,
    /// Also poison, or wholly undef.
    Parameters,
    /// Also partly undef.
    AnySet,
}

pub fn options() -> Options {
    Options { limit: Limit::Steps(STEPS), ..Options::default() }
}

pub fn parse(text: &str) -> Option<Rule> {
    parse_rules(text).pop()?.single().ok()
}

/// The instances of a rule; none if it is malformed.
pub fn instances(text: &str) -> Vec<Rule> {
    parse_rules(text).pop().and_then(|parsed| parsed.instances.ok()).unwrap_or_default()
}

/// Verifies a rule, checks the verdict, and gives it. A proof must hold for each instance, and a
/// counterexample for the one that it names. Absent if the rule is malformed or has no instance.
pub fn check(text: &str, rng: &mut Rng, tally: &mut Tally) -> Option<Verdict> {
    let parsed: ParsedRule = parse_rules(text).pop()?;
    let all = parsed.instances.as_ref().ok().filter(|all| !all.is_empty())?;
    let limit = Limit::Steps(STEPS * all.len() as u64);
    let outcome = verify_written(&parsed, &Options { limit, ..options() });
    let is_meant =
        |rule: &&Rule| outcome.instance.is_empty() || rule.assignment == outcome.instance;
    assert!(all.iter().any(|rule| is_meant(&rule)), "{text}");
    for rule in all.iter().filter(is_meant) {
        let text = rule.assignment.qualify(text);
        check_outcome((&text, rule), outcome.clone(), Inputs::AnySet, rng, tally);
    }
    Some(outcome.verdict)
}

pub fn check_outcome(
    (text, rule): (&str, &Rule),
    outcome: Outcome,
    inputs: Inputs,
    rng: &mut Rng,
    tally: &mut Tally,
) -> Verdict {
    let checked = match (&outcome.counterexample, outcome.verdict) {
        (Some(found), _) => check_counterexample(rule, found).map(|wrong| (CONFIRMED[1], wrong)),
        (_, Verdict::Proved | Verdict::Vacuous) => {
            check_proof(rule, &outcome, inputs, rng, tally).map(|wrong| (CONFIRMED[0], wrong))
        }
        _ => {
            let reason = outcome.reason.map(|reason| reason.message).unwrap_or_default();
            let what =
                if outcome.verdict == Verdict::Unknown { "out of steps" } else { "not modelled" };
            Ok((what, reason.contains("internal error").then_some(reason)))
        }
    };
    match checked {
        Ok((what, None)) => tally.count(what),
        Ok((_, Some(wrong))) => tally.fail(text, format!("is {}, but {wrong}", outcome.verdict)),
        Err(_) => tally.count("beyond the brute force"),
    }
    outcome.verdict
}

fn variables(rule: &Rule) -> impl Iterator<Item = (TypeVar, &crate::rule::TypeVariable)> {
    (0..).map(TypeVar).zip(&rule.types.variables)
}

fn typing(rule: &Rule, widths: &[u32], rng: &mut Rng) -> Option<Typing> {
    let floats = variables(rule).filter(|(_, variable)| variable.class == TypeClass::Float);
    let types = floats.map(|(var, _)| (var, Type::Float(rng.choice(FloatKind::ALL).unwrap())));
    let given = Typing { types: types.collect(), ..Typing::default() };
    rule.types.choose(&given, widths).or_else(|| rule.types.choose(&Typing::default(), widths))
}

pub fn shuffled(widths: &[u32], rng: &mut Rng) -> Vec<u32> {
    let mut widths = widths.to_vec();
    rng.shuffle(&mut widths);
    widths
}

/// What is wrong with a proof, or with the claim that a rule never applies.
fn check_proof(
    rule: &Rule,
    outcome: &Outcome,
    inputs: Inputs,
    rng: &mut Rng,
    tally: &mut Tally,
) -> Result<Option<String>, Fault> {
    let mut lists = NARROW_WIDTHS.map(<[u32]>::to_vec).to_vec();
    lists.push(shuffled(&WIDE_WIDTHS, rng));
    let mut typings: Vec<Typing> =
        lists.iter().filter_map(|list| typing(rule, list, rng)).collect();
    typings.dedup();
    let mut judged = Err(Fault::Beyond);
    let mut cases = Vec::new();
    for typing in &typings {
        cases.extend(variants(rule, typing)?.into_iter().map(|plain| (plain, typing)));
    }
    for (plain, typing) in cases {
        let instance = Instance::new(&plain, typing);
        let is_vacuous = outcome.verdict == Verdict::Vacuous;
        let column = |&node| {
            let is_plain = is_vacuous || !matches!(rule[node].kind, NodeKind::Input);
            domain(instance.given_type(node), if is_plain { Inputs::Plain } else { inputs }, rng)
        };
        let Ok(columns) = instance.given.iter().map(column).collect::<Result<Vec<_>, _>>() else {
            continue;
        };
        let mut all = rows(&columns, INPUTS, rng);
        rng.shuffle(&mut all);
        for given in all.into_iter().take_while(|_| instance.work.get() < WORK) {
            let Ok(judgement) = instance.judge(&given) else { continue };
            tally.count("inputs");
            judged = Ok(None);
            let applies = is_vacuous && judgement == Judgement::Refines;
            if judgement == Judgement::Violated || applies {
                let names = instance.given.iter().map(|&node| rule[node].name.as_deref());
                let given: Vec<_> = names.map(Option::unwrap_or_default).zip(given).collect();
                return Ok(Some(format!("fails at {:?} on {given:?}", typing.types)));
            }
        }
    }
    if outcome.coverage == Some(Coverage::All)
        && let Some(typing) = typing(rule, &shuffled(&BEYOND_64, rng), rng)
    {
        match verify_rule_at(rule, &typing, &DataLayout::default(), &options()).verdict {
            Verdict::Refuted => return Ok(Some(format!("is refuted at {:?}", typing.types))),
            Verdict::Proved => tally.count("proofs for all widths repeated past 64 bits"),
            _ => {}
        }
    }
    judged
}

fn domain(ty: &Type, inputs: Inputs, rng: &mut Rng) -> Result<Vec<Value>, Fault> {
    let sets = |ty: &Type| {
        let lanes = set_of(interesting(ty, rng).iter().map(|bits| bits.to_u64()));
        let mut sets: Vec<Set> = lanes.iter().map(|&lane| vec![lane]).collect();
        match inputs {
            Inputs::Plain => return sets,
            Inputs::Parameters => {
                return [sets, vec![vec![None]], Vec::from_iter(reference::every_value(ty))]
                    .concat();
            }
            Inputs::AnySet => {}
        }
        if lanes.len() <= 4 {
            let subset = |mask: usize| (0..lanes.len()).filter(move |place| mask >> place & 1 == 1);
            sets = (1..1 << lanes.len())
                .map(|mask| subset(mask).map(|at| lanes[at]).collect())
                .collect();
        } else {
            let mut pair = || set_of([0, 1].map(|_| lanes[rng.usize(..lanes.len())]));
            sets.extend((0..lanes.len() / 2).map(|_| pair()));
            sets.push(lanes.clone());
        }
        sets.extend([vec![None], vec![None, lanes[0]]]);
        sets
    };
    let members: Vec<Vec<Set>> = member_types(ty)?.iter().map(sets).collect();
    Ok(rows(&members, INPUTS, rng))
}

fn sets_of(value: &Concrete, ty: &Type) -> Result<Value, Fault> {
    Ok(vec![match value {
        Concrete::Poison => vec![None],
        Concrete::Undef => reference::every_value(ty)?,
        Concrete::Int(bits) | Concrete::Float(_, bits) => vec![bits.to_u64()],
        Concrete::OneOf(values) => {
            let sets =
                values.iter().map(|value| sets_of(value, ty)).collect::<Result<Vec<_>, _>>()?;
            set_of(sets.concat().concat())
        }
        Concrete::Members(members) => {
            let sets =
                members.iter().zip(member_types(ty)?).map(|(member, ty)| sets_of(member, ty));
            return Ok(sets.collect::<Result<Vec<_>, _>>()?.concat());
        }
        Concrete::Pointer { .. } => return Err(Fault::Beyond),
    }])
}

/// The flags that a counterexample says the source's instructions have.
fn shown_flags(rule: &Rule, found: &Counterexample) -> Matched {
    let shown = |&node: &_| {
        let key = format!("flags of {}", rule[node].name.as_ref()?);
        let (_, words) = found.setting.iter().find(|(name, _)| *name == key)?;
        Some((node, words.split(' ').filter_map(Flags::from_keyword).collect()))
    };
    rule.source.statements.iter().filter_map(shown).collect()
}

/// What is wrong with a counterexample.
fn check_counterexample(rule: &Rule, found: &Counterexample) -> Result<Option<String>, Fault> {
    let mut typing = Typing::default();
    for (var, variable) in
        variables(rule).filter(|(_, variable)| variable.class != TypeClass::Widest)
    {
        let (_, text) =
            found.setting.iter().find(|(name, _)| *name == variable.name).ok_or(Fault::Beyond)?;
        let integer = text.strip_prefix('i').and_then(|width| width.parse().ok()).map(Type::Int);
        typing
            .types
            .insert(var, integer.or(text.parse().ok().map(Type::Float)).ok_or(Fault::Beyond)?);
    }
    rule.types.complete(&mut typing);
    let plain = variant(rule, &typing, &shown_flags(rule, found));
    let instance = Instance::new(&plain, &typing);
    let column = |&node| {
        let ty = instance.given_type(node);
        member_types(ty)?;
        match found.inputs.iter().find(|(name, _)| Some(name) == rule[node].name.as_ref()) {
            Some((_, input)) => Ok(vec![sets_of(&input.value, ty)?]),
            // The answers of analyses are not among the inputs, so any that does it will do.
            None => {
                Ok(reference::every_value(ty)?.into_iter().map(|lane| vec![vec![lane]]).collect())
            }
        }
    };
    let columns: Vec<Vec<Value>> = instance.given.iter().map(column).collect::<Result<_, _>>()?;
    for given in combinations(&columns, 1 << 16).ok_or(Fault::Beyond)? {
        if instance.judge(&given)? == Judgement::Violated {
            return Ok(None);
        }
    }
    let inputs: Vec<String> =
        found.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    Ok(Some(format!("holds on {inputs:?} at {:?}", found.setting)))
}

/// The check must be able to fail.
#[test]
fn a_wrong_proof_would_be_caught() {
    let wrong = [
        "%r = mul %x, 2\n=>\n%r = add %x, %x",
        "%r = select %c, %x, false\n=>\n%r = and %c, %x",
        "%r = freeze i2 undef\n=>\n%r = undef",
        "%f = freeze i2 undef\n%r = and %f, 0\n=>\n%r = %f",
        "%r = and %x, 0\n=>\n%d = udiv 0, %x\n%r = %d",
        "Pre: !isKnownNonZero(%x)\n%r = add %x, 1\n=>\n%r = 1",
        "%r = fadd %x, 0.0\n=>\n%r = %x",
        "%a = add %x, C1\n%r = add %a, C2\n=>\n%r = add nuw(%r) %x, C1 + C2",
        "%a = add %x, C1\n%r = add %a, C2\n=>\n%r = add flags(%a, %r) %x, C1 + C2",
        "Pre: hasNUW(%r)\n%r = add %x, %y\n=>\n%r = add nsw %x, %y",
        "Pre: !hasNSW(%r)\n%r = add %x, %y\n=>\n%r = add nsw %x, %y",
        "For: op in sub\n%r = op %x, %y\n=>\n%r = op %y, %x",
        "For: p in ult\n%r = icmp p C1, C2\n=>\n%r = signed(p)(C1, C2)",
    ];
    for text in wrong {
        let (mut rng, mut tally) = (Rng::with_seed(0), Tally::new(text));
        let claim = Outcome::new(Verdict::Proved);
        let found = check_proof(&instances(text)[0], &claim, Inputs::AnySet, &mut rng, &mut tally);
        assert!(found.unwrap().is_some(), "{text}");
    }
}
