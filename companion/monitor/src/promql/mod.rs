//! The pieces from which the dashboard and the commands build their queries.

pub mod istiod_rejections;
mod proxy;
mod replicas;
mod selection;
mod syntax;

pub use proxy::{ProxyLabels, WORKLOAD_OF_POD, workload_of};
pub use replicas::{REPLICA_NAME, replica_set_of};
pub use selection::{PACKED, Selection, exported, unpack, unpack_into};
pub use syntax::{Seconds, equals, extract, is_label_name, with_label};
