//! The words that LLVM 15 to 22 use for attributes and calling conventions.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const ATTRIBUTES: &str = "\
    align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin \
    byref byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete \
    dead_on_return dead_on_unwind denormal_fpenv dereferenceable dereferenceable_or_null \
    disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot hybrid_patchable \
    immarg inaccessiblemem_or_argmemonly inaccessiblememonly inalloca initializes inlinehint \
    inreg jumptable memory minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocapture nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofpclass \
    nofree noimplicitfloat noinline nomerge nonlazybind nonnull noprofile norecurse noredzone \
    noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid \
    optdebug optforfuzzing optnone optsize preallocated presplitcoroutine range readnone \
    readonly returned returns_twice safestack shadowcallstack signext skipprofile speculatable \
    speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync swifterror \
    swiftself uwtable vscale_range willreturn writable writeonly zeroext";

pub fn is_attribute(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| ATTRIBUTES.split(' ').collect());
    WORDS.contains(word) || word.starts_with("sanitize_")
}

pub fn is_calling_convention(word: &str) -> bool {
    const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "ptx_", "spir_", "riscv_", "cheriot_"];
    let numbered = word.strip_prefix("cc").is_some_and(|rest| rest.parse::<u32>().is_ok());
    let lowercase = word.starts_with(|c: char| c.is_ascii_lowercase());
    lowercase && word.ends_with("cc")
        || numbered
        || FAMILIES.iter().any(|family| word.starts_with(family))
}
