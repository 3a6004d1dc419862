//! The `xdscope` command. This library exists for the binary and the scenarios; it is not an API.

pub mod commands;

pub mod demo;
pub mod deploy;
pub mod diagnose;
pub mod output;
pub mod prometheus;
pub mod sandbox;
pub mod settings;
pub mod signals;
pub mod source;
pub mod text;
pub mod trace;
pub mod xds;
pub mod yaml;
