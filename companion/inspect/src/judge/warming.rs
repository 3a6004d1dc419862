//! How long a resource has been warming.

use xdscope_core::checks::warming::is_stuck;
use xdscope_core::snapshot::Warming;
use xdscope_core::time::Millis;

use crate::proxy::Proxy;
use crate::wording::verdict::Verdict;

pub fn age(resource: &Warming, proxy: &Proxy) -> Option<Millis> {
    Some(proxy.as_of()?.saturating_sub(resource.since?))
}

pub fn verdict(resource: &Warming, proxy: &Proxy) -> Verdict {
    if age(resource, proxy).is_some_and(is_stuck) { Verdict::Fail } else { Verdict::Warn }
}
