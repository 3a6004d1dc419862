//! What every command shares with its user: the flags for a scope and for settings, files as
//! people save them, HTTP, output and signals.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod http;
pub mod names;
pub mod output;
pub mod scope;
pub mod settings;
pub mod signals;
pub mod text;
pub mod yaml;
