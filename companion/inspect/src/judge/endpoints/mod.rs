//! Whether a cluster has endpoints that can take traffic.

pub mod clusters;
pub mod host_health;
pub mod panic_mode;
