//! The meaning of each operation, compared with LLVM's constant folder, with `lli`, and with the
//! reference interpreter.
//!
//! LLVM shows one of the results that are allowed, and its folder ignores most poison flags. So it
//! is the interpreter, itself checked here against LLVM, that says where the allowed results end.

use fastrand::Rng;

use super::llvm::{self, Batch, Scalars, scalar_types};
use super::reference::{Fault, Lane, Step};
use super::signatures::{self, Signature};
use super::tools::{Tally, effort, llvm_tool, seed};
use super::values::{EXHAUSTIVE_WIDTH, interesting, rows};
use crate::ir::{Bits, Constant, DataLayout, Function, Type, ValueRef};
use crate::semantics::{
    Encoded, InputModel, LaneModel, Machine, Operation, Scalar, Side, UndefModel, Value,
};
use crate::syntax::parse_module;
use crate::term::{Model, Symbol, Term, TermOp, Terms};

/// The cases of a signature that is not tried exhaustively, and those with poison operands.
const SAMPLES: usize = 100;
const POISON_SAMPLES: usize = 6;
/// The most combinations of choices that are tried in one case.
const MAX_COMBINATIONS: usize = 20_000;

/// A function as the prover sees it: terms over symbolic operands.
struct Encoding {
    terms: Terms,
    inputs: Vec<Scalar>,
    /// Whether it has undefined behaviour, and then the bits and the poison of each scalar.
    roots: Vec<Term>,
    choices: Vec<Term>,
}

/// Absent for undefined behaviour.
type Behaviour = Option<Scalars>;

impl Encoding {
    fn new(function: &Function) -> Encoded<Encoding> {
        let inputs = InputModel { undef: UndefModel::Never, poison: true };
        let mut machine =
            Machine::new(Terms::default(), DataLayout::default(), inputs, LaneModel::VScale(1));
        let parameters =
            function.parameters.iter().map(|input| machine.input(&input.name, &input.ty));
        let parameters: Vec<Value> = parameters.collect::<Encoded<_>>()?;
        let mut values: Vec<Value> = Vec::new();
        for instruction in &function.instructions[..function.instructions.len() - 1] {
            let operands = instruction.operands.iter().map(|operand| match &operand.value {
                ValueRef::Parameter(index) => Ok(parameters[*index as usize].clone()),
                ValueRef::Instruction(id) => Ok(values[id.0 as usize].clone()),
                ValueRef::Constant(constant) => machine.constant(&operand.ty, constant),
            });
            let operands: Vec<Value> = operands.collect::<Encoded<_>>()?;
            let (op, flags, ty) = (&instruction.op, instruction.flags, &instruction.ty);
            let operation = Operation { op, flags, ty, call: None, span: instruction.span };
            values.push(machine.execute(&operation, &operands)?);
        }
        let roots =
            [vec![machine.is_undefined(Side::Source)], values.pop().unwrap().terms()].concat();
        Ok(Encoding {
            inputs: parameters.iter().flat_map(|value| value.scalars.clone()).collect(),
            choices: machine.variables_in(&roots).into_iter().map(|(term, _)| term).collect(),
            roots,
            terms: machine.core.terms,
        })
    }

    fn symbol(&self, variable: Term) -> Symbol {
        let TermOp::Var(symbol) = *self.terms.op(variable) else { panic!("not a variable") };
        symbol
    }

    /// What it does when each choice is zero, all ones, or one of the `hints` of its width. Lazy,
    /// and begins with the same pick for every choice.
    fn behaviours(&self, case: &Scalars, hints: &[Bits]) -> impl Iterator<Item = Behaviour> {
        let mut model = Model::default();
        for (input, value) in self.inputs.iter().zip(case) {
            model.variables.insert(self.symbol(input.poison), Bits::from_bool(value.is_none()));
            model.variables.extend(value.clone().map(|bits| (self.symbol(input.bits), bits)));
        }
        let picks = |&choice: &Term| {
            let width = self.terms.fixed_width(choice).unwrap();
            let fitting = hints.iter().filter(|hint| hint.width() == width).cloned();
            let picks = fitting.chain([Bits::zero(width), Bits::ones(width)]);
            picks.collect::<indexmap::IndexSet<Bits>>()
        };
        let picks: Vec<_> = self.choices.iter().map(picks).collect();
        let count = picks.iter().fold(1, |count: usize, picks| count.saturating_mul(picks.len()));
        let mut rng = Rng::with_seed(0);
        (0..count.min(MAX_COMBINATIONS)).map(move |mut index| {
            if count > MAX_COMBINATIONS && index > 0 {
                index = rng.usize(..);
            }
            for (&choice, picks) in self.choices.iter().zip(&picks) {
                model.variables.insert(self.symbol(choice), picks[index % picks.len()].clone());
                index /= picks.len();
            }
            let values = self.terms.evaluate(&self.roots, &model);
            let scalars =
                values[1..].chunks(2).map(|pair| pair[1].is_zero().then(|| pair[0].clone()));
            values[0].is_zero().then(|| scalars.collect())
        })
    }

    fn allows(&self, case: &Scalars, result: &Scalars) -> bool {
        let hints: Vec<Bits> = result.iter().chain(case).flatten().cloned().collect();
        self.behaviours(case, &hints).any(|ours| {
            ours.is_none_or(|ours| ours.iter().zip(result).all(|(a, b)| a.is_none() || a == b))
        })
    }

    fn may_be_undefined(&self, case: &Scalars) -> bool {
        self.roots[0] != Term::FALSE && self.behaviours(case, &[]).any(|ours| ours.is_none())
    }
}

fn cases(operands: &[Type], rng: &mut Rng) -> Vec<Scalars> {
    let types: Vec<&Type> = operands.iter().flat_map(scalar_types).collect();
    let column = |ty: &&Type| interesting(ty, rng).into_iter().map(Some).collect();
    let columns: Vec<Scalars> = types.iter().map(column).collect();
    let is_narrow = operands.iter().all(|ty| matches!(ty, Type::Int(..=EXHAUSTIVE_WIDTH)));
    let mut cases = rows(&columns, if is_narrow { usize::MAX } else { SAMPLES * effort() }, rng);
    for position in (0..types.len()).cycle().take(POISON_SAMPLES * effort()) {
        let mut case = cases[rng.usize(..cases.len())].clone();
        case[position] = None;
        cases.push(case);
    }
    cases
}

/// The reference's results for each scalar, if the function is one instruction on scalars.
fn reference(function: &Function, case: &Scalars) -> Result<Vec<Vec<Lane>>, Fault> {
    let [instruction, _] = &function.instructions[..] else { return Err(Fault::Beyond) };
    let (mut types, mut lanes) = (Vec::new(), Vec::new());
    for operand in &instruction.operands {
        super::reference::width(&operand.ty)?;
        types.push(operand.ty.clone());
        lanes.push(match &operand.value {
            ValueRef::Parameter(index) => case[*index as usize].as_ref().and_then(Bits::to_u64),
            ValueRef::Constant(Constant::Bits(bits)) => bits.to_u64(),
            _ => return Err(Fault::Beyond),
        });
    }
    if instruction.ty.lanes().is_some() {
        return Err(Fault::Beyond);
    }
    let (op, flags) = (&instruction.op, instruction.flags);
    let results = scalar_types(&instruction.ty).into_iter().enumerate();
    results
        .map(|(member, result)| Step { op, flags, operands: &types, result, member }.apply(&lanes))
        .collect()
}

/// Whether we allow exactly what the reference does. Absent where it cannot tell.
fn matches_reference(function: &Function, encoding: &Encoding, case: &Scalars) -> Option<bool> {
    let allowed = match reference(function, case) {
        Ok(allowed) => allowed,
        Err(Fault::UndefinedBehaviour) => return Some(encoding.may_be_undefined(case)),
        Err(Fault::Beyond) => return None,
    };
    let width = super::reference::width(scalar_types(&function.result)[0]).ok()?;
    let hints: Vec<Bits> =
        allowed[0].iter().flatten().map(|&bits| Bits::new(width, bits)).collect();
    let Some(ours) = encoding.behaviours(case, &hints).collect::<Option<Vec<Scalars>>>() else {
        return Some(false);
    };
    Some(allowed.iter().enumerate().all(|(member, allowed)| {
        let ours = ours.iter().map(|scalars| scalars[member].as_ref().and_then(Bits::to_u64));
        ours.collect::<std::collections::BTreeSet<Lane>>() == allowed.iter().copied().collect()
    }))
}

/// `lli` has no routine that rounds to a `bfloat`, and no AMD GPU.
fn can_run(signature: &Signature) -> bool {
    !signature.body.contains("bfloat") && !signature.body.contains("amdgcn")
}

/// LLVM 22's code for x86 does not always put -0.0 below +0.0 here, as its reference demands.
fn compiles_wrongly(signature: &Signature, case: &Scalars) -> bool {
    let has = |zero: fn(u32) -> Bits| case.iter().flatten().any(|bits| *bits == zero(bits.width()));
    let names = ["minnum(", "maxnum(", "reduce.fmin(", "reduce.fmax("];
    names.iter().any(|name| signature.body.contains(name))
        && has(Bits::zero)
        && has(Bits::signed_min)
}

/// LLVM 22 folds a `bitcast` between lanes that do not divide each other to nonsense.
fn folds_wrongly(signature: &Signature) -> bool {
    signature.body.contains("x i12>")
}

fn check(name: &str, signatures: Vec<Signature>) {
    let (Some(opt), Some(lli)) = (llvm_tool("opt"), llvm_tool("lli")) else { return };
    let (mut tally, mut rng) = (Tally::new(name), Rng::with_seed(seed()));
    let (mut batches, mut runnable, mut encodings) = (Vec::new(), Vec::new(), Vec::new());
    for signature in signatures {
        let module = parse_module(&signature.function());
        let module = module.unwrap_or_else(|error| panic!("{}: {error:?}", signature.body));
        let function = &module.functions["f"];
        let encoding = match Encoding::new(function) {
            Ok(encoding) => encoding,
            Err(reason) => {
                tally.fail(&signature.body, format!("{reason:?}"));
                continue;
            }
        };
        let operands: Vec<Type> =
            function.parameters.iter().map(|input| input.ty.clone()).collect();
        let cases = cases(&operands, &mut rng);
        let batch = Batch { signature, operands, result: function.result.clone(), cases };
        tally.count("signatures");
        for case in &batch.cases {
            match matches_reference(function, &encoding, case) {
                Some(true) => tally.count("cases against the reference"),
                Some(false) => {
                    let allowed = reference(function, case);
                    let message = format!("{}: the reference has {allowed:x?}", batch.spell(case));
                    tally.fail(&batch.signature.body, message);
                }
                None => {}
            }
        }
        if can_run(&batch.signature) {
            let runs = |case: &&Scalars| {
                !case.contains(&None)
                    && !encoding.may_be_undefined(case)
                    && !compiles_wrongly(&batch.signature, case)
            };
            let cases = batch.cases.iter().filter(runs).cloned().collect();
            runnable.push((batches.len(), Batch { cases, ..batch.clone() }));
        }
        batches.push(batch);
        encodings.push(encoding);
    }

    let mut answered = vec![false; batches.len()];
    let mut compare = |oracle: &'static str, index: usize, case: &Scalars, result: &Scalars| {
        answered[index] = true;
        tally.count(oracle);
        if !encodings[index].allows(case, result) {
            let ours = encodings[index].behaviours(case, &[]).next().flatten();
            let code = batches[index].spell(case);
            let message = format!("{code}: {oracle}: {result:x?}, but we give {ours:x?}");
            tally.fail(&format!("{oracle} {}", batches[index].signature.body), message);
        }
    };
    for (index, results) in llvm::fold(&opt, &batches).iter().enumerate() {
        if folds_wrongly(&batches[index].signature) {
            continue;
        }
        assert_eq!(results.len(), batches[index].cases.len());
        for (case, result) in batches[index].cases.iter().zip(results) {
            result.iter().for_each(|result| compare("cases folded by LLVM", index, case, result));
        }
    }
    let (indices, runnable): (Vec<usize>, Vec<Batch>) = runnable.into_iter().unzip();
    for ((index, batch), results) in
        indices.into_iter().zip(&runnable).zip(llvm::execute(&lli, &runnable))
    {
        for (case, result) in batch.cases.iter().zip(&results) {
            compare("cases run by lli", index, case, result);
        }
    }
    for (batch, _) in batches.iter().zip(answered).filter(|(_, answered)| !answered) {
        tally.fail(&batch.signature.body, "LLVM gave no answer at all".into());
    }
    tally.finish(&["cases against the reference", "cases folded by LLVM", "cases run by lli"]);
}

#[test]
fn integer_instructions() {
    check("integer instructions", signatures::integer_instructions());
}

#[test]
fn float_instructions() {
    check("float instructions", signatures::float_instructions());
}

#[test]
fn casts_and_moves() {
    check("casts and moves", [signatures::casts(), signatures::moves()].concat());
}

#[test]
fn intrinsics() {
    check("intrinsics", signatures::intrinsics());
}
