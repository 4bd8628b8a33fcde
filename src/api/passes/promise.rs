//! What passes promise. Not every pass makes each function refine what it was.

use crate::syntax::lit::Run;

/// Passes whose output refines their input function by function, and the words that nest passes.
const LOCAL: &str = "\
    adce aggressive-instcombine alignment-from-assumptions assume-builder assume-simplify bdce \
    break-crit-edges callsite-splitting canon-freeze cgscc chr codegenprepare consthoist \
    constraint-elimination constprop correlated-propagation dce devirt dfa-jump-threading \
    div-rem-pairs drop-unnecessary-assumes dse early-cse early-cse-memssa expand-memcmp \
    expand-reductions expandmemcmp fix-irreducible flatten-cfg flattencfg float2int function gvn \
    gvn-hoist gvn-sink indvars infer-address-spaces infer-alignment inject-tli-mappings instcombine \
    instnamer instsimplify invalidate irce jump-threading lcssa libcalls-shrinkwrap licm lnicm \
    load-store-vectorizer loop loop-bound-split loop-deletion loop-distribute loop-flatten \
    loop-fusion loop-idiom loop-idiom-vectorize loop-instsimplify loop-interchange loop-load-elim \
    loop-mssa loop-reduce loop-reroll loop-rotate loop-simplify loop-simplifycfg loop-sink \
    loop-term-fold loop-unroll loop-unroll-and-jam loop-unroll-full loop-unswitch loop-vectorize \
    loop-versioning loop-versioning-licm lower-constant-intrinsics lower-expect \
    lower-matrix-intrinsics lower-switch lowerswitch mem2reg memcpyopt mergeicmps mergereturn \
    mldst-motion module nary-reassociate newgvn partially-inline-libcalls print reassociate reg2mem \
    repeat require scalarize-masked-mem-intrin scalarizer sccp select-optimize \
    separate-const-offset-from-gep simple-loop-unswitch simplify-cfg simplifycfg sink \
    slp-vectorizer slsr speculative-execution sroa structurizecfg tailcallelim typepromotion \
    unify-loop-exits unreachableblockelim vector-combine verify";

/// Passes that change a function by what they know of its callers, its callees and the globals.
const INTERPROCEDURAL: &str = "\
    O1 O2 O3 Os Oz always-inline argpromotion attributor attributor-cgscc attributor-light \
    attributor-light-cgscc called-value-propagation constmerge deadargelim default \
    elim-avail-extern fatlto-pre-link function-attrs function-specialization functionattrs \
    globaldce globalopt globalsplit hotcoldsplit inferattrs inline inliner-wrapper ipconstprop \
    ipsccp iroutliner loop-extract lto lto-pre-link mergefunc module-inline partial-inliner \
    prune-eh rpo-function-attrs scc-oz-module-inliner thinlto thinlto-pre-link";

/// Passes that change what a function does on purpose, and options that state facts of the input.
const REWRITING: &str = "\
    alloc-token asan atomic-expand bounds-checking cfguard coro-cleanup coro-early coro-elide \
    coro-split cross-dso-cfi dfsan ee-instrument enable-no-infs-fp-math enable-no-nans-fp-math \
    enable-no-signed-zeros-fp-math enable-unsafe-fp-math expand-variadics forceattrs guard-widening \
    hardware-loops hwasan insert-gcov-profiling instrprof internalize kcfi loop-predication \
    lower-allow-check lower-atomic lower-guard-intrinsic lower-invoke lower-widenable-condition \
    loweratomic lowerinvoke lowertypetests memprof metarenamer msan nsan objc-arc \
    objc-arc-contract openmp-opt openmp-opt-cgscc pgo-instr-gen place-safepoints poison-checking \
    pseudo-probe rewrite-statepoints-for-gc rtsan safe-stack sancov sancov-module stack-protector \
    tsan tysan wholeprogramdevirt";

/// Such passes as a dump names them, where that is not as above; and those of the code generator.
const REWRITING_IN_DUMPS: &str = "\
    AddressSanitizer DataFlowSanitizer EntryExitInstrumenter ForceFunctionAttrs GCOVProfiler \
    HWAddressSanitizer InstrProfiling InstrProfilingLowering MemProfiler MemorySanitizer \
    ModuleAddressSanitizer NumericalStabilitySanitizer ObjCARCOpt PGOInstrumentationGen \
    RealtimeSanitizer SampleProfileProbe SanitizerCoverage ThreadSanitizer TypeSanitizer \
    dwarf-eh-prepare expand-ir-insts gc-lowering post-inline-ee-instrument \
    pre-isel-intrinsic-lowering shadow-stack-gc-lowering win-eh-prepare";

/// What a counterexample says of a run, from the most to the least. Each names a pass.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    Refines,
    /// No list has this pass, which is in backquotes.
    Unknown(String),
    Interprocedural(String),
    Rewrites(String),
}

impl Promise {
    /// That of the pass that promises least.
    pub fn of(run: &Run) -> Promise {
        let mut promises = Vec::new();
        for (option, value) in &run.options {
            if option == "passes" || option == "p" {
                let promise =
                    |name: String| listed(&name).unwrap_or(Promise::Unknown(format!("`{name}`")));
                promises.extend(pass_names(value).into_iter().map(promise));
            } else if value != "false" && value != "0" {
                // For the old pass manager, each pass is an option.
                promises.extend(listed(option));
            }
        }
        let unnamed = || match run.options.iter().all(|(option, _)| option == "S") {
            true => Promise::Refines,
            false => Promise::Unknown("the RUN line".into()),
        };
        promises.into_iter().max().unwrap_or_else(unnamed)
    }
}

/// A name without what tells `LowerAtomicPass` from `lower-atomic`.
pub(super) fn folded(name: &str) -> String {
    name.strip_suffix("Pass").unwrap_or(name).replace('-', "").to_lowercase()
}

/// Whether a pass, as a dump names it, changes what functions do on purpose.
pub(super) fn changes_on_purpose(pass: &str) -> bool {
    let pass = folded(pass);
    REWRITING.split(' ').chain(REWRITING_IN_DUMPS.split(' ')).any(|name| folded(name) == pass)
}

/// Whether a pass that sees more than one function may change one by what its callers do.
pub(super) fn may_rely_on_callers(pass: &str) -> bool {
    !["inliner", "alwaysinliner", "moduleinliner"].contains(&&*folded(pass))
}

fn listed(name: &str) -> Option<Promise> {
    let is_in = |list: &str| list.split(' ').any(|it| it == name);
    (is_in(LOCAL).then_some(Promise::Refines))
        .or_else(|| is_in(INTERPROCEDURAL).then(|| Promise::Interprocedural(name.into())))
        .or_else(|| is_in(REWRITING).then(|| Promise::Rewrites(name.into())))
}

/// The names in a pipeline such as `function(sroa<modify-cfg>,gvn)`, without their parameters.
fn pass_names(pipeline: &str) -> Vec<String> {
    let parts = pipeline.split([',', '(', ')']).filter_map(|part| part.split('<').next());
    parts.map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}
