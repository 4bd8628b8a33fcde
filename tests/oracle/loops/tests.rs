//! The oracle's own tests on loops, and its seeded runs against `tv`.

use super::read::read_body;
use crate::oracle::attribute::{Attribute, Effects, Rights};
use crate::oracle::generate::Generator;
use crate::oracle::program::*;
use crate::oracle::tests::{Shares, expect_agreement, finding, function};
use crate::support::llvm_tool;

#[test]
fn tv_agrees_on_changed_loops() {
    let shares = Shares { proved: 28, refuted: 14, either: 6 };
    expect_agreement("oracle on loops", &Generator::loop_pair, 120, 1000, shares);
}

#[test]
fn tv_agrees_on_what_llvm_makes_of_loops() {
    let Some(opt) = llvm_tool("opt") else { return };
    let draw = |generator: &mut Generator| generator.optimized_pair(&opt);
    let shares = Shares { proved: 42, refuted: 8, either: 6 };
    expect_agreement("oracle on optimized loops", &draw, 60, 1000, shares);
}

/// A function of `%p` and `%n` that returns an `i8`, with `;` between its lines. `!0` marks a loop
/// that must make progress, and `@callee0_0` may do anything but unwind or hang.
fn parse(lines: &str) -> Module {
    let mut module = function(&[], Some(Operand::Poison(I8)));
    module = module.calling(I8, None, Effects::everywhere(Rights::ALL));
    module.signature.parameters[1] = I8;
    module.signature.attributes.parameters[1].push(Attribute::NoUndef);
    let line = |line: &str| format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " });
    let lines: String = lines.split(';').map(str::trim).map(line).collect();
    let nodes = "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.mustprogress\"}";
    let text = format!("define i8 @f(ptr %p, i8 %n) {{\nentry:\n{lines}}}\n{nodes}");
    Module { body: read_body(&text, "@f(", &module).unwrap(), ..module }
}

const MARK: &str = ", !llvm.loop !0";

/// Counts by `stride` until it meets `%n`.
fn counting(stride: u8, step: &str, mark: &str) -> Module {
    parse(&format!(
        "br label %head; head:; %i = phi i8 [ 0, %entry ], [ %next, %head ]; {step};
         %next = add i8 %i, {stride}; %done = icmp eq i8 %i, %n;
         br i1 %done, label %exit, label %head{mark}; exit:; ret i8 %i"
    ))
}

#[test]
fn a_loop_may_be_deleted_if_it_ends_or_must() {
    let (deleted, idle) = (parse("ret i8 %n"), "%unused = add i8 0, 0");
    assert_eq!(finding(&counting(1, idle, ""), &deleted), "refines");
    assert_eq!(finding(&counting(2, idle, ""), &deleted), "ending");
    assert_eq!(finding(&deleted, &counting(2, idle, "")), "ending");
    assert_eq!(finding(&counting(2, idle, MARK), &deleted), "refines");
    for attribute in [Attribute::MustProgress, Attribute::WillReturn] {
        let mut promising = counting(2, idle, "");
        promising.signature.attributes.function.push(attribute);
        assert_eq!(finding(&promising, &deleted), "refines");
    }
}

#[test]
fn a_side_effect_is_progress_and_a_store_is_not() {
    let gains_mark = |step| finding(&counting(2, step, ""), &counting(2, step, MARK));
    assert_eq!(gains_mark("store i8 %i, ptr %p, align 1"), "mustprogress");
    assert_eq!(gains_mark("call void @llvm.sideeffect()"), "refines");
}

#[test]
fn a_mark_speaks_of_its_loop_and_of_those_within() {
    let nest = |inner_test: &str, inner: &str, outer: &str| {
        parse(&format!(
            "br label %outer; outer:; br label %inner; inner:; %again = {inner_test};
             br i1 %again, label %inner, label %latch{inner}; latch:; %more = icmp eq i8 %n, 1;
             br i1 %more, label %outer, label %exit{outer}; exit:; ret i8 0"
        ))
    };
    let (ends, spins) = ("icmp ne i8 %n, %n", "icmp ult i8 %n, 2");
    assert_eq!(finding(&nest(ends, "", ""), &nest(ends, MARK, "")), "refines");
    assert_eq!(finding(&nest(ends, "", ""), &nest(ends, "", MARK)), "mustprogress");
    assert_eq!(finding(&nest(spins, "", ""), &nest(spins, "", MARK)), "mustprogress");
}

#[test]
fn endless_calls_are_compared_whatever_their_period() {
    let calling = |arguments: &[u8]| {
        let calls = arguments.iter().map(|n| format!("call void @callee0_0(i8 {n});"));
        parse(&format!(
            "br label %head; head:; {} br i1 true, label %head, label %exit; exit:; ret i8 0",
            calls.collect::<String>()
        ))
    };
    assert_eq!(finding(&calling(&[1, 2]), &calling(&[1, 2, 1, 2, 1, 2])), "refines");
    assert_eq!(finding(&calling(&[1, 2]), &calling(&[1, 2, 1])), "events");
}

#[test]
fn the_phis_of_a_block_are_read_together() {
    let swapping = parse(
        "br label %head; head:; %a = phi i8 [ 1, %entry ], [ %b, %head ];
         %b = phi i8 [ %n, %entry ], [ %a, %head ];
         %again = phi i1 [ true, %entry ], [ false, %head ];
         br i1 %again, label %head, label %exit; exit:; ret i8 %b",
    );
    assert_eq!(finding(&swapping, &parse("ret i8 1")), "refines");
}

#[test]
fn a_flag_that_fails_late_is_found() {
    let with = |flags: &str| {
        let step = format!("%sum = add {flags} i8 %i, 1; store i8 %sum, ptr %p, align 1");
        counting(1, &step, "")
    };
    assert_eq!(finding(&with(""), &with("nsw")), "contents");
    assert_eq!(finding(&with(""), &with("nuw")), "contents");
    assert_eq!(finding(&with("nuw nsw"), &with("")), "refines");
}
