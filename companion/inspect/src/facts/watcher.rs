//! What xdscope's own watcher has found, where it runs in the proxy.

use crate::source::Evidence;

/// Many polls at the default interval, and a lease's expiry.
pub const STALE_SECONDS: u64 = 120;

/// When the watcher last polled, in Unix seconds.
pub fn heartbeat(evidence: &Evidence) -> Option<u64> {
    let name = "xdscope_last_poll_timestamp_seconds";
    evidence.stat(&format!("wasmcustom.{name}")).or(evidence.stat(name)).filter(|at| *at > 0)
}

pub fn has_any_metric(evidence: &Evidence) -> bool {
    evidence.snapshot.stats.iter().any(|stats| {
        let mut custom = stats.starting_with("wasmcustom").chain(stats.starting_with("xdscope"));
        custom.any(|(name, _)| name.contains("xdscope_"))
    })
}

pub fn silence_seconds(evidence: &Evidence) -> Option<u64> {
    let heartbeat = heartbeat(evidence)?;
    Some(evidence.as_of().map_or(0, |now| (now / 1_000).saturating_sub(heartbeat)))
}

/// The watcher saw the updates as they came, so it knows their order.
pub fn sees_rejection(config_type: &str, evidence: &Evidence) -> Option<bool> {
    gauge("config_rejected", &format!("type={config_type}"), evidence)
}

/// One of the watcher's flags, for as long as it is polling.
pub fn gauge(metric: &str, label: &str, evidence: &Evidence) -> Option<bool> {
    silence_seconds(evidence).filter(|silence| *silence < STALE_SECONDS)?;
    let name = format!("tag.{label};.xdscope_{metric}");
    evidence.stat(&format!("wasmcustom.{name}")).or(evidence.stat(&name)).map(|value| value > 0)
}
