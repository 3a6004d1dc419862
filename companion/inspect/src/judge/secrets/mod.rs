//! Whether each secret can be used. No field that can hold a private key is ever looked at.

pub mod expiries;
pub mod listed;
mod names;
mod trust;

pub use names::{covers, names, names_in_chain};
pub use trust::{Trust, spiffe_id, trust};
