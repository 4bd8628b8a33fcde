//! Each operation with each set of flags, at a spread of types, as LLVM IR.

use strum::IntoEnumIterator;

use crate::ir::{CastOp, Flags, FloatOp, FloatPredicate, IntOp, IntPredicate, Intrinsic, Op};

use crate::syntax::ll::spelling::head;

const INTEGERS: &[&str] =
    &["i1", "i2", "i3", "i4", "i8", "i13", "i32", "i64", "i65", "i128", "<2 x i8>"];
const FLOATS: &[&str] = &["half", "bfloat", "float", "double", "<2 x float>"];
const INTEGER_VECTORS: &[&str] = &["<3 x i1>", "<2 x i4>", "<1 x i8>", "<3 x i8>", "<4 x i32>"];
const FLOAT_VECTORS: &[&str] = &["<1 x float>", "<3 x float>", "<2 x double>"];
/// A narrow and a wide integer type.
const RESIZES: &[(&str, &str)] = &[
    ("i1", "i2"),
    ("i1", "i4"),
    ("i2", "i3"),
    ("i3", "i4"),
    ("i4", "i8"),
    ("i13", "i32"),
    ("i32", "i64"),
    ("i64", "i65"),
    ("i65", "i128"),
    ("<2 x i4>", "<2 x i8>"),
];
const FLOAT_RESIZES: &[(&str, &str)] = &[
    ("half", "float"),
    ("half", "double"),
    ("bfloat", "float"),
    ("bfloat", "double"),
    ("float", "double"),
];
const BITCASTS: &[(&str, &str)] = &[
    ("half", "i16"),
    ("half", "bfloat"),
    ("float", "i32"),
    ("double", "i64"),
    ("<4 x i1>", "i4"),
    ("<2 x i8>", "i16"),
    ("<3 x i8>", "<2 x i12>"),
    ("<2 x float>", "<4 x i16>"),
    ("<2 x i64>", "i128"),
];

/// Code that computes `%r` from `%a`, `%b` and `%c`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub operands: Vec<String>,
    pub result: String,
    pub body: String,
}

pub const OPERAND_NAMES: [&str; 3] = ["%a", "%b", "%c"];

impl Signature {
    fn new(operands: &[&str], result: &str, instruction: String) -> Signature {
        let operands = operands.iter().map(|ty| ty.to_string()).collect();
        Signature { operands, result: result.into(), body: format!("%r = {instruction}") }
    }

    pub fn function(&self) -> String {
        let Signature { result, body, .. } = self;
        let parameters = typed_names(&self.operands);
        format!("define {result} @f({parameters}) {{\n{body}\nret {result} %r\n}}\n")
    }
}

fn typed_names(types: &[impl std::fmt::Display]) -> String {
    let typed = types.iter().zip(OPERAND_NAMES).map(|(ty, name)| format!("{ty} {name}"));
    typed.collect::<Vec<_>>().join(", ")
}

/// An instruction on scalars or lanes, given the type and the name of each operand.
pub fn spell(op: &Op, flags: Flags, operands: &[(String, String)], result: &str) -> String {
    let typed: Vec<String> = operands.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
    let (head, all) = (head(op, flags), typed.join(", "));
    match op {
        Op::Int(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_) => {
            format!("{head} {}, {}", typed[0], operands[1].1)
        }
        Op::Cast(_) => format!("{head} {all} to {result}"),
        Op::Intrinsic(name) => format!("call {flags} {result} @llvm.{name}({all})"),
        Op::ExtractValue(path) | Op::InsertValue(path) => format!("{head} {all}, {}", path[0]),
        _ => format!("{head} {all}"),
    }
}

fn element(ty: &str) -> &str {
    ty.rsplit(' ').next().unwrap().trim_end_matches('>')
}

/// `ty` with another element.
fn shaped(ty: &str, scalar: &str) -> String {
    ty.replace(element(ty), scalar)
}

/// No flag, each alone, and all together. Permissions say nothing about a value.
fn flag_sets(op: &Op) -> Vec<Flags> {
    let allowed = op.allowed_flags() - Flags::PERMISSIONS;
    let mut sets: Vec<Flags> = [Flags::empty()].into_iter().chain(allowed.iter()).collect();
    sets.extend(Some(allowed).filter(|_| sets.len() > 2));
    sets
}

/// An instruction whose operands all have one type. `spell` gives it up to that type.
fn uniform(
    op: Op,
    count: usize,
    types: &[&str],
    spell: impl Fn(Flags) -> String,
) -> Vec<Signature> {
    let operands = OPERAND_NAMES[..count].join(", ");
    let at = |ty: &str, flags| {
        let is_test = matches!(op, Op::ICmp(_) | Op::FCmp(_));
        let result = if is_test { shaped(ty, "i1") } else { ty.into() };
        Signature::new(&vec![ty; count], &result, format!("{} {ty} {operands}", spell(flags)))
    };
    types.iter().flat_map(|ty| flag_sets(&op).into_iter().map(|flags| at(ty, flags))).collect()
}

pub fn integer_instructions() -> Vec<Signature> {
    let arithmetic = IntOp::iter()
        .flat_map(|op| uniform(Op::Int(op), 2, INTEGERS, |flags| format!("{op} {flags}")));
    let tests = IntPredicate::iter().flat_map(|order| {
        uniform(Op::ICmp(order), 2, INTEGERS, |flags| format!("icmp {flags} {order}"))
    });
    arithmetic.chain(tests).collect()
}

pub fn float_instructions() -> Vec<Signature> {
    let arithmetic = FloatOp::iter()
        .flat_map(|op| uniform(Op::Float(op), 2, FLOATS, |flags| format!("{op} {flags}")));
    let tests = FloatPredicate::iter().flat_map(|order| {
        uniform(Op::FCmp(order), 2, &FLOATS[..4], |flags| format!("fcmp {flags} {order}"))
    });
    let negation = uniform(Op::FNeg, 1, FLOATS, |flags| format!("fneg {flags}"));
    arithmetic.chain(tests).chain(negation).collect()
}

fn floats_and_integers() -> Vec<(&'static str, &'static str)> {
    let integers = ["i1", "i4", "i8", "i32", "i64", "i128"];
    FLOATS[..4].iter().flat_map(|&float| integers.map(|integer| (float, integer))).collect()
}

pub fn casts() -> Vec<Signature> {
    use CastOp::*;
    let reversed = |pairs: &[(&'static str, &'static str)]| -> Vec<_> {
        pairs.iter().map(|&(first, second)| (second, first)).collect()
    };
    let mut all = Vec::new();
    for cast in CastOp::iter() {
        let pairs = match cast {
            ZExt | SExt => RESIZES.to_vec(),
            Trunc => reversed(RESIZES),
            FpExt => FLOAT_RESIZES.to_vec(),
            FpTrunc => reversed(FLOAT_RESIZES),
            FpToUi | FpToSi => floats_and_integers(),
            UiToFp | SiToFp => reversed(&floats_and_integers()),
            Bitcast => [BITCASTS.to_vec(), reversed(BITCASTS)].concat(),
            // tests/execution.rs runs whole programs with pointers.
            PtrToInt | PtrToAddr | IntToPtr => continue,
            // What it does is up to the target machine.
            AddrSpaceCast => continue,
            // Not LLVM's. The brute force has them.
            ZExtOrTrunc | SExtOrTrunc => continue,
        };
        for (from, to) in pairs {
            let flagged =
                |flags| Signature::new(&[from], to, format!("{cast} {flags} {from} %a to {to}"));
            all.extend(flag_sets(&Op::Cast(cast)).into_iter().map(flagged));
        }
    }
    all
}

/// `select`, `freeze`, and the instructions on lanes and members.
pub fn moves() -> Vec<Signature> {
    let mut all = Vec::new();
    let mut add = |operands: &[&str], result: &str, opcode: &str, rest: &str| {
        let instruction = format!("{opcode} {}{rest}", typed_names(operands));
        all.push(Signature::new(operands, result, instruction));
    };
    for &ty in INTEGERS.iter().chain(FLOATS) {
        let flags =
            if FLOATS.contains(&ty) { flag_sets(&Op::Select) } else { vec![Flags::empty()] };
        flags.iter().for_each(|flags| add(&["i1", ty, ty], ty, &format!("select {flags}"), ""));
        add(&[ty], ty, "freeze", "");
    }
    for &ty in INTEGER_VECTORS.iter().chain(FLOAT_VECTORS) {
        add(&[&shaped(ty, "i1"), ty, ty], ty, "select", "");
        for index in ["i1", "i3", "i64"] {
            add(&[ty, index], element(ty), "extractelement", "");
            add(&[ty, element(ty), index], ty, "insertelement", "");
        }
    }
    let ty = "<3 x i8>";
    add(&[ty, ty], "<2 x i8>", "shufflevector", ", <2 x i32> <i32 5, i32 0>");
    add(&[ty, ty], ty, "shufflevector", ", <3 x i32> <i32 2, i32 poison, i32 3>");
    add(&[ty, ty], "<5 x i8>", "shufflevector", ", <5 x i32> zeroinitializer");
    let ty = "{ i4, [2 x { i8, float }], i1 }";
    for (path, member) in
        [("0", "i4"), ("1, 1", "{ i8, float }"), ("1, 0, 1", "float"), ("2", "i1")]
    {
        add(&[ty], member, "extractvalue", &format!(", {path}"));
        add(&[ty, member], ty, "insertvalue", &format!(", {path}"));
    }
    all
}

pub fn intrinsics() -> Vec<Signature> {
    Intrinsic::all().flat_map(calls).collect()
}

fn calls(name: Intrinsic) -> Vec<Signature> {
    use Intrinsic::*;
    let mut all = Vec::new();
    let mut add = |operands: &[&str], result: &str, immediates: &str| {
        let gives_float = FLOATS.contains(&element(result));
        let flags =
            if gives_float { flag_sets(&Op::Intrinsic(name)) } else { vec![Flags::empty()] };
        for flags in flags {
            let arguments = typed_names(operands);
            let call = format!("call {flags} {result} @llvm.{name}({arguments}{immediates})");
            all.push(Signature::new(operands, result, call));
        }
    };
    let mut alike = |types: &[&str], count, immediates: &str| {
        types.iter().for_each(|&ty| add(&vec![ty; count], ty, immediates));
    };
    match name {
        Ctpop | BitReverse => alike(INTEGERS, 1, ""),
        Bswap => alike(&["i16", "i32", "i48", "i64", "i128", "<2 x i16>"], 1, ""),
        Abs | Ctlz | Cttz => [", i1 0", ", i1 1"].iter().for_each(|flag| alike(INTEGERS, 1, flag)),
        SMax | SMin | UMax | UMin | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => {
            alike(INTEGERS, 2, "");
        }
        Expect => alike(&["i1", "i32"], 2, ""),
        Fshl | Fshr => alike(INTEGERS, 3, ""),
        SMulFix | UMulFix | SMulFixSat | UMulFixSat => {
            [", i32 0", ", i32 1", ", i32 3"]
                .iter()
                .for_each(|scale| alike(&INTEGERS[3..], 2, scale));
        }
        SCmp | UCmp => INTEGERS.iter().for_each(|&ty| add(&[ty, ty], &shaped(ty, "i3"), "")),
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            for &ty in INTEGERS {
                add(&[ty, ty], &format!("{{ {ty}, {} }}", shaped(ty, "i1")), "");
            }
        }
        FAbs | Sqrt | Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt => {
            alike(FLOATS, 1, "")
        }
        CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
            alike(&FLOATS[..4], 2, "");
        }
        Fma | FMulAdd => alike(&FLOATS[..4], 3, ""),
        AmdgcnFMulLegacy => alike(&["float"], 2, ""),
        // LLVM 22 crashes when it compiles this for a vector.
        Canonicalize => alike(&FLOATS[..4], 1, ""),
        Frexp => FLOATS[..4].iter().for_each(|&ty| add(&[ty], &format!("{{ {ty}, i32 }}"), "")),
        Ldexp => {
            for &ty in &FLOATS[..4] {
                add(&[ty, "i32"], ty, "");
                // Powers that lead to the edges of each kind's range.
                for power in [-1075, -1023, -150, -134, -127, -25, -15, 15, 127, 1023, 2000] {
                    add(&[ty], ty, &format!(", i32 {power}"));
                }
            }
        }
        IsFpClass => {
            for (&ty, class) in FLOATS.iter().flat_map(|ty| (0..10).map(move |class| (ty, class))) {
                add(&[ty], &shaped(ty, "i1"), &format!(", i32 {}", 1 << class));
            }
        }
        FpToSiSat | FpToUiSat => floats_and_integers().iter().for_each(|&(a, r)| add(&[a], r, "")),
        Sin | Cos => return symmetry(name),
        // tests/definitions.rs holds their special cases against the C library.
        Elementary(_) => {}
        StepVector => add(&[], "<3 x i8>", ""),
        Reverse => alike(INTEGER_VECTORS, 1, ""),
        VectorInsert => add(&["<4 x i32>", "<2 x i32>"], "<4 x i32>", ", i64 2"),
        VectorExtract => add(&["<4 x i32>"], "<2 x i32>", ", i64 2"),
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin
        | ReduceUMax | ReduceUMin => {
            INTEGER_VECTORS.iter().for_each(|&ty| add(&[ty], element(ty), ""))
        }
        ReduceFAdd | ReduceFMul => {
            FLOAT_VECTORS.iter().for_each(|&ty| add(&[element(ty), ty], element(ty), ""));
        }
        ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum => {
            FLOAT_VECTORS.iter().for_each(|&ty| add(&[ty], element(ty), ""));
        }
        // tests/execution.rs runs whole programs with these.
        Assume | PtrMask | Memcpy | Memmove | Memset | LifetimeStart | LifetimeEnd | MaskedLoad
        | MaskedStore | MaskedGather | MaskedScatter => {}
        // tests/differential/x86.rs runs them on this processor.
        X86(_) => {}
        // LLVM has no such intrinsic, or can neither fold it nor run it here.
        Ffs | FMin | FMax | ReduceCMax | ReduceCMin | AmdgcnRcp | AmdgcnRcpLegacy | AmdgcnSin
        | VScale | Trap => {}
    }
    all
}

/// All that is known of a sine or a cosine: that it is odd or even.
fn symmetry(name: Intrinsic) -> Vec<Signature> {
    let mirror = if name == Intrinsic::Sin { "-1.0" } else { "1.0" };
    let at = |ty: &str| Signature {
        body: format!(
            "%n = fneg {ty} %a\n%p = call {ty} @llvm.{name}({ty} %a)\n\
             %q = call {ty} @llvm.{name}({ty} %n)\n%m = fmul {ty} %p, {mirror}\n\
             %r = fcmp ueq {ty} %q, %m"
        ),
        ..Signature::new(&[ty], "i1", String::new())
    };
    vec![at("float"), at("double")]
}
