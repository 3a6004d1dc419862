//! Which pods are replicas of each other, going by their names.

use std::sync::LazyLock;

use regex::Regex;

/// A pod's name, with all but its random suffix or ordinal as the first group. For a Deployment that
/// is the ReplicaSet, so the old and new pods of a rollout are not replicas of each other.
pub const REPLICA_NAME: &str = "(.+)-(?:[a-z0-9]{5}|[0-9]+)";

/// `None` for a pod that no controller named.
pub fn replica_set_of(pod: &str) -> Option<&str> {
    static WHOLE_NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^{REPLICA_NAME}$")).expect("a valid regex"));
    Some(WHOLE_NAME.captures(pod)?.get(1)?.as_str())
}
