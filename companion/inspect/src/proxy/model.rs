//! All that was learnt about one proxy. Each document gives a part, and the parts are joined.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::sync::OnceLock;

use xdscope_core::coverage::{Coverage, Document};
use xdscope_core::snapshot::{Listener, Secret, SecretContent, Snapshot};
use xdscope_core::stats::Stats;
use xdscope_core::time::Millis;

use super::index::Index;
use crate::fetch::Origin;
use crate::fetch::istiod::{Answers, SavedAnswer};
use crate::formats::LoggedFailure;
use crate::formats::agent_log::AgentLog;
use crate::formats::config_text::KeptText;
use crate::formats::endpoints::ClusterStatus;
use crate::formats::own_series::OwnSeries;
use crate::formats::part::Part;
use crate::formats::traffic_log::TrafficLog;

/// An earlier reading of a live proxy's counters.
#[derive(Default)]
pub struct Sample {
    pub own_series: OwnSeries,
    pub stats: Option<Stats>,
    pub clusters: BTreeMap<String, ClusterStatus>,
}

#[derive(Default)]
pub struct Proxy {
    /// The file, folder, URL or pod.
    pub label: String,
    pub origin: Origin,
    /// Core's view of the documents, for the checks that the filter shares. It stays in this crate.
    pub(crate) snapshot: Snapshot,
    /// Oldest first. The latest reading is in `snapshot`.
    pub earlier: Vec<Sample>,
    pub own_series: OwnSeries,
    pub server_state: Option<String>,
    pub uptime_seconds: Option<u64>,
    pub started: Option<Millis>,
    /// The latest time that any document mentions.
    pub latest_mention: Option<Millis>,
    /// When the documents were taken, if that is known exactly.
    pub taken: Option<Millis>,
    /// From `/certs`, which has dates but not the names of secrets.
    pub(crate) certs: Option<Vec<Secret>>,
    /// From `/listeners`: each name with a bound address.
    pub listener_addresses: Option<Vec<(String, String)>>,
    pub log: Option<AgentLog>,
    /// `None` where no access log and no failure sample was seen.
    pub traffic_log: Option<TrafficLog>,
    /// The dumps, and parts of dumps, that an `Index` is built from.
    pub config_texts: Vec<KeptText>,
    /// Empty once the evidence has been gathered, unless it is for a snapshot.
    pub(crate) parts: Vec<Part>,
    /// From `/clusters`, by name. The snapshot's `hosts` are the sums of these.
    pub clusters: BTreeMap<String, ClusterStatus>,
    /// The pod that a document's wrapping names, where it has one.
    pub(crate) pod: Option<String>,
    /// Built on first use.
    pub(crate) index: OnceLock<Index>,
    /// The cluster at which a saved `/clusters` ends, if it shows no hosts.
    pub(crate) last_without_hosts: Option<String>,
    /// `None` where istiod was neither asked about the proxy nor quoted.
    pub istiod: Option<Answers>,
    /// Set on a document of istiod's, until the proxy that it is about is found.
    pub(crate) saved_answer: Option<SavedAnswer>,
}

impl Proxy {
    pub(crate) fn of_clusters(clusters: BTreeMap<String, ClusterStatus>) -> Self {
        let hosts = clusters.iter().map(|(name, status)| (name.clone(), status.hosts())).collect();
        let snapshot = Snapshot { hosts: Some(hosts), ..Snapshot::default() };
        Self { snapshot, clusters, ..Self::default() }
    }

    /// The time to judge by. Where it is not known when the documents were taken, this is the
    /// latest time in them, which is a lower bound.
    pub fn as_of(&self) -> Option<Millis> {
        self.taken.or(self.latest_mention)
    }

    pub fn stat(&self, name: &str) -> Option<u64> {
        self.snapshot.stats.as_ref()?.get(name)
    }

    /// The failures in the access log and in xdscope's samples, with the most frequent first.
    pub fn logged_failures(&self) -> &[LoggedFailure] {
        self.traffic_log.as_ref().map_or(&[], |log| &log.failures)
    }

    pub fn node_name(&self) -> Option<&str> {
        self.snapshot.node.as_ref().map(|node| node.id.as_str()).filter(|id| !id.is_empty())
    }

    /// Whether `/clusters` shows that the cluster exists.
    pub fn lists_hosts_of(&self, cluster: &str) -> bool {
        self.snapshot.hosts.as_ref().is_some_and(|hosts| hosts.contains_key(cluster))
    }

    pub fn may_be_cut_at(&self, cluster: &str) -> bool {
        self.last_without_hosts.as_deref() == Some(cluster)
    }

    pub(crate) fn is_about_the_agent_only(&self) -> bool {
        let Snapshot { node, listeners, clusters, route_configs, hosts, secrets, .. } =
            &self.snapshot;
        let has_config = listeners.is_some() || clusters.is_some() || route_configs.is_some();
        let has_agent_stats = (self.snapshot.stats.iter())
            .any(|stats| stats.starting_with("istio_agent").next().is_some());
        (self.log.is_some() || self.traffic_log.is_some() || has_agent_stats)
            && !(has_config || node.is_some() || hosts.is_some() || secrets.is_some())
    }

    /// Sets the counters aside as an earlier reading, to make room for the next.
    pub(crate) fn begin_sample(&mut self) {
        self.parts.push(Part::NextSample);
        let sample = self.take_sample();
        self.earlier.push(sample);
    }

    pub fn take_sample(&mut self) -> Sample {
        self.snapshot.hosts = None;
        Sample {
            own_series: std::mem::take(&mut self.own_series),
            stats: self.snapshot.stats.take(),
            clusters: std::mem::take(&mut self.clusters),
        }
    }

    /// Adds what `part` knows. Where both know a thing, what is here already stands.
    pub(crate) fn absorb(&mut self, part: Self) {
        let (ours, theirs) = (&mut self.snapshot, part.snapshot);
        macro_rules! join_lists {
            ($($list:ident),*) => {$(
                if let Some(items) = theirs.$list {
                    match &mut ours.$list {
                        Some(known) => known.extend(items),
                        unseen => *unseen = Some(items),
                    }
                }
            )*};
        }
        self.index.take();
        join_lists!(static_listeners, listeners, static_clusters, clusters, warming_clusters);
        join_lists!(static_route_configs, route_configs, static_secrets, secrets, warming_secrets);
        join_lists!(hosts, endpoint_configs, extensions);
        ours.node = ours.node.take().or(theirs.node);
        ours.served_certificates = ours.served_certificates.take().or(theirs.served_certificates);
        ours.bootstrap = ours.bootstrap.take().or(theirs.bootstrap);
        ours.listener_states = ours.listener_states.take().or(theirs.listener_states);
        if let Some(stats) = theirs.stats {
            ours.stats.get_or_insert_default().fill_from(stats);
        }
        self.own_series.fill_from(part.own_series);
        self.server_state = self.server_state.take().or(part.server_state);
        self.uptime_seconds = self.uptime_seconds.max(part.uptime_seconds);
        self.started = self.started.or(part.started);
        self.latest_mention = self.latest_mention.max(part.latest_mention);
        self.certs = self.certs.take().or(part.certs);
        self.listener_addresses = self.listener_addresses.take().or(part.listener_addresses);
        // Given the logs of a container and of its previous run, only the later one shows the
        // present.
        self.log = self.log.take().into_iter().chain(part.log).max_by_key(|log| log.ends);
        let traffic_logs = self.traffic_log.take().into_iter().chain(part.traffic_log);
        self.traffic_log = traffic_logs.reduce(TrafficLog::joined);
        self.last_without_hosts = self.last_without_hosts.take().or(part.last_without_hosts);
        self.parts.extend(part.parts);
        self.config_texts.extend(part.config_texts);
        self.clusters.extend(part.clusters);
        self.pod = self.pod.take().or(part.pod);
    }

    /// Works out what can be known only once every document has been absorbed.
    pub(crate) fn settled(mut self) -> Self {
        let snapshot = &mut self.snapshot;
        if self.config_texts.len() > 1 {
            let place = |listener: &Listener| (listener.name.clone(), listener.address.clone());
            drop_repeats([&mut snapshot.static_listeners, &mut snapshot.listeners], place);
            drop_repeats([&mut snapshot.static_clusters, &mut snapshot.clusters], |c| {
                c.name.clone()
            });
            drop_repeats([&mut snapshot.static_secrets, &mut snapshot.secrets], |s| s.name.clone());
            drop_repeats([&mut snapshot.warming_secrets], |secret| secret.name.clone());
        }
        // `istioctl proxy-config clusters` prints one list, static clusters included, and does not
        // say whether a flag narrowed it. Those flags match a part of a cluster's name. So a list
        // that holds both `xds-grpc` and a name with no "grpc" in it cannot have been narrowed.
        let names = || snapshot.clusters.iter().flatten().map(|cluster| cluster.name.as_str());
        let has_every_cluster = snapshot.active_clusters().is_some()
            || (names().any(|name| name == "xds-grpc")
                && names().any(|name| !name.contains("grpc")));
        if snapshot.listeners.is_some() {
            snapshot.static_listeners.get_or_insert_default();
        }
        if snapshot.clusters.is_some() {
            snapshot.static_clusters.get_or_insert_default();
        }
        if !has_every_cluster {
            snapshot.cover(Document::Clusters, Coverage::PARTIAL);
        }
        // Envoy leaves the routes out of a dump in which no listener asks for any.
        if snapshot
            .active_listeners()
            .is_some_and(|mut all| all.all(|one| one.rds_names.is_empty()))
        {
            snapshot.route_configs.get_or_insert_default();
        }
        self.uptime_seconds = self.uptime_seconds.max(self.stat("server.uptime"));
        if self.taken.is_none()
            && let Some((started, uptime)) = self.started.zip(self.uptime_seconds)
        {
            let taken = started.saturating_add(uptime.saturating_mul(1_000));
            self.taken = Some(taken).max(self.latest_mention);
        }
        self.latest_mention = self.latest_mention.max(self.newest_certificate_start());
        self
    }

    /// When the newest certificate became valid. That bounds the time of files which have no better
    /// clue, but would hide a certificate that starts in the future from those that do.
    fn newest_certificate_start(&self) -> Option<Millis> {
        let listed = self.certs.as_ref().filter(|_| self.snapshot.secrets.is_none())?;
        let starts = listed.iter().filter_map(|secret| match &secret.content {
            SecretContent::Chain(all) | SecretContent::Roots(all) => Some(all.first()?.not_before),
            _ => None,
        });
        starts.max().filter(|at| *at > 0).map(|at| at.saturating_mul(1_000))
    }
}

fn drop_repeats<T, K: Hash + Eq, const N: usize>(
    lists: [&mut Option<Vec<T>>; N],
    key: impl Fn(&T) -> K,
) {
    let mut seen = HashSet::new();
    for list in lists.into_iter().flatten() {
        list.retain(|item| seen.insert(key(item)));
    }
}
