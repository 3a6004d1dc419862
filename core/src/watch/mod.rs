//! The watch flow: admin bytes, to a snapshot, to findings, to metric writes.
//!
//! [`Watcher::step`] says what to do next and the host reports back, one request at a time.

mod answers;
mod channels;
mod contents;
mod documents;
pub mod failing;
mod findings;
mod fingerprints;
pub mod health;
mod inventory;
pub mod memory;
mod name_range;
mod publish;
mod pushes;
mod reader;
pub mod rejections;
mod report;
mod request;
mod scale;
mod schedule;
pub mod sds;
mod selection;
mod slices;
mod slicing;
pub mod source;
mod status;
mod watcher;
pub mod xds;

pub use answers::Answer;
pub use publish::Publication;
pub use status::Identity;
pub use watcher::{Step, Watcher};
