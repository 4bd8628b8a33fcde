//! The questions that the Language Reference leaves open.
//!
//! A pair is run under every answer to the questions that its runs meet. A difference is certain
//! only if all answers give one, and is absent only if none does.

use std::cell::Cell;

#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    /// Loading a pointer's bytes as an integer, or the reverse, gives poison and not the bits.
    PunningIsPoison,
    /// A pointer loaded from an integer's bytes may access the block at its address.
    IntegersCarryProvenance,
    /// A pointer that may access nothing still has a provenance that the target must keep.
    UselessProvenanceCounts,
    /// `captures` and `returned` do not say what breaking them does. If it is not undefined
    /// behaviour, the result of a broken `returned` is poison, and a target may not break
    /// `captures` where its source keeps it.
    BrokenPromiseIsUndefined,
    /// Looking at an address captures it, even if nothing is shown to depend on what was seen.
    LookingCaptures,
    /// `ptrtoint` "always captures" the provenance, even if nobody can rebuild the pointer.
    CastingCaptures,
    /// Leaving a pointer behind captures its provenance, even if nobody uses it.
    LeavingCaptures,
    /// `returned` wants a result that is based on the argument, and exactly as defined. If not, the
    /// caller gets the less defined of the two, since it may use either.
    ReturnedIsExact,
    /// `memory(none)` says that no read is "observed": one is undefined, and not just poison.
    ForbiddenReadIsUndefined,
    /// A constant may be read through a `writeonly` parameter, as it may under `memory(write)`.
    WriteOnlySparesConstants,
    /// `malloc` and `free` read and write inaccessible memory, `free` reads its block, and a new
    /// block is not private to the function that allocates it.
    AllocatorHasEffects,
    /// The source may choose that `malloc` fails although the target's succeeds.
    SourceMayExhaustHeap,
    /// Where the target's `malloc` fails, so does the source's: the world decides that.
    HeapExhaustionIsGiven,
    /// A block that the source frees may not stay alive, nor one that it leaves behind be larger.
    WasteIsObservable,
    /// `dereferenceable` holds until the function returns, and not only on entry.
    DereferenceableLasts,
    /// A stack slot outside its lifetime is `dereferenceable`, and so is a pointer that `captures`
    /// has expired, since loading them does not trap.
    NotTrappingIsDereferenceable,
    /// `dereferenceable_or_null` implies `noundef`, as `dereferenceable` is said to.
    OrNullImpliesNoundef,
    /// A `nofree` parameter's block may not be freed through another pointer either.
    NofreeCoversAliases,
    /// A function that may only write inaccessible memory can read all of it after one write.
    OneInaccessiblePlace,
    /// `malloc` promises no alignment.
    MallocAlignsNothing,
    /// It promises the alignment of whatever fits in the block, as in C23, and no more.
    MallocAlignsWhatFits,
    /// `llvm.sideeffect` breaks a `memory(...)` that excludes inaccessible memory.
    SideEffectAccesses,
    /// A stack slot outside its lifetime may share its address with a block that is no slot.
    DeadSlotIsAnywhere,
    /// Two slots may share an address in a run that ends before it shows whether their lifetimes
    /// overlap.
    UnfinishedRunsShareSlots,
    /// The `byval` copy "belongs to the caller", so `memory(...)` covers the accesses to it.
    ByvalIsArgumentMemory,
    /// The address of the function's own `byval` copy is an input, and not the source's choice.
    ByvalAddressIsGiven,
    /// The undef that `initializes` writes on return is an access like any other.
    InitializesAccesses,
    /// That undef replaces poison, although it then is wrong to drop the attribute.
    InitializesCuresPoison,
    /// `__errno_location` is a function like any other, of which only the attributes are known.
    ErrnoLocationIsUnknown,
    /// `dead_on_return` kills all of the block, and not only what was written through the pointer.
    WholeBlockDies,
    /// A call that may write the caller's memory is an event even if its effects can be had
    /// without it, and may act differently each time.
    WritersAreEvents,
    /// A callee may depend on the size of a block that it does not access, by way of `inbounds`.
    CalleesProbeBounds,
    /// A callee may `freeze` what it reads, so that equal calls need not give equal answers.
    CalleesFreeze,
    /// Only a `load` of a dead stack slot gives poison: a `memcpy` or `byval` copy is undefined.
    CopyingDeadSlotIsUndefined,
    /// Somebody sees the memory of a run that never ends.
    MemoryOutlivesHang,
    /// A changed constant, or an alignment that the definition lacks, makes the module wrong
    /// whatever the function does with it.
    ModuleIsJudgedWhole,
}

/// An answer to each doubt, as one bit, with a record of those that were asked for.
#[derive(Debug, Default)]
pub struct Reading {
    answers: u64,
    asked: Cell<u64>,
}

impl Reading {
    pub fn holds(&self, doubt: Doubt) -> bool {
        let bit = 1 << doubt as u32;
        self.asked.set(self.asked.get() | bit);
        self.answers & bit != 0
    }

    /// Tries each reading that can be told from the others, until `visit` returns false.
    pub fn for_each(mut visit: impl FnMut(&Reading) -> bool) {
        let mut waiting = vec![(0u64, 0u64)];
        while let Some((answers, mut settled)) = waiting.pop() {
            let reading = Reading { answers, asked: Cell::new(0) };
            if !visit(&reading) {
                return;
            }
            for bit in (0..u64::BITS).map(|index| 1 << index) {
                if reading.asked.get() & !settled & bit != 0 {
                    settled |= bit;
                    waiting.push((answers | bit, settled));
                }
            }
        }
    }
}
