//! The `xdscope` command. This library exists for the binary and the scenarios; it is not an API.

pub mod commands;

pub mod output;
pub mod text;
pub mod yaml;
