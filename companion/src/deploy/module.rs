//! The modules that this binary carries.

use sha2::{Digest as _, Sha256};

/// The whole module, which can take any role. It is the one file that users publish or mount.
pub static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/xdscope_filter.wasm"));

/// What the whole module reports as `module` in `xdscope_install_info`.
pub const ID: &str = env!("XDSCOPE_MODULE_ID");

/// The module without the watcher, for traffic filters that are given their code inline. Envoy keeps
/// a copy of inline code for every filter chain. For the same reason it never replaces a file or a
/// download, of which Envoy keeps no copies.
pub static TRAFFIC_ONLY: &[u8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/xdscope_traffic_only.wasm"));

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
