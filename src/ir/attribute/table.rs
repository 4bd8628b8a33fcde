//! Every attribute and property of a global that we know, and its role in each place.
//!
//! Whatever has no row is [`Role::Unknown`], so a new attribute of LLVM can stop a proof but can
//! never be ignored by one.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What an attribute or a piece of metadata is to a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It does not bear on what the program does. The target may gain it and drop it.
    Inert,
    /// A promise that is modelled. The target may drop it, and may gain it where it is shown to
    /// hold.
    Checked,
    /// A promise of a callee that the model uses but cannot check. It is like a [`Role::Promise`],
    /// except that it blocks no refutation when it stands on the callee's declaration.
    Trusted,
    /// A promise that is not modelled. The target may drop it, and may make it only where the
    /// source makes the same one. In the source it blocks a refutation.
    Promise,
    /// It changes what instructions mean, and the encoder follows each side's own. Any other
    /// prover needs it to be the same.
    Mode,
    /// Other code relies on it, so both sides must have the same.
    Abi,
    /// Both sides must have the same, and it blocks a refutation.
    Unknown,
    /// It changes what instructions mean in a way that the encoder cannot follow. Both sides must
    /// have the same, and only a proof that leaves the instructions alone goes past it.
    Unmodelled,
}

impl Role {
    /// Whether a target that lacks it is as good as one that has it.
    pub fn may_be_dropped(self) -> bool {
        matches!(self, Role::Inert | Role::Checked | Role::Trusted | Role::Promise)
    }

    /// Whether no prover accepts a difference in it.
    pub fn must_agree(self) -> bool {
        matches!(self, Role::Abi | Role::Unknown | Role::Unmodelled)
    }
}

/// Where an attribute stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum Place {
    /// The function that is validated, its parameters and its result.
    Function,
    Parameter,
    Result,
    /// A call or the declaration of its callee, the arguments and the result.
    Call,
    Argument,
    CallResult,
    /// A global or a function, as a name that two modules share.
    Symbol,
}

/// How an attribute is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// A word in a list of attributes.
    Keyword,
    /// A string in a list of attributes.
    Quoted,
    /// A word before the type of a global or a function, or directly after the parameters.
    Linkage,
    /// It has a form of its own.
    Special,
}

/// In each pair, the role on the function that is validated and the role on a call.
#[derive(Clone, Copy, Default)]
struct Row {
    function: Option<[Role; 2]>,
    parameter: Option<[Role; 2]>,
    result: Option<[Role; 2]>,
    symbol: Option<[Role; 2]>,
}

macro_rules! table {
    ($($syntax:ident {
        $($(#[$doc:meta])* $kind:ident $spelling:literal:
            $($place:ident $own:ident $(/ $call:ident)?),+;)+
    })+) => {
        /// The kind of an attribute: a row of the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
        pub enum Attr { $($($(#[$doc])* $kind,)+)+ }

        impl Attr {
            pub fn spelling(self) -> &'static str {
                match self { $($(Attr::$kind => $spelling,)+)+ }
            }

            pub fn syntax(self) -> Syntax {
                match self { $($(Attr::$kind)|+ => Syntax::$syntax,)+ }
            }

            fn row(self) -> Row {
                let mut row = Row::default();
                match self {
                    $($(Attr::$kind => {
                        $(row.$place = Some(table!(@roles $own $($call)?));)+
                    })+)+
                }
                row
            }
        }
    };
    (@roles $both:ident) => { [Role::$both; 2] };
    (@roles $own:ident $call:ident) => { [Role::$own, Role::$call] };
}

// `parameter Checked / Promise` is checked on a parameter of the function that is validated, and is
// a promise on the argument of a call. One role stands for both.
table! {
    Keyword {
        // Values.
        Align "align": parameter Checked, result Checked, function Inert, symbol Abi;
        Dereferenceable "dereferenceable": parameter Checked, result Checked;
        DereferenceableOrNull "dereferenceable_or_null": parameter Checked, result Checked;
        NoFpClass "nofpclass": parameter Checked, result Checked;
        NonNull "nonnull": parameter Checked, result Checked;
        NoUndef "noundef": parameter Checked, result Checked;
        Range "range": parameter Checked, result Checked;
        Returned "returned": parameter Checked / Trusted;
        ImmArg "immarg": parameter Inert;

        // What is done through a pointer, and with it.
        Captures "captures": parameter Checked;
        NoCapture "nocapture": parameter Checked;
        DeadOnReturn "dead_on_return": parameter Checked / Promise;
        DeadOnUnwind "dead_on_unwind": parameter Checked / Promise;
        Initializes "initializes": parameter Checked / Trusted;
        NoAlias "noalias": parameter Checked / Promise, result Promise / Trusted;
        NoFree "nofree": function Checked, parameter Checked;
        ReadNone "readnone": function Checked, parameter Checked;
        ReadOnly "readonly": function Checked, parameter Checked;
        Writable "writable": parameter Checked / Promise;
        WriteOnly "writeonly": function Checked, parameter Checked;

        // What a function does.
        ArgMemOnly "argmemonly": function Checked;
        InaccessibleMemOnly "inaccessiblememonly": function Checked;
        InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly": function Checked;
        Memory "memory": function Checked;
        /// Of the function itself it says nothing more than that its loops end, which every proof
        /// by the encoder shows.
        MustProgress "mustprogress": function Checked / Trusted;
        /// "Has no effect on functions defined in the current module", but passes rely on it.
        NoCallback "nocallback": function Promise / Checked;
        NoCreateUndefOrPoison "nocreateundeforpoison": function Promise;
        NoDivergenceSource "nodivergencesource": function Promise;
        NoRecurse "norecurse": function Checked;
        NoReturn "noreturn": function Checked;
        NoSync "nosync": function Checked;
        NoUnwind "nounwind": function Checked;
        Speculatable "speculatable": function Promise / Trusted;
        VScaleRange "vscale_range": function Checked / Promise;
        WillReturn "willreturn": function Checked;

        // Allocators.
        AllocAlign "allocalign": parameter Promise / Trusted;
        AllocKind "allockind": function Promise;
        AllocPtr "allocptr": parameter Promise;
        AllocSize "allocsize": function Promise / Checked;

        // How values are passed.
        AlignStack "alignstack": function Abi, parameter Abi, result Abi;
        ByRef "byref": parameter Abi;
        ByVal "byval": parameter Abi;
        ElementType "elementtype": parameter Abi;
        InAlloca "inalloca": parameter Unmodelled;
        InReg "inreg": parameter Abi, result Abi;
        Nest "nest": parameter Abi;
        NoExt "noext": parameter Inert, result Inert;
        Preallocated "preallocated": function Unmodelled, parameter Unmodelled;
        SignExt "signext": parameter Abi, result Abi;
        StructRet "sret": parameter Abi;
        SwiftAsync "swiftasync": parameter Abi;
        SwiftError "swifterror": parameter Unmodelled;
        SwiftSelf "swiftself": parameter Abi;
        ZeroExt "zeroext": parameter Abi, result Abi;

        // What instructions mean.
        Builtin "builtin": function Inert / Mode;
        NoBuiltin "nobuiltin": function Abi / Mode;
        Convergent "convergent": function Mode;
        DenormalFpEnv "denormal_fpenv": function Unmodelled;
        Naked "naked": function Unmodelled;
        NullPointerIsValid "null_pointer_is_valid": function Mode / Abi;
        ReturnsTwice "returns_twice": function Unmodelled;
        StrictFp "strictfp": function Unmodelled;
        PresplitCoroutine "presplitcoroutine": function Unmodelled;
        CoroElideSafe "coro_elide_safe": function Unmodelled;
        CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete": function Unmodelled;

        // Code that the user has asked for, or has forbidden, and that no instruction shows.
        FnRetThunkExtern "fn_ret_thunk_extern": function Abi;
        HybridPatchable "hybrid_patchable": function Abi;
        JumpTable "jumptable": function Abi;
        NoCfCheck "nocf_check": function Abi;
        NoDuplicate "noduplicate": function Unmodelled;
        NoImplicitFloat "noimplicitfloat": function Abi;
        NoRedZone "noredzone": function Abi;

        // Hints, and requests for instrumentation.
        AlwaysInline "alwaysinline": function Inert;
        Cold "cold": function Inert;
        DisableSanitizerInstrumentation "disable_sanitizer_instrumentation": function Inert;
        Hot "hot": function Inert;
        InlineHint "inlinehint": function Inert;
        MinSize "minsize": function Inert;
        NoInline "noinline": function Inert;
        NoMerge "nomerge": function Inert;
        NonLazyBind "nonlazybind": function Inert;
        NoProfile "noprofile": function Inert;
        NoSanitizeBounds "nosanitize_bounds": function Inert;
        NoSanitizeCoverage "nosanitize_coverage": function Inert;
        OptDebug "optdebug": function Inert;
        OptForFuzzing "optforfuzzing": function Inert;
        OptNone "optnone": function Inert;
        OptSize "optsize": function Inert;
        SafeStack "safestack": function Inert;
        SanitizeAddress "sanitize_address": function Inert;
        SanitizeAllocToken "sanitize_alloc_token": function Inert;
        SanitizeHwAddress "sanitize_hwaddress": function Inert;
        SanitizeMemory "sanitize_memory": function Inert;
        SanitizeMemTag "sanitize_memtag": function Inert;
        SanitizeNumericalStability "sanitize_numerical_stability": function Inert;
        SanitizeRealtime "sanitize_realtime": function Inert;
        SanitizeRealtimeBlocking "sanitize_realtime_blocking": function Inert;
        SanitizeThread "sanitize_thread": function Inert;
        SanitizeType "sanitize_type": function Inert;
        ShadowCallStack "shadowcallstack": function Inert;
        SkipProfile "skipprofile": function Inert;
        SpeculativeLoadHardening "speculative_load_hardening": function Inert;
        Ssp "ssp": function Inert;
        SspReq "sspreq": function Inert;
        SspStrong "sspstrong": function Inert;
        UwTable "uwtable": function Inert;
    }

    Quoted {
        AllocFamily "alloc-family": function Promise;
        AllocVariantZeroed "alloc-variant-zeroed": function Promise;
        ModularFormat "modular-format": function Promise;

        // On a function they are fast-math flags for all its instructions.
        ApproxFuncFpMath "approx-func-fp-math": function Promise;
        LessPreciseFpMad "less-precise-fpmad": function Promise;
        NoInfsFpMath "no-infs-fp-math": function Promise;
        NoNansFpMath "no-nans-fp-math": function Promise;
        NoSignedZerosFpMath "no-signed-zeros-fp-math": function Promise;
        ReciprocalEstimates "reciprocal-estimates": function Promise;
        UnsafeFpMath "unsafe-fp-math": function Promise;

        DenormalFpMath "denormal-fp-math": function Mode / Abi;
        DenormalFpMathF32 "denormal-fp-math-f32": function Mode / Abi;
        NoBuiltins "no-builtins": function Abi;
        /// Any `"no-builtin-NAME"`.
        NoNamedBuiltin "no-builtin-": function Abi;

        TargetCpu "target-cpu": function Abi;
        TargetFeatures "target-features": function Abi;
        Thunk "thunk": function Abi;
        UseSoftFloat "use-soft-float": function Abi;
        ProbeStack "probe-stack": function Abi;

        CorrectlyRoundedDivideSqrt "correctly-rounded-divide-sqrt-fp-math": function Inert;
        DisableTailCalls "disable-tail-calls": function Inert;
        FramePointer "frame-pointer": function Inert;
        MinLegalVectorWidth "min-legal-vector-width": function Inert;
        NoFramePointerElim "no-frame-pointer-elim": function Inert;
        NoInlineLineTables "no-inline-line-tables": function Inert;
        NoJumpTables "no-jump-tables": function Inert;
        NoOutline "nooutline": function Inert;
        /// Without `strictfp`, no float operation traps anyway.
        NoTrappingMath "no-trapping-math": function Inert;
        /// LLVM 11 replaced it by a keyword, and has not read it from text since.
        OldNullPointerIsValid "null-pointer-is-valid": function Inert;
        PreferVectorWidth "prefer-vector-width": function Inert;
        ProfileSampleAccurate "profile-sample-accurate": function Inert;
        StackProtectorBufferSize "stack-protector-buffer-size": function Inert;
        TuneCpu "tune-cpu": function Inert;
        UseSampleProfile "use-sample-profile": function Inert;
        WarnStackSize "warn-stack-size": function Inert;
    }

    // How a function is linked does not bear on what its body does.
    Linkage {
        Appending "appending": symbol Abi;
        AvailableExternally "available_externally": function Inert, symbol Abi;
        Common "common": symbol Abi;
        ExternWeak "extern_weak": function Inert, symbol Abi;
        External "external": function Inert, symbol Inert;
        Internal "internal": function Inert, symbol Abi;
        LinkOnce "linkonce": function Inert, symbol Abi;
        LinkOnceOdr "linkonce_odr": function Inert, symbol Abi;
        Private "private": function Inert, symbol Abi;
        Weak "weak": function Inert, symbol Abi;
        WeakOdr "weak_odr": function Inert, symbol Abi;

        DefaultVisibility "default": function Inert, symbol Inert;
        Hidden "hidden": function Inert, symbol Abi;
        Protected "protected": function Inert, symbol Abi;
        DllExport "dllexport": function Inert, symbol Abi;
        DllImport "dllimport": function Inert, symbol Abi;
        DsoLocal "dso_local": function Inert, symbol Promise;
        DsoPreemptable "dso_preemptable": function Inert, symbol Inert;
        ExternallyInitialized "externally_initialized": symbol Abi;
        ThreadLocal "thread_local": symbol Abi;
        /// Both promise that nothing depends on the address.
        UnnamedAddr "unnamed_addr": function Inert, symbol Checked;
        LocalUnnamedAddr "local_unnamed_addr": function Inert, symbol Checked;
    }

    Special {
        /// Any but `ccc`, which is the default and is left out.
        CallingConvention "cc": function Abi;
        Tail "tail": function Checked;
        MustTail "musttail": function Abi;
        NoTail "notail": function Inert;
        /// On a call whose type is variadic, with the number of fixed parameters.
        Variadic "...": function Abi;
        /// The `...` among the arguments of a `musttail` call.
        ForwardsArguments "forwarded arguments": function Unmodelled;

        Alias "alias": symbol Abi;
        IFunc "ifunc": symbol Abi;
        AbsoluteSymbol "absolute_symbol": symbol Abi;
        Comdat "comdat": function Inert, symbol Inert;
        Section "section": function Inert, symbol Abi;
        Partition "partition": function Inert, symbol Abi;
        Gc "gc": function Abi;
        /// Only instructions that handle exceptions use it, and their fingerprints hold it.
        Personality "personality": function Inert, symbol Inert;
        Prefix "prefix": function Abi;
        Prologue "prologue": function Unmodelled / Abi;
        /// The address space of a function.
        AddressSpace "addrspace": function Abi;
        /// Metadata on a function or a global that is not inert, with its fingerprint.
        Attached "metadata": function Abi, symbol Abi;
        /// Whatever has no other row.
        Unknown "unknown": function Unknown, parameter Unknown, result Unknown, symbol Unknown;
    }
}

impl Attr {
    /// The row that is spelled so in this syntax.
    pub fn find(syntax: Syntax, word: &str) -> Option<Attr> {
        static ROWS: LazyLock<FxHashMap<&str, Attr>> = LazyLock::new(|| {
            <Attr as strum::IntoEnumIterator>::iter().map(|kind| (kind.spelling(), kind)).collect()
        });
        let family = Attr::NoNamedBuiltin;
        let kind = if word.starts_with(family.spelling()) { family } else { *ROWS.get(word)? };
        (kind.syntax() == syntax).then_some(kind)
    }

    /// Whether a value that breaks this promise becomes poison, and nothing worse happens.
    pub fn only_makes_poison(self) -> bool {
        matches!(self, Attr::Align | Attr::NoFpClass | Attr::NonNull | Attr::Range)
    }

    /// Whether this promise can be checked on the value alone, whatever memory holds.
    pub fn is_about_bits(self) -> bool {
        self.only_makes_poison() || self == Attr::NoUndef
    }

    /// Whether this promise is about a value as it is passed, and not about what is done with it.
    pub fn is_about_value(self) -> bool {
        self.is_about_bits()
            || matches!(self, Attr::Dereferenceable | Attr::DereferenceableOrNull | Attr::Returned)
    }

    /// Absent where LLVM does not allow the attribute.
    pub fn role(self, place: Place) -> Option<Role> {
        let row = self.row();
        let (roles, is_on_call) = match place {
            Place::Function => (row.function, false),
            Place::Parameter => (row.parameter, false),
            Place::Result => (row.result, false),
            Place::Call => (row.function, true),
            Place::Argument => (row.parameter, true),
            Place::CallResult => (row.result, true),
            // To other functions, a function is a callee.
            Place::Symbol => (row.symbol.or(row.function), true),
        };
        Some(roles?[usize::from(is_on_call)])
    }
}
