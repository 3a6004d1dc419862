//! The pieces from which the rules and the dashboard build their queries.

mod proxy;
mod replicas;
mod selection;
mod syntax;

pub use proxy::{ProxyLabels, SERVICE, WORKLOAD, with_service};
pub use replicas::{REPLICA_NAME, replica_set_of};
pub use selection::{PACKED, Selection, exported, holders, unpack, unpack_into};
pub use syntax::{Seconds, equals, extract, is_label_name, with_label};
