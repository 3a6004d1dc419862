//! What a secret's certificates say beyond their dates, which core reads: whom they name, and
//! who signed them. No field that can hold a private key is ever looked at.

mod names;
mod secret;
mod trust;

pub use names::{covers, names, names_in_chain};
pub use trust::{Trust, spiffe_id, trust};
