//! What `diagnose` says of a check, and `trace` of a link.

use serde::Serialize;

/// Ordered from best to worst, so that the verdict of a whole is the `max` of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Unknown,
    Warn,
    Fail,
}
