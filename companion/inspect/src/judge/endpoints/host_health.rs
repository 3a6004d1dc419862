//! What one host's flags and counters say of it, for `diagnose` and `trace` alike.

use crate::formats::endpoints::{Counters, Endpoint};

/// Each flag that takes a host out of load balancing, and what it says of the host. The first
/// that a host has is the most telling.
const FLAGS: [(&str, &str); 7] = [
    ("excluded_via_immediate_hc_fail", "asked to fail Envoy's health check"),
    ("pending_active_hc", "awaiting Envoy's first health check"),
    ("active_hc_timeout", "timing out in Envoy's active health check"),
    ("failed_active_hc", "failing Envoy's active health check"),
    ("failed_outlier_check", "ejected by outlier detection after errors"),
    ("eds_status_draining", "draining, by the control plane's word"),
    ("failed_eds_health", "not ready, by the control plane's word"),
];
/// A pod that starts or stops refuses a connection or two.
const FEW_FAILURES: u64 = 3;
/// It takes more to speak against a host that has also worked, or that does accept connections.
const MANY_FAILURES: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// This many connections failed between the samples, and none worked.
    RefusingNow(u64),
    NeverConnected,
    /// It has worked, but nearly all of its connections failed and none is open.
    MostlyRefusing,
    /// It accepts connections, and no request has succeeded.
    NeverSucceeded,
}

/// `None` for a host that is in ordinary load balancing.
pub fn why_unhealthy(endpoint: &Endpoint) -> Option<&str> {
    let fault = endpoint.fault.as_deref()?;
    let known = FLAGS.iter().find(|(flag, _)| endpoint.flags.iter().any(|set| set == flag));
    Some(known.map_or(fault, |(_, words)| words))
}

/// Whether Envoy itself found the host unhealthy, rather than being told so.
pub fn is_envoys_verdict(endpoint: &Endpoint) -> bool {
    endpoint.flags.iter().any(|flag| flag.contains("_hc") || flag.contains("outlier"))
}

/// `first` is from the first sample of a live proxy.
pub fn trouble(now: Counters, first: Option<Counters>) -> Option<Trouble> {
    let Counters { cx_active, cx_connect_fail: failed, cx_total, rq_error, rq_total, .. } = now;
    if let Some(first) = first {
        let failed_lately = failed.saturating_sub(first.cx_connect_fail);
        let served_lately = rq_total > first.rq_total;
        if failed_lately >= 2 && !served_lately {
            return Some(Trouble::RefusingNow(failed_lately));
        } else if served_lately && rq_error == first.rq_error {
            return None;
        }
    }
    // A connection that is still being made counts as active.
    if failed >= FEW_FAILURES && rq_total == 0 && failed.saturating_add(cx_active) >= cx_total {
        Some(Trouble::NeverConnected)
    } else if failed >= MANY_FAILURES.max(cx_total - cx_total / 10).max(rq_total / 10)
        && cx_active == 0
    {
        Some(Trouble::MostlyRefusing)
    } else {
        let all_failed = now.rq_success == 0 && rq_error.saturating_sub(failed) >= rq_total;
        (all_failed && rq_total >= MANY_FAILURES).then_some(Trouble::NeverSucceeded)
    }
}

pub fn symptom(trouble: Trouble, counters: Counters) -> String {
    let Counters { cx_connect_fail: failed, cx_total, rq_total, .. } = counters;
    match trouble {
        Trouble::RefusingNow(failed) => {
            format!("all {failed} connections to it between the samples failed")
        }
        Trouble::NeverConnected => format!("all {failed} connections to it have failed"),
        Trouble::MostlyRefusing => {
            format!("{failed} of {cx_total} connections to it have failed, and none is open")
        }
        Trouble::NeverSucceeded => format!(
            "all {rq_total} requests to it have failed: it answers 5xx, or closes the connection"
        ),
    }
}
