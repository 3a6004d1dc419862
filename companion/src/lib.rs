//! The `xdscope` command. This library exists for the binary and the scenarios; it is not an API.

pub mod chart;
pub mod commands;
pub mod demo;
pub mod deploy;
