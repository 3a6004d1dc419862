//! The modules that this binary carries.

use sha2::{Digest as _, Sha256};

/// The whole module, which can take any role. It is the one file that users publish or mount.
pub static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/xdscope_filter.wasm"));

/// What the whole module reports as `module` in `xdscope_install_info`.
pub const ID: &str = env!("XDSCOPE_MODULE_ID");

/// The recorder alone, which the traffic filters are given inline. Envoy keeps a copy of inline code
/// for every filter chain, and reads a file again for each, so only this much is cheap either way.
pub static RECORDER: &[u8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/xdscope_recorder_module.wasm"));

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
