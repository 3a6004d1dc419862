//! Whether each secret can be used. No field that can hold a private key is ever looked at.

mod life;
mod names;
mod trust;
pub mod uptake;

use std::collections::BTreeMap;

use xdscope_core::coverage::Document;

pub use self::life::{Expiry, FutureStart, Life};
pub use self::names::{Presented, covers, presented};
pub use self::trust::{Identities, Trust, spiffe_id, trust};
pub use self::uptake::{Fallback, Uptake};
use crate::proxy::Proxy;

pub struct Secrets<'a> {
    /// Every secret that the proxy lists.
    pub uptake: BTreeMap<&'a str, Uptake>,
    /// The dates of the certificates that serve. `None` where no certificate was seen.
    pub lives: Option<Vec<Life>>,
    pub identities: Identities<'a>,
    /// Whether a secret that is not listed is known not to exist.
    pub are_all_seen: bool,
}

impl<'a> Secrets<'a> {
    pub fn of(proxy: &'a Proxy, overdue_ratio: f64) -> Self {
        // Envoy leaves the secrets out of a dump in which nothing asks for one.
        let needs_none = || {
            proxy.has_whole(Document::Listeners)
                && proxy.has_whole(Document::Clusters)
                && proxy.snapshot.secret_references().next().is_none()
        };
        Self {
            uptake: uptake::of(proxy),
            lives: life::of(proxy, overdue_ratio),
            identities: Identities::of(proxy),
            are_all_seen: proxy.has_whole(Document::Secrets) || needs_none(),
        }
    }
}
