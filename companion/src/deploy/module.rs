//! The module that this binary carries.

use sha2::{Digest as _, Sha256};

pub static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/xdscope.wasm"));

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
