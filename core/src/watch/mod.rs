//! The watch flow: admin bytes, to a snapshot, to findings, to metric writes.
//!
//! [`Watcher::step`] says what to do next and the host reports back, one request at a time. Each
//! part below uses only those before it.

/// Admin's documents, the slices in which they are held, and how current each is.
pub mod documents {
    pub(super) mod held;
    pub(super) mod name_range;
    pub(super) mod pushes;
    pub(super) mod resources;
    pub(super) mod slices;
    pub mod source;
}

/// What to ask admin for and when, and what follows from its answers.
pub mod reading {
    pub(super) mod answers;
    pub mod failing;
    pub(super) mod request;
    pub(super) mod schedule;
    pub(super) mod turns;
}

/// What one reading cannot show, and is therefore followed from poll to poll.
pub mod tracking {
    pub(super) mod channels;
    pub mod edits;
    pub mod entrances;
    pub mod health;
    pub mod memory;
    pub mod rejections;
    pub mod sds;
    pub mod xds;
}

/// The series that a poll writes.
mod publishing {
    mod findings;
    mod fingerprints;
    mod inventory;
    pub mod publisher;
    mod report;
    mod selection;
    pub mod status;
}

mod watcher;

pub use publishing::publisher::Publication;
pub use publishing::status::Identity;
pub use reading::answers::Answer;
pub use watcher::{Step, Watcher};
