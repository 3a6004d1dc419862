//! Whether a rejected update still stands. Envoy only counts rejections, so the order of events
//! has to be pieced together from the counters, the log, the dump and xdscope's watcher.

use std::collections::{BTreeMap, HashMap};

use xdscope_core::checks::{config_rejected, listener_rejected};
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};
use xdscope_core::label_values::ConfigType;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::CONFIG_REJECTED;
use xdscope_core::snapshot::{RejectedListener, Warming};
use xdscope_core::stats::Subscription;
use xdscope_core::time::Millis;

use crate::formats::agent_log::{Entry, Event};
use crate::formats::{parse_timestamp, refusal};
use crate::judge::secrets::uptake;
use crate::proxy::index::{ResourceKind, ResourceState};
use crate::proxy::watcher::Gauges;
use crate::proxy::{Product, Proxy};
use crate::wording::time::time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectionState {
    /// The proxy runs older config than it was last sent.
    Stands,
    Unclear,
    Repaired,
}

#[derive(Clone, Debug)]
pub struct Rejection {
    pub state: RejectionState,
    /// What happened, with Envoy's reason where that is known.
    pub explanation: String,
}

type Subscriptions<'a> = BTreeMap<&'a str, Subscription>;

/// `None` where nothing shows a rejection of this type, such as `rds`.
pub fn of(proxy: &Proxy, config_type: ConfigType) -> Option<Rejection> {
    let refused = if config_type == ConfigType::Lds { listeners(proxy) } else { None };
    if let Some((_, reason)) = refused.iter().flatten().next() {
        let explanation = format!("the latest update was rejected: {reason}");
        return Some(Rejection { state: RejectionState::Stands, explanation });
    }
    let stats = proxy.stats();
    let subscriptions = stats.map(|stats| stats.subscriptions(config_type)).unwrap_or_default();
    let count = subscriptions.values().fold(0, |sum, one| one.rejected.saturating_add(sum));
    if let Some(unread) = unreadable_file(config_type, &subscriptions, proxy).filter(|_| count == 0)
    {
        return Some(unread);
    }
    let logged = logged(config_type, proxy);
    let (state, account) = if refused.is_some() {
        // Envoy forgets a listener's error at the next LDS update, so no error means a later one.
        let account = format!("earlier updates rejected: {count}; no listener is refused now");
        return (count > 0)
            .then_some(Rejection { state: RejectionState::Repaired, explanation: account });
    } else if let Some(cluster) =
        half_applied(proxy).next().filter(|_| config_type == ConfigType::Cds)
    {
        (RejectionState::Stands, format!("cluster {} was rejected", cluster.name))
    } else if count > 0 {
        by_counters(config_type, &subscriptions, count, proxy)
    } else if watcher_finds(config_type, proxy) == Some(true) {
        (RejectionState::Stands, "xdscope's watcher saw the latest update rejected".to_owned())
    } else if subscriptions.is_empty() {
        by_log(config_type, logged?, proxy)
    } else {
        // The counters say 0 after a reset, which leaves the time of the last accepted update.
        let accepted_at = subscriptions.values().map(|one| one.accepted_at).max();
        logged.filter(|entry| entry.at > accepted_at && were_reset(&subscriptions, proxy))?;
        (RejectionState::Stands, "the latest update was rejected".to_owned())
    };
    let reason = logged.filter(|_| state != RejectionState::Repaired).map(|entry| &entry.text);
    let explanation = reason.map_or(account.clone(), |reason| format!("{account}: {reason}"));
    Some(Rejection { state, explanation })
}

fn unreadable_file(
    config_type: ConfigType,
    subscriptions: &Subscriptions<'_>,
    proxy: &Proxy,
) -> Option<Rejection> {
    let is_file = proxy.snapshot.bootstrap.as_ref()?.reads_from_file(config_type);
    let (scope, counts) = subscriptions.iter().next()?;
    let failures = proxy.stat(&format!("{scope}.update_failure")).filter(|n| is_file && *n > 0)?;
    let state = if counts.accepted == 0 { RejectionState::Stands } else { RejectionState::Unclear };
    let explanation =
        format!("versions of its file that could not be parsed: {failures}; Envoy's log says why");
    Some(Rejection { state, explanation })
}

/// The log's latest rejection of a type since Envoy started.
pub fn logged(config_type: ConfigType, proxy: &Proxy) -> Option<&Entry> {
    let logged = proxy.log.as_ref()?.latest(Event::Rejected(config_type));
    logged.filter(|entry| entry.at >= proxy.started)
}

/// Each listener that Envoy refused, with the reason. The snapshot has only the start of that,
/// which may be all a quotation of the listener.
pub fn listeners(proxy: &Proxy) -> Option<Vec<(&str, String)>> {
    let refused = listener_rejected::find(&proxy.snapshot)?;
    if refused.is_empty() {
        return Some(Vec::new());
    }
    let errors = proxy
        .index()
        .all(ResourceKind::Listener)
        .filter(|listener| listener.state == ResourceState::Rejected);
    let whole: HashMap<_, _> =
        errors.map(|error| (error.name, error.entry.get("details"))).collect();
    let reasons = refused.into_iter().map(|RejectedListener { name, details, .. }| {
        let summary = whole.get(name.as_str()).map(|whole| refusal::summarise(&whole.text()).text);
        let summary = summary.filter(|text| !text.is_empty());
        (name.as_str(), summary.unwrap_or_else(|| refusal::summarise(details).text))
    });
    Some(reasons.collect())
}

/// Clusters that Envoy refused only after it had listed them as warming, as it does for a bad load
/// balancer. They stay in the dump's list, though they wait for nothing.
pub fn half_applied(proxy: &Proxy) -> impl Iterator<Item = &Warming> {
    let is_uncounted = proxy.stat("cluster_manager.warming_clusters") == Some(0)
        && proxy.stat("cluster_manager.cds.update_rejected") > Some(0);
    let logged =
        proxy.log.as_ref().map_or(&[][..], |log| log.all(Event::Rejected(ConfigType::Cds)));
    proxy.warming_clusters().iter().filter(move |cluster| {
        let names_it = |entry: &Entry| entry.subject == cluster.name && entry.at >= cluster.since;
        is_uncounted || logged.iter().any(names_it)
    })
}

/// Whether admin's `/reset_counters` has wiped the counts. It leaves gauges, such as the time of
/// the last accepted update, as they are.
pub fn were_reset(subscriptions: &Subscriptions<'_>, proxy: &Proxy) -> bool {
    subscriptions.iter().any(|(scope, one)| {
        one.accepted_at > 0 && proxy.stat(&format!("{scope}.update_success")) == Some(0)
    })
}

/// The watcher saw the updates as they came, so it knows their order.
pub fn watcher_finds(config_type: ConfigType, proxy: &Proxy) -> Option<bool> {
    let gauges = Gauges::of(&config_rejected::known_as(config_type.name()), proxy)?;
    gauges.flag(&CONFIG_REJECTED, Label::Type, config_type.name())
}

fn by_counters(
    config_type: ConfigType,
    subscriptions: &Subscriptions<'_>,
    count: u64,
    proxy: &Proxy,
) -> (RejectionState, String) {
    let logged_at = logged(config_type, proxy).and_then(|entry| entry.at);
    let watched = watcher_finds(config_type, proxy);
    let troubled = subscriptions.iter().filter(|(_, subscription)| subscription.rejected > 0);
    let orders: Vec<Option<bool>> = troubled
        .map(|(scope, now)| {
            let from_log = Some(now.accepted_at).filter(|at| *at > 0).zip(logged_at);
            let from_log = from_log.map(|(accepted, rejected)| rejected > accepted);
            is_latest(scope, *now, proxy).or(from_log).or(watched)
        })
        .collect();
    let (state, caveat) = if orders.contains(&Some(true)) {
        return (RejectionState::Stands, "the latest update was rejected".to_owned());
    } else if orders.contains(&None) {
        (RejectionState::Unclear, "the counters do not tell whether the latest is among them")
    } else if config_type == ConfigType::Cds {
        (RejectionState::Unclear, "a later one was accepted, which over delta xDS proves no repair")
    } else {
        (RejectionState::Repaired, "a later one was accepted")
    };
    (state, format!("updates rejected: {count}; {caveat}"))
}

fn is_latest(scope: &str, now: Subscription, proxy: &Proxy) -> Option<bool> {
    // Envoy had no `update_time` before 1.14.
    if now.accepted > 0 && now.accepted_at == 0 {
        return None;
    }
    let earlier = proxy.earlier.iter().filter_map(|s| s.stats.as_ref()?.subscription(scope));
    earlier.chain([now]).fold(Default::default(), config_rejected::Rejection::then).is_latest
}

/// Istio's stats matcher hides the counters of most types, and the log still has their rejections.
fn by_log(config_type: ConfigType, entry: &Entry, proxy: &Proxy) -> (RejectionState, String) {
    let event = Event::Rejected(config_type);
    let log = proxy.log.as_ref();
    let is_followed =
        log.is_some_and(|log| log.standing(event, &[Event::Accepted(config_type)]).is_none());
    let keeps_it_down = log.and_then(|log| log.first_cause()).is_some_and(|cause| cause.0 == event);
    let (state, since) = match (config_type, entry.at) {
        (ConfigType::Lds | ConfigType::Cds, _) if is_followed => {
            (RejectionState::Unclear, ", and a later one accepted")
        }
        _ if keeps_it_down => (RejectionState::Stands, ", and the proxy has not become ready"),
        (ConfigType::Rds, Some(at)) if proxy.snapshot.listener_states.is_some() => {
            routes_since(at, proxy)
        }
        (ConfigType::Sds, Some(at)) if proxy.snapshot.secrets.is_some() => secrets_since(at, proxy),
        _ => (RejectionState::Unclear, ""),
    };
    let at = entry.at.map(|at| format!(" at {}", time(at))).unwrap_or_default();
    (state, format!("the log shows an update rejected{at}{since}"))
}

/// istiod sends every route table at each push of routes, so a bad one is rejected and logged
/// each time. A table's date moves only with its content, which an edit that is undone leaves.
fn routes_since(rejected: Millis, proxy: &Proxy) -> (RejectionState, &'static str) {
    let dates = |kind| {
        let from_xds =
            proxy.index().active(kind).filter(|resource| resource.state == ResourceState::Active);
        from_xds.map(|resource| parse_timestamp(&resource.entry.get("last_updated").text()))
    };
    let changed = dates(ResourceKind::RouteConfig).filter(|at| *at > Some(rejected)).count();
    let is_every_table = changed == dates(ResourceKind::RouteConfig).count();
    let pushes = ["listener_manager.lds.update_time", "cluster_manager.cds.update_time"];
    let mut pushed =
        pushes.map(|stat| proxy.stat(stat)).into_iter().chain(dates(ResourceKind::Listener));
    if changed > 0 && (is_every_table || proxy.product() == Product::Istio) {
        (RejectionState::Repaired, ", and later routes were accepted")
    } else if changed > 0 || pushed.any(|at| at > Some(rejected)) {
        (RejectionState::Unclear, "; a later push was not rejected, so it may have been repaired")
    } else {
        (RejectionState::Stands, ", and no update has come since, so older routes still serve")
    }
}

/// Envoy's message does not name the secret, and a secret's date moves only when one is accepted.
fn secrets_since(rejected: Millis, proxy: &Proxy) -> (RejectionState, &'static str) {
    let snapshot = &proxy.snapshot;
    let all = proxy.secrets().iter();
    let supplied = all.filter(|s| !is_workload_secret(&s.name) && !is_mesh_trust_bundle(&s.name));
    let (later, earlier): (Vec<_>, Vec<_>) = supplied.partition(|s| s.updated > Some(rejected));
    let is_any_awaited = proxy.warming_secrets().iter().next().is_some();
    let is_any_unused =
        (snapshot.served_certificates.as_ref()).map(|_| !uptake::unused(proxy).is_empty());
    match (is_any_unused, later.is_empty(), earlier.is_empty()) {
        (Some(true), ..) | (None, true, false) => {
            (RejectionState::Stands, ", and none accepted since")
        }
        _ if is_any_awaited => (RejectionState::Unclear, ""),
        (Some(false), ..) | (None, false, true) => {
            (RejectionState::Repaired, ", and a later one accepted")
        }
        _ => (RejectionState::Unclear, ""),
    }
}
