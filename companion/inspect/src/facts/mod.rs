//! What several checks need to know about a proxy, worked out once from the evidence.

pub mod channels;
pub mod clusters;
mod expiries;
pub mod obstacle;
mod proxy;
mod reading;
pub mod routes;
pub mod secrets;
pub mod streams;
pub mod traffic;
pub mod warming;
pub mod watcher;
pub mod xds_log;

pub use proxy::Facts;
