//! Finds the control channels in a proxy's config, and reads their counters.

use serde::{Deserialize, Serialize};

use crate::collections::Set;
use crate::label_values::ConfigType;
use crate::snapshot::{Bootstrap, Cluster, ConfigSource, HostCounters, Snapshot, Transport};
use crate::stats::{Stats, Subscription};

const MAX_CHANNELS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// ADS, or a stream of its own for CDS or LDS.
    Xds {
        ads: bool,
        cds: bool,
        lds: bool,
    },
    Sds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    pub name: String,
    pub purpose: Purpose,
    pub discovery: String,
    pub transport: Transport,
}

/// The static clusters that carry xDS or SDS.
pub fn discover(snapshot: &Snapshot) -> Option<Vec<Channel>> {
    let bootstrap = snapshot.bootstrap.as_ref()?;
    let mut sds_clusters = Set::new();
    sds_clusters.extend(snapshot.secret_references().map(|secret| secret.cluster.as_str()));
    let channels = snapshot.static_clusters.as_ref()?.iter().filter_map(|cluster| {
        let ads = bootstrap.ads.as_ref().is_some_and(|source| source.cluster == cluster.name);
        let carries = |source: &Option<ConfigSource>| {
            source.as_ref().is_some_and(|s| s.cluster == cluster.name || (s.over_ads && ads))
        };
        let (cds, lds) = (carries(&bootstrap.cds), carries(&bootstrap.lds));
        let purpose = if ads || cds || lds {
            Purpose::Xds { ads, cds, lds }
        } else {
            serves_secrets(cluster, &sds_clusters).then_some(Purpose::Sds)?
        };
        Some(Channel {
            name: cluster.name.clone(),
            purpose,
            discovery: cluster.discovery.clone(),
            transport: cluster.transport.as_deref().cloned().unwrap_or_default(),
        })
    });
    Some(channels.take(MAX_CHANNELS).collect())
}

/// The channel of xDS streams that Google's gRPC client carries. It has no cluster, so only its
/// subscriptions' counters show its health.
pub fn without_cluster(snapshot: &Snapshot) -> Option<Channel> {
    let Bootstrap { ads, cds, lds } = snapshot.bootstrap.as_ref()?;
    let has_no_cluster =
        |source: &ConfigSource| source.cluster.is_empty() && source.api_type.ends_with("GRPC");
    let ads = ads.as_ref().is_some_and(has_no_cluster);
    let carries = |source: &Option<ConfigSource>| {
        source.as_ref().is_some_and(|source| has_no_cluster(source) || (source.over_ads && ads))
    };
    let (cds, lds) = (carries(cds), carries(lds));
    (ads || cds || lds).then(|| Channel {
        name: "google_grpc".to_owned(),
        purpose: Purpose::Xds { ads, cds, lds },
        discovery: String::new(),
        transport: Transport { http2: true, ..Transport::default() },
    })
}

/// Istio's bootstrap declares `sds-grpc` without referring to it, so a name counts as well.
fn serves_secrets(cluster: &Cluster, sds_clusters: &Set<&str>) -> bool {
    let Some(transport) = cluster.transport.as_deref() else { return false };
    let says_sds = |text: &str| {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
        words.any(|word| ["sds", "spiffe"].iter().any(|sign| word.eq_ignore_ascii_case(sign)))
    };
    let socket = if transport.unix_socket { transport.address.as_str() } else { "" };
    (transport.http2 && (says_sds(&cluster.name) || says_sds(socket)))
        || sds_clusters.contains(cluster.name.as_str())
}

/// A channel cluster's own stats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamCounters {
    pub hosts: HostCounters,
    /// Streams that got response headers.
    pub answered: u64,
    pub retry_overflow: u64,
    pub received_bytes: u64,
}

impl Channel {
    pub fn stat_name(&self) -> &str {
        match self.transport.alt_stat_name.as_str() {
            "" => &self.name,
            alternative => alternative,
        }
    }

    /// `None` where the stats matcher hides the cluster, as Istio's does `sds-grpc`.
    pub fn counters(&self, stats: &Stats) -> Option<StreamCounters> {
        let stat = |name: &str| stats.get(&["cluster", self.stat_name(), name].join("."));
        stat("membership_total").or(stat("upstream_cx_total"))?;
        let count = |name| stat(name).unwrap_or_default();
        Some(StreamCounters {
            hosts: HostCounters {
                cx_active: count("upstream_cx_active"),
                cx_connect_fail: count("upstream_cx_connect_fail"),
                rq_active: count("upstream_rq_active"),
                rq_total: count("upstream_rq_total"),
            },
            answered: count("upstream_rq_completed"),
            retry_overflow: count("upstream_rq_retry_overflow"),
            received_bytes: count("upstream_cx_rx_bytes_total"),
        })
    }

    /// The subscriptions on an xDS channel taken together. A stream's end fails each of them
    /// at once, so failures are not added up.
    pub fn subscriptions(&self, stats: &Stats) -> Option<Subscription> {
        let Purpose::Xds { ads, cds, lds } = self.purpose else { return None };
        let named = [(cds, "cluster_manager.cds"), (lds, "listener_manager.lds")];
        let mut all: Vec<Subscription> =
            named.iter().filter(|n| n.0).filter_map(|n| stats.subscription(n.1)).collect();
        if all.is_empty() && ads {
            all.extend(stats.subscriptions(ConfigType::Ecds).into_values());
        }
        all.into_iter().reduce(|sum, one| Subscription {
            accepted: sum.accepted.saturating_add(one.accepted),
            rejected: sum.rejected.saturating_add(one.rejected),
            failed: sum.failed.max(one.failed),
            accepted_at: sum.accepted_at.max(one.accepted_at),
        })
    }
}
