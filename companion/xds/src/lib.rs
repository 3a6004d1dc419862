//! An xDS server: ADS, ECDS and SDS, delta and state-of-the-world.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod address;
/// The discovery services and their messages, generated from Envoy's descriptors.
#[allow(clippy::all)]
pub mod api {
    include!(concat!(env!("OUT_DIR"), "/api.rs"));
}
pub mod config;
pub mod resources;
pub mod server;
mod services;
mod session;
pub mod transcode;
