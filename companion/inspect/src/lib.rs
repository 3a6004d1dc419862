//! Reads a proxy, live or saved, and explains it. It needs no Envoy, module or ADS server.
//!
//! The flow is one way. `fetch` gets bytes, `formats` says what they mean, and `proxy` joins that
//! into one model. `judge` gives each resource a state, which the commands only put into words.
//!
//! It is part of the `xdscope` command, and is not an API.

#[macro_use]
mod patterns;

pub mod diagnose;
pub mod diff;
pub mod fetch;
pub mod formats;
pub mod judge;
pub mod proxy;
pub mod redact;
pub mod snapshot;
pub mod trace;
pub mod wording;
