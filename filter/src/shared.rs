//! The values that all of a proxy's VMs share.

use serde::Serialize;
use serde::de::DeserializeOwned;
pub use xdscope_core::shared_keys::*;

use crate::host;

/// Each retry means that another VM got through, so this covers that many threads.
const MAX_ATTEMPTS: usize = 256;

/// A write to a missing key succeeds whatever its version, so contended keys are made up front.
/// That is safe because Envoy first configures a plugin in one throwaway VM, alone.
pub fn create_contended_keys() {
    for key in
        [ADMITTED, ADMITTED_CALLS, ADMITTED_FAILURES, CLAIMS, LEASE, SETTINGS_LOGGED, VM_COUNT]
    {
        if host::shared(key).1.is_none() {
            host::set_shared(key, &[], None);
        }
    }
}

fn decode<T: DeserializeOwned + Default>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).unwrap_or_default()
}

pub fn load<T: DeserializeOwned + Default>(key: &str) -> T {
    decode(&host::shared(key).0)
}

pub fn store(key: &str, value: &impl Serialize) {
    host::set_shared(key, &postcard::to_allocvec(value).unwrap_or_default(), None);
}

/// Replaces a value atomically; `change` gives `None` to leave it. Returns whether that took.
pub fn update_bytes(key: &str, change: &mut dyn FnMut(&[u8]) -> Option<Vec<u8>>) -> bool {
    (0..MAX_ATTEMPTS).any(|_| {
        let (bytes, version) = host::shared(key);
        change(&bytes).is_none_or(|changed| host::set_shared(key, &changed, version))
    })
}

/// Changes a value atomically, and returns it. `change` says whether it needs storing.
pub fn update<T>(key: &str, mut change: impl FnMut(&mut T) -> bool) -> T
where
    T: Serialize + DeserializeOwned + Default,
{
    let mut value = T::default();
    let took = update_bytes(key, &mut |bytes| {
        value = decode(bytes);
        change(&mut value).then(|| postcard::to_allocvec(&value).unwrap_or_default())
    });
    if took { value } else { load(key) }
}
