//! xdscope's logic: bytes and a timestamp in, values out. No I/O, no clock, no SDK.
#![forbid(unsafe_code)]

pub mod admin;
pub mod certificate;
pub mod checks;
pub mod claims;
pub mod collections;
pub mod coverage;
pub mod hash;
pub mod istio;
pub mod label_values;
pub mod lease;
pub mod metrics;
pub mod plugin;
pub mod settings;
pub mod shared_keys;
pub mod snapshot;
pub mod stats;
pub mod time;
pub mod token;
pub mod traffic;
pub mod watch;
pub mod wire;
