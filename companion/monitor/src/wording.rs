//! Phrases that the reports of `status` and `wait` share.

use xdscope_inspect::wording::{listing, time};

use crate::api::ProxyName;

pub fn proxies(count: usize) -> String {
    format!("{count} {}", if count == 1 { "proxy" } else { "proxies" })
}

/// The first `shown` names, and how many more there are.
pub fn a_few<'a>(proxies: impl IntoIterator<Item = &'a ProxyName>, shown: usize) -> String {
    listing::first(&proxies.into_iter().map(ProxyName::to_string).collect::<Vec<_>>(), shown)
}

/// Unix seconds as RFC 3339.
pub fn moment(seconds: f64) -> String {
    time::time((seconds * 1_000.0) as u64)
}
