//! The admin documents that the watcher reads. These are the only requests it sends to admin.

use std::fmt::Write as _;
use std::io::{BufReader, Read};

use crate::admin::stats::Stats;
use crate::admin::{Error, dump, hosts};
use crate::checks::channels::{Channel, Purpose};
use crate::snapshot::Snapshot;

const READ_BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Bootstrap,
    Stats,
    ListenerAddresses,
    ListenerStates,
    WarmingClusters,
    Secrets,
    WarmingSecrets,
    ChannelHosts,
    Subscriptions,
    Listeners,
    Routes,
    Clusters,
    Endpoints,
}

/// Documents that the checks do not need, and that therefore have no place in a [`Snapshot`].
#[derive(Debug, Default)]
pub struct Extras {
    pub listener_addresses: Option<Vec<(String, String)>>,
    pub channel_hosts: Option<crate::collections::Map<String, crate::snapshot::Hosts>>,
    /// RDS and EDS counters, which exist only under a wider stats matcher.
    pub subscriptions: Option<Stats>,
}

impl Source {
    /// In the order of a poll.
    pub const LIGHT: [Self; 8] = [
        Self::Bootstrap,
        Self::Stats,
        Self::ListenerAddresses,
        Self::ListenerStates,
        Self::WarmingClusters,
        Self::Secrets,
        Self::WarmingSecrets,
        Self::ChannelHosts,
    ];
    /// Those that grow with the mesh, and share a time budget.
    pub const COSTLY: [Self; 5] =
        [Self::Subscriptions, Self::Listeners, Self::Routes, Self::Clusters, Self::Endpoints];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bootstrap => "bootstrap",
            Self::Stats => "stats",
            Self::ListenerAddresses => "listener_addresses",
            Self::ListenerStates => "listener_states",
            Self::WarmingClusters => "warming_clusters",
            Self::Secrets => "secrets",
            Self::WarmingSecrets => "warming_secrets",
            Self::ChannelHosts => "channel_hosts",
            Self::Subscriptions => "subscriptions",
            Self::Listeners => "listeners",
            Self::Routes => "routes",
            Self::Clusters => "clusters",
            Self::Endpoints => "endpoints",
        }
    }

    /// Only the bootstrap's channel names vary, and only inside an escaped `filter` value.
    pub fn path(self, channels: &[Channel]) -> String {
        // Envoy copies every cluster before it reaches another section, unless `name_regex`
        // rules them out. `[^|]*` rules out Istio's, and no secret of Istio's.
        match self {
            Self::Bootstrap => "/config_dump?mask=bootstrap.static_resources,bootstrap.dynamic_resources&name_regex=-",
            Self::Stats => return stats_path(channels),
            Self::ListenerAddresses => "/listeners",
            Self::ListenerStates => "/config_dump?resource=dynamic_listeners&mask=name,warming_state.last_updated,error_state.details,error_state.last_update_attempt",
            Self::WarmingClusters => "/config_dump?resource=dynamic_warming_clusters&mask=cluster.name,last_updated",
            Self::Secrets => "/config_dump?resource=dynamic_active_secrets&name_regex=%5B%5E%7C%5D*",
            Self::WarmingSecrets => "/config_dump?resource=dynamic_warming_secrets&name_regex=%5B%5E%7C%5D*",
            Self::ChannelHosts => {
                let sds = channels.iter().filter(|channel| channel.purpose == Purpose::Sds);
                let names = any_of(sds.map(|channel| channel.name.as_str()));
                return ["/clusters?filter=", &query_escape(&format!("^({names})$"))].concat();
            }
            Self::Subscriptions => "/stats/prometheus?usedonly&filter=%5E(http%7Ccluster)%5C..*%5C.update_(rejected%7Ctime)$",
            Self::Listeners => "/config_dump?resource=dynamic_listeners&mask=active_state",
            Self::Routes => "/config_dump?resource=dynamic_route_configs",
            Self::Clusters => "/config_dump?resource=dynamic_active_clusters&mask=cluster.name,cluster.type,cluster.cluster_type.name,cluster.metadata",
            Self::Endpoints => "/clusters",
        }
        .to_owned()
    }

    /// Parses an answer into its place. On an error the old contents stay.
    pub fn read(
        self,
        body: &mut dyn Read,
        snapshot: &mut Snapshot,
        extras: &mut Extras,
    ) -> Result<(), Error> {
        let mut body = BufReader::with_capacity(READ_BUFFER_BYTES, body);
        match self {
            Self::Bootstrap => {
                let mut read = Snapshot::default();
                dump::read_sections(body, &mut read)?;
                snapshot.bootstrap = Some(read.bootstrap.ok_or(Error::NotA("a bootstrap"))?);
                snapshot.static_listeners = read.static_listeners;
                snapshot.static_clusters = read.static_clusters;
                snapshot.static_secrets = read.static_secrets;
            }
            Self::Stats => {
                let stats = Stats::parse(&mut body);
                stats.get("cluster_manager.active_clusters").ok_or(Error::NotA("Envoy's stats"))?;
                snapshot.stats = Some(stats);
            }
            Self::ListenerAddresses => {
                extras.listener_addresses = Some(hosts::listener_addresses(&mut body)?)
            }
            Self::ListenerStates => snapshot.listener_states = Some(dump::listeners(body)?.1),
            Self::WarmingClusters => {
                snapshot.warming_clusters = Some(dump::warming_clusters(body)?)
            }
            Self::Secrets => snapshot.secrets = Some(dump::secrets(body)?),
            Self::WarmingSecrets => snapshot.warming_secrets = Some(dump::warming_secrets(body)?),
            Self::ChannelHosts => extras.channel_hosts = Some(hosts::clusters(&mut body)?),
            Self::Subscriptions => extras.subscriptions = Some(Stats::parse(&mut body)),
            Self::Listeners => snapshot.listeners = Some(dump::listeners(body)?.0),
            Self::Routes => snapshot.route_configs = Some(dump::route_configs(body)?),
            Self::Clusters => snapshot.clusters = Some(dump::clusters(body)?),
            Self::Endpoints => snapshot.hosts = Some(hosts::clusters(&mut body)?),
        }
        Ok(())
    }

    /// Marks the document as not seen.
    pub fn forget(self, snapshot: &mut Snapshot, extras: &mut Extras) {
        match self {
            Self::Bootstrap => snapshot.bootstrap = None,
            Self::Stats => snapshot.stats = None,
            Self::ListenerAddresses => extras.listener_addresses = None,
            Self::ListenerStates => snapshot.listener_states = None,
            Self::WarmingClusters => snapshot.warming_clusters = None,
            Self::Secrets => snapshot.secrets = None,
            Self::WarmingSecrets => snapshot.warming_secrets = None,
            Self::ChannelHosts => extras.channel_hosts = None,
            Self::Subscriptions => extras.subscriptions = None,
            Self::Listeners => snapshot.listeners = None,
            Self::Routes => snapshot.route_configs = None,
            Self::Clusters => snapshot.clusters = None,
            Self::Endpoints => snapshot.hosts = None,
        }
    }
}

/// The Prometheus form costs a tenth of `/stats`, which visits each cluster's scope in turn.
fn stats_path(channels: &[Channel]) -> String {
    let names = any_of(channels.iter().map(Channel::stat_name));
    let filter = format!(
        r"^(cluster_manager\.|listener_manager\.(lds|listener_|total_|workers_)|(sds|extension_config_discovery)\..*update_|cluster\.({names})\.(membership_total|upstream_(cx_(total|active|connect_fail|rx_bytes_total)|rq_(total|active|completed|retry_overflow)))$)"
    );
    ["/stats/prometheus?usedonly&filter=", &query_escape(&filter)].concat()
}

/// A regex for any of these names. Punctuation matches anything, since Envoy rewrites some.
fn any_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let loose = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), ".");
    names.map(loose).collect::<Vec<_>>().join("|")
}

fn query_escape(text: &str) -> String {
    text.bytes().fold(String::new(), |mut escaped, byte| {
        if byte.is_ascii_alphanumeric() || b"._()$*".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
        escaped
    })
}
