//! What the log says of the xDS channel.

use crate::formats::agent_log::{Entry, Event};
use crate::proxy::Proxy;
use crate::wording::verdict::Verdict;

/// The log's latest xDS failure, unless a connection or an accepted update followed it.
pub fn failure(proxy: &Proxy) -> Option<(Event, &Entry)> {
    let log = proxy.log.as_ref()?;
    let accepted = proxy.stat("cluster_manager.cds.update_time");
    let kinds = [Event::XdsSocketFailed, Event::XdsFailed];
    kinds.into_iter().zip(kinds.into_iter().rev()).find_map(|(event, other)| {
        let entry = log.standing(event, &[Event::XdsConnected, other])?;
        (accepted.is_none() || entry.at > accepted).then_some((event, entry))
    })
}

/// Whether Envoy gave up waiting for its first clusters or listeners, and nothing shows that they
/// came afterwards.
pub fn never_came(proxy: &Proxy) -> Option<(Verdict, String)> {
    let (log, snapshot) = (proxy.log.as_ref()?, &proxy.snapshot);
    let kinds = [
        ("cds", "clusters", snapshot.clusters.as_ref().map(Vec::len)),
        ("lds", "listeners", snapshot.listeners.as_ref().map(Vec::len)),
    ];
    let absent = kinds.into_iter().filter(|(config_type, _, dumped)| {
        log.latest(Event::FetchTimedOut(config_type)).is_some() && dumped.unwrap_or(0) == 0
    });
    let absent = absent.map(|(_, noun, _)| noun).collect::<Vec<_>>().join(" and ");
    // Envoy logs that it is ready at the same level as it logs an update. A log without that
    // line is at a level which would not show a late update either.
    let (verdict, outcome) = match log.latest(Event::Ready) {
        Some(_) => (Verdict::Fail, "and they never came"),
        None => (Verdict::Warn, "and the log's level would not show them coming later"),
    };
    (!absent.is_empty())
        .then(|| (verdict, format!("the wait for the first {absent} timed out, {outcome}")))
}
