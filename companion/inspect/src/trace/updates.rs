//! Resources that serve in place of an update that Envoy refused or has not finished.

use super::config::Config;
use crate::index::{Kind, State};
use crate::rejections::{self, Standing};
use crate::source::agent_log::Event;
use crate::source::refusal;
use crate::time::parse_timestamp;

/// Why the active version of a listener is not the one that the control plane last sent.
pub fn of_listener(config: &Config<'_>, name: &str) -> Option<String> {
    let mut versions = config.index.all(Kind::Listener).filter(|listener| listener.name == name);
    versions.find_map(|version| match version.state {
        State::Rejected => {
            let cause = refusal::summarise(&version.entry.get("details").text()).text;
            Some(format!("its latest update was rejected: {cause}"))
        }
        State::Warming => Some("its latest update is still warming".to_owned()),
        _ => None,
    })
}

/// Envoy does not say which table it rejected, so a rejection that may stand casts doubt on all.
pub fn of_route_configs(config: &Config<'_>) -> Option<String> {
    let rejection = rejections::of(config.evidence, config.index, "rds")?;
    (rejection.standing != Standing::Repaired).then_some(rejection.explanation)
}

/// The log's rejection of this very cluster, unless a version of it was accepted after that.
pub fn of_cluster(config: &Config<'_>, name: &str) -> Option<String> {
    let logged = config.evidence.log.as_ref()?.all(Event::Rejected("cds"));
    let entry = logged.iter().find(|entry| entry.subject == name)?;
    let active = config.index.get(Kind::Cluster, name);
    let accepted =
        active.and_then(|cluster| parse_timestamp(&cluster.entry.get("last_updated").text()));
    (entry.at >= config.evidence.started && entry.at > accepted)
        .then(|| format!("the log shows it rejected: {}", entry.text))
}
