//! How long a resource has been warming.

use xdscope_core::checks::warming::is_stuck;
use xdscope_core::snapshot::Warming;
use xdscope_core::time::Millis;

use crate::source::Evidence;
use crate::verdict::Verdict;

pub fn age(resource: &Warming, evidence: &Evidence) -> Option<Millis> {
    Some(evidence.as_of()?.saturating_sub(resource.since?))
}

pub fn verdict(resource: &Warming, evidence: &Evidence) -> Verdict {
    if age(resource, evidence).is_some_and(is_stuck) { Verdict::Fail } else { Verdict::Warn }
}
