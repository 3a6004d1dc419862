//! All that a check is given.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use xdscope_core::checks::secrets::Expiry;
use xdscope_core::coverage::Document;

use super::channels::discovery;
use super::channels::streams::{self, ChannelState};
use super::endpoints::clusters::{self, ClusterFacts};
use super::routes::tables;
use super::secrets::expiries;
use crate::formats::endpoints::{self, Endpoint};
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind};

pub struct Facts<'a> {
    pub proxy: &'a Proxy,
    pub index: Index,
    /// `None` where nothing shows which control channels there are.
    pub channels: Option<Vec<ChannelState>>,
    /// Every cluster but the control channels and xdscope's own, by name.
    pub clusters: Vec<ClusterFacts<'a>>,
    /// `None` where no certificate was seen.
    pub expiries: Option<Vec<Expiry<'a>>>,
    destinations: OnceCell<HashMap<&'a str, &'a str>>,
}

impl<'a> Facts<'a> {
    pub fn of(proxy: &'a Proxy, overdue_ratio: f64) -> Self {
        let channels = discovery::find(proxy);
        let is_channel = |name: &str| {
            let mut names = channels.iter().flatten().map(|channel| &channel.name);
            names.any(|channel| channel == name || channel.replace('-', "_") == name)
        };
        let judge = |channel| streams::judge(channel, proxy);
        Self {
            proxy,
            index: Index::of(proxy),
            clusters: clusters::all(proxy, is_channel),
            channels: channels.map(|all| all.into_iter().map(judge).collect()),
            expiries: expiries::find(proxy, overdue_ratio),
            destinations: OnceCell::new(),
        }
    }

    pub fn has_whole(&self, document: Document) -> bool {
        self.proxy.snapshot.coverage(document).is_whole()
    }

    /// The channels, if the bootstrap describes every one of them.
    pub fn described_channels(&self) -> Option<&[ChannelState]> {
        let is_described = |state: &ChannelState| !state.channel.discovery.is_empty();
        self.channels.as_deref().filter(|all| all.iter().all(is_described))
    }

    pub fn cluster(&self, name: &str) -> Option<&ClusterFacts<'a>> {
        let position = self.clusters.binary_search_by_key(&name, |cluster| cluster.name).ok()?;
        self.clusters.get(position)
    }

    /// A cluster's endpoints from `/clusters`, or else from a dump that includes EDS.
    pub fn endpoints(&self, cluster: &ClusterFacts<'a>) -> Cow<'a, [Endpoint]> {
        if cluster.status.is_some() {
            return cluster.endpoints().into();
        }
        let transport = cluster.config.and_then(|config| config.transport.as_ref());
        let service = transport.map(|t| &*t.eds_service_name).filter(|name| !name.is_empty());
        let assignment = self.index.get(ResourceKind::Endpoints, service.unwrap_or(cluster.name));
        assignment.map(|found| endpoints::from_assignment(found.body)).unwrap_or_default().into()
    }

    /// Whether a route that was seen names the cluster. The answer is the VirtualService that the
    /// route came from, or else an empty name.
    pub fn route_to(&self, cluster: &str) -> Option<&'a str> {
        let find = || tables::destinations(&self.proxy.snapshot);
        self.destinations.get_or_init(find).get(cluster).copied()
    }
}
