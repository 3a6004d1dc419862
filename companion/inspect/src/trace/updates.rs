//! Resources that serve in place of an update that Envoy refused or has not finished.

use super::config::Config;
use crate::formats::agent_log::Event;
use crate::formats::{parse_timestamp, refusal};
use crate::judge::rejections::{self, RejectionState};
use crate::proxy::index::{ResourceKind, ResourceState};

/// Why the active version of a listener is not the one that the control plane last sent.
pub fn of_listener(config: &Config<'_>, name: &str) -> Option<String> {
    let mut versions =
        config.index.all(ResourceKind::Listener).filter(|listener| listener.name == name);
    versions.find_map(|version| match version.state {
        ResourceState::Rejected => {
            let cause = refusal::summarise(&version.entry.get("details").text()).text;
            Some(format!("its latest update was rejected: {cause}"))
        }
        ResourceState::Warming => Some("its latest update is still warming".to_owned()),
        _ => None,
    })
}

/// Envoy does not say which table it rejected, so a rejection that may stand casts doubt on all.
pub fn of_route_configs(config: &Config<'_>) -> Option<String> {
    let rejection = rejections::of(config.proxy, config.index, "rds")?;
    (rejection.standing != RejectionState::Repaired).then_some(rejection.explanation)
}

/// The log's rejection of this very cluster, unless a version of it was accepted after that.
pub fn of_cluster(config: &Config<'_>, name: &str) -> Option<String> {
    let logged = config.proxy.log.as_ref()?.all(Event::Rejected("cds"));
    let entry = logged.iter().find(|entry| entry.subject == name)?;
    let active = config.index.get(ResourceKind::Cluster, name);
    let accepted =
        active.and_then(|cluster| parse_timestamp(&cluster.entry.get("last_updated").text()));
    (entry.at >= config.proxy.started && entry.at > accepted)
        .then(|| format!("the log shows it rejected: {}", entry.text))
}
