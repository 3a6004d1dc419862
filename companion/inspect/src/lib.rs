//! Reads a proxy, live or saved, and explains it. It needs no Envoy, module or ADS server.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod alerts;
pub mod certificates;
pub mod checks;
pub mod diagnose;
pub mod diff;
pub mod facts;
pub mod hidden;
mod hints;
mod hosts;
pub mod index;
pub mod json;
pub mod listing;
pub mod matchers;
pub mod panic;
pub mod parallel;
pub mod rejections;
pub mod restart;
pub mod routes;
pub mod snapshot;
pub mod source;
pub mod style;
pub mod time;
pub mod trace;
pub mod verdict;
pub mod wildcard;
