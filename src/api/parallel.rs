//! Runs many checks at once, and gives the results in input order.

use std::any::Any;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use super::{Host, Result};
use crate::ir::Diagnostic;
use crate::report::{Entry, Subject};
use crate::verify::{Outcome, Verdict};

/// Room for recursion up to the parsers' nesting limits. Only the pages in use cost memory.
const STACK_BYTES: usize = 128 << 20;

impl Host<'_> {
    /// Checks each item and times it. A panic costs that item's result, which becomes `unknown`.
    pub(super) fn check_all<T: Sync>(
        self,
        items: &[T],
        subject: impl Fn(&T) -> Subject + Sync,
        check: impl Fn(&T, Subject) -> Entry + Sync,
    ) -> Vec<Entry> {
        self.listener.checks_begin(items.len());
        let entries = map(items, self.jobs, |item| {
            let (subject, started) = (subject(item), Instant::now());
            self.listener.check_begins(&subject.name);
            let checked = catch_unwind(AssertUnwindSafe(|| check(item, subject.clone())));
            let entry = checked.unwrap_or_else(|panic| {
                let reason = Diagnostic::new(subject.span, internal_error(&*panic));
                Entry::new(subject, Outcome::because(Verdict::Unknown, reason))
            });
            self.listener.check_ends();
            Entry { time: started.elapsed(), ..entry }
        });
        self.listener.checks_end();
        entries
    }
}

/// `work` of each item, on up to `jobs` threads, of which the caller's is one.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let jobs = jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(items.len()));
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(item);
            results.lock().expect("pushing does not panic").push((index, result));
        }
    };
    thread::scope(|scope| {
        // Where the system grants fewer threads, the others share the work.
        for _ in 1..jobs.min(items.len()) {
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).is_err() {
                break;
            }
        }
        worker();
    });
    let mut results = results.into_inner().expect("pushing does not panic");
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Does `work` where deep recursion has room.
pub fn on_large_stack<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        thread.join().map_err(|panic| internal_error(&*panic))?
    })
}

fn internal_error(panic: &(dyn Any + Send)) -> String {
    let literal = panic.downcast_ref::<&str>().copied();
    let message = literal.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    format!("internal error, please report it: {}", message.unwrap_or("a panic"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::files::SourceFile;
    use crate::ir::Span;

    #[test]
    fn a_panic_costs_one_result_and_the_order_holds() {
        let file = Arc::new(SourceFile::new("a", ""));
        let entries = Host { jobs: NonZeroUsize::new(3), ..Host::QUIET }.check_all(
            &[0, 1, 2, 3],
            |item| Subject::new(item.to_string(), &file, Span::default()),
            |&item, subject| {
                assert!(item != 1, "broken");
                Entry::new(subject, Outcome::new(Verdict::Proved))
            },
        );
        let lines = entries.iter().map(|e| format!("{} {}", e.subject.name, e.outcome.verdict));
        assert_eq!(lines.collect::<Vec<_>>(), ["0 proved", "1 unknown", "2 proved", "3 proved"]);
        assert_eq!(entries[1].remark(), "internal error, please report it: broken");
    }
}
