//! The admin documents that the watcher reads: where each is, and how it is parsed.

use std::io::{BufReader, Read};
use std::mem::swap;

use super::name_range::push_escaped;
use crate::admin::stats::Stats;
use crate::admin::{Error, WithDigests, certs, dump, hosts};
use crate::checks::channels::{Channel, Purpose};
use crate::collections::Map;
use crate::coverage::Document;
use crate::snapshot::{Hosts, Snapshot};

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
    /// `/clusters` as a whole. The watcher reads the same from `EndpointConfigs`, which can be sliced.
    Endpoints,
    Certs,
    EndpointConfigs,
}

/// Documents that the checks do not need, and that therefore have no place in a [`Snapshot`].
#[derive(Debug, Default)]
pub struct Extras {
    pub listener_addresses: Option<Vec<(String, String)>>,
    pub channel_hosts: Option<Map<String, Hosts>>,
    /// RDS and EDS counters, which exist only under a wider stats matcher.
    pub subscriptions: Option<Stats>,
}

impl Source {
    /// In the order of a poll.
    pub const EACH_POLL: [Self; 9] = [
        Self::Bootstrap,
        Self::Stats,
        Self::ListenerAddresses,
        Self::ListenerStates,
        Self::WarmingClusters,
        Self::Secrets,
        Self::WarmingSecrets,
        Self::Certs,
        Self::ChannelHosts,
    ];
    /// Those that grow with the mesh. They are read only after a push, and may wait for their turn.
    pub const AFTER_A_PUSH: [Self; 5] =
        [Self::Subscriptions, Self::Listeners, Self::Routes, Self::Clusters, Self::EndpointConfigs];

    /// The two lists as release 0.1.0 published them, for programs that were written against it.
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
            Self::Certs => "certs",
            Self::ChannelHosts => "channel_hosts",
            Self::Subscriptions => "subscriptions",
            Self::Listeners => "listeners",
            Self::Routes => "routes",
            Self::Clusters => "clusters",
            Self::Endpoints | Self::EndpointConfigs => "endpoints",
        }
    }

    /// The part of a snapshot that it fills, if any.
    pub(super) fn document(self) -> Option<Document> {
        Some(match self {
            Self::ListenerStates => Document::ListenerStates,
            Self::WarmingClusters => Document::WarmingClusters,
            Self::Secrets => Document::Secrets,
            Self::WarmingSecrets => Document::WarmingSecrets,
            Self::Certs => Document::ServedCertificates,
            Self::Listeners => Document::Listeners,
            Self::Routes => Document::Routes,
            Self::Clusters => Document::Clusters,
            Self::EndpointConfigs => Document::Endpoints,
            _ => return None,
        })
    }

    /// The document that must have been read first, because it tells what to ask for.
    pub(super) fn prerequisite(self) -> Option<Self> {
        match self {
            Self::Bootstrap => None,
            Self::Stats => Some(Self::Bootstrap),
            Self::Routes => Some(Self::Listeners),
            Self::EndpointConfigs => Some(Self::Clusters),
            _ => Some(Self::Stats),
        }
    }

    /// How large a slice can be for admin to render it, and the module to parse it, in about 50 ms.
    /// It is `None` for a document that is read whole.
    pub(super) fn slice_bytes(self) -> Option<u64> {
        match self {
            Self::Clusters => Some(256 * 1024),
            Self::Listeners | Self::Routes => Some(384 * 1024),
            Self::EndpointConfigs => Some(512 * 1024),
            _ => None,
        }
    }

    pub(super) fn is_sliced(self) -> bool {
        self.slice_bytes().is_some()
    }

    /// Whether each of its resources has a `last_updated` that moves when its content does.
    pub(super) fn has_update_times(self) -> bool {
        matches!(self, Self::Listeners | Self::Routes | Self::Clusters)
    }

    /// Whether it is a light document that the checks over the costly ones read as well.
    pub(super) fn feeds_costly_checks(self) -> bool {
        matches!(self, Self::ListenerAddresses | Self::ListenerStates | Self::WarmingClusters)
    }

    /// Whether every other document, and the health of the channels, depends on it.
    pub(super) fn is_vital(self) -> bool {
        matches!(self, Self::Bootstrap | Self::Stats)
    }

    /// The path of the whole document. Only the names of the bootstrap's channels vary in it, and
    /// they appear only escaped, inside a `filter`.
    pub fn path(self, channels: &[Channel]) -> String {
        // Envoy copies every cluster before it reaches another section, unless `name_regex` rules
        // them out. The names of Istio's clusters have a `|`, and those of its secrets have none.
        match self {
            Self::Bootstrap => "/config_dump?mask=bootstrap.static_resources,bootstrap.dynamic_resources&name_regex=-",
            Self::Stats => return stats_path(channels),
            Self::ListenerAddresses => "/listeners",
            Self::ListenerStates => "/config_dump?resource=dynamic_listeners&mask=name,warming_state.last_updated,error_state.details,error_state.last_update_attempt",
            Self::WarmingClusters => "/config_dump?resource=dynamic_warming_clusters&mask=cluster.name,last_updated",
            Self::Secrets => "/config_dump?resource=dynamic_active_secrets&name_regex=%5B%5E%7C%5D*",
            Self::WarmingSecrets => "/config_dump?resource=dynamic_warming_secrets&name_regex=%5B%5E%7C%5D*",
            Self::Certs => "/certs",
            Self::ChannelHosts => {
                let sds = channels.iter().filter(|channel| channel.purpose == Purpose::Sds);
                let names = any_of(sds.map(|channel| channel.name.as_str()));
                return ["/clusters?filter=", &query_escape(&["^(", &names, ")$"].concat())].concat();
            }
            Self::Subscriptions => "/stats/prometheus?usedonly&filter=%5E(http%7Ccluster)%5C..*%5C.update_(rejected%7Ctime)$",
            Self::Listeners => "/config_dump?resource=dynamic_listeners&mask=active_state",
            Self::Routes => "/config_dump?resource=dynamic_route_configs",
            Self::Clusters => "/config_dump?resource=dynamic_active_clusters",
            Self::Endpoints => "/clusters",
            Self::EndpointConfigs => "/config_dump?include_eds&mask=static_endpoint_configs,dynamic_endpoint_configs",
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
        match self {
            Self::Bootstrap => read_bootstrap(body, snapshot)?,
            Self::Stats => {
                let stats = Stats::parse(&mut lines(body));
                stats.get("cluster_manager.active_clusters").ok_or(Error::NotA("Envoy's stats"))?;
                snapshot.stats = Some(stats);
            }
            Self::ListenerAddresses => {
                extras.listener_addresses = Some(hosts::listener_addresses(&mut lines(body))?)
            }
            Self::ListenerStates => snapshot.listener_states = Some(dump::listeners(body)?.1),
            Self::WarmingClusters => {
                snapshot.warming_clusters = Some(dump::warming_clusters(body)?)
            }
            Self::Secrets => snapshot.secrets = Some(dump::secrets(body)?),
            Self::WarmingSecrets => snapshot.warming_secrets = Some(dump::warming_secrets(body)?),
            Self::Certs => snapshot.served_certificates = Some(certs::served(body)?),
            Self::Endpoints => snapshot.hosts = Some(hosts::clusters(&mut lines(body))?),
            Self::ChannelHosts => extras.channel_hosts = Some(hosts::clusters(&mut lines(body))?),
            Self::Subscriptions => extras.subscriptions = Some(Stats::parse(&mut lines(body))),
            Self::Listeners => snapshot.listeners = Some(dump::listeners(WithDigests(body))?.0),
            Self::Routes => snapshot.route_configs = Some(dump::route_configs(WithDigests(body))?),
            Self::Clusters => read_clusters(body, snapshot)?,
            Self::EndpointConfigs => read_endpoints(body, snapshot)?,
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
            Self::Certs => snapshot.served_certificates = None,
            Self::ChannelHosts => extras.channel_hosts = None,
            Self::Subscriptions => extras.subscriptions = None,
            Self::Listeners => snapshot.listeners = None,
            Self::Routes => snapshot.route_configs = None,
            Self::Clusters => snapshot.clusters = None,
            Self::Endpoints => snapshot.hosts = None,
            Self::EndpointConfigs => snapshot.endpoint_configs = None,
        }
    }
}

fn lines(body: &mut dyn Read) -> BufReader<&mut dyn Read> {
    BufReader::with_capacity(READ_BUFFER_BYTES, body)
}

fn read_bootstrap(body: &mut dyn Read, snapshot: &mut Snapshot) -> Result<(), Error> {
    let mut read = Snapshot::default();
    dump::read_sections(body, &mut read)?;
    snapshot.bootstrap = Some(read.bootstrap.take().ok_or(Error::NotA("a bootstrap"))?);
    swap(&mut snapshot.static_listeners, &mut read.static_listeners);
    swap(&mut snapshot.static_clusters, &mut read.static_clusters);
    swap(&mut snapshot.static_secrets, &mut read.static_secrets);
    Ok(())
}

fn read_clusters(body: &mut dyn Read, snapshot: &mut Snapshot) -> Result<(), Error> {
    let clusters = snapshot.clusters.insert(dump::clusters(WithDigests(body))?);
    // A transport would double what is held of each cluster, and only its service name is needed.
    for cluster in clusters {
        cluster.transport.take_if(|transport| transport.eds_service_name.is_empty());
    }
    Ok(())
}

fn read_endpoints(body: &mut dyn Read, snapshot: &mut Snapshot) -> Result<(), Error> {
    let mut read = Snapshot::default();
    dump::read_sections(body, &mut read)?;
    let configs = read.endpoint_configs.take().ok_or(Error::NotA("a dump of endpoints"))?;
    snapshot.endpoint_configs = Some(configs);
    Ok(())
}

/// The Prometheus form costs a tenth of `/stats`, which visits each cluster's scope in turn.
fn stats_path(channels: &[Channel]) -> String {
    let names = any_of(channels.iter().map(Channel::stat_name));
    let filter = [
        r"^(cluster_manager\.|listener_manager\.(lds|listener_|total_|workers_)|(sds|extension_config_discovery)\..*update_|cluster\.(",
        &names,
        r")\.(membership_total|upstream_(cx_(total|active|connect_fail|rx_bytes_total)|rq_(total|active|completed|retry_overflow)))$)",
    ]
    .concat();
    ["/stats/prometheus?usedonly&filter=", &query_escape(&filter)].concat()
}

/// A regex for any of these names. Punctuation matches anything, since Envoy rewrites some.
fn any_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let loose = |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '.' };
    let mut regex = String::new();
    for name in names {
        if !regex.is_empty() {
            regex.push('|');
        }
        regex.extend(name.chars().map(|character| u8::try_from(character).map_or('.', loose)));
    }
    regex
}

pub(super) fn query_escape(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if b"._()$*".contains(&byte) {
            escaped.push(byte.into());
        } else {
            push_escaped(&mut escaped, byte, "%");
        }
    }
    escaped
}
