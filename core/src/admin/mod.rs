//! Parsers for Envoy's admin documents. None builds a JSON tree.

mod bootstrap;
pub mod certs;
mod cluster;
mod common;
mod digest;
pub mod dump;
mod error;
pub mod hosts;
mod listener;
mod route;
mod secret;
mod shape;

pub use digest::WithDigests;
pub use error::Error;
pub use listener::without_key_material;
pub use shape::Input;
