//! What fails: by Prometheus's figures, and by the proxies' own logs and counters.

mod counters;
mod failures;
mod flows;
mod replay;
mod scope;
mod timing;

pub use counters::answering_hosts;
pub use failures::{Failure, ROUTING, Standing, is_waypoint, name_of, watches_traffic};
pub use flows::{Flow, Flows};
pub use replay::{Link, Replay};
pub use scope::Scope;
pub use timing::LastSuccess;
