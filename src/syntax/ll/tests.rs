//! Tests of the module parser.

use super::*;
use crate::ir::{Attr, AttributeArgument, Bits, Op};

fn error(source: &str) -> (String, String) {
    let error = parse_module(source).unwrap_err();
    (source[error.span.range()].to_string(), error.message)
}

#[test]
fn definitions_may_follow_their_mentions() {
    let module = parse_module(
        "define i8 @f(ptr) #0 {
           %2 = getelementptr %outer, ptr %0, i64 0, i32 1, i32 0
           load i8, ptr %2, !range !7
           ret i8 %3
         }
         %outer = type { [2 x %outer]*, %inner }
         %inner = type { i8 }
         attributes #0 = { vscale_range(1, 16) \"key\"=\"value\" }
         !7 = !{i8 0, i8 -3}",
    )
    .unwrap();
    let function = &module.functions["f"];
    let outer = Type::structure([Type::PTR, Type::structure([Type::Int(8)])]);
    assert_eq!(function.instructions[0].op, Op::Gep(outer));
    let high = &function.instructions[1].metadata[0].constants[1].1;
    assert_eq!(*high, Constant::Bits(Bits::new(8, 253)));
    let range = function.attributes.function.get(Attr::VScaleRange);
    assert_eq!(range, Some(&AttributeArgument::Integers(vec![1, 16])));
}

#[test]
fn errors_in_a_body_name_their_place() {
    let cases = [
        ("%a = add i8 %x, %y", "%y", "`%y` is not defined"),
        ("%a = add i16 %x, 1", "%x", "`%x` has the type `i8`, not `i16`"),
        ("%a = add i8 %a, 1", "%a", "this value is not defined on every path to here"),
        ("%x = add i8 1, 1", "%x", "`%x` is defined twice"),
        ("%a = and nsw i8 1, 1", "nsw", "this instruction cannot have the flag `nsw`"),
        ("%a = zext i8 1 to i8", "%a = zext i8 1 to i8", "`zext` cannot convert `i8` to `i8`"),
        (
            "%a = fneg float 0.1",
            "0.1",
            "a `float` cannot hold this number exactly; only LLVM 23 and later round it, so write the encoding after `f0x`",
        ),
        ("%a = add i8 1.0, 1", "1.0", "expected a value of type `i8`, found `1.0`"),
        ("call void @g()", "@g", "`@g` is not declared"),
        ("call range(i8 0, 256) i8 @f()", "256", "this number does not fit in `i8`"),
        ("call range(i8 -129, 0) i8 @f()", "-129", "this number does not fit in `i8`"),
        ("call range(i8 1, 1) i8 @f()", "(i8 1, 1)", "the bounds of a range must differ"),
        (
            "load i8, ptr null, !range !{i8 0, i8 256}",
            ", !range !{i8 0, i8 256}",
            "`!range` has two equal bounds",
        ),
        ("load ptr, ptr null, !a !{}, !a !{}", ", !a !{}", "`!a` is on this instruction twice"),
        (
            "call ptr @f(), !nonnull !{}",
            ", !nonnull !{}",
            "`!nonnull` cannot be on this instruction",
        ),
        ("frobnicate", "frobnicate", "expected an instruction, found `frobnicate`"),
        ("ret i8 0", "ret i8 0", "this function returns `void`"),
        ("br label %0", "br label %0", "nothing may branch to the entry block"),
        (
            "call i8 @llvm.abs(i8 0)",
            "call i8 @llvm.abs(i8 0)",
            "`llvm.abs` does not have this signature",
        ),
        (
            "phi i8 [0, %0]",
            "phi i8 [0, %0]",
            "a `phi` needs one entry for each edge into its block",
        ),
    ];
    for (line, place, message) in cases {
        let source = format!("define void @f(i8 %x) {{\n{line}\nret void\n}}");
        assert_eq!(error(&source), (place.to_string(), message.to_string()));
    }
}

#[test]
fn one_bad_body_does_not_hide_the_others() {
    let source = "define void @bad() { add }  define void @good() { ret void }";
    let module = parse_module_recovering(source).unwrap();
    assert!(module.malformed.contains_key("bad") && module.functions["bad"].is_declaration());
    assert!(!module.functions["good"].is_declaration());
}

#[test]
fn a_function_keeps_the_words_before_and_after_its_name() {
    let module = parse_module("declare extern_weak void @f() unnamed_addr nounwind").unwrap();
    let attributes = &module.functions["f"].attributes.function;
    assert!(
        [Attr::ExternWeak, Attr::UnnamedAddr, Attr::NoUnwind]
            .iter()
            .all(|&word| attributes.has(word))
    );
}

#[test]
fn a_rule_is_told_from_a_module() {
    let message = "this is a rule, which `verify` checks, and not LLVM IR";
    assert_eq!(error("Name: a\n%r = 0\n=>\n%r = 0"), ("Name:".into(), message.into()));
}

#[test]
fn types_are_bounded() {
    assert_eq!(error("%t = type { %t }").1, "this type contains itself");
    let deep = format!("@g = external global {}i8{}", "{".repeat(9999), "}".repeat(9999));
    assert_eq!(error(&deep).1, "this nests more than 200 deep");
    let doubling: String =
        (1..60).map(|n| format!("%t{n} = type {{%t{0}, %t{0}, i8}}\n", n - 1)).collect();
    let doubling = format!("%t0 = type {{}}\n{doubling}");
    assert_eq!(error(&doubling).1, "this type is too large or nests too deeply");
}

#[test]
fn the_producer_is_read_from_the_ident() {
    let version = |ident: &str| {
        let source = format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"{ident}\"}}");
        parse_module(&source).unwrap().text.producer
    };
    assert_eq!(version("Debian clang version 16.0.6 (15)"), Some(16));
    assert_eq!(version("rustc version 1.77.2 (25ef9e3d8 2024-04-09)"), Some(17));
    assert_eq!(version("another compiler"), None);
}

#[test]
fn fingerprints_ignore_names_and_numbering() {
    let of = |name: &str, ordering: &str, number: u32, text: &str| {
        let source = format!(
            "define void @f(ptr %{name}) {{
               atomicrmw add ptr %{name}, i8 1 {ordering}, !note !{number}
               ret void
             }}
             !{number} = !{{!9}}  !9 = !{{!\"{text}\"}}"
        );
        let first = parse_module(&source).unwrap().functions["f"].instructions[0].clone();
        (first.fingerprint, first.metadata[0].fingerprint)
    };
    let base = of("p", "acquire", 1, "a");
    assert_eq!(base, of("q", "acquire", 2, "a"));
    assert_ne!(base.0, of("p", "release", 1, "a").0);
    assert_ne!(base.1, of("p", "acquire", 1, "b").1);
}

#[test]
fn a_repeated_attribute_counts_as_in_llvm() {
    let read = |attributes: &str| {
        let source = format!(
            "declare void @f() {attributes}
             attributes #0 = {{ memory(write) }}  attributes #1 = {{ memory(read) memory(none) }}"
        );
        parse_module(&source).unwrap().functions["f"].attributes.function.clone()
    };
    for (written, meant) in [
        ("vscale_range(1, 2) nounwind vscale_range(1, 4)", "vscale_range(1, 4) nounwind"),
        ("#0 memory(none)", "memory(write)"),
        ("readnone #0", "memory(write)"),
        ("readnone memory(write)", "readnone"),
        ("#0 #01", "memory(none)"),
        (r#""a\2Db"="x" "a-b"="\79""#, r#""a-b"="y""#),
    ] {
        assert_eq!(read(written), read(meant), "{written}");
    }
    assert_eq!(read("readonly argmemonly").0.len(), 2);
    assert!(!read(r#""optnone""#).has(crate::ir::Attr::OptNone));
}

/// Each pair of modules differs in what an instruction or a global does, though not in its text.
#[test]
fn what_is_not_modelled_still_tells_modules_apart() {
    let essence = |[personality, aliasee, node, ty]: [&str; 4]| {
        let source = format!(
            "@a = global i8 0  @b = global i8 0  @c = alias i8, ptr {aliasee}
             define void @f(ptr %g) personality ptr {personality} {{
               call void @llvm.write_register(metadata !0, i64 0)
               call void {ty} %g(i8 0)
               resume i8 0
             }}
             !0 = !{{!\"{node}\"}}"
        );
        let module = parse_module(&source).unwrap();
        let [register, call, resume] = &module.functions["f"].instructions[..] else { panic!() };
        let (alias, register) =
            (module.globals["c"].ty.clone(), register.operands[0].value.clone());
        (alias, register, call.call.clone(), resume.fingerprint)
    };
    let base = ["@a", "@a", "sp", "(...)"];
    assert_eq!(essence(base), essence(base));
    for (position, other) in [(0, "@b"), (1, "@b"), (2, "fp"), (3, "(i8, ...)"), (3, "")] {
        let mut changed = base;
        changed[position] = other;
        assert_ne!(essence(base), essence(changed), "{other}");
    }
}

#[test]
fn a_loop_is_known_by_its_properties() {
    let of = |number: u32, members: &str| {
        let source = format!(
            r#"define void @f() {{ ret void, !llvm.loop !{number} }}
               !{number} = distinct !{{!{number}{members}}}  !7 = !DILocation(line: 1, scope: !7)
               !8 = !{{!"llvm.loop.mustprogress"}}  !9 = !{{!"llvm.loop.mustprogress"}}"#
        );
        parse_module(&source).unwrap().functions["f"].instructions[0].metadata[0].fingerprint
    };
    assert_eq!(of(1, ", !8"), of(2, ", !7, !9"));
    assert_ne!(of(1, ", !8"), of(1, ", !7"));
}

#[test]
fn a_global_is_only_loaded_if_no_mention_does_more() {
    let is_only_loaded = |body: &str, rest: &str| {
        let text = format!(
            "@g = internal global [2 x i8] zeroinitializer\n{rest}\n\
             define void @f(ptr %p) {{\n{body}\nret void\n}}"
        );
        super::parse_module_recovering(&text).unwrap().is_only_loaded("g")
    };
    let offset = "%q = getelementptr i8, ptr getelementptr (i8, ptr @g, i64 1), i64 -1";
    assert!(is_only_loaded(&format!("{offset}\nload i8, ptr %q\nload i8, ptr @\"g\""), "; @g"));
    assert!(!is_only_loaded(&format!("{offset}\nload i8, ptr %q\nstore i8 0, ptr %q"), ""));
    for body in [
        "load volatile i8, ptr @g",
        "store ptr @g, ptr %p",
        "call void @g()",
        "atomicrmw add ptr @g, i8 1 seq_cst",
        "load i8, ptr getelementptr inrange(0, 1) (i8, ptr @g, i64 1)",
        "load i8, ptr getelementptr (i8, ptr @g, i64 ptrtoint (ptr @g to i64))",
        "load i8, ptr @g\nnonsense",
    ] {
        assert!(!is_only_loaded(body, ""), "{body}");
    }
    for rest in ["@a = alias i8, ptr @g", "@h = global ptr @g", "module asm \"nop\""] {
        assert!(!is_only_loaded("", rest), "{rest}");
    }
}
