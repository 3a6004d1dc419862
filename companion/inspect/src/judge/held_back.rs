//! The resources whose latest version does not serve. An older one serves in its place, if any.

use std::collections::HashMap;

use xdscope_core::label_values::ConfigType;
use xdscope_core::time::Millis;

use super::rejections;
use super::secrets::{Uptake, uptake};
use crate::formats::agent_log::Event;
use crate::formats::parse_timestamp;
use crate::proxy::Proxy;
use crate::proxy::index::{ResourceKind, ResourceState};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeldBack {
    Warming,
    /// With Envoy's reason, where that is known.
    Rejected(Option<String>),
}

/// By name. Envoy names no route table that it rejects, so only [`rejections::of`] tells of those.
pub fn of(proxy: &Proxy, kind: ResourceKind) -> HashMap<&str, HeldBack> {
    let warming = proxy.index().all(kind).filter(|one| one.state == ResourceState::Warming);
    let warming = warming.map(|one| (one.name, HeldBack::Warming));
    let rejected: Vec<(&str, Option<String>)> = match kind {
        ResourceKind::Listener => {
            let refused = rejections::listeners(proxy).into_iter().flatten();
            refused.map(|(name, reason)| (name, Some(reason))).collect()
        }
        ResourceKind::Cluster => {
            let half_applied = rejections::half_applied(proxy).map(|one| (one.name.as_str(), None));
            half_applied.chain(logged_clusters(proxy)).collect()
        }
        ResourceKind::Secret => {
            let all = uptake::of(proxy).into_iter();
            all.filter_map(|(name, uptake)| {
                matches!(uptake, Uptake::Refused(_)).then_some((name, None))
            })
            .collect()
        }
        _ => Vec::new(),
    };
    warming.chain(rejected.into_iter().map(|(name, why)| (name, HeldBack::Rejected(why)))).collect()
}

/// When Envoy began to wait for a resource that is held back, or was sent the version that it refused.
pub fn since(proxy: &Proxy, kind: ResourceKind, name: &str) -> Option<Millis> {
    let resource = proxy.index().get(kind, name).filter(|_| of(proxy, kind).contains_key(name))?;
    parse_timestamp(&resource.entry.get("last_updated").text())
}

/// The clusters that the log shows rejected, unless a version was accepted after that.
fn logged_clusters(proxy: &Proxy) -> impl Iterator<Item = (&str, Option<String>)> {
    let logged = proxy.log.iter().flat_map(|log| log.all(Event::Rejected(ConfigType::Cds)));
    logged.filter_map(|entry| {
        let active = proxy.index().get(ResourceKind::Cluster, &entry.subject);
        let accepted =
            active.and_then(|one| parse_timestamp(&one.entry.get("last_updated").text()));
        (entry.at >= proxy.started && entry.at > accepted)
            .then(|| (entry.subject.as_str(), Some(entry.text.clone())))
    })
}
