//! Ctrl-C and `kill`: the first stops the checks and lets the report out, and a second Ctrl-C
//! ends all. A second `kill` does not, since `timeout` sends two.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::term::interrupt_switch;

/// The signal that came, or 0.
static CAUGHT: OnceLock<Arc<AtomicUsize>> = OnceLock::new();

/// Until this is called there is nothing to lose, and a signal ends the program as usual.
pub fn catch() {
    CAUGHT.get_or_init(|| {
        let caught = Arc::<AtomicUsize>::default();
        for signal in [SIGINT, SIGTERM].into_iter().filter(|&it| !is_ignored(it)) {
            // They run in this order. Where the system refuses them, the signal acts as usual.
            if signal == SIGINT {
                _ = flag::register_conditional_default(signal, interrupt_switch());
            }
            _ = flag::register_usize(signal, caught.clone(), signal as usize);
            _ = flag::register(signal, interrupt_switch());
        }
        caught
    });
}

/// A shell makes its background jobs ignore Ctrl-C.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the program by the signal that was caught, if any. Only so does a shell stop its script.
pub fn pass_on() {
    let caught = CAUGHT.get().map(|caught| caught.load(Ordering::SeqCst));
    if let Some(signal @ 1..) = caught {
        _ = low_level::emulate_default_handler(signal as i32);
    }
}
