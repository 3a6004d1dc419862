//! Gives the module the id that it reports in `xdscope_install_info`.

use anyhow::{Result, bail};
use sha2::{Digest as _, Sha256};

/// What filter/src/module_id.rs holds until it is stamped.
const PLACEHOLDER: &[u8] = b"unstamped-id";

/// Returns the id. A file cannot hold its own hash, so this is the hash from before the stamp.
pub fn with_its_id(module: &mut [u8]) -> Result<String> {
    let digest = Sha256::digest(&module);
    let id: String = digest[..PLACEHOLDER.len() / 2].iter().map(|b| format!("{b:02x}")).collect();
    let places: Vec<usize> =
        (0..module.len()).filter(|at| module[*at..].starts_with(PLACEHOLDER)).collect();
    let [at] = places[..] else {
        bail!("the module has {} places for its id, and must have one", places.len());
    };
    module[at..at + id.len()].copy_from_slice(id.as_bytes());
    Ok(id)
}
