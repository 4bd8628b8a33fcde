//! Random programs with memory, pointers and control flow, which `lli` runs. `tv` must find the
//! same result and no other, and `opt` must not change it.
//!
//! The programs have no undefined behaviour, poison or undef, by construction.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::support::{Scratch, llvm_tool, run};
use crate::tools::{Tally, effort, seed};

const PROGRAMS: usize = 60;
const STEPS: usize = 7;

const LAYOUT: &str = "target datalayout = \"e-m:e-i64:64-i128:128-n8:16:32:64-S128\"
@global = global [64 x i8] zeroinitializer, align 16
@table = constant { i8, i32, [3 x i16], <2 x i8> } { i8 7, i32 -9, [3 x i16] [i16 1, i16 515, i16 -3], <2 x i8> <i8 4, i8 5> }
";

/// Each piece of code reads `$x` and `$y` and leaves an `i32` in `$r`. `$p` and `$q` point to two
/// blocks of 64 bytes that are aligned to 16, `$k` is a number below 16, and `$n` is one from 1 to 8.
const PIECES: [&str; 27] = [
    "$a = getelementptr inbounds i8, ptr $p, i64 $k
     store i32 $x, ptr $a, align 1
     $r = load i32, ptr $p",
    "$i = and i32 $y, 7
     $a = getelementptr inbounds nuw i16, ptr $p, i32 $i
     $t = trunc i32 $x to i16
     store i16 $t, ptr $a
     $b = getelementptr i8, ptr $p, i8 $n
     $r = load i32, ptr $b, align 1",
    "$e = getelementptr inbounds [16 x i32], ptr $p, i64 1
     $a = getelementptr nusw i32, ptr $e, i8 -$n
     store i32 $x, ptr $a
     $b = getelementptr [4 x [4 x i32]], ptr $p, i64 0, i64 3, i32 2
     $r = load i32, ptr $b",
    "$a = getelementptr { i8, i32, [3 x i16] }, ptr $p, i64 1, i32 2, i64 1
     $b = getelementptr <{ i8, i32, i16 }>, ptr $p, i64 3, i32 1
     store i32 $x, ptr $b, align 1
     $r = load i32, ptr $a, align 2",
    "$a = getelementptr { i8, i64, i128, <3 x i8>, double }, ptr $p, i32 $n, i32 4
     $b = getelementptr i24, ptr $a, i32 $k
     $i = ptrtoint ptr $b to i32
     $j = ptrtoint ptr $p to i32
     $r = sub i32 $i, $j",
    "$v = insertvalue { i16, i8, i8 } { i16 $k, i8 0, i8 -1 }, i8 $n, 1
     store { i16, i8, i8 } $v, ptr $p
     $w = load [2 x i32], ptr $p
     $r = extractvalue [2 x i32] $w, 0",
    "$v = load <4 x i16>, ptr $p
     $w = shufflevector <4 x i16> $v, <4 x i16> splat (i16 $k), <2 x i32> <i32 2, i32 5>
     store <2 x i16> $w, ptr $q
     $r = load i32, ptr $q",
    "$v = bitcast i32 $x to <32 x i1>
     store <32 x i1> $v, ptr $p
     $w = load <8 x i1>, ptr $p
     $b = bitcast <8 x i1> $w to i8
     $r = sext i8 $b to i32",
    "$t = trunc i32 $x to i24
     store i24 $t, ptr $p
     $f = load float, ptr $p
     store float $f, ptr $q
     $r = load i32, ptr $q",
    "$a = getelementptr i8, ptr $q, i64 $k
     call void @llvm.memcpy.p0.p0.i64(ptr $a, ptr $p, i64 $n, i1 false)
     $r = load i32, ptr $a, align 1",
    "$a = getelementptr i8, ptr $p, i64 $n
     store i32 $x, ptr $p
     call void @llvm.memmove.p0.p0.i64(ptr $a, ptr $p, i64 $k, i1 false)
     $r = load i32, ptr $a, align 1",
    "$t = trunc i32 $x to i8
     $l = and i32 $y, 7
     call void @llvm.memset.p0.i32(ptr $p, i8 $t, i32 $l, i1 false)
     $r = load i32, ptr $p",
    "$i = urem i32 $x, 3
     $a = getelementptr { i8, i32, [3 x i16] }, ptr @table, i64 0, i32 2, i32 $i
     $v = load i16, ptr $a
     $r = sext i16 $v to i32",
    "$s = alloca ptr
     $c = icmp slt i32 $x, $y
     $a = select i1 $c, ptr $p, ptr $q
     store ptr $a, ptr $s
     $b = load ptr, ptr $s
     store i32 $y, ptr $b
     $r = load i32, ptr $p",
    "$i = and i32 $x, 15
     $a = getelementptr i8, ptr $p, i32 $i
     $b = getelementptr i8, ptr $p, i32 $k
     $c = icmp ult ptr $a, $b
     $d = icmp eq ptr $a, $q
     $e = xor i1 $c, $d
     $r = zext i1 $e to i32",
    "$a = getelementptr i8, ptr $p, i64 $k
     $b = call ptr @llvm.ptrmask.p0.i64(ptr $a, i64 -4)
     store i32 $x, ptr $b
     $r = load i32, ptr $p",
    "$a = getelementptr i16, ptr $p, i64 $n
     $i = ptrtoaddr ptr $a to i64
     $j = and i64 $i, 15
     $r = trunc i64 $j to i32",
    "$a = inttoptr i32 0 to ptr
     $b = getelementptr i32, ptr $a, i32 $x
     $r = ptrtoint ptr $b to i32",
    "$t = trunc i32 $x to i4
     $m = bitcast i4 $t to <4 x i1>
     $v = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr align 4 $p, <4 x i1> $m, <4 x i8> splat (i8 $k))
     $r = bitcast <4 x i8> $v to i32",
    "$t = trunc i32 $x to i4
     $m = bitcast i4 $t to <4 x i1>
     $v = bitcast i32 $y to <4 x i8>
     call void @llvm.masked.store.v4i8.p0(<4 x i8> $v, ptr align 1 $p, <4 x i1> $m)
     $r = load i32, ptr $p",
    "$a = getelementptr i8, ptr $p, <2 x i32> <i32 $k, i32 $n>
     $v = call <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr> align 1 $a, <2 x i1> <i1 1, i1 1>, <2 x i16> poison)
     $r = bitcast <2 x i16> $v to i32",
    "$a = getelementptr i8, ptr $p, <4 x i32> <i32 1, i32 $n, i32 1, i32 3>
     $v = bitcast i32 $x to <4 x i8>
     call void @llvm.masked.scatter.v4i8.v4p0(<4 x i8> $v, <4 x ptr> align 1 $a, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
     $r = load i32, ptr $p",
    "$s = alloca i32, i32 2
     call void @llvm.lifetime.start.p0(ptr $s)
     store i32 $x, ptr $s
     $r = load i32, ptr $s
     call void @llvm.lifetime.end.p0(ptr $s)",
    "$i = lshr i32 $x, $n
     $c = icmp sge i32 $i, 0
     call void @llvm.assume(i1 $c)
     $r = sdiv i32 $i, 4",
    "$c = icmp ult i32 $x, $y
     br i1 $c, label $then, label $else
     $then:
     store i32 $y, ptr $p
     $d = sub nuw i32 $y, $x
     br label $join
     $else:
     $e = load i32, ptr $q
     br label $join
     $join:
     $r = phi i32 [ $d, $then ], [ $e, $else ]",
    "$i = and i32 $x, 3
     switch i32 $i, label $other [ i32 0, label $zero i32 2, label $other i32 3, label $three ]
     $zero:
     store i32 $k, ptr $q
     br label $three
     $three:
     br label $join
     $other:
     br label $join
     $join:
     $r = phi i32 [ $x, $three ], [ $y, $other ]",
    "br label $start
     $start:
     br label $loop
     $loop:
     $i = phi i32 [ 0, $start ], [ $j, $loop ]
     $u = phi i32 [ $x, $start ], [ $v, $loop ]
     $v = phi i32 [ $y, $start ], [ $u, $loop ]
     $a = getelementptr inbounds i16, ptr $p, i32 $i
     store i32 $u, ptr $a, align 2
     $j = add nuw i32 $i, 1
     $c = icmp ult i32 $j, $n
     br i1 $c, label $loop, label $done
     $done:
     $r = add i32 $v, $i",
];

struct Program {
    arguments: [i32; 2],
    body: String,
}

impl Program {
    /// Each piece is the first of some program.
    fn random(number: usize, rng: &mut Rng) -> Program {
        let mut body = "%stack = alloca [64 x i8], align 16\n".to_string();
        let blocks = ["%stack", "@global"];
        for (block, byte) in blocks.iter().zip([17, -86]) {
            body += &format!(
                "call void @llvm.memset.p0.i64(ptr {block}, i8 {byte}, i64 64, i1 false)\n"
            );
        }
        let mut values = vec!["%x".to_string(), "%y".to_string()];
        for step in 0..STEPS {
            let piece =
                PIECES[if step == 0 { number % PIECES.len() } else { rng.usize(..PIECES.len()) }];
            let first = rng.usize(..2);
            let (sum, other) =
                (values[values.len() - 1].clone(), rng.choice(&values).unwrap().clone());
            let holes = [
                ("$x", other),
                ("$y", sum.clone()),
                ("$p", blocks[first].into()),
                ("$q", blocks[1 - first].into()),
                ("$k", rng.u32(..16).to_string()),
                ("$n", rng.u32(1..=8).to_string()),
            ];
            let code = format!(
                "{piece}\n$left = call i32 @llvm.fshl.i32(i32 {sum}, i32 {sum}, i32 5)\n$sum = xor i32 $left, $r"
            );
            let code = holes.iter().fold(code, |code, (hole, text)| code.replace(hole, text));
            for line in code.replace('$', &format!("%s{step}.")).lines().map(str::trim) {
                // A label has no sigil where it is defined.
                body += if line.ends_with(':') { &line[1..] } else { line };
                body += "\n";
            }
            values.push(format!("%s{step}.sum"));
        }
        body += &format!("ret i32 {}", values[values.len() - 1]);
        Program { arguments: [rng.i32(..), rng.i32(-9..9)], body }
    }

    fn define(&self, name: &str, body: &str) -> String {
        // The arguments are known, but as facts that only the solver can use.
        let [x, y] = self
            .arguments
            .map(|value| format!("i32 noundef range(i32 {value}, {})", value.wrapping_add(1)));
        format!("define i32 @{name}({x} %x, {y} %y) {{\n{body}\n}}\n")
    }
}

fn execute(lli: &Path, module: &str) -> Vec<i32> {
    let printed = run(Command::new(lli).args(["-O0", "-mcpu=generic"]), module).expect_status(0);
    printed.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn programs_mean_what_lli_makes_of_them() {
    let Some(lli) = llvm_tool("lli") else { return };
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("programs"));
    let programs: Vec<Program> =
        (0..PROGRAMS * effort()).map(|number| Program::random(number, &mut rng)).collect();
    let mut module = format!(
        "{LAYOUT}@format = constant [4 x i8] c\"%d\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n"
    );
    let mut main = String::new();
    for (number, program) in programs.iter().enumerate() {
        module += &program.define(&format!("f{number}"), &program.body);
        let [x, y] = program.arguments;
        main += &format!("%r{number} = call i32 @f{number}(i32 {x}, i32 {y})\n");
        main += &format!("call i32 (ptr, ...) @printf(ptr @format, i32 %r{number})\n");
    }
    module += &format!("define i32 @main() {{\n{main}ret i32 0\n}}\n");
    let results = execute(&lli, &module);
    assert_eq!(results.len(), programs.len());

    let scratch = Scratch::new();
    scratch.write("programs.ll", &module);
    let optimized = scratch.alive(&["opt", "programs.ll"]).expect_status(0).stdout;
    assert_ne!(optimized, module);
    assert_eq!(execute(&lli, &optimized), results, "opt changed a result, with seed {}", seed());

    // The target does all that the source does, and then returns a number.
    let (mut pairs, mut expected) = (LAYOUT.to_string(), Vec::new());
    for (program, result) in programs.iter().zip(results) {
        let (effects, _) = program.body.rsplit_once('\n').unwrap();
        for (claimed, verdict) in [(result, "proved"), (result ^ 1, "refuted")] {
            let number = expected.len();
            let pair = program.define(&format!("src{number}"), &program.body)
                + &program
                    .define(&format!("tgt{number}"), &format!("{effects}\nret i32 {claimed}"));
            pairs += &pair;
            expected.push((verdict, pair));
        }
    }
    scratch.write("pairs.ll", pairs);
    let verdicts = scratch.alive(&["tv", "pairs.ll", "--format", "json"]).column("verdict");
    assert_eq!(verdicts.len(), expected.len());
    for (verdict, (wanted, pair)) in verdicts.iter().zip(expected) {
        match verdict.as_str() {
            found if found == wanted || found == "unsupported" || found == "unknown" => {
                tally.count(found)
            }
            found => tally.fail(&pair, format!("is {found}, and should be {wanted}")),
        }
    }
    tally.finish(&["proved", "refuted"]);
}
