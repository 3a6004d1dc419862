//! An xDS server for ADS, ECDS and SDS, and a client that asks for a proxy's first config.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod address;
/// The discovery services' messages and clients, generated from Envoy's descriptors.
#[allow(clippy::all)]
pub mod api {
    include!(concat!(env!("OUT_DIR"), "/api.rs"));
}
pub mod client;
pub mod config;
mod connection;
mod inbox;
pub mod limits;
mod listener;
mod memory;
mod outbox;
pub mod printing;
mod refusal;
pub mod resources;
pub mod server;
mod services;
mod session;
mod shared;
mod stream;
pub mod transcode;
/// The words of Envoy's API. Each list is one string, with spaces between its words.
pub mod vocabulary {
    include!(concat!(env!("OUT_DIR"), "/vocabulary.rs"));
}
mod wire;
