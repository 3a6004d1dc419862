//! The one policy on secrets: text from a proxy is kept only where it is known to be safe.
//!
//! The commands judge the config as it is, and the policy applies to what leaves them. A snapshot
//! has a keyed hash in place of all other text, and a report has a mark.

mod data;
mod document;
pub mod exchange;
mod fields;
pub mod hidden;
mod key;
mod lines;
mod message;
mod parts;
mod place;
mod vocabulary;

use std::sync::atomic::{AtomicBool, Ordering};

pub use document::Redactor;
pub use key::Key;
pub use lines::is_listing;
pub use place::{Place, REDACTED};

/// What a report has in place of hidden text.
pub const MARK: &str = "(hidden)";

/// Errors are cut down as they are read, far from any options, so the choice is the process's.
static SHOWS_VALUES: AtomicBool = AtomicBool::new(false);

/// The flag of each command that reports. `snapshot` must not have it.
#[derive(Clone, Copy, clap::Args)]
pub struct ShowValues {
    /// Show the values that may be secret, such as headers, queries and what errors quote
    #[arg(long)]
    show_values: bool,
}

impl ShowValues {
    /// Call this before any source is read.
    pub fn apply(self) {
        SHOWS_VALUES.store(self.show_values, Ordering::Relaxed);
    }
}

pub fn shows_values() -> bool {
    SHOWS_VALUES.load(Ordering::Relaxed)
}

/// An error of Envoy's, the agent's or istiod's, less the values in it. `resource` is the name
/// that it is known to be about, or empty.
pub fn error(text: &str, resource: &str) -> String {
    if shows_values() { text.to_owned() } else { message::without_values(text, resource) }
}

/// A key that a user chose, such as a header's name.
pub fn name(text: &str) -> String {
    if shows_values() { text.to_owned() } else { parts::name(text, &mut |_| MARK.to_owned()) }
}

/// One of xdscope's own errors, which may repeat a URL that kubectl was given.
pub fn own_error(text: &str) -> String {
    let words = text.split(' ').map(|word| parts::name(word, &mut |_| MARK.to_owned()));
    words.collect::<Vec<_>>().join(" ")
}
