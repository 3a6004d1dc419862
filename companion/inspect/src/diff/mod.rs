//! `diff`: compares two proxies resource by resource, and each resource field by field.

mod change;
mod digest;
mod endpoints;
mod fields;
mod identities;
mod items;
mod objects;
pub mod report;
mod resources;
mod shown;
mod side;

pub use change::{Change, Comparison, Edit, Field, Presence};
pub use digest::digest;
pub use fields::compare_resource;
pub use identities::Identities;
pub use objects::within as objects_within;
pub use resources::compare;

use crate::fetch;
use crate::wording::style::Style;

/// Takes any two runs of bytes through recognition, comparison and both formats: the entry for
/// fuzzing. `None` where one of them holds no proxy.
pub fn diff_bytes(a: &[u8], b: &[u8]) -> Option<(usize, String)> {
    let [a, b] = [a, b].map(fetch::from_bytes);
    let comparison = compare(a.proxies.first()?, b.proxies.first()?);
    let printed = report::text(&comparison, Style::default()) + &report::json(&comparison);
    Some((comparison.changes.len(), printed))
}
