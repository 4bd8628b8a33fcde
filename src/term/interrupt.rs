//! A switch for the whole process that makes every deadline pass at once.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static SWITCH: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

thread_local! {
    static IS_SHIELDED: Cell<bool> = const { Cell::new(false) };
}

/// For a signal handler to set. Nothing clears it, and the library never sets it.
pub fn interrupt_switch() -> Arc<AtomicBool> {
    SWITCH.clone()
}

pub fn is_interrupted() -> bool {
    SWITCH.load(Ordering::SeqCst) && !IS_SHIELDED.get()
}

/// Does `work` as if the switch were off.
pub fn uninterrupted<R>(work: impl FnOnce() -> R) -> R {
    let before = IS_SHIELDED.replace(true);
    let result = work();
    IS_SHIELDED.set(before);
    result
}
