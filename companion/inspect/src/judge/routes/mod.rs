//! Judgements of routes that `diagnose` and `trace` share.

pub mod owner;
pub mod shadow;
pub mod stand_in;
pub mod tables;
pub mod wildcard_tcp;
