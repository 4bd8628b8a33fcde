//! Runs many checks at once, and gives the results in input order.

use std::any::Any;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use web_time::Instant;

use super::{Host, Result};
use crate::ir::Diagnostic;
use crate::report::{Entry, Subject};
use crate::term::is_interrupted;
use crate::verify::{Outcome, Verdict};

/// Room for recursion up to the parsers' nesting limits. Only the pages in use cost memory.
const STACK_BYTES: usize = 128 << 20;

/// No more threads than this start on a list whose length is not known.
const MAX_THREADS: usize = 256;

/// Results by the position of their items. Only after an interrupt are any missing.
pub(super) type Decided = BTreeMap<usize, Entry>;

impl Host<'_> {
    /// The results of [`Host::check_batches`] for one list.
    pub(super) fn check_all<T: Sync>(
        self,
        items: &[T],
        subject: impl Fn(&T) -> Subject + Sync,
        check: impl Fn(&T, Subject) -> Entry + Sync,
    ) -> Vec<Entry> {
        let batch = std::iter::once(Vec::from_iter(items));
        let decided = self.check_batches(batch, |it| subject(it), |_, it, about| check(it, about));
        decided.into_values().collect()
    }

    /// Checks each item, given its position, and times it. A batch is made only when a thread needs
    /// work. A panic costs that item's result, which becomes `unknown`.
    pub(super) fn check_batches<T: Send>(
        self,
        batches: impl Iterator<Item = Vec<T>> + Send,
        subject: impl Fn(&T) -> Subject + Sync,
        check: impl Fn(usize, &T, Subject) -> Entry + Sync,
    ) -> Decided {
        let announced = batches.take_while(|_| !is_interrupted()).flat_map(|batch| {
            let subjects: Vec<Subject> = batch.iter().map(&subject).collect();
            self.listener.checks_ahead(&subjects);
            batch.into_iter().zip(subjects)
        });
        // The results, and how many of them the listener has had.
        let progress = Mutex::new((Decided::new(), 0));
        let items = announced.take_while(|_| !is_interrupted()).enumerate();
        for_each(items, self.jobs, |(position, (item, subject))| {
            let started = Instant::now();
            self.listener.check_begins(&subject.title());
            let checked =
                catch_unwind(AssertUnwindSafe(|| check(position, &item, subject.clone())));
            let entry = checked.unwrap_or_else(|panic| {
                let reason = Diagnostic::new(subject.span, internal_error(&*panic));
                Entry::new(subject, Outcome::because(Verdict::Unknown, reason))
            });
            self.listener.check_ends();
            // A check that was cut short says nothing of its item.
            if !is_interrupted() {
                let (decided, told) = &mut *progress.lock().expect("a listener does not panic");
                decided.insert(position, Entry { time: started.elapsed(), ..entry });
                while let Some(next) = decided.get(told) {
                    self.listener.decided(next);
                    *told += 1;
                }
            }
        });
        self.listener.checks_end();
        progress.into_inner().expect("a listener does not panic").0
    }
}

/// `work` of each item, on up to `jobs` threads, of which the caller's is one.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results = Mutex::new(Vec::with_capacity(items.len()));
    for_each(items.iter().enumerate(), jobs, |(index, item)| {
        let result = work(item);
        results.lock().expect("pushing does not panic").push((index, result));
    });
    let mut results = results.into_inner().expect("pushing does not panic");
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn for_each<T: Send>(
    items: impl Iterator<Item = T> + Send,
    jobs: Option<NonZeroUsize>,
    work: impl Fn(T) + Sync,
) {
    let jobs = jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    // Once its last batch is made, a list knows its length.
    let mut items = items.fuse().peekable();
    items.peek();
    let threads = jobs.min(items.size_hint().1.unwrap_or(MAX_THREADS));
    let items = Mutex::new(items);
    let next = || items.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|scope| {
        // Where the system grants fewer threads, the others share the work.
        for _ in 1..threads {
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).is_err() {
                break;
            }
        }
        worker();
    });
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
