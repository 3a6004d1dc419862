//! The fixed series: channels, config state, counts, identity and sources.

use super::report::{Report, timestamp};
use crate::checks::channels::{Channel, Purpose};
use crate::checks::{channel_up, config_rejected, listener_rejected};
use crate::collections::Map;
use crate::label_values::{ConfigType, ResourceState, ResourceType};
use crate::metrics::LabelSet as _;
use crate::metrics::catalog::series::*;
use crate::metrics::catalog::{BUILD_INFO, INSTALL_INFO};
use crate::snapshot::{Direction, Snapshot};
use crate::stats::{Stats, Subscription};
use crate::traffic::calls;
use crate::traffic::failure::Reason;
use crate::watch::documents::held::Documents;
use crate::watch::documents::source::Source;
use crate::watch::tracking::channels::Channels;
use crate::watch::tracking::rejections::Rejections;

/// On whose behalf the watcher runs.
#[derive(Debug)]
pub struct Identity {
    /// The install's scope, which is empty outside Istio.
    pub install: String,
    /// The id that the build wrote into this module.
    pub module: String,
}

pub fn channels(report: &mut Report<'_>, channels: &Channels) {
    let (mut all_known, mut any_down) = (channels.health().is_some(), false);
    for (channel, health) in channels.health().into_iter().flatten() {
        let Channel { name, discovery, transport, purpose } = channel;
        let (channel, address) = (name.as_str(), &transport.address);
        let protocol = if transport.http2 { "http2" } else { "http1" };
        report.set(ChannelInfo { channel, discovery, address, protocol }, Some(1));
        report.set(ChannelCarriesSecrets { channel }, Some((*purpose == Purpose::Sds).into()));
        report.set(ChannelUp { channel }, health.up.map(u64::from));
        report.set(ChannelSocketUp { channel }, health.socket_up.map(u64::from));
        let down_seconds = health.up.map(|_| health.down_for.div_ceil(1_000));
        report.set(ChannelDownSeconds { channel }, down_seconds);
        report.set(ChannelReconnects { channel }, health.reconnects);
        report.set(ChannelConnectFailures { channel }, health.connect_failures);
        report.set(ChannelRetryOverflow { channel }, health.retry_overflow);
        // An SDS channel has no verdict when nothing uses it.
        all_known &= health.up.is_some() || *purpose == Purpose::Sds;
        any_down |= health.up == Some(false) || health.down_for > 0;
    }
    // An outage that is seen stays known, because alerts ignore a check that is unknown.
    let is_known = all_known && (any_down || !channels.streams_unseen);
    report.known(channel_up::CHECK.id.known_as, is_known);
}

pub fn config(
    report: &mut Report<'_>,
    documents: &Documents,
    tracked: &mut Map<String, Rejections>,
) {
    let snapshot = &documents.snapshot;
    for config_type in ConfigType::ALL {
        let r#type = config_type.name();
        let (source, stats) = match config_type {
            ConfigType::Rds | ConfigType::Eds => {
                (Source::Subscriptions, &documents.extras.subscriptions)
            }
            _ => (Source::Stats, &snapshot.stats),
        };
        let check = config_rejected::known_as(r#type);
        let subscriptions = stats.as_ref().map(|stats| stats.subscriptions(config_type));
        // Where the stats once showed a type, no subscription means that the last one has gone.
        let visible = |all: &Map<_, _>| !all.is_empty() || tracked.contains_key(r#type);
        let Some((mut subscriptions, held)) =
            subscriptions.filter(visible).zip(documents.freshness(source))
        else {
            let unused = snapshot.bootstrap.as_ref().is_some_and(|bootstrap| match config_type {
                ConfigType::Lds => bootstrap.lds.is_none(),
                ConfigType::Cds => bootstrap.cds.is_none(),
                _ => false,
            });
            report.known(&check, unused);
            continue;
        };
        let rejections = tracked.entry(r#type.to_owned()).or_default();
        let is_file = snapshot.bootstrap.as_ref().is_some_and(|it| it.reads_from_file(config_type));
        for (scope, subscription) in subscriptions.iter_mut() {
            if is_file {
                subscription.rejected = subscription.rejected.saturating_add(subscription.failed);
            }
            if was_reset_since_last_update(*subscription, snapshot) {
                rejections.note_reset(scope, *subscription);
            }
        }
        rejections.observe(&subscriptions, held.as_of.unix);
        let mut rejected = rejections.is_rejected();
        if config_type == ConfigType::Lds {
            rejected = settle_lds(rejections, documents).or(rejected);
        }
        report.known(&check, rejected.is_some());
        report.set(ConfigRejected { r#type }, rejected.map(u64::from));
        report.set(ConfigRejections { r#type }, Some(rejections.total));
        report.set(ConfigLastRejected { r#type }, timestamp(rejections.last_rejected));
        report.set(ConfigLastUpdate { r#type }, timestamp(rejections.last_accepted));
    }
}

/// `/reset_counters` zeroes every counter and no gauge. The watcher asks only for stats that have
/// been used, so one of these that reads zero has been reset.
fn was_reset_since_last_update(subscription: Subscription, snapshot: &Snapshot) -> bool {
    let is_zero = |name| snapshot.stats.as_ref().is_some_and(|stats| stats.get(name) == Some(0));
    let signs = ["cluster_manager.cds.update_success", "listener_manager.lds.update_success"];
    subscription.accepted_at > 0
        && subscription.accepted == 0
        && subscription.rejected == 0
        && signs.into_iter().any(is_zero)
}

/// Envoy keeps the errors of the latest LDS update, which tells what its counters cannot.
fn settle_lds(rejections: &mut Rejections, documents: &Documents) -> Option<bool> {
    let errors = listener_rejected::find(&documents.snapshot)?;
    if rejections.last_rejected == 0 {
        rejections.last_rejected = errors.iter().filter_map(|error| error.at).max().unwrap_or(0);
    }
    let undecided = rejections.is_rejected().is_none();
    (undecided && !documents.is_outdated(Source::ListenerStates)).then_some(!errors.is_empty())
}

/// No filter runs for a connection that matches no filter chain, so only Envoy can count those.
pub fn unmatched_connections(report: &mut Report<'_>, snapshot: &Snapshot) {
    for direction in [Direction::Inbound, Direction::Unspecified] {
        let all = snapshot.stats.iter().flat_map(Stats::unmatched_connections);
        // Istio's `virtualInbound` has this port. A stat does not tell any other listener's direction.
        let own =
            all.filter(|(name, _)| name.contains("_15006_") == (direction == Direction::Inbound));
        let total = own.map(|(_, count)| count).reduce(u64::saturating_add);
        let reason = Reason::NoFilterChain.name();
        report.set(Failures { direction: direction.name(), cluster_name: "", reason }, total);
        let name = if direction == Direction::Inbound { calls::INBOUND } else { calls::UNROUTED };
        report.set(ServiceCalls { name, outcome: reason }, total);
    }
}

pub fn counts(report: &mut Report<'_>, snapshot: &Snapshot) {
    use ResourceState::{Active, Draining, Warming};
    use ResourceType::{Cluster, Listener, Secret};
    if let Some(stats) = &snapshot.stats {
        for (resources, state, gauge) in [
            (Listener, Active, "listener_manager.total_listeners_active"),
            (Listener, Warming, "listener_manager.total_listeners_warming"),
            (Listener, Draining, "listener_manager.total_listeners_draining"),
            (Cluster, Active, "cluster_manager.active_clusters"),
            (Cluster, Warming, "cluster_manager.warming_clusters"),
        ] {
            report.count(resources, state, Some(stats.count(gauge)));
        }
        report.set(ListenerUpdates, Some(stats.count("listener_manager.listener_modified")));
        report.set(ListenerRemovals, Some(stats.count("listener_manager.listener_removed")));
    }
    report.count(Secret, Active, snapshot.active_secrets().map(|secrets| secrets.count() as u64));
    report.count(Secret, Warming, snapshot.warming_secrets.as_ref().map(|all| all.len() as u64));
}

pub fn install(report: &mut Report<'_>, Identity { install, module }: &Identity) {
    let traffic = report.settings.traffic.name();
    let mut installs = report.family(&INSTALL_INFO);
    installs.add(&InstallInfo { install, module, traffic }.values(), 1);
    installs.finish();
}

pub fn identity(report: &mut Report<'_>, snapshot: &Snapshot) {
    let mut build = report.family(&BUILD_INFO);
    build.add(&BuildInfo { version: env!("CARGO_PKG_VERSION") }.values(), 1);
    build.finish();
    if let Some(node) = &snapshot.node {
        let parts = snapshot.node_id().map(|id| (id.node_type, id.name, id.namespace));
        let (node_type, node_name, node_namespace) = parts.unwrap_or(("unknown", &node.id, ""));
        let (istio_version, envoy_version) = (&node.istio_version, &node.envoy_version);
        let info = ProxyInfo { node_type, node_name, node_namespace, istio_version, envoy_version };
        report.set(info, Some(1));
    }
}

pub fn sources(report: &mut Report<'_>, documents: &Documents) {
    for held in &documents.held {
        let source = held.source.name();
        report.set(SourceUp { source }, held.is_up.map(u64::from));
        report.set(SourceLastSuccess { source }, timestamp(held.last_success.unix));
    }
    let polled = documents.freshness(Source::Stats).map_or(0, |held| held.fetched.unix);
    report.set(LastPoll, timestamp(polled));
}
