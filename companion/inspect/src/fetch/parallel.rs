//! Slow work on many pods, a few at a time.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

/// Enough to hide each pod's waits, and few enough to be kind to the API server.
pub const AT_ONCE: usize = 8;

/// Returns the results in the order of the items. While there are several, a bar that opens with
/// `doing` is drawn on stderr, if that is a terminal.
pub fn map<T: Send, R: Send>(
    items: Vec<T>,
    doing: &'static str,
    at_once: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let count = items.len();
    if count < 2 {
        return items.into_iter().map(work).collect();
    }
    let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(count as u64).with_style(style.expect("a valid template"));
    bar.set_prefix(doing);
    let queue = Mutex::new(items.into_iter().enumerate());
    let take = || queue.lock().expect("taking an item cannot panic").next();
    let worker = || {
        let done = std::iter::from_fn(take).map(|(position, item)| (position, work(item)));
        done.inspect(|_| bar.inc(1)).collect::<Vec<_>>()
    };
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..at_once.clamp(1, count)).map(|_| scope.spawn(worker)).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|done| done.unwrap_or_else(|p| std::panic::resume_unwind(p))).collect()
    });
    bar.finish_and_clear();
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
