//! Lets a target gain and drop each row of the tables, wherever it may stand. The row's role says
//! what each prover must answer.

use std::io::Write;
use std::process::{Command, Stdio};

use strum::IntoEnumIterator;

use crate::crosscheck::tools::llvm_tool;
use crate::ir::{Attr, Metadata, Place, Role, Syntax};
use crate::semantics::Definition;
use crate::solve::{Budget, Limit};
use crate::syntax::parse_module;
use crate::verify::function::{Pair, simulation};
use crate::verify::{Options, Unroll, Verdict};

/// The callee may do anything with the parameter and the stack, and may return anything. So `@f`
/// breaks every promise. Each word in capitals is a slot.
const MODULE: &str = "
$any = comdat any
@g = GLOBAL_LINKAGE global i64 0 GLOBAL_PROPERTY
declare DECLARED_CONVENTION DECLARED_RESULT TYPE @callee(TYPE DECLARED_ARGUMENT, i64, ptr, ptr) DECLARED_CALL
define OWN_LINKAGE OWN_CONVENTION OWN_RESULT TYPE @f(TYPE OWN_PARAMETER %x, i64 %n) OWN_FUNCTION {
  %slot = alloca i8
  %r = SITE_MARKER call SITE_CONVENTION SITE_RESULT TYPE @callee(TYPE SITE_ARGUMENT %x, i64 %n, ptr %slot, ptr @g) SITE_CALL
  ret TYPE %r
}";

struct Example {
    text: String,
    parameter_type: &'static str,
    /// What both sides have in the same list, for the attribute to mean something.
    beside: &'static str,
}

fn example(kind: Attr) -> Option<Example> {
    use Attr::*;
    let with = |argument: &str| {
        let quote = if kind.syntax() == Syntax::Quoted { "\"" } else { "" };
        let text = format!("{quote}{}{quote}{argument}", kind.spelling());
        Example { text, parameter_type: "ptr", beside: "" }
    };
    Some(match kind {
        Align => with(" 8"),
        AlignStack | Dereferenceable | DereferenceableOrNull => with("(8)"),
        NoFpClass => Example { parameter_type: "float", ..with("(nan)") },
        Range => Example { parameter_type: "i8", ..with("(i8 0, 2)") },
        AllocAlign | ImmArg | NoExt | SignExt | ZeroExt => {
            Example { parameter_type: "i8", ..with("") }
        }
        Writable => Example { beside: "dereferenceable(8)", ..with("") },
        Captures | Memory => with("(none)"),
        Initializes => with("((0, 4))"),
        VScaleRange => with("(2, 2)"),
        AllocKind => with("(\"free\")"),
        AllocSize => with("(1)"),
        ByRef | ByVal | ElementType | InAlloca | Preallocated | StructRet => with("(i8)"),
        DenormalFpEnv => with("(preservesign)"),
        DenormalFpMath | DenormalFpMathF32 => with("=\"preserve-sign\""),
        CallingConvention => with(" 9"),
        Section | Partition | Gc => with(" \"name\""),
        Comdat => with("($any)"),
        Personality => with(" ptr null"),
        Prefix | Prologue => with(" i8 0"),
        AddressSpace => with("(1)"),
        AbsoluteSymbol => Example { text: "!absolute_symbol !{i64 0, i64 8}".into(), ..with("") },
        Attached => Example { text: "!type !{i64 0}".into(), ..with("") },
        Unknown => Example { text: "\"never-heard-of\"".into(), ..with("") },
        // These are not words that can be added to a text. `tests/tv/modules.diff` has them.
        Alias | IFunc | External | ExternWeak | Variadic | ForwardsArguments => return None,
        AllocFamily
        | AllocVariantZeroed
        | ModularFormat
        | ApproxFuncFpMath
        | LessPreciseFpMad
        | NoInfsFpMath
        | NoNansFpMath
        | NoSignedZerosFpMath
        | ReciprocalEstimates
        | UnsafeFpMath
        | NoBuiltins
        | NoNamedBuiltin
        | TargetCpu
        | TargetFeatures
        | Thunk
        | UseSoftFloat
        | ProbeStack
        | CorrectlyRoundedDivideSqrt
        | DisableTailCalls
        | FramePointer
        | MinLegalVectorWidth
        | NoFramePointerElim
        | NoInlineLineTables
        | NoJumpTables
        | NoOutline
        | NoTrappingMath
        | OldNullPointerIsValid
        | PreferVectorWidth
        | ProfileSampleAccurate
        | StackProtectorBufferSize
        | TuneCpu
        | UseSampleProfile
        | WarnStackSize => with("=\"true\""),
        NonNull
        | NoUndef
        | Returned
        | NoCapture
        | DeadOnReturn
        | DeadOnUnwind
        | NoAlias
        | NoFree
        | ReadNone
        | ReadOnly
        | WriteOnly
        | ArgMemOnly
        | InaccessibleMemOnly
        | InaccessibleMemOrArgMemOnly
        | MustProgress
        | NoCallback
        | NoCreateUndefOrPoison
        | NoDivergenceSource
        | NoRecurse
        | NoReturn
        | NoSync
        | NoUnwind
        | Speculatable
        | WillReturn
        | AllocPtr
        | InReg
        | Nest
        | SwiftAsync
        | SwiftError
        | SwiftSelf
        | Builtin
        | NoBuiltin
        | Convergent
        | Naked
        | NullPointerIsValid
        | ReturnsTwice
        | StrictFp
        | PresplitCoroutine
        | CoroElideSafe
        | CoroOnlyDestroyWhenComplete
        | FnRetThunkExtern
        | HybridPatchable
        | JumpTable
        | NoCfCheck
        | NoDuplicate
        | NoImplicitFloat
        | NoRedZone
        | AlwaysInline
        | Cold
        | DisableSanitizerInstrumentation
        | Hot
        | InlineHint
        | MinSize
        | NoInline
        | NoMerge
        | NonLazyBind
        | NoProfile
        | NoSanitizeBounds
        | NoSanitizeCoverage
        | OptDebug
        | OptForFuzzing
        | OptNone
        | OptSize
        | SafeStack
        | SanitizeAddress
        | SanitizeAllocToken
        | SanitizeHwAddress
        | SanitizeMemory
        | SanitizeMemTag
        | SanitizeNumericalStability
        | SanitizeRealtime
        | SanitizeRealtimeBlocking
        | SanitizeThread
        | SanitizeType
        | ShadowCallStack
        | SkipProfile
        | SpeculativeLoadHardening
        | Ssp
        | SspReq
        | SspStrong
        | UwTable
        | Appending
        | AvailableExternally
        | Common
        | Internal
        | LinkOnce
        | LinkOnceOdr
        | Private
        | Weak
        | WeakOdr
        | DefaultVisibility
        | Hidden
        | Protected
        | DllExport
        | DllImport
        | DsoLocal
        | DsoPreemptable
        | ExternallyInitialized
        | ThreadLocal
        | UnnamedAddr
        | LocalUnnamedAddr
        | Tail
        | MustTail
        | NoTail => with(""),
    })
}

/// The slots of [`MODULE`] that stand for a place, for an attribute of this kind.
fn slots(kind: Attr, place: Place) -> &'static [&'static str] {
    use Attr::*;
    let is_in_list = matches!(kind.syntax(), Syntax::Keyword | Syntax::Quoted) || kind == Unknown;
    let is_linkage = kind.syntax() == Syntax::Linkage;
    match (place, kind) {
        (Place::Function, CallingConvention) => &["OWN_CONVENTION"],
        (Place::Call, CallingConvention) => &["SITE_CONVENTION", "DECLARED_CONVENTION"],
        (Place::Call, Tail | MustTail | NoTail) => &["SITE_MARKER"],
        (_, Tail | MustTail | NoTail) => &[],
        (Place::Function, UnnamedAddr | LocalUnnamedAddr) => &["OWN_FUNCTION"],
        (Place::Function, _) if is_linkage => &["OWN_LINKAGE"],
        (Place::Function, _) => &["OWN_FUNCTION"],
        (Place::Parameter, _) => &["OWN_PARAMETER"],
        (Place::Result, _) => &["OWN_RESULT"],
        // On a declaration it is a property of the symbol, which may be raised.
        (Place::Call, Align) => &[],
        (Place::Call, _) if is_in_list => &["SITE_CALL", "DECLARED_CALL"],
        (Place::Call, Gc | Prefix | Prologue | AddressSpace) => &["DECLARED_CALL"],
        (Place::Argument, _) => &["SITE_ARGUMENT", "DECLARED_ARGUMENT"],
        (Place::CallResult, _) => &["SITE_RESULT", "DECLARED_RESULT"],
        (Place::Symbol, _) if is_linkage => &["GLOBAL_LINKAGE"],
        (Place::Symbol, Section | Partition | Comdat | Attached | AbsoluteSymbol) => {
            &["GLOBAL_PROPERTY"]
        }
        (Place::Call | Place::Symbol, _) => &[],
    }
}

fn module(slot: &str, example: &Example, has_it: bool) -> String {
    let comma = if slot == "GLOBAL_PROPERTY" && has_it { "," } else { "" };
    let text = if has_it { &example.text } else { "" };
    let filled = MODULE.replace(slot, &format!("{comma} {} {text}", example.beside));
    let is_slot = |word: &&str| word.contains('_') && word.starts_with(char::is_uppercase);
    let words = MODULE.split(|c: char| !c.is_alphabetic() && c != '_');
    let emptied = words.filter(is_slot).fold(filled, |text, slot| text.replace(slot, ""));
    emptied.replace("TYPE", example.parameter_type)
}

/// One row in one place.
struct Case {
    name: String,
    role: Role,
    without: String,
    with: String,
    /// The provers that may prove a gain, because no body can break it.
    is_kept_for: &'static [Prover],
}

fn attribute_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for kind in Attr::iter() {
        for place in Place::iter() {
            let Some((example, role)) = example(kind).zip(kind.role(place)) else { continue };
            cases.extend(slots(kind, place).iter().map(|slot| Case {
                name: format!("{kind:?} at {slot}"),
                role,
                without: module(slot, &example, false),
                with: module(slot, &example, true),
                is_kept_for: &[],
            }));
        }
    }
    cases
}

fn metadata_cases() -> Vec<Case> {
    use Metadata::*;
    let load = |ty: &str| format!("%r = load {ty}, ptr %p SLOT\nstore {ty} %r, ptr %q");
    let case = |kind: Metadata| {
        let (body, node) = match kind {
            Align | Dereferenceable | DereferenceableOrNull => (load("ptr"), "!{i64 8}"),
            NoFpClass => (load("float"), "!{i32 3}"),
            Range | NoAliasAddressSpace => (load("i32"), "!{i32 0, i32 2}"),
            Callees => ("call void %p() SLOT".into(), "!{ptr @f}"),
            Captures => ("store ptr %p, ptr %q SLOT".into(), "!{!\"address\"}"),
            FpMath => {
                ("%r = fdiv float %x, 3.0 SLOT\nstore float %r, ptr %q".into(), "!{float 2.5}")
            }
            NoFree => ("%r = inttoptr i64 %n to ptr SLOT\nstore ptr %r, ptr %q".into(), "!{}"),
            Loop => ("br label %next SLOT\nnext:".into(), "!{!{!\"llvm.loop.mustprogress\"}}"),
            AccessGroup | AliasScope | InvariantGroup | InvariantLoad | NoAlias | NonNull
            | NoUndef | ParallelLoopAccess | Tbaa | TbaaStruct | Unknown => (load("ptr"), "!{}"),
            AllocToken | Annotation | AssignId | CallSite | Debug | HeapAllocSite
            | IrreducibleLoop | MakeImplicit | MemProf | Misexpect | NonTemporal | NoSanitize
            | PcSections | Profile | SectionPrefix | SourceLocation | Unpredictable => {
                (load("ptr"), "!{}")
            }
        };
        let text = format!(
            "define void @f(ptr %p, ptr %q, float %x, i64 %n) {{\n{body}\nret void\n}}\n!0 = {node}"
        );
        Case {
            name: format!("!{}", kind.spelling()),
            role: kind.role(),
            without: text.replace("SLOT", ""),
            with: text.replace("SLOT", &format!(", !{} !0", kind.spelling())),
            // This body has no loop that could fail to end.
            is_kept_for: if kind == Loop { &[Prover::Encoder, Prover::Simulation] } else { &[] },
        }
    };
    Metadata::iter().map(case).collect()
}

/// These decide whether the encoder takes a call for an event, or what it takes for its result. It
/// cannot match a call that has one with a call that lacks it, and leaves that to the simulation.
const RESHAPE_A_CALL: [&str; 5] = [
    "Memory at SITE_CALL",
    "NoAlias at SITE_RESULT",
    "ReadNone at SITE_CALL",
    "ReadOnly at SITE_CALL",
    "Returned at SITE_ARGUMENT",
];

#[derive(Clone, Copy, PartialEq)]
enum Prover {
    Simulation,
    Encoder,
}

impl Prover {
    fn proves(self, source: &str, target: &str) -> bool {
        let modules = [source, target]
            .map(|text| parse_module(text).unwrap_or_else(|error| panic!("{error:?} in {text}")));
        let sides = modules
            .each_ref()
            .map(|module| Definition { module, function: &module.functions["f"] });
        let options = Options { limit: Limit::Steps(3_000_000), ..Options::default() };
        let budget = Budget::new(options.limit);
        Pair::new(sides, &options).is_ok_and(|pair| match self {
            _ if pair.admission.bars_proof.is_some() => false,
            Prover::Simulation => simulation::prove(&pair, &budget).is_ok(),
            Prover::Encoder => {
                pair.by_unrolling(Unroll::default(), &budget).outcome.verdict == Verdict::Proved
            }
        })
    }

    fn check_every_row(self) {
        let mut faults = Vec::new();
        for case in attribute_cases().into_iter().chain(metadata_cases()) {
            let Case { name, role, without, with, is_kept_for } = &case;
            // What a mode does to this body is for the written cases to say.
            if *role == Role::Mode
                && (self == Prover::Encoder || name == "Convergent at OWN_FUNCTION")
            {
                continue;
            }
            let mut expect = |verb, is_proved: bool, source, target| {
                if self.proves(source, target) != is_proved {
                    faults.push(format!(
                        "{name} is {role:?}, but {verb} it is proved: {}",
                        !is_proved
                    ));
                }
            };
            expect("gaining", *role == Role::Inert || is_kept_for.contains(&self), without, with);
            let is_left_to_the_other = match self {
                // It makes an event of a cast.
                Prover::Simulation => name == "!nofree",
                Prover::Encoder => RESHAPE_A_CALL.contains(&name.as_str()),
            };
            if !is_left_to_the_other {
                expect("dropping", role.may_be_dropped(), with, without);
            }
            if self == Prover::Simulation && !role.may_be_dropped() {
                expect("keeping", true, with, with);
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
fn the_simulation_treats_each_row_as_its_role_says() {
    Prover::Simulation.check_every_row();
}

#[test]
fn the_encoder_treats_each_row_as_its_role_says() {
    Prover::Encoder.check_every_row();
}

#[test]
fn llvm_reads_each_keyword_in_just_the_places_of_its_row() {
    let Some(opt) = llvm_tool("opt") else { return };
    // Many attributes pass the verifier only beside others, but the parser checks their places.
    let is_read = |text: &str| {
        let mut child = Command::new(&opt)
            .args(["-disable-verify", "-disable-output"])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        child.wait().unwrap().success()
    };
    let mut faults = Vec::new();
    for kind in Attr::iter().filter(|kind| kind.syntax() == Syntax::Keyword) {
        // LLVM 22 rewrites the first wherever it stands, and does not know the second.
        let is_of_other_version = matches!(kind, Attr::NoCapture | Attr::DenormalFpEnv);
        let Some(example) = example(kind).filter(|_| !is_of_other_version) else { continue };
        let places = match kind {
            // One is only for calls, and the other only for a function without a result.
            Attr::Builtin | Attr::StructRet => [Place::Call, Place::Argument, Place::CallResult],
            _ => [Place::Function, Place::Parameter, Place::Result],
        };
        for place in places {
            let text = module(slots(kind, place)[0], &example, true);
            if is_read(&text) != kind.role(place).is_some() {
                faults.push(format!("{kind:?} at {place:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
