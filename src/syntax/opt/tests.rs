//! What the parser and type inference make of a text, and whole error messages.

use super::parse_rules;
use crate::ir::{Attr, FloatKind, LaneVar, Lanes, Type, TypeVar};
use crate::rule::{
    ConstFunction, NodeId, NodeKind, Predicate, PredicateKind, Requirement, Rule, RuleError, Typing,
};

/// A rule whose lines are written with ` / ` between them.
fn rule(lines: &str) -> Rule {
    let mut parsed = parse_rules(&lines.replace(" / ", "\n"));
    assert_eq!(parsed.len(), 1);
    parsed.remove(0).single().unwrap()
}

/// The type of each named value, then the variables and their constraints.
fn types(lines: &str) -> String {
    let rule = rule(lines);
    let named = |node: &crate::rule::Node| Some(format!("{} {}", node.name.as_ref()?, node.ty));
    let values: Vec<String> = rule.nodes.iter().filter_map(named).collect();
    let classes: Vec<_> = rule.types.variables.iter().map(|variable| variable.class).collect();
    let constraints = format!("{:?}", rule.types.constraints).replace("Var(TypeVar", "(Ty");
    format!("{}; {classes:?} {constraints}", values.join(", "))
}

/// A constant with all its parentheses.
fn constant(rule: &Rule, id: NodeId) -> String {
    let operands: Vec<_> = rule[id].kind.operands().iter().map(|&id| constant(rule, id)).collect();
    match (&rule[id].name, &rule[id].kind) {
        (_, NodeKind::Copy(_)) => operands.concat(),
        (_, NodeKind::Splat(_)) => format!("splat({})", operands.concat()),
        (Some(name), _) => name.clone(),
        (_, NodeKind::Integer { value, hexadecimal: true }) => format!("{value:#x}"),
        (_, NodeKind::Integer { value, .. }) => value.to_string(),
        (_, NodeKind::Float(value)) => format!("{value:?}"),
        (_, NodeKind::Members(_)) => format!("<{}>", operands.join(" ")),
        (_, NodeKind::Function(ConstFunction::Binary(op), _)) => {
            format!("{op}({})", operands.join(" "))
        }
        (_, NodeKind::Function(function, _)) => format!("{function:?}({})", operands.join(" ")),
        (_, other) => format!("{other:?}"),
    }
}

fn condition(rule: &Rule, predicate: &Predicate) -> String {
    let list = |parts: &[Predicate]| {
        parts.iter().map(|part| condition(rule, part)).collect::<Vec<_>>().join(" ")
    };
    match &predicate.kind {
        PredicateKind::All(parts) => format!("all({})", list(parts)),
        PredicateKind::Any(parts) => format!("any({})", list(parts)),
        PredicateKind::Not(inner) => format!("not({})", condition(rule, inner)),
        PredicateKind::Compare(test, a, b) => {
            format!("{test}({} {})", constant(rule, *a), constant(rule, *b))
        }
        PredicateKind::CompareWidths(test, ..) => format!("widths-{test}"),
        PredicateKind::Test(test, _) => test.to_string(),
        other => format!("{other:?}"),
    }
}

#[test]
fn operators_bind_as_in_alive() {
    for (written, meant) in [
        ("C1 & C2 == 0", "eq(and(C1 C2) 0)"),
        ("C1|C2^C1&C2<<1+C1*2 != 0", "ne(or(C1 xor(C2 and(C1 shl(C2 add(1 mul(C1 2)))))) 0)"),
        ("C1-1-C2 u<= -C1", "ule(sub(sub(C1 1) C2) Negate(C1))"),
        (
            "C1 /u C2 %u 3 == C1/umax(C2, 1)%C2",
            "eq(urem(udiv(C1 C2) 3) srem(sdiv(C1 UMax(C2 1)) C2))",
        ),
        ("-1 u>> C1 u> ~C2 >> 1", "ugt(lshr(-1 C1) ashr(Complement(C2) 1))"),
        ("(C1 + 1) * 2 >u C2", "ugt(mul(add(C1 1) 2) C2)"),
        ("0 < C1 <= C2", "all(slt(0 C1) sle(C1 C2))"),
        (
            "!isSignBit(C1) || (C1 == 0 || false) && true",
            "any(not(isSignBit) all(any(eq(C1 0) any()) all()))",
        ),
        (
            "width(%x) > 300 && \\\n 8 >= width(C1) &&\n C1 < 0",
            "all(widths-sgt widths-sge slt(C1 0))",
        ),
        ("C1 == 0 / Assume: C2 == 0", "all(eq(C1 0) eq(C2 0))"),
    ] {
        let text = format!("Pre: {written}\n%a = add %x, C1\n%r = add %a, C2\n=>\n%r = %x");
        let rule = rule(&text);
        assert_eq!(condition(&rule, rule.precondition.as_ref().unwrap()), meant);
    }
}

#[test]
fn values_are_read_in_every_dialect() {
    for (written, meant) in [
        ("i8 (1 + 2) * 3", "mul(add(1 2) 3)"),
        ("i8 -128", "-128"),
        ("float +1.5", "1.5"),
        ("half -inf", "-inf"),
        ("float 0x7f800000", "0x7f800000"),
        ("float 0x3FF8000000000000", "0x3fc00000"),
        ("float -0", "Negate(0)"),
        ("float 0xFFF8000020000000", "0xffc00001"),
        ("0xH3C00", "0x3c00"),
        ("<2xi8> <i8 1, poison>", "<1 Poison>"),
        ("{i8, [1 x i1]} {3, [true]}", "<3 <1>>"),
        ("<N x i8> splat (i8 7)", "splat(7)"),
    ] {
        let rule = rule(&format!("%r = {written} / => / %r = poison"));
        assert_eq!(constant(&rule, rule.source.root), meant);
    }
}

#[test]
fn types_are_inferred() {
    for (text, expected) in [
        (
            "%r = add %x, 5 / => / %r = %x",
            "%x Ty0, %r Ty0, %r Ty0; [Integer] [AtLeast((Ty(0)), 3)]",
        ),
        ("%r = and %x, -1 / => / %r = %x", "%x Ty0, %r Ty0, %r Ty0; [Integer] []"),
        (
            "Pre: width(%x) < 100 / %r = freeze %x / => / %r = %x",
            "%x Ty0, %r Ty0, %r Ty0; [Any] []",
        ),
        ("%r = select %c, %x, %x / => / %r = %x", "%c i1, %x Ty0, %r Ty0, %r Ty0; [Any] []"),
        (
            "%r = sext %x / => / %r = zext %x",
            "%x Ty0, %r Ty1, %r Ty1; [Integer, Integer] [Narrower((Ty(0)), (Ty(1)))]",
        ),
        (
            "Pre: zext(C) < width(C) / %r = shl %x, C / => / %r = %x",
            "%x Ty0, C Ty0, %r Ty0, %r Ty0; [Integer, Widest] []",
        ),
        (
            "%c = icmp eq %x, 0 / %r = select %c, <4 x i8> %x, %x / => / %r = %x",
            "%x <4 x i8>, %c <4 x i1>, %r <4 x i8>, %r <4 x i8>; [] []",
        ),
        (
            "%r = getelementptr Ty, %p, <N x i64> %i / => / %r = poison",
            "%p Ty0, %i <N0 x i64>, %r <N0 x Ty0>, %r <N0 x Ty0>; [Pointer, Sized] []",
        ),
        (
            "%p = sadd_overflow %x, i4 1 / %r = extractvalue %p, 1 / => / %r = 0",
            "%x i4, %p { i4, i1 }, %r i1, %r i1; [] []",
        ),
        ("%r = extractelement <2 x i8> %v, 0 / => / %r = 0", "%v <2 x i8>, %r i8, %r i8; [] []"),
        (
            "%e = extractelement <2 x i8> %v, Ty 0 / %r = add Ty %x, 0 / => / %r = %x",
            "%v <2 x i8>, %e i8, %x Ty0, %r Ty0, %r Ty0; [Integer] []",
        ),
        ("%r = scmp i2 i8 %x, %y / => / %r = 0", "%x i8, %y i8, %r i2, %r i2; [] []"),
        (
            "%b = bitcast half %x / %r = add %b, 1 / => / %r = %b",
            "%x half, %b i16, %r i16, %r i16; [] []",
        ),
        (
            "%r = shufflevector <2 x i4> %a, %b, 3, -1, 9 / => / %r = poison",
            "%a <2 x i4>, %b <2 x i4>, %r <3 x i4>, %r <3 x i4>; [] []",
        ),
    ] {
        assert_eq!(types(text), expected, "{text}");
    }
}

#[test]
fn gathers_have_two_signatures() {
    let text = "%r = call @llvm.masked.gather(%p, i32 2, %m, <4 x half> %v) / => / \
                %r = call @llvm.masked.gather(<4 x ptr> align 2 %p, %m, %v)";
    let expected = "%p <4 x ptr>, %m <4 x i1>, %v <4 x half>, %r <4 x half>, %r <4 x half>; [] []";
    assert_eq!(types(text), expected);
}

#[test]
fn the_splat_idiom_is_a_splat_unless_its_insertion_is_used() {
    let idiom = "%i = insertelement <vscale x 4 x i64> undef, %x, i32 0 / \
                 %s = shufflevector %i, undef, <vscale x 2 x i32> zeroinitializer / => / ";
    let text = format!("{idiom}%s = splat (%x)");
    assert_eq!(types(&text), "%x i64, %s <vscale x 2 x i64>, %s <vscale x 2 x i64>; [] []");
    let splat = rule(&text);
    assert_eq!(constant(&splat, splat.source.root), "splat(%x)");
    let shared = rule(&format!("{idiom}%e = extractelement %i, 0 / %s = splat (%e)"));
    assert_eq!(shared.source.statements.len(), 2);
}

#[test]
fn the_target_redefines_a_name_from_there_on() {
    let rule = rule("%a = add %x, 1 / %r = mul %a, 2 / => / %a = add %a, 3 / %r = shl %a, 1");
    let first_operand = |id: NodeId| rule[id].kind.operands()[0];
    assert_eq!(first_operand(rule.target.root), rule.target.statements[0]);
    assert_eq!(first_operand(rule.target.statements[0]), rule.source.statements[0]);
    assert_eq!(first_operand(rule.source.root), rule.source.statements[0]);
}

#[test]
fn a_bad_rule_hides_no_other() {
    let text = "Name: a ; note\n%r = add %x,\n=>\n%r = %x\nName: b\nExpect: refuted\n%r = 1\n=>\n\
                %r = 2\n\n%r = \"\n=> %r = 0\n\n%r = 3\n\n  =>\n%r = 3";
    let summary: Vec<_> = parse_rules(text)
        .into_iter()
        .map(|parsed| (parsed.name, parsed.expects_refutation, parsed.instances.is_ok()))
        .collect();
    let name = |name: &str| Some(name.to_string());
    let expected = [
        (name("a"), false, false),
        (name("b"), true, true),
        (None, false, false),
        (None, false, true),
    ];
    assert_eq!(summary, expected);
}

#[test]
fn functions_and_tests_have_any_case() {
    let read = |precondition: &str| {
        let rule = rule(&format!("Pre: {precondition} / %r = add %x, C / => / %r = %x"));
        condition(&rule, rule.precondition.as_ref().unwrap())
    };
    let usual =
        "isOperation(%x, add) && isMask(C) && lshr(C, 1) == sizeof(i8) && fcmp_one(1.0, 2.0)";
    let other =
        "IsOperation(%x, add) && ismask(C) && LShr(C, 1) == SizeOf(i8) && FCMP_ONE(1.0, 2.0)";
    assert_eq!(read(other), read(usual));
}

#[test]
fn requirements_combine() {
    use Requirement::*;
    let rule = rule("Requires: !(aarch64 || x86_64 && +sse4.1) / %r = 0 / => / %r = 0");
    let x86 = All(vec![Architecture("x86_64".into()), Feature("sse4.1".into())]);
    assert_eq!(rule.requires, Some(Not(Box::new(Any(vec![Architecture("aarch64".into()), x86])))));
}

#[test]
fn a_typing_is_admitted_only_inside_the_rule() {
    let text = "Widths: 1-100 / Pre: log2(C) == 1 / %w = zext <N x A> %x / %a = add %w, C / \
                %r = sitofp %a / => / %n = add %x, 5 / %r = sitofp %n";
    let types = rule(text).types;
    let admits = |narrow, wide, float| {
        let mut typing = Typing {
            types: (0..).map(TypeVar).zip([Type::Int(narrow), Type::Int(wide), float]).collect(),
            lanes: [(LaneVar(0), Lanes::Scalable(2))].into(),
        };
        assert!(!types.admits(&typing), "the widest type is not assigned yet");
        types.complete(&mut typing);
        assert_eq!(typing.types[&TypeVar(3)], Type::Int(wide.max(64)));
        types.admits(&typing)
    };
    let half = || Type::Float(FloatKind::Half);
    assert!(admits(3, 4, half()) && admits(3, 100, half()));
    assert!(!admits(2, 4, half()) && !admits(4, 4, half()) && !admits(3, 101, half()));
    assert!(!admits(3, 4, Type::Int(16)));
}

#[test]
fn some_rules_can_be_proved_but_not_run() {
    let obstacle = |text| rule(text).obstacle().map(|found| found.message);
    assert_eq!(obstacle("%a = add %x, C / %r = sub %a, C+1 / => / %r = add %x, -1"), None);
    for (text, expected) in [
        ("%r = add %x, poison / => / %r = %y", "matching the source does not give `%y`"),
        ("%r = add %x, C+1 / => / %r = %x", "matching the source does not give `C`"),
        (
            "%r = add %x, 0 / => / %w = zext %x / %r = trunc %w",
            "matching the source does not give the type of `%w`",
        ),
        ("%r = add %x, 0 / => / %r = freeze %r", "the target uses the value that it replaces"),
        ("%r = %x / => / %r = %x", "the source's result is not an instruction"),
    ] {
        assert_eq!(obstacle(text).as_deref(), Some(expected));
    }
}

#[test]
fn lanes_may_differ_only_in_a_rule_about_scalars() {
    let text = "Lanes: differ\n%r = add <2 x i8> %x, C\n=>\n%r = add C, %x";
    let error = parse_rules(text).remove(0).single().unwrap_err();
    let expected = "`Lanes:` needs a rule about scalars that works lane by lane";
    assert_eq!(error.diagnostic().message, expected);
}

#[test]
fn a_header_below_a_rule_is_not_given_to_the_next() {
    let preconditions = |between: &str| {
        let text = format!("%r = C\n=>\n%r = 0\n{between}%r = C\n=>\n%r = 0");
        let rules = parse_rules(&text).into_iter().map(|parsed| parsed.single().ok());
        rules.map(|rule| Some(rule?.precondition.is_some())).collect::<Vec<_>>()
    };
    assert_eq!(preconditions("Pre: C == 0\n\nName: b\n"), [Some(false), None, Some(false)]);
    assert_eq!(preconditions("Expect: refuted\nPre: C == 0\n\n"), [Some(false), None, Some(false)]);
    for header in ["Pre: C == 0\n", "\nPre: C == 0\n\n", "Name: b\nPre: C == 0\n\n"] {
        assert_eq!(preconditions(header), [Some(false), Some(true)], "{header}");
    }
}

#[test]
fn a_call_keeps_its_convention_and_may_repeat_a_tail_marker() {
    let rule = rule("tail call void @f() / => / tail call fastcc void @f() nounwind");
    let NodeKind::Instruction(template) = &rule[rule.target.root].kind else { panic!() };
    let attributes = &template.call.as_ref().unwrap().attributes.function;
    assert!(attributes.has(Attr::CallingConvention) && attributes.has(Attr::NoUnwind));
}

/// Each line of the file is a rule, the text that its error points at, and the message.
#[test]
fn errors_say_what_and_where() {
    for line in include_str!("errors.txt").lines().filter(|line| !line.starts_with('#')) {
        let (text, expected) = line.split_once("  @ ").unwrap();
        let text = text.replace(" / ", "\n") + "\n";
        let error = parse_rules(&text).remove(0).instances.expect_err(line);
        let kind = if matches!(error, RuleError::Malformed(_)) { "error" } else { "unsupported" };
        let (span, message) = (error.diagnostic().span, &error.diagnostic().message);
        assert_eq!(format!("{}  {kind}: {message}", text[span.range()].trim()), expected);
    }
}

#[test]
fn limits_are_refused_quickly() {
    let message = |source: String| {
        let error = parse_rules(&format!("{source}\n=>\n%r = 0")).remove(0).single().unwrap_err();
        error.diagnostic().message.clone()
    };
    let nested = "this nests more than 200 deep";
    assert_eq!(message(format!("%r = {}1", "(".repeat(100_000))), nested);
    assert_eq!(message(format!("%r = {}1", "1+".repeat(1000))), nested);
    assert_eq!(message(format!("Pre: {}true\n%r = 0", "!".repeat(100_000))), nested);
    assert_eq!(
        message(format!("%r = <{}1>", "1,".repeat(30_000))),
        "a rule has at most 20000 values"
    );
    assert_eq!(message("%r = 0\n".repeat(1001)), "a rule has at most 1000 lines");
    let doubling: String = (0..40).map(|n| format!("%{} = %{n} + %{n}\n", n + 1)).collect();
    assert_eq!(message(format!("%0 = C\n{doubling}%r = %40")), "this has more than 100000 parts");
}

#[test]
fn damaged_text_never_panics_and_spans_stay_inside_it() {
    let sample = "Name: é\nRequires: x86 && +bmi\nPre: (C1 & 3) u< width(%x) && !isPowerOf2(%x)\n\
        %v = insertelement <N x Ty> poison, %x, 0\n%s = shufflevector %v, poison, zeroinitializer\n\
        %g = getelementptr inbounds {i8, [2 x E]}, ptr %p, %s, i32 1\n%o = uadd_overflow %x, C1\n\
        %r = extractvalue %o, 0\n=>\nC2 = zext(C1)\n%r = call range(i8 0, 3) @llvm.umin(%x, 0x1)\n";
    let pieces: Vec<&str> = sample.split_inclusive([' ', '\n', '(', ',']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut damaged = pieces.clone();
        for _ in 0..random.usize(1..4) {
            let other = if random.bool() { pieces[random.usize(..pieces.len())] } else { "" };
            damaged[random.usize(..pieces.len())] = other;
        }
        let text = damaged.concat();
        for parsed in parse_rules(&text) {
            let span =
                parsed.single().map_or_else(|error| error.diagnostic().span, |rule| rule.span);
            assert!(text.get(span.range()).is_some(), "{text}");
        }
    }
}
