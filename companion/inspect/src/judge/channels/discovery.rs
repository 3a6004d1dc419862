//! Which control channels the proxy has.

use xdscope_core::checks::channels::{Channel, Purpose, discover, without_cluster};
use xdscope_core::snapshot::{ConfigSource, Snapshot};

use crate::proxy::Proxy;

const ALL_XDS: Purpose = Purpose::Xds { ads: true, cds: true, lds: true };
/// What Istio, Envoy Gateway, Cilium and Contour call them.
const USUAL_NAMES: [(&str, Purpose); 5] = [
    ("xds-grpc", ALL_XDS),
    ("xds_cluster", ALL_XDS),
    ("xds-grpc-cilium", ALL_XDS),
    ("contour", ALL_XDS),
    ("sds-grpc", Purpose::Sds),
];

/// The bootstrap's channels or, with no bootstrap to go by, those that the counters show.
pub fn find(proxy: &Proxy) -> Option<Vec<Channel>> {
    let snapshot = &proxy.snapshot;
    let mut channels = discover(snapshot).unwrap_or_default();
    channels.extend(without_cluster(snapshot));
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
        let logged = proxy
            .log
            .as_ref()
            .and_then(|log| log.xds_cluster().or(proxy.is_istio().then_some("xds-grpc")));
        let unnamed = named(logged.unwrap_or("xds"), ALL_XDS);
        let subscribes =
            snapshot.stats.as_ref().is_some_and(|s| unnamed.subscriptions(s).is_some());
        (subscribes || proxy.log.is_some()).then(|| channels.insert(0, unnamed))?;
    }
    // Istio's stats matcher hides this channel's counters, so their absence shows nothing.
    let has_static_clusters = snapshot.static_clusters.iter().flatten().next().is_some();
    if channels.iter().all(is_xds) && proxy.is_istio() && !has_static_clusters {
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

/// What was not seen, where the bootstrap does not describe every channel.
pub fn undescribed(proxy: &Proxy) -> &'static str {
    match proxy.snapshot.bootstrap {
        Some(_) => "a static gRPC cluster for xDS in the bootstrap",
        None => "the bootstrap",
    }
}

/// Whether the first hop is Istio's agent. Before Istio 1.8, Envoy went to istiod directly.
pub fn leads_to_agent(channel: &Channel, proxy: &Proxy) -> bool {
    let transport = &channel.transport;
    proxy.is_istio() && (transport.unix_socket || transport.address.is_empty())
}
