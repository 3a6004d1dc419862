//! All that a check is given.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::channels::{ChannelState, discovery, streams};
use super::endpoints::clusters::{self, ClusterFacts};
use super::routes::tables;
use super::secrets::Secrets;
use crate::proxy::Proxy;

pub struct Facts<'a> {
    pub proxy: &'a Proxy,
    /// `None` where nothing shows which control channels there are.
    pub channels: Option<Vec<ChannelState>>,
    /// Every cluster but the control channels and xdscope's own, by name.
    pub clusters: Vec<ClusterFacts<'a>>,
    pub secrets: Secrets<'a>,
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
            clusters: clusters::all(proxy, is_channel),
            channels: channels.map(|all| all.into_iter().map(judge).collect()),
            secrets: Secrets::of(proxy, overdue_ratio),
            destinations: OnceCell::new(),
        }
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

    /// Whether a route that was seen names the cluster. The answer is the VirtualService that the
    /// route came from, or else an empty name.
    pub fn route_to(&self, cluster: &str) -> Option<&'a str> {
        let find = || tables::destinations(self.proxy);
        self.destinations.get_or_init(find).get(cluster).copied()
    }
}
