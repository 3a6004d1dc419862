//! Parsers for Envoy's admin documents. None builds a JSON tree.

mod bootstrap;
pub mod certs;
mod cluster;
mod common;
pub mod dump;
pub mod hosts;
mod listener;
mod route;
mod secret;
mod shape;
pub mod stats;

pub use listener::without_key_material;
pub use shape::Input;

/// Why a document could not be read.
#[derive(Debug)]
pub enum Error {
    Json(serde_json::Error),
    /// Well-formed, but not the document that was expected.
    NotA(&'static str),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Json(error) => error.fmt(f),
            Self::NotA(document) => write!(f, "it is not {document}"),
        }
    }
}

impl std::error::Error for Error {}
