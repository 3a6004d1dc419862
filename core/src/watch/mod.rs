//! The watch flow: admin bytes, to a snapshot, to findings, to metric writes.
//!
//! [`Watcher::step`] says what to do next and the host reports back, one request at a time.

mod channels;
mod documents;
mod findings;
pub mod health;
mod inventory;
pub mod memory;
mod publish;
mod pushes;
pub mod rejections;
mod report;
mod schedule;
pub mod sds;
pub mod source;
mod status;
mod watcher;
pub mod xds;

pub use publish::Publication;
pub use watcher::{Answer, Step, Watcher};
