//! The oracle's own tests, and its seeded run against `tv`.

use std::process::Command;
use std::time::Duration;

use super::attribute::{Attribute, Attributes, Captures, Effects, Rights};
use super::campaign::{Campaign, Draw, WORLDS};
use super::evolve::evolve;
use super::generate::Generator;
use super::print;
use super::program::*;
use super::refine::{Finding, Search, search};
use crate::support::{BINARY, llvm_tool, run};
use crate::tools::{effort, seed};

const PAIRS: usize = 1500;
const SHOWN_DISAGREEMENTS: usize = 50;

/// Percentages of a campaign's pairs.
pub struct Shares {
    /// Below these two, `tv` has lost power.
    pub proved: usize,
    pub refuted: usize,
    /// Above this one the oracle has.
    pub either: usize,
}

/// Runs a campaign in which no verdict may disagree. `$ALIVE_RS_BINARY` names another build.
pub fn expect_agreement(name: &str, draw: Draw, pairs: usize, millis: u64, shares: Shares) {
    let binary = std::env::var_os("ALIVE_RS_BINARY").unwrap_or(BINARY.into()).into();
    // A few pairs are hard, and in a long run those would take most of the time.
    let timeout = Duration::from_millis(if effort() > 1 { 500 } else { millis });
    let campaign = Campaign { binary, draw, pairs: pairs * effort(), seed: seed(), timeout };
    let mut shown = Vec::new();
    let counts = campaign.run(|disagreement| {
        if shown.len() < SHOWN_DISAGREEMENTS && !shown.contains(&disagreement.kind) {
            println!("{}", disagreement.files.join("; ---- the target's module ----\n"));
            shown.push(disagreement.kind);
        }
    });
    println!("{name}, seed {}: {counts}", seed());
    assert!(counts.disagreements.is_empty(), "tv and the oracle disagree");
    assert!(100 * counts.proved >= shares.proved * counts.pairs, "too few are proved");
    assert!(100 * counts.refuted >= shares.refuted * counts.pairs, "too few are refuted");
    assert!(100 * counts.either <= shares.either * counts.pairs, "too many are in doubt");
}

#[test]
fn tv_agrees_with_the_oracle() {
    let shares = Shares { proved: 46, refuted: 23, either: 6 };
    expect_agreement("oracle", &Generator::pair, PAIRS, 5000, shares);
}

#[test]
fn llvm_accepts_the_generated_pairs() {
    let Some(opt) = llvm_tool("opt") else { return };
    let mut generator = Generator::new(seed());
    for _ in 0..3 * effort() {
        let mut pairs: Vec<Pair> = (0..1000).map(|_| generator.pair()).collect();
        pairs.extend((0..100).map(|_| generator.loop_pair()));
        for file in print::files(&pairs) {
            run(Command::new(&opt).args(["-passes=verify", "-disable-output"]), file)
                .expect_status(0);
        }
    }
}

#[test]
fn a_function_refines_itself() {
    let mut generator = Generator::new(seed());
    for _ in 0..500 * effort() {
        let source = generator.pair().source;
        let pair = Pair { target: source.clone(), source, changes: Vec::new() };
        if let Finding::Differs { witness, .. } =
            search(&pair, &Search { worlds: 40, ..Search::default() })
        {
            panic!("{}{witness}", print::files(&[pair]).concat());
        }
    }
}

/// A world that could not exist, or a callee that tells more than it may, would show here.
#[test]
fn evolved_worlds_let_a_function_drop_its_promises() {
    let mut generator = Generator::new(seed());
    for _ in 0..50 * effort() {
        let source = generator.pair().source;
        let mut target = source.clone();
        for list in target.signature.attributes.lists() {
            list.retain(|attribute| *attribute == Attribute::ByVal);
        }
        let pair = Pair { source, target, changes: Vec::new() };
        if let Finding::Differs { witness, .. } =
            evolve(&pair, &Search { worlds: 1000, ..Search::default() })
        {
            panic!("{}{witness}", print::files(&[pair]).concat());
        }
    }
}

const P: Operand = Operand::Local(Type::Pointer, 0);
const Q: Operand = Operand::Local(Type::Pointer, 1);
const ONE: Operand = Operand::Int(I8, 1);

fn step(result: Operand, op: Op) -> Step {
    let Operand::Local(ty, name) = result else { panic!("{result:?} has no name") };
    Step { name, ty: Some(ty), op }
}

fn effect(op: Op) -> Step {
    Step { name: 99, ty: None, op }
}

fn load(result: Operand, from: Operand) -> Step {
    step(result, Op::Load { from, align: 1, metadata: Vec::new() })
}

fn store(value: Operand, to: Operand) -> Step {
    effect(Op::Store { value, to, align: 1 })
}

fn call(argument: Operand) -> Op {
    Op::Call { callee: 0, arguments: vec![argument], attributes: Attributes::none(1), tail: false }
}

/// A function of `P` and `Q`.
pub fn function(steps: &[Step], returned: Option<Operand>) -> Module {
    let (parameters, attributes) = (vec![Type::Pointer; 2], Attributes::none(2));
    let signature = Signature { parameters, result: returned.map(Operand::ty), attributes };
    let body = Body { steps: steps.to_vec(), returned };
    Module { globals: Vec::new(), callees: Vec::new(), signature, body }
}

impl Module {
    fn with_first_parameter(mut self, attribute: Attribute) -> Module {
        self.signature.attributes.parameters[0].push(attribute);
        self
    }

    /// Declares the callee, which returns and does not unwind.
    pub fn calling(mut self, parameter: Type, result: Option<Type>, effects: Effects) -> Module {
        let function = vec![Attribute::Memory(effects), Attribute::NoUnwind, Attribute::WillReturn];
        let attributes = Attributes { function, ..Attributes::none(1) };
        let signature = Signature { parameters: vec![parameter], result, attributes };
        self.callees.push(Callee { signature, definition: Definition::Elsewhere });
        self
    }
}

/// `refines`, `either`, or the reason for the difference.
pub fn finding(source: &Module, target: &Module) -> &'static str {
    finding_by(search, WORLDS, source, target)
}

fn evolved_finding(source: &Module, target: &Module) -> &'static str {
    finding_by(evolve, 40_000, source, target)
}

fn finding_by(
    method: fn(&Pair, &Search) -> Finding,
    worlds: usize,
    source: &Module,
    target: &Module,
) -> &'static str {
    assert!(source.is_valid() && target.is_valid());
    let pair = Pair { source: source.clone(), target: target.clone(), changes: Vec::new() };
    match method(&pair, &Search { worlds, worlds_if_either: Some(WORLDS), ..Search::default() }) {
        Finding::Refines => "refines",
        Finding::Either => "either",
        Finding::Differs { reason, .. } => reason,
    }
}

#[test]
fn a_store_is_forwarded_past_another_only_under_noalias() {
    let loaded = Operand::Local(I8, 2);
    let steps = [store(ONE, P), store(Operand::Int(I8, 2), Q), load(loaded, P)];
    let (source, target) = (function(&steps, Some(loaded)), function(&steps, Some(ONE)));
    assert_eq!(finding(&source, &target), "result");
    let unaliased = source.clone().with_first_parameter(Attribute::NoAlias);
    assert_eq!(finding(&unaliased, &target), "refines");
    assert_eq!(finding(&source, &unaliased), "noalias");
}

#[test]
fn a_block_stays_alive_for_a_callee_that_only_writes() {
    let writes = Effects { arguments: Rights::WRITE, ..Effects::everywhere(Rights::NONE) };
    let with = |steps: &[Step]| function(steps, None).calling(Type::Pointer, None, writes);
    let (call, free) = (effect(call(P)), effect(Op::Free(P)));
    assert_eq!(finding(&with(&[call.clone(), free.clone()]), &with(&[free, call])), "dead-block");
}

#[test]
fn the_source_chooses_freely_but_without_foresight() {
    let [frozen, answer] = [2, 3].map(|name| Operand::Local(I8, name));
    let equal = Operand::Local(I1, 4);
    let freeze = step(frozen, Op::Freeze(Operand::Poison(I8)));
    let (any, fixed) =
        (function(std::slice::from_ref(&freeze), Some(frozen)), function(&[], Some(ONE)));
    assert_eq!((finding(&any, &fixed), finding(&fixed, &any)), ("refines", "result"));

    let compare = step(equal, Op::Compare(Predicate::Eq, answer, frozen));
    let steps = [freeze, step(answer, call(frozen)), compare, effect(Op::Assume(equal))];
    let pure = Effects::everywhere(Rights::NONE);
    let returning = |n| function(&steps, Some(Operand::Int(I8, n))).calling(I8, Some(I8), pure);
    assert_eq!(finding(&returning(1), &returning(2)), "result");
}

#[test]
fn slots_share_an_address_only_if_their_lifetimes_are_disjoint() {
    let [a, b] = [2, 3].map(|name| Operand::Local(Type::Pointer, name));
    let equal = Operand::Local(I1, 4);
    let with = |markers: [Op; 3]| {
        let mut steps = [a, b].map(|slot| step(slot, Op::Alloca { size: 4, align: 4 })).to_vec();
        steps.extend(markers.map(effect));
        steps.push(step(equal, Op::Compare(Predicate::Eq, a, b)));
        function(&steps, Some(equal))
    };
    let together = with([Op::LifetimeStart(a), Op::LifetimeStart(b), Op::LifetimeEnd(a)]);
    let apart = with([Op::LifetimeStart(a), Op::LifetimeEnd(a), Op::LifetimeStart(b)]);
    assert_eq!((finding(&together, &apart), finding(&apart, &together)), ("result", "refines"));
}

#[test]
fn storing_a_pointer_captures_it_and_storing_through_it_does_not() {
    let uncaptured = Attribute::Captures(Captures::Nothing);
    let gains = |source: Module| finding(&source, &source.clone().with_first_parameter(uncaptured));
    assert_eq!(gains(function(&[store(P, Q)], None)), "captures");
    assert_eq!(gains(function(&[store(ONE, P)], None)), "refines");
}

#[test]
fn a_callee_captures_an_address_by_hanging_on_it() {
    let pure = Effects::everywhere(Rights::NONE);
    let mut source = function(&[effect(call(P))], None).calling(Type::Pointer, None, pure);
    let uncaptured = Attribute::Captures(Captures::Nothing);
    let gains = |source: &Module| finding(source, &source.clone().with_first_parameter(uncaptured));
    assert_eq!(gains(&source), "either");
    source.callees[0].signature.attributes.function.retain(|a| *a != Attribute::WillReturn);
    assert_eq!(gains(&source), "captures");
}

#[test]
fn noalias_covers_free_and_errno() {
    let gains =
        |source: Module| finding(&source, &source.clone().with_first_parameter(Attribute::NoAlias));
    assert_eq!(gains(function(&[store(ONE, P), effect(Op::Free(Q))], None)), "noalias");
    let sets_errno = Effects { errno: Rights::WRITE, ..Effects::everywhere(Rights::NONE) };
    let source = function(&[store(ONE, P), effect(call(ONE))], None).calling(I8, None, sets_errno);
    assert_eq!(gains(source), "noalias");
}

#[test]
fn what_the_reference_leaves_open_is_either() {
    let (frees, leaks) = (function(&[effect(Op::Free(P))], None), function(&[], None));
    assert_eq!(finding(&frees, &leaks), "either");
}

#[test]
fn a_callee_tells_poison_from_undef() {
    let reads = Effects { arguments: Rights::READ, ..Effects::everywhere(Rights::NONE) };
    let with = |steps: &[Step]| function(steps, None).calling(Type::Pointer, None, reads);
    let poison = |to| store(Operand::Poison(I8), to);
    let slot = Operand::Local(Type::Pointer, 2);
    let alloca = step(slot, Op::Alloca { size: 8, align: 8 });
    let undef = with(&[alloca.clone(), effect(call(slot))]);
    let poisoned = with(&[alloca, poison(slot), effect(call(slot))]);
    assert_eq!(finding(&undef, &poisoned), "poison-in-callee");
    assert_eq!(finding(&poisoned, &undef), "refines");
}

#[test]
fn tail_protects_the_callers_slots_and_not_an_earlier_calls_copy() {
    let pointer = Operand::Local(Type::Pointer, 2);
    let reads = Effects { arguments: Rights::READ, ..Effects::everywhere(Rights::NONE) };
    let gains_tail = |first: Op| {
        let with = |tail| {
            let (arguments, attributes) = (vec![pointer], Attributes::none(1));
            let second = Op::Call { callee: 1, arguments, attributes, tail };
            let mut module = function(&[step(pointer, first.clone()), effect(second)], None)
                .calling(Type::Pointer, Some(Type::Pointer), reads)
                .calling(Type::Pointer, None, reads);
            module.callees[0].signature.attributes.parameters[0].push(Attribute::ByVal);
            module
        };
        evolved_finding(&with(false), &with(true))
    };
    assert_eq!(gains_tail(Op::Alloca { size: 4, align: 4 }), "tail");
    assert_eq!(gains_tail(call(P)), "refines");
}

#[test]
fn a_block_grows_to_fit_an_access() {
    let far = Operand::Local(Type::Pointer, 2);
    let offset = step(far, Op::Offset { inbounds: true, base: P, bytes: Operand::Int(I64, 256) });
    let storing = |n| function(&[offset.clone(), store(Operand::Int(I8, n), far)], None);
    assert_eq!(evolved_finding(&storing(1), &storing(2)), "contents");
}

#[test]
fn a_callee_frees_what_its_earlier_call_allocated() {
    let calls = [effect(call(ONE)), effect(call(ONE))];
    let mut source = function(&calls, None).calling(I8, None, Effects::everywhere(Rights::ALL));
    source.signature.attributes.function.push(Attribute::NoFree);
    let mut target = source.clone();
    target.callees[0].signature.attributes.function.push(Attribute::NoFree);
    assert_eq!(evolved_finding(&source, &target), "nofree");
}

#[test]
fn a_callee_may_see_that_sideeffect_has_run() {
    let answer = Operand::Local(I8, 2);
    let reads = Effects { inaccessible: Rights::READ, ..Effects::everywhere(Rights::NONE) };
    let with = |steps: &[Step]| function(steps, Some(answer)).calling(I8, Some(I8), reads);
    let (call, mark) = (step(answer, call(ONE)), effect(Op::SideEffect));
    assert_eq!(
        evolved_finding(&with(&[call.clone(), mark.clone()]), &with(&[mark, call])),
        "either"
    );
}
