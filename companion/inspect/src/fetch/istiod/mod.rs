//! istiod as a source: what it knows of a proxy, asked through kubectl or read from saved files.

mod answers;
mod intake;
mod new_pod;
mod replica;
mod replicas;
pub(super) mod saved;
mod status;

pub use answers::{Answers, SavedAnswer, is_config};
pub use intake::{Debouncing, ObjectName};
pub use new_pod::{Extras, as_dump};
pub use replica::Replica;
pub use replicas::{Istiods, Roll};
pub use status::{LastError, ProxyStatus, PushVersion, Pushes, statuses};
