//! What the scenarios and benchmarks share, on top of `xdscope_sandbox`.

pub mod alerts;
pub mod caller;
pub mod certificates;
#[cfg(target_os = "linux")]
pub mod drill;
pub mod expect;
pub mod faults;
pub mod fixture_crates;
pub mod fuzzing;
pub mod install;
pub mod made_up;
#[cfg(target_os = "linux")]
pub mod mesh;
mod names;
pub mod plain;
pub mod released;
pub mod scale;
pub mod usage;

pub use xdscope_test_support::command;
