//! What `diagnose` and `trace` read, on documents that were saved from a real Envoy.

mod admin;
mod archives;
mod bad_input;
pub mod capture;
mod logs;
mod other_proxies;
mod partial;
mod saved;

pub use xdscope_test_support::report;
