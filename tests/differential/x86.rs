//! The x86 intrinsics against this processor.
#![cfg(target_arch = "x86_64")]

use std::process::Command;

use fastrand::Rng;

use super::verdicts;
use crate::support::{llvm_tool, run};
use crate::tools::{Tally, effort, seed};

const CALLS_PER_INTRINSIC: usize = 3;

/// The names at 128 and at 256 bits, and the widths of a lane of the result and of the operands.
const LANE_WISE: &str = "\
    sse2.pavg.b avx2.pavg.b 8 8,sse2.pavg.w avx2.pavg.w 16 16,\
    ssse3.psign.b.128 avx2.psign.b 8 8,ssse3.psign.w.128 avx2.psign.w 16 16,\
    ssse3.psign.d.128 avx2.psign.d 32 32,sse2.pmulh.w avx2.pmulh.w 16 16,\
    sse2.pmulhu.w avx2.pmulhu.w 16 16,ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw 16 16,\
    ssse3.pshuf.b.128 avx2.pshuf.b 8 8,ssse3.phadd.w.128 avx2.phadd.w 16 16,\
    ssse3.phadd.d.128 avx2.phadd.d 32 32,ssse3.phadd.sw.128 avx2.phadd.sw 16 16,\
    ssse3.phsub.w.128 avx2.phsub.w 16 16,ssse3.phsub.d.128 avx2.phsub.d 32 32,\
    ssse3.phsub.sw.128 avx2.phsub.sw 16 16,sse2.pmadd.wd avx2.pmadd.wd 32 16,\
    ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw 16 8,sse2.packsswb.128 avx2.packsswb 8 16,\
    sse2.packuswb.128 avx2.packuswb 8 16,sse2.packssdw.128 avx2.packssdw 16 32,\
    sse41.packusdw avx2.packusdw 16 32,sse2.psad.bw avx2.psad.bw 64 8";

/// A call, with the type of its result and the bits in that.
struct Call {
    text: String,
    result: String,
    bits: u32,
}

fn vector_type(bits: u32, width: u32) -> String {
    format!("<{} x i{width}>", bits / width)
}

fn vector(bits: u32, width: u32, lane: impl FnMut(u32) -> i64) -> String {
    let lanes = (0..bits / width).map(lane).map(|value| format!("i{width} {value}"));
    format!("{} <{}>", vector_type(bits, width), Vec::from_iter(lanes).join(", "))
}

/// An extreme, a small number or any.
fn operand(rng: &mut Rng, bits: u32, width: u32) -> String {
    vector(bits, width, |_| match rng.usize(..6) {
        0 => rng.choice([i64::MIN, i64::MAX, 0]).unwrap() >> (64 - width),
        1 | 2 => rng.i64(..) >> rng.u32(64 - width..64),
        _ => rng.i64(..) >> (64 - width),
    })
}

/// One call of each intrinsic.
fn random_calls(rng: &mut Rng) -> Vec<Call> {
    let mut calls = Vec::new();
    let mut call = |name: &str, bits, width, [a, b]: [String; 2]| {
        let result = vector_type(bits, width);
        calls.push(Call {
            text: format!("call {result} @llvm.x86.{name}({a}, {b})"),
            result,
            bits,
        });
    };
    for (size, (bits, extension, suffix)) in
        [(128, "sse2", ""), (256, "avx2", ".256")].into_iter().enumerate()
    {
        for entry in LANE_WISE.split(',') {
            let words: Vec<&str> = entry.split(' ').collect();
            let [to, from] = [words[2], words[3]].map(|width| width.parse().unwrap());
            call(words[size], bits, to, [(); 2].map(|()| operand(rng, bits, from)));
        }
        for shift in ["psll", "psrl", "psra"] {
            let lanes = [('w', 16), ('d', 32), ('q', 64)].into_iter();
            for (letter, width) in lanes.filter(|&(letter, _)| (shift, letter) != ("psra", 'q')) {
                let shifted = operand(rng, bits, width);
                let mut amount =
                    || if rng.usize(..8) == 0 { -1 } else { rng.i64(0..=width.into()) };
                let immediate = format!("i32 {}", amount());
                let each = vector(bits, width, |_| amount());
                // The whole of the low 64 bits counts, and nothing above them.
                let low = vector(128, width, |lane| match lane * width {
                    1..64 => i64::from(amount() < 0),
                    _ => amount(),
                });
                call(
                    &format!("{extension}.{shift}i.{letter}"),
                    bits,
                    width,
                    [shifted.clone(), immediate],
                );
                call(&format!("{extension}.{shift}.{letter}"), bits, width, [shifted.clone(), low]);
                if letter != 'w' {
                    call(&format!("avx2.{shift}v.{letter}{suffix}"), bits, width, [shifted, each]);
                }
            }
        }
    }
    calls
}

#[test]
fn intrinsics_give_what_the_processor_gives() {
    let Some(lli) = llvm_tool("lli").filter(|_| is_x86_feature_detected!("avx2")) else { return };
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("x86 intrinsics"));
    let rounds = 0..CALLS_PER_INTRINSIC * effort();
    let calls: Vec<Call> = rounds.flat_map(|_| random_calls(&mut rng)).collect();
    let (mut source, mut main) = (String::new(), String::new());
    for (number, Call { text, result, bits }) in calls.iter().enumerate() {
        let words = vector_type(*bits, 64);
        source += &format!(
            "define {words} @f{number}() \"target-features\"=\"+avx2\" {{\n\
             %r = {text}\n%w = bitcast {result} %r to {words}\nret {words} %w\n}}\n"
        );
        main += &format!("%r{number} = call {words} @f{number}()\n");
        for lane in 0..bits / 64 {
            main += &format!("%e{number}.{lane} = extractelement {words} %r{number}, i32 {lane}\n");
            main += &format!("call i32 (ptr, ...) @printf(ptr @format, i64 %e{number}.{lane})\n");
        }
    }
    let program = format!(
        "{source}@format = constant [6 x i8] c\"%lld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n\
         define i32 @main() \"target-features\"=\"+avx2\" {{\n{main}ret i32 0\n}}"
    );
    let printed = run(Command::new(lli).arg("-O0"), program).expect_status(0).stdout;
    let mut words = printed.lines().map(|line| line.parse().unwrap());
    let mut target = String::new();
    for (number, call) in calls.iter().enumerate() {
        let (ty, value) =
            (vector_type(call.bits, 64), vector(call.bits, 64, |_| words.next().unwrap()));
        target += &format!(
            "define {ty} @f{number}() \"target-features\"=\"+avx2\" {{\nret {value}\n}}\n"
        );
    }
    let found = verdicts(&source, &target, &["--bidirectional"]);
    assert_eq!(found.len(), 2 * calls.len());
    for (call, found) in calls.iter().zip(found.chunks(2)) {
        match found == ["proved"; 2] {
            true => tally.count("calls"),
            false => tally.fail(&call.text, format!("is {found:?}")),
        }
    }
    tally.finish(&["calls"]);
}
