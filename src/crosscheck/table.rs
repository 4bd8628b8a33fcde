//! Holds each row of the table of operations against the semantics, and each signature against
//! LLVM's verifier.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use strum::IntoEnumIterator;

use super::tools::{effort, llvm_tool, seed};
use super::values::interesting;
use super::verdicts::{options, parse};
use crate::ir::{
    Bits, CastOp, Constant, DataLayout, Flags, FloatKind, FloatOp, FloatPredicate, History,
    Immediate, IntOp, IntPredicate, Intrinsic, Lanes, Module, Op, Operand, Poison, ShapeClass,
    Slot, Span, Traps, Type, ValueRef, WidthClass,
};
use crate::semantics::{InputModel, LaneModel, Machine, Operation, Side, UndefModel, Value};
use crate::syntax::ll::spelling::{Spelling, is_well_typed};
use crate::syntax::parse_module;
use crate::term::{Term, Terms};
use crate::verify::{Options, Verdict, verify_rule};

const BYTE: Type = Type::Int(8);
const HALF: Type = Type::Float(FloatKind::Half);
const FLOAT: Type = Type::Float(FloatKind::Float);
const LANES: Lanes = Lanes::Fixed(2);
/// How many operands are tried on each claim about values.
const SAMPLES: usize = 30;

/// An operation at some types. An operand with a constant is always that constant.
#[derive(Clone, Debug)]
struct Call {
    op: Op,
    operands: Vec<(Type, Option<Constant>)>,
    result: Type,
}

fn literal(ty: &Type, value: u64) -> Option<Constant> {
    let Type::Int(width) = ty.scalar() else { panic!("{ty} is no integer") };
    let bits = Constant::Bits(Bits::new(*width, value));
    Some(if ty.lanes().is_some() { Constant::Splat(bits.into()) } else { bits })
}

/// The intrinsic with scalars and with vectors of many elements for its overloads. Most of these
/// calls are ill typed.
fn candidate_calls(intrinsic: Intrinsic) -> Vec<Call> {
    let signature = intrinsic.signature();
    let elements = [1, 4, 8, 16, 32, 64].map(Type::Int).into_iter().chain([HALF, FLOAT, Type::PTR]);
    let mut picks: Vec<Vec<Type>> = Vec::new();
    for as_vectors in [false, true] {
        let mut partial = vec![Vec::new()];
        for overload in signature.overloads {
            let extended = partial.iter().flat_map(|earlier: &Vec<Type>| {
                let lanes = match overload.shape {
                    ShapeClass::ScalarOrVector => as_vectors.then_some(LANES),
                    ShapeClass::Scalar => None,
                    ShapeClass::Vector => Some(LANES),
                    ShapeClass::AsFirst => earlier[0].lanes(),
                };
                let shaped = move |ty: Type| lanes.map_or(ty.clone(), |it| Type::vector(it, ty));
                elements.clone().map(shaped).map(|ty| [&earlier[..], &[ty]].concat())
            });
            // Which masks LLVM takes for a pointer is up to the data layout.
            let is_tried = |types: &Vec<Type>| match (overload.width, types.last()) {
                (WidthClass::Usually(usual), Some(ty)) => {
                    !matches!(ty.scalar(), Type::Int(width) if *width != usual)
                }
                _ => true,
            };
            partial = extended.filter(is_tried).collect();
        }
        partial.retain(|types| !picks.contains(types));
        picks.extend(partial);
    }
    let call = |overloads: Vec<Type>| {
        let operand = |slot: Slot| {
            let ty = slot.ty(&overloads);
            let constant = match slot {
                Slot::Immediate(Immediate::Position { .. }) => literal(&ty, 0),
                Slot::Immediate(_) => literal(&ty, 1),
                _ => None,
            };
            (ty, constant)
        };
        let operands = signature.present_parameters().into_iter().map(operand).collect();
        Call { op: Op::Intrinsic(intrinsic), operands, result: signature.result.ty(&overloads) }
    };
    picks.into_iter().map(call).collect()
}

/// Each pure instruction that is not about pointers. Whole programs test those.
fn instruction_calls() -> Vec<Call> {
    let mut calls = Vec::new();
    let mut add = |op, operands: &[&Type], result: &Type| {
        let operands = operands.iter().map(|&ty| (ty.clone(), None)).collect();
        calls.push(Call { op, operands, result: result.clone() });
    };
    let (wide, vector, pair) =
        (Type::Int(16), Type::vector(LANES, BYTE), Type::structure([BYTE, HALF]));
    IntOp::iter().for_each(|op| add(Op::Int(op), &[&BYTE; 2], &BYTE));
    FloatOp::iter().for_each(|op| add(Op::Float(op), &[&HALF; 2], &HALF));
    IntPredicate::iter().for_each(|it| add(Op::ICmp(it), &[&BYTE; 2], &Type::BOOL));
    FloatPredicate::iter().for_each(|it| add(Op::FCmp(it), &[&HALF; 2], &Type::BOOL));
    for cast in CastOp::iter() {
        use CastOp::*;
        let (from, to) = match cast {
            ZExt | SExt | ZExtOrTrunc | SExtOrTrunc => (&BYTE, &wide),
            Trunc => (&wide, &BYTE),
            FpExt => (&HALF, &FLOAT),
            FpTrunc => (&FLOAT, &HALF),
            FpToUi | FpToSi | Bitcast => (&HALF, &wide),
            UiToFp | SiToFp => (&wide, &HALF),
            PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast => continue,
        };
        add(Op::Cast(cast), &[from], to);
    }
    add(Op::FNeg, &[&HALF], &HALF);
    add(Op::Select, &[&Type::BOOL, &HALF, &HALF], &HALF);
    add(Op::Freeze, &[&BYTE], &BYTE);
    add(Op::ExtractElement, &[&vector, &BYTE], &BYTE);
    add(Op::InsertElement, &[&vector, &BYTE, &BYTE], &vector);
    add(Op::ExtractValue([1].into()), &[&pair], &HALF);
    add(Op::InsertValue([1].into()), &[&pair, &HALF], &pair);
    let mask = Type::vector(LANES, Type::Int(32));
    let operands =
        vec![(vector.clone(), None), (vector.clone(), None), (mask.clone(), literal(&mask, 1))];
    calls.push(Call { op: Op::ShuffleVector, operands, result: vector });
    calls
}

/// Every pure row, at each of the types that we accept.
fn pure_calls() -> Vec<Call> {
    let mut calls = instruction_calls();
    for intrinsic in Intrinsic::all().filter(|&it| Op::Intrinsic(it).is_pure()) {
        let before = calls.len();
        calls.extend(candidate_calls(intrinsic).into_iter().filter(Call::is_accepted));
        assert!(calls.len() > before, "no call of `llvm.{intrinsic}` is tried");
    }
    calls
}

fn machine(inputs: InputModel) -> Machine {
    Machine::new(Terms::default(), DataLayout::default(), inputs, LaneModel::VScale(1))
}

impl Call {
    fn is_accepted(&self) -> bool {
        let operand = |(ty, constant): &(Type, Option<Constant>)| Operand {
            ty: ty.clone(),
            value: constant.clone().map_or(ValueRef::Parameter(0), ValueRef::Constant),
            span: Span::default(),
            type_span: Span::default(),
        };
        let operands: Vec<Operand> = self.operands.iter().map(operand).collect();
        is_well_typed(&self.op, Flags::empty(), &operands, &self.result)
    }

    fn run(&self, machine: &mut Machine, flags: Flags) -> Value {
        let operand = |(ty, constant): &(Type, Option<Constant>)| match constant {
            Some(constant) => machine.constant(ty, constant).unwrap(),
            None => machine.input("operand", ty).unwrap(),
        };
        let operands: Vec<Value> = self.operands.iter().map(operand).collect();
        let (op, ty) = (&self.op, &self.result);
        let operation = Operation { op, flags, ty, call: None, span: Span::default() };
        machine.execute(&operation, &operands).unwrap_or_else(|why| panic!("{self:?}: {why:?}"))
    }

    fn with_last(&self, value: u64) -> Call {
        let mut call = self.clone();
        let (ty, constant) = call.operands.last_mut().unwrap();
        *constant = literal(ty, value);
        call
    }

    fn may_give_poison(&self, flags: Flags) -> bool {
        let result = self.run(&mut machine(InputModel::DEFINED), flags);
        result.scalars.iter().any(|scalar| scalar.poison != Term::FALSE)
    }

    fn may_trap(&self) -> bool {
        let mut machine = machine(InputModel { undef: UndefModel::Never, poison: true });
        self.run(&mut machine, Flags::empty());
        machine.is_undefined(Side::Source) != Term::FALSE
    }

    fn may_choose(&self) -> bool {
        let mut machine = machine(InputModel { undef: UndefModel::Never, poison: true });
        let result = self.run(&mut machine, Flags::empty());
        !machine.variables_in(&result.terms()).is_empty()
    }

    /// The same with a random constant for each operand, if they are all numbers.
    fn sample(&self, rng: &mut Rng) -> Option<Call> {
        let mut call = self.clone();
        for (ty, constant) in call.operands.iter_mut().filter(|(_, constant)| constant.is_none()) {
            matches!(ty.scalar(), Type::Int(_) | Type::Float(_)).then_some(())?;
            let values = interesting(ty.scalar(), rng);
            let mut lane = || Constant::Bits(rng.choice(&values).unwrap().clone());
            *constant = Some(match ty.lanes() {
                Some(Lanes::Fixed(count)) => {
                    Constant::Aggregate((0..count).map(|_| lane()).collect())
                }
                _ => lane(),
            });
        }
        Some(call)
    }

    /// The scalars of the result when every choice is zero. Poison is absent.
    fn outcome(&self, machine: &mut Machine) -> Vec<Option<Term>> {
        let terms = self.run(machine, Flags::empty()).terms();
        let choices: Vec<Term> = machine.variables_in(&terms).iter().map(|it| it.0).collect();
        let terms = machine.usual_read(&terms, &choices);
        terms.chunks(2).map(|pair| (pair[1] == Term::FALSE).then_some(pair[0])).collect()
    }

    /// The call on one lane of constant vectors.
    fn lane(&self, position: usize) -> Call {
        let operand = |(ty, constant): &(Type, Option<Constant>)| match constant {
            Some(Constant::Aggregate(lanes)) => {
                (ty.scalar().clone(), Some(lanes[position].clone()))
            }
            _ => (ty.clone(), constant.clone()),
        };
        let result = match &self.result {
            Type::Struct { fields, .. } => {
                Type::structure(fields.iter().map(|it| it.scalar().clone()))
            }
            other => other.scalar().clone(),
        };
        Call { op: self.op.clone(), operands: self.operands.iter().map(operand).collect(), result }
    }

    /// The name of the intrinsic, and a module that declares it and makes the call.
    fn text(&self, number: usize) -> (String, String) {
        let Op::Intrinsic(intrinsic) = self.op else { panic!("{self:?} is no intrinsic") };
        let (spelling, result) = (Spelling::of(&Module::default()), &self.result);
        let types: Vec<&Type> = self.operands.iter().map(|(ty, _)| ty).collect();
        let name = spelling.intrinsic(intrinsic, &types, result);
        let argument = |(ty, constant): &(Type, Option<Constant>)| match constant {
            Some(constant) => format!("{ty} {}", spelling.constant(ty, constant).unwrap()),
            // A lifetime marker takes nothing else.
            None if *ty == Type::PTR => "ptr %slot".into(),
            None => format!("{ty} zeroinitializer"),
        };
        let arguments = Vec::from_iter(self.operands.iter().map(argument)).join(", ");
        let types = Vec::from_iter(types.iter().map(|ty| ty.to_string())).join(", ");
        let call = format!("call {result} @{name}({arguments})");
        let body = format!("%slot = alloca i8\n{call}\nret void");
        let declaration = format!("declare {result} @{name}({types})\n");
        (name, format!("{declaration}define void @f{number}() {{\n{body}\n}}\n"))
    }
}

/// Whether `test` holds for some call of each operation, by the operation.
fn by_operation(test: impl Fn(&Call) -> bool) -> indexmap::IndexMap<Op, bool> {
    let mut found = indexmap::IndexMap::new();
    pure_calls().iter().for_each(|call| *found.entry(call.op.clone()).or_default() |= test(call));
    found
}

#[test]
fn a_row_says_whether_its_operation_chooses() {
    for (op, chooses) in by_operation(Call::may_choose) {
        assert_eq!(op.behaviour().chooses, chooses, "{op:?}");
    }
}

#[test]
fn a_row_says_when_its_operation_traps() {
    for (op, traps) in by_operation(Call::may_trap) {
        assert_eq!(op.behaviour().traps != Traps::Never, traps, "{op:?}");
    }
    for call in pure_calls().iter().filter(|it| it.op.behaviour().traps == Traps::ByDivisor) {
        (1..255).for_each(|divisor| assert!(!call.with_last(divisor).may_trap(), "{call:?}"));
    }
}

#[test]
fn a_row_says_when_its_operation_creates_poison() {
    for call in pure_calls() {
        let safe_values = match (call.op.behaviour().poison, call.result.scalar()) {
            (Poison::Never | Poison::ByMask, _) => {
                assert!(!call.may_give_poison(Flags::empty()), "{call:?}");
                continue;
            }
            (Poison::Sometimes, _) => continue,
            (Poison::ByShiftAmount, Type::Int(width)) => 0..u64::from(*width),
            (Poison::ByShiftAmount, _) => panic!("{call:?} has no width"),
            (Poison::ByLaneIndex, _) => 0..2,
            (Poison::OnRequest, _) => 0..1,
        };
        assert!(call.with_last(safe_values.end).may_give_poison(Flags::empty()), "{call:?}");
        for value in safe_values {
            assert!(!call.with_last(value).may_give_poison(Flags::empty()), "{call:?} on {value}");
        }
    }
}

#[test]
fn no_operation_ignores_nnan() {
    for call in pure_calls().iter().filter(|it| matches!(it.result.scalar(), Type::Float(_))) {
        if call.op.allowed_flags().contains(Flags::NNAN) {
            assert!(call.may_give_poison(Flags::NNAN), "{call:?}");
        }
    }
}

#[test]
fn operations_commute_and_work_by_lanes_where_their_rows_say_so() {
    let mut rng = Rng::with_seed(seed());
    let (mut exchanged, mut split) = (0, 0);
    for call in pure_calls() {
        let has_lanes = call.operands.first().is_some_and(|(ty, _)| ty.lanes().is_some());
        let (swapped, splits) = (call.op.swapped(), has_lanes && call.op.behaviour().lane_wise);
        let count = if swapped.is_some() || splits { SAMPLES * effort() } else { 0 };
        let mut machine = machine(InputModel::DEFINED);
        for call in (0..count).filter_map(|_| call.sample(&mut rng)) {
            let outcome = call.outcome(&mut machine);
            if let Some(op) = swapped.clone() {
                let mut other = Call { op, ..call.clone() };
                other.operands.swap(0, 1);
                assert_eq!(other.outcome(&mut machine), outcome, "{call:?}");
                exchanged += 1;
            }
            for position in (0..2).filter(|_| splits) {
                let lane: Vec<_> = outcome.iter().copied().skip(position).step_by(2).collect();
                assert_eq!(call.lane(position).outcome(&mut machine), lane, "{call:?}");
                split += 1;
            }
        }
    }
    assert!(exchanged > 1000 && split > 1000, "only {exchanged} and {split} cases");
}

#[test]
fn every_name_leads_back_to_its_row() {
    for intrinsic in Intrinsic::all() {
        let history = intrinsic.row().history;
        assert_eq!(Intrinsic::from_name(&intrinsic.to_string()), Some(intrinsic));
        let named = |prefix| Intrinsic::from_function_name(&format!("llvm.{prefix}{intrinsic}.i8"));
        assert_eq!(named(""), Some(intrinsic).filter(|_| history != History::RulesOnly));
        let was_experimental = matches!(history, History::ExperimentalUntil(_));
        assert_eq!(named("experimental."), Some(intrinsic).filter(|_| was_experimental));
    }
}

/// The module as LLVM prints it, or what its verifier has against it.
fn verified(opt: &Path, module: &str) -> Result<String, String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(module.as_bytes()).and_then(|()| file.rewind()).unwrap();
    let output = Command::new(opt).args(["-passes=verify", "-S"]).stdin(file).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn llvms_intrinsics() -> impl Iterator<Item = Intrinsic> {
    Intrinsic::all().filter(|it| it.row().history != History::RulesOnly)
}

/// A lifetime marker takes an `alloca`, which no rule has.
#[test]
fn a_rule_may_call_every_intrinsic() {
    let spelling = Spelling::of(&Module::default());
    let argument = |((ty, constant), number): (&(Type, Option<Constant>), u32)| match constant {
        // No access is volatile.
        Some(_) if *ty == Type::BOOL => "i1 false".into(),
        Some(constant) => format!("{ty} {}", spelling.constant(ty, constant).unwrap()),
        None => format!("{ty} %p{number}"),
    };
    let is_modelled = |call: Call| {
        let arguments = Vec::from_iter(call.operands.iter().zip(0..).map(argument)).join(", ");
        let name = if call.result == Type::Void { "" } else { "%r = " };
        let line = format!("{name}call {} @{}({arguments})", call.result, call.text(0).0);
        let rule = parse(&format!("{line}\n=>\n{line}")).expect(&line);
        let verdict = verify_rule(&rule, &Options { undef_inputs: false, ..options() }).verdict;
        assert_ne!(verdict, Verdict::Refuted, "{line}");
        verdict != Verdict::Unsupported
    };
    let markers = [Intrinsic::LifetimeStart, Intrinsic::LifetimeEnd];
    for intrinsic in llvms_intrinsics().filter(|it| !markers.contains(it)) {
        let mut calls = candidate_calls(intrinsic).into_iter().filter(Call::is_accepted);
        assert!(calls.any(is_modelled), "{intrinsic}");
    }
}

#[test]
fn llvm_accepts_the_calls_that_we_do_and_agrees_on_names_and_purity() {
    let Some(opt) = llvm_tool("opt") else { return };
    let calls: Vec<Call> =
        llvms_intrinsics().flat_map(candidate_calls).filter(Call::is_accepted).collect();
    let (names, texts): (Vec<String>, String) =
        calls.iter().enumerate().map(|(number, call)| call.text(number)).unzip();
    parse_module(&texts).unwrap();
    let printed = verified(&opt, &texts).unwrap_or_else(|faults| panic!("{faults}"));
    for (call, name) in calls.iter().zip(names) {
        // LLVM corrects a wrong suffix, and gives attributes only to an intrinsic that it knows.
        let is_declaration =
            |it: &&str| it.contains("declare") && it.contains(&format!("@{name}("));
        let declaration = printed.split("\n\n").find(is_declaration);
        let declaration = declaration.unwrap_or_else(|| panic!("LLVM renames `{name}`"));
        assert!(declaration.contains("Function Attrs"), "LLVM does not know `{name}`");
        assert_eq!(call.op.is_pure(), declaration.contains("memory(none)"), "{declaration}");
    }
}

#[test]
fn llvm_rejects_the_calls_that_we_do() {
    let Some(opt) = llvm_tool("opt") else { return };
    let mut rng = Rng::with_seed(seed());
    // LLVM 22's verifier forgets that the Language Reference wants floats for these.
    let unchecked = [Intrinsic::ReduceFMaximum, Intrinsic::ReduceFMinimum];
    for intrinsic in llvms_intrinsics().filter(|it| !unchecked.contains(it)) {
        let mut rejected = candidate_calls(intrinsic);
        rejected.retain(|call| !call.is_accepted());
        rng.shuffle(&mut rejected);
        for call in rejected.iter().take(effort()) {
            let (_, text) = call.text(0);
            assert!(verified(&opt, &text).is_err(), "LLVM accepts\n{text}");
        }
    }
}
