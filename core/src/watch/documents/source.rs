//! The admin documents that the watcher reads: what each is for, and how it is parsed.

use std::io::{BufReader, Read};
use std::mem::swap;

use crate::admin::{Error, WithDigests, certs, dump, hosts};
use crate::collections::Map;
use crate::coverage::Document;
use crate::snapshot::{Cluster, Hosts, Snapshot};
use crate::stats::Stats;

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
    Certs,
    Endpoints,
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
            Self::Endpoints => "endpoints",
        }
    }

    /// The part of a snapshot that it fills, if any.
    pub fn document(self) -> Option<Document> {
        Some(match self {
            Self::ListenerStates => Document::ListenerStates,
            Self::WarmingClusters => Document::WarmingClusters,
            Self::Secrets => Document::Secrets,
            Self::WarmingSecrets => Document::WarmingSecrets,
            Self::Certs => Document::ServedCertificates,
            Self::Listeners => Document::Listeners,
            Self::Routes => Document::Routes,
            Self::Clusters => Document::Clusters,
            Self::Endpoints => Document::Endpoints,
            _ => return None,
        })
    }

    /// The document that must have been read first, because it tells what to ask for.
    pub fn prerequisite(self) -> Option<Self> {
        match self {
            Self::Bootstrap => None,
            Self::Stats => Some(Self::Bootstrap),
            Self::Routes => Some(Self::Listeners),
            Self::Endpoints => Some(Self::Clusters),
            _ => Some(Self::Stats),
        }
    }

    pub fn is_sliced(self) -> bool {
        self.has_update_times() || self == Self::Endpoints
    }

    /// Whether each of its resources has a `last_updated` that moves when its content does.
    pub fn has_update_times(self) -> bool {
        matches!(self, Self::Listeners | Self::Routes | Self::Clusters)
    }

    /// Whether it is a light document that the checks over the costly ones read as well.
    pub fn feeds_costly_checks(self) -> bool {
        matches!(self, Self::ListenerAddresses | Self::ListenerStates | Self::WarmingClusters)
    }

    /// Whether every other document, and the health of the channels, depends on it.
    pub fn is_vital(self) -> bool {
        matches!(self, Self::Bootstrap | Self::Stats)
    }

    /// Parses an answer into its place. On an error the old contents stay.
    pub fn read(
        self,
        body: &mut dyn Read,
        snapshot: &mut Snapshot,
        extras: &mut Extras,
    ) -> Result<(), Error> {
        match self {
            Self::Bootstrap => read_bootstrap(body, snapshot),
            Self::Stats => put(&mut snapshot.stats, body, envoy_stats),
            Self::ListenerAddresses => put(&mut extras.listener_addresses, body, |body| {
                hosts::listener_addresses(&mut lines(body))
            }),
            Self::ListenerStates => {
                put(&mut snapshot.listener_states, body, |body| Ok(dump::listeners(body)?.1))
            }
            Self::WarmingClusters => {
                put(&mut snapshot.warming_clusters, body, dump::warming_clusters)
            }
            Self::Secrets => read_secrets(body, snapshot),
            Self::WarmingSecrets => put(&mut snapshot.warming_secrets, body, dump::warming_secrets),
            Self::Certs => put(&mut snapshot.served_certificates, body, certs::served),
            Self::ChannelHosts => {
                put(&mut extras.channel_hosts, body, |body| hosts::clusters(&mut lines(body)))
            }
            Self::Subscriptions => {
                put(&mut extras.subscriptions, body, |body| Ok(Stats::parse(&mut lines(body))))
            }
            Self::Listeners => {
                put(&mut snapshot.listeners, body, |body| Ok(dump::listeners(WithDigests(body))?.0))
            }
            Self::Routes => put(&mut snapshot.route_configs, body, |body| {
                dump::route_configs(WithDigests(body))
            }),
            Self::Clusters => put(&mut snapshot.clusters, body, clusters),
            Self::Endpoints => put(&mut snapshot.endpoint_configs, body, |body| {
                sections(body)?.endpoint_configs.take().ok_or(Error::NotA("a dump of endpoints"))
            }),
        }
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
            Self::Endpoints => snapshot.endpoint_configs = None,
        }
    }
}

fn lines(body: &mut dyn Read) -> BufReader<&mut dyn Read> {
    BufReader::with_capacity(READ_BUFFER_BYTES, body)
}

/// Inlined for every document, this would make the largest function in the module.
#[inline(never)]
fn put<'a, T>(
    place: &mut Option<T>,
    body: &'a mut dyn Read,
    parse: impl FnOnce(&'a mut dyn Read) -> Result<T, Error>,
) -> Result<(), Error> {
    *place = Some(parse(body)?);
    Ok(())
}

fn sections(body: &mut dyn Read) -> Result<Box<Snapshot>, Error> {
    let mut read = Box::default();
    dump::read_sections(body, &mut read)?;
    Ok(read)
}

fn read_bootstrap(body: &mut dyn Read, snapshot: &mut Snapshot) -> Result<(), Error> {
    let mut read = sections(body)?;
    snapshot.bootstrap = Some(read.bootstrap.take().ok_or(Error::NotA("a bootstrap"))?);
    swap(&mut snapshot.static_listeners, &mut read.static_listeners);
    swap(&mut snapshot.static_clusters, &mut read.static_clusters);
    swap(&mut snapshot.static_secrets, &mut read.static_secrets);
    Ok(())
}

fn read_secrets(body: &mut dyn Read, snapshot: &mut Snapshot) -> Result<(), Error> {
    let mut read = sections(body)?;
    snapshot.secrets = Some(read.secrets.take().ok_or(Error::NotA("a dump of secrets"))?);
    swap(&mut snapshot.warming_secrets, &mut read.warming_secrets);
    Ok(())
}

fn envoy_stats(body: &mut dyn Read) -> Result<Stats, Error> {
    let stats = Stats::parse(&mut lines(body));
    stats.get("cluster_manager.active_clusters").ok_or(Error::NotA("Envoy's stats"))?;
    Ok(stats)
}

fn clusters(body: &mut dyn Read) -> Result<Vec<Cluster>, Error> {
    let mut clusters = dump::clusters(WithDigests(body))?;
    // A transport would double what is held of each cluster, and only its service name is needed.
    for cluster in &mut clusters {
        cluster.transport.take_if(|transport| transport.eds_service_name.is_empty());
    }
    Ok(clusters)
}
