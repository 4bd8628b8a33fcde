//! The C library, against the one that `lli` calls and against the attributes that LLVM infers.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::{defined_names, verdicts};
use crate::support::{Scratch, llvm_tool, run};

/// Each is in an array of 16 bytes.
const STRINGS: [&str; 8] = ["", "a", "ab", "abca", "bca", "cab", "c\\F0a", "aabab"];
const NUMBERS: [&str; 8] = ["0", "12", " -7x", "+0x1F", "017", "\\0910 1", "10z", "-2147483648"];
const FORMATS: [&str; 4] = ["%s%c", "a%%%s-%c!", "%s", "plain"];
const ROWS: usize = 8;

/// The result and the parameters: a `b`uffer, a `s`tring, a `n`umber, a `f`ormat, a `c`haracter, a
/// count (`k`), a buffer's si`z`e, an `e`nd pointer, a ba`S`e, any `i`nt; a `p`ointer, an `o`rder, a
/// `t`ruth, a `l`ong or `v`oid as a result.
const FUNCTIONS: &str = "strnlen:lsk memchr:psck memrchr:psck strchr:psc strrchr:psc strspn:lss \
    strcspn:lss strpbrk:pss strstr:pss strcmp:oss strncmp:ossk memcmp:ossk bcmp:tssk mempcpy:pbsk \
    memccpy:pbsck bcopy:vsbk bzero:vbk strcpy:pbs stpcpy:pbs strncpy:pbsk stpncpy:pbsk strcat:pbs \
    strncat:pbsk __mempcpy_chk:pbskz __memcpy_chk:pbskz __memmove_chk:pbskz __memset_chk:pbckz \
    __stpcpy_chk:pbsz __strcpy_chk:pbsz __stpncpy_chk:pbskz __strncpy_chk:pbskz isdigit:ti isascii:ti \
    toascii:ii strtol:lneS strtoll:lneS strtoul:lneS strtoull:lneS atoi:in atol:ln atoll:ln \
    sprintf:ibfsc snprintf:ibkfsc";
/// These have cases in tests/tv, or are in no C library that the tests can count on.
const OTHERS: &str = "strlcpy strlcat strdup strndup __memccpy_chk __strlcpy_chk __strlcat_chk fputc \
    putchar fputs puts fwrite fprintf printf";

fn type_of(letter: char) -> &'static str {
    match letter {
        'b' | 's' | 'n' | 'f' | 'e' | 'p' => "ptr",
        'k' | 'z' | 'l' => "i64",
        'v' => "void",
        _ => "i32",
    }
}

fn parameter_types(letters: &str) -> String {
    let (fixed, rest) =
        letters.split_once('f').map_or((letters.into(), ""), |(it, _)| (format!("{it}f"), ", ..."));
    Vec::from_iter(fixed.chars().map(type_of)).join(", ") + rest
}

fn declarations() -> String {
    let mut text = String::new();
    for (name, letters) in FUNCTIONS.split_whitespace().map(|it| it.split_once(':').unwrap()) {
        let result = type_of(letters.chars().next().unwrap());
        _ = writeln!(text, "declare {result} @{name}({})", parameter_types(&letters[1..]));
    }
    for (prefix, texts) in [('s', &STRINGS[..]), ('n', &NUMBERS), ('f', &FORMATS)] {
        for (index, string) in texts.iter().enumerate() {
            let padding = "\\00".repeat(16 - (string.len() - 2 * string.matches('\\').count()));
            _ = writeln!(text, "@{prefix}{index} = constant [16 x i8] c\"{string}{padding}\"");
        }
    }
    text
}

/// A body that gives a digest of the result of a call, and of what it leaves in a buffer.
fn body(name: &str, letters: &str, rng: &mut Rng) -> String {
    let mut argument = |letter| match letter {
        'b' | 'e' => format!("%{letter}"),
        's' | 'n' => format!("@{letter}{}", rng.usize(..STRINGS.len())),
        'f' => format!("@f{}", rng.usize(..FORMATS.len())),
        'c' => rng.choice([0, 97, 98, 99, 353, -16]).unwrap().to_string(),
        'k' => rng.usize(..8).to_string(),
        'z' => "16".into(),
        'S' => rng.choice([0, 10, 16, 8]).unwrap().to_string(),
        _ => rng.choice([0, 47, 48, 57, 58, 127, 128, 255]).unwrap().to_string(),
    };
    let arguments =
        Vec::from_iter(letters[1..].chars().map(|it| format!("{} {}", type_of(it), argument(it))));
    let result = letters.chars().next().unwrap();
    let offset = |name: &str, pointer: &str| {
        format!(
            "%at = ptrtoint ptr {pointer} to i64\n%from = ptrtoint {} to i64\n%far = sub i64 %at, %from\n\
             %null = icmp eq ptr {pointer}, null\n{name} = select i1 %null, i64 -1, i64 %far",
            arguments[0]
        )
    };
    let number = match result {
        'p' => offset("%n", "%r"),
        'l' if letters.contains('e') => {
            format!(
                "%end = load ptr, ptr %e\n{}\n%high = shl i64 %o, 40\n%n = xor i64 %r, %high",
                offset("%o", "%end")
            )
        }
        'l' => "%n = add i64 %r, 0".into(),
        'o' => "%n = call i64 @llvm.scmp(i32 %r, i32 0)".into(),
        't' => "%true = icmp ne i32 %r, 0\n%n = zext i1 %true to i64".into(),
        'v' => "%n = add i64 0, 0".into(),
        _ => "%n = sext i32 %r to i64".into(),
    };
    format!(
        "%b = alloca i128\n%e = alloca ptr\nstore i128 u0x7e7e7e7e7e7e7e7e7e7e7e7e7e007978, ptr %b\n\
         {}call {} ({}) @{name}({})\n{number}\n%bytes = load i128, ptr %b\n%mixed = urem i128 %bytes, 1000000007\n\
         %short = trunc i128 %mixed to i64\n%scaled = mul i64 %n, 1000000007\n%digest = add i64 %scaled, %short\nret i64 %digest",
        if result == 'v' { "" } else { "%r = " },
        type_of(result),
        parameter_types(&letters[1..]),
        arguments.join(", ")
    )
}

#[test]
fn each_function_does_what_the_c_library_does() {
    let Some(lli) = llvm_tool("lli") else { return };
    let functions = FUNCTIONS.split_whitespace().map(|it| it.split_once(':').unwrap());
    for name in defined_names("libc") {
        let mut listed = functions.clone().map(|(name, _)| name).chain(OTHERS.split_whitespace());
        assert!(listed.any(|it| it == name), "{name} is not tried");
    }
    let mut rng = Rng::with_seed(1);
    let bodies = Vec::from_iter(
        functions.flat_map(|it| [it; ROWS]).map(|(name, letters)| body(name, letters, &mut rng)),
    );
    let (mut module, mut calls) = (declarations(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        _ = writeln!(module, "define i64 @src_{index}() {{\n{body}\n}}");
        _ = writeln!(
            calls,
            "%r{index} = call i64 @src_{index}()\ncall i32 (ptr, ...) @printf(ptr @line, i64 %r{index})"
        );
    }
    let main = format!(
        "@line = constant [5 x i8] c\"%ld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{calls}ret i32 0\n}}"
    );
    let printed = run(Command::new(lli).arg("-O0"), module.clone() + &main).expect_status(0).stdout;
    for (index, digest) in printed.lines().enumerate() {
        _ = writeln!(module, "define i64 @tgt_{index}() {{\nret i64 {digest}\n}}");
    }
    let found = verdicts(&module, &["--bidirectional"]);
    assert_eq!(found.len(), 2 * bodies.len());
    for (both, body) in found.chunks(2).zip(&bodies) {
        assert!(both.iter().all(|(_, verdict)| verdict == "proved"), "{both:?}\n{body}");
    }
}

#[test]
fn each_function_keeps_the_promises_that_llvm_infers() {
    let (Some(opt), scratch) = (llvm_tool("opt"), Scratch::new()) else { return };
    let (mut module, mut rng) = (declarations(), Rng::with_seed(2));
    for (name, letters) in FUNCTIONS.split_whitespace().map(|it| it.split_once(':').unwrap()) {
        _ = writeln!(module, "define i64 @try_{name}() {{\n{}\n}}", body(name, letters, &mut rng));
    }
    module.insert_str(0, "target triple = \"x86_64-linux-gnu\"\n");
    for (file, pass) in [("before.ll", "verify"), ("after.ll", "inferattrs")] {
        scratch.write(
            file,
            run(Command::new(&opt).args(["-S", "-passes", pass]), &module).expect_status(0).stdout,
        );
    }
    scratch.alive(&["tv", "before.ll", "after.ll", "--timeout=120", "--quiet"]).expect_status(0);
}

/// Where the model knows a value, it is the one that Rust's library computes.
#[test]
fn the_special_cases_of_the_elementary_functions_are_right() {
    type Function = fn(f64, f64) -> f64;
    let functions: [(&str, Function); 15] = [
        ("exp", |x, _| x.exp()),
        ("exp2", |x, _| x.exp2()),
        ("exp10", |x, _| 10_f64.powf(x)),
        ("log", |x, _| x.ln()),
        ("log2", |x, _| x.log2()),
        ("log10", |x, _| x.log10()),
        ("tan", |x, _| x.tan()),
        ("asin", |x, _| x.asin()),
        ("acos", |x, _| x.acos()),
        ("atan", |x, _| x.atan()),
        ("sinh", |x, _| x.sinh()),
        ("cosh", |x, _| x.cosh()),
        ("tanh", |x, _| x.tanh()),
        ("pow", f64::powf),
        ("atan2", f64::atan2),
    ];
    let numbers = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 10.0, f64::INFINITY].map(|it| [it, -it]).concat();
    let numbers = [&numbers[..], &[f64::NAN]].concat();
    let (mut module, spell) = (String::new(), |it: f64| format!("0x{:016X}", it.to_bits()));
    for (name, function) in functions {
        let seconds = if matches!(name, "pow" | "atan2") { &numbers[..] } else { &numbers[..1] };
        for (x, y) in numbers.iter().flat_map(|&x| seconds.iter().map(move |&y| (x, y))) {
            let second =
                if seconds.len() > 1 { format!(", double {}", spell(y)) } else { String::new() };
            let (id, result) = (format!("{name}_{}_{}", spell(x), spell(y)), function(x, y));
            _ = writeln!(
                module,
                "define double @src_{id}() {{\n%r = call double @llvm.{name}(double {}{second})\nret double %r\n}}\n\
                 define double @tgt_{id}() {{\nret double {}\n}}",
                spell(x),
                spell(if result.is_nan() { f64::NAN } else { result })
            );
        }
    }
    let (proved, others): (Vec<_>, Vec<_>) =
        verdicts(&module, &[]).into_iter().partition(|it| it.1 == "proved");
    assert_eq!(others.iter().find(|it| it.1 != "unsupported"), None);
    assert!(proved.len() > 250, "{}", proved.len());
}
