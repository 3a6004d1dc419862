//! What the log says of the xDS channel.

use xdscope_core::label_values::ConfigType;

use super::state::Stream;
use crate::formats::agent_log::{Entry, Event};
use crate::proxy::Proxy;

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
pub fn never_came(proxy: &Proxy) -> Option<Stream> {
    let (log, snapshot) = (proxy.log.as_ref()?, &proxy.snapshot);
    let kinds = [
        (ConfigType::Cds, "clusters", snapshot.clusters.as_ref().map(Vec::len)),
        (ConfigType::Lds, "listeners", snapshot.listeners.as_ref().map(Vec::len)),
    ];
    let absent = kinds.into_iter().filter(|(config_type, _, dumped)| {
        log.latest(Event::FetchTimedOut(*config_type)).is_some() && dumped.unwrap_or(0) == 0
    });
    let resources = absent.map(|(_, noun, _)| noun).collect::<Vec<_>>().join(" and ");
    // Envoy logs that it is ready at the same level as it logs an update. A log without that
    // line is at a level which would not show a late update either.
    let is_sure = log.latest(Event::Ready).is_some();
    (!resources.is_empty()).then_some(Stream::FetchTimedOut { resources, is_sure })
}
