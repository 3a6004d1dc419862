//! istiod as a source: what it knows of a proxy, asked through kubectl or read from saved files.

mod answers;
mod replica;
mod replicas;
pub(super) mod saved;
mod status;

pub use answers::{Answers, SavedAnswer, is_config};
pub use replicas::Istiods;
pub use status::{LastError, ProxyStatus, statuses};
