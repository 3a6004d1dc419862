//! An xDS server: ADS, ECDS and SDS, delta and state-of-the-world.

pub mod address;
pub mod resources;
pub mod server;
mod services;
mod session;
pub mod transcode;
