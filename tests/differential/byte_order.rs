//! Loads of one type from memory that holds others, in both byte orders, against LLVM's folder.

use fastrand::Rng;

use super::{definitions, optimize, verdicts};
use crate::support::llvm_tool;
use crate::tools::{Tally, effort, seed};

const LOADS_PER_ORDER: usize = 100;
/// The lanes, or zero for a scalar, and the width of each. None has more than eight bytes.
const INTEGERS: [(u32, u32); 10] =
    [(0, 8), (0, 16), (0, 24), (0, 32), (0, 40), (0, 64), (2, 8), (4, 16), (2, 32), (8, 8)];

fn random_type(rng: &mut Rng) -> String {
    match rng.choice(INTEGERS).unwrap() {
        (0, width) => format!("i{width}"),
        (lanes, width) => format!("<{lanes} x i{width}>"),
    }
}

fn random_value(rng: &mut Rng) -> (String, String) {
    let (lanes, width) = rng.choice(INTEGERS).unwrap();
    let mut scalar = || (rng.i64(..) >> (64 - width)).to_string();
    if lanes == 0 {
        return (format!("i{width}"), scalar());
    }
    let values = Vec::from_iter((0..lanes).map(|_| format!("i{width} {}", scalar())));
    (format!("<{lanes} x i{width}>"), format!("<{}>", values.join(", ")))
}

/// A function that loads from a constant, or from the stack after some stores.
fn random_load(number: usize, rng: &mut Rng) -> String {
    let (mut global, mut body) = (String::new(), String::new());
    let base = if rng.bool() {
        // Padding would be undef, which the folder may take for anything.
        let fields = (0..16).map(|_| random_value(rng));
        let fields = fields.filter(|(ty, _)| !["i24", "i40"].contains(&ty.as_str()));
        let (types, values): (Vec<_>, Vec<_>) =
            fields.map(|(ty, value)| (ty.clone(), format!("{ty} {value}"))).unzip();
        let (types, values) = (types.join(", "), values.join(", "));
        global = format!(
            "\n@c{number} = constant <{{ i128, {types} }}> <{{ i128 {}, {values} }}>",
            rng.i128(..)
        );
        let size = 16 + types.split(", ").count();
        format!("getelementptr (i8, ptr @c{number}, i64 {})", rng.usize(..=size - 16))
    } else {
        body += &format!("%s = alloca i128\nstore i128 {}, ptr %s\n", rng.i128(..));
        for store in 0..rng.usize(1..4) {
            let ((ty, value), offset) = (random_value(rng), rng.u32(..=8));
            body += &format!("%g{store} = getelementptr i8, ptr %s, i64 {offset}\n");
            body += &format!("store {ty} {value}, ptr %g{store}, align 1\n");
        }
        "%s".into()
    };
    let (ty, offset) = (random_type(rng), rng.u32(..=8));
    format!(
        "{global}\ndefine {ty} @f{number}() {{\n{body}%p = getelementptr i8, ptr {base}, i64 {offset}\n\
         %v = load {ty}, ptr %p, align 1\nret {ty} %v\n}}"
    )
}

#[test]
fn loads_give_what_llvm_folds_them_to() {
    let Some(opt) = llvm_tool("opt") else { return };
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("byte order"));
    for (layout, order) in [("e", "little-endian"), ("E", "big-endian")] {
        let loads = (0..LOADS_PER_ORDER * effort()).map(|number| random_load(number, &mut rng));
        let source = format!("target datalayout = \"{layout}\"{}", loads.collect::<String>());
        let folded = optimize(&opt, "sroa,instcombine<no-verify-fixpoint>", &source);
        // In both directions, so that neither side can be poison.
        let found = verdicts(&source, &folded, &["--bidirectional"]);
        let pairs = definitions(&source).into_iter().zip(definitions(&folded));
        assert_eq!(found.len(), 2 * pairs.len());
        for ((source, target), found) in pairs.zip(found.chunks(2)) {
            if found != ["proved"; 2] {
                tally.fail(&format!("{source}{target}"), format!("is {found:?} if {order}"));
            } else if !target.contains("load") {
                tally.count(order);
            }
        }
    }
    tally.finish(&["little-endian", "big-endian"]);
}
