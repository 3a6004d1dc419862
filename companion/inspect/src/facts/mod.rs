//! What several checks need to know about a proxy, worked out once from the evidence.

pub mod channels;
mod expiries;
mod proxy;
mod reading;
pub mod streams;
pub mod warming;
pub mod watcher;

pub use proxy::Facts;
