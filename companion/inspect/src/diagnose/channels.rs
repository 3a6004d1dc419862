//! The control channels as the bootstrap sets them up.

use std::net::SocketAddr;

use xdscope_core::checks::channels::{Channel, Purpose, discover};
use xdscope_core::snapshot::{ConfigSource, Snapshot};

use super::check::{Blame, Check};
use super::hints;
use crate::source::Evidence;
use crate::verdict::Verdict;

const ALL_XDS: Purpose = Purpose::Xds { ads: true, cds: true, lds: true };
/// What Istio, Envoy Gateway and Contour call them.
const USUAL_NAMES: [(&str, Purpose); 4] = [
    ("xds-grpc", ALL_XDS),
    ("xds_cluster", ALL_XDS),
    ("contour", ALL_XDS),
    ("sds-grpc", Purpose::Sds),
];

/// The bootstrap's channels or, with no bootstrap to go by, those that the counters show.
pub fn find(evidence: &Evidence) -> Option<Vec<Channel>> {
    let snapshot = &evidence.snapshot;
    let mut channels = discover(snapshot).unwrap_or_default();
    let is_xds = |channel: &Channel| channel.purpose != Purpose::Sds;
    if channels.iter().any(is_xds) || is_static(snapshot) {
        return Some(channels);
    }
    let named = |name: &str, purpose| Channel {
        name: name.to_owned(),
        purpose,
        discovery: String::new(),
        transport: Default::default(),
    };
    for (name, purpose) in USUAL_NAMES {
        let channel = named(name, purpose);
        let has_counters = snapshot.stats.as_ref().is_some_and(|s| channel.counters(s).is_some())
            || snapshot.hosts.as_ref().is_some_and(|hosts| hosts.contains_key(name));
        if has_counters && channels.iter().all(|known| is_xds(known) != is_xds(&channel)) {
            channels.push(channel);
        }
    }
    if !channels.iter().any(is_xds) {
        let unnamed = named(if evidence.log.is_some() { "xds-grpc" } else { "xds" }, ALL_XDS);
        let subscribes =
            snapshot.stats.as_ref().is_some_and(|s| unnamed.subscriptions(s).is_some());
        (subscribes || evidence.log.is_some()).then(|| channels.insert(0, unnamed))?;
    }
    // Istio's stats matcher hides this channel's counters, so their absence shows nothing.
    let has_static_clusters = snapshot.static_clusters.iter().flatten().next().is_some();
    if channels.iter().all(is_xds) && hints::is_istio(evidence) && !has_static_clusters {
        channels.push(named("sds-grpc", Purpose::Sds));
    }
    Some(channels)
}

/// Whether the bootstrap shows that clusters and listeners come from no server.
fn is_static(snapshot: &Snapshot) -> bool {
    let Some(bootstrap) = &snapshot.bootstrap else { return false };
    let is_file = |source: &ConfigSource| *source == ConfigSource::default();
    // A dump that was trimmed has dynamic resources that its bootstrap does not account for.
    let has_clusters = snapshot.clusters.as_ref().is_some_and(|clusters| !clusters.is_empty());
    bootstrap.ads.is_none()
        && bootstrap.cds.as_ref().map_or(!has_clusters, is_file)
        && bootstrap.lds.as_ref().is_none_or(is_file)
}

fn described(channels: Option<&[Channel]>) -> Option<&[Channel]> {
    channels.filter(|channels| channels.iter().all(|channel| !channel.discovery.is_empty()))
}

fn undescribed(check: Check, evidence: &Evidence) -> Check {
    let missing = match evidence.snapshot.bootstrap {
        Some(_) => "a static gRPC cluster for xDS in the bootstrap",
        None => "the bootstrap",
    };
    check.unknown(missing, hints::admin(evidence, "config_dump"))
}

pub fn configured(channels: Option<&[Channel]>, evidence: &Evidence) -> Check {
    let title = "the bootstrap's control clusters are sound";
    let mut check = Check::new("channel_info", title, Blame::ControlPlane);
    let Some(channels) = described(channels) else { return undescribed(check, evidence) };
    for channel in channels {
        let Channel { name, discovery, transport, .. } = channel;
        let place = match transport.address.as_str() {
            "" => "no address".to_owned(),
            path if transport.unix_socket => format!("socket {path}"),
            address => format!("TCP {address}"),
        };
        let protocol = if transport.http2 { "HTTP/2" } else { "no HTTP/2 (gRPC needs it)" };
        let uses = uses(channel, &evidence.snapshot);
        let verdict = if transport.http2 { Verdict::Pass } else { Verdict::Warn };
        check.add(verdict, name, format!("{name}: {discovery}, {place}, {protocol}; {uses}"));
    }
    check.conclude("it names no control plane: the config is static or from files", || {
        hints::istioctl(evidence, "proxy-config bootstrap", "config_dump")
    })
}

fn uses(channel: &Channel, snapshot: &Snapshot) -> String {
    let Purpose::Xds { ads, cds, lds } = channel.purpose else {
        let references = snapshot.secret_references().filter(|r| r.cluster == channel.name);
        let names: std::collections::BTreeSet<&str> = references.map(|r| &*r.name).collect();
        let shown = names.iter().take(5).copied().collect::<Vec<_>>().join(", ");
        return match names.len() {
            0 => "SDS, with no reference to it seen".to_owned(),
            1..=5 => format!("SDS for {shown}"),
            count => format!("SDS for {count} secrets ({shown}, ...)"),
        };
    };
    let api = snapshot.bootstrap.as_ref().and_then(|bootstrap| bootstrap.ads.as_ref());
    let ads = api.filter(|_| ads).map(|source| format!("ADS ({})", source.api_type));
    let types = [(cds, "CDS"), (lds, "LDS")].map(|(used, name)| used.then(|| name.to_owned()));
    ads.into_iter().chain(types.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}

pub fn keepalive(channels: Option<&[Channel]>, evidence: &Evidence) -> Check {
    let title = "a dead control plane would be noticed";
    let mut check = Check::new("channel_keepalive", title, Blame::ControlPlane);
    let Some(channels) = described(channels) else { return undescribed(check, evidence) };
    for Channel { name, transport, .. } in channels.iter().filter(|c| c.purpose != Purpose::Sds) {
        let is_local = transport.address.parse::<SocketAddr>().is_ok_and(|a| a.ip().is_loopback());
        if transport.unix_socket {
            check.add(Verdict::Pass, name, format!("{name} is a local socket"));
        } else if transport.keepalive {
            check.add(Verdict::Pass, name, format!("{name} has keepalive"));
        } else {
            let peer = if is_local { "a frozen peer" } else { "a peer that vanishes" };
            let message = format!(
                "{name} runs over TCP with no keepalive, so {peer} would never be noticed and the \
                 config would go stale"
            );
            check.add(Verdict::Warn, name, message);
        }
    }
    check.conclude("there is no xDS channel", || {
        "set http2_protocol_options.connection_keepalive, or \
         upstream_connection_options.tcp_keepalive, on that cluster in the bootstrap"
            .to_owned()
    })
}
