//! What changed just before a failure, the likeliest cause first.

mod aspects;
mod dating;
mod difference;
mod edits;
mod labels;
mod lost;
mod onset;
mod path;
mod ranking;
mod signs;

pub use aspects::Aspect;
pub use edits::Action;
pub use onset::Onset;
pub use path::Path;
pub use ranking::{Change, LOOKS_BACK_SECONDS, rank};
