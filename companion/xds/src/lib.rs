//! An xDS server: ADS, ECDS and SDS, delta and state-of-the-world.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod address;
pub mod config;
pub mod resources;
pub mod server;
mod services;
mod session;
pub mod transcode;
