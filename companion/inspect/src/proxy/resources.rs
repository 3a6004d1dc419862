//! A proxy's resources, whichever documents they came in.

use std::borrow::Cow;

use xdscope_core::coverage::Document;
use xdscope_core::snapshot::{
    Bootstrap, Cluster, Listener, Node, Route, RouteConfig, Secret, Warming,
};
use xdscope_core::stats::Stats;

use super::Proxy;
use super::index::{Index, ResourceKind};
use crate::formats::endpoints::{self, Endpoint};
use crate::formats::json::Json;

impl Proxy {
    /// Every resource as text. The index holds the dumps unpacked, until [`Proxy::close`].
    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of_dumps(&self.config_texts))
    }

    /// Frees the index, so that thousands of proxies can be judged one after another.
    pub fn close(&mut self) {
        self.index.take();
    }

    /// Whether what the document does not list is known not to exist.
    pub fn has_whole(&self, document: Document) -> bool {
        self.snapshot.coverage(document).is_whole()
    }

    /// Whether some document has a list of this kind, even an empty one.
    pub fn lists(&self, kind: ResourceKind) -> bool {
        match kind {
            // istiod's dump has this section too, with nothing in it.
            ResourceKind::Bootstrap => self.index().bootstrap().exists(),
            ResourceKind::Listener => self.snapshot.listeners.is_some(),
            ResourceKind::RouteConfig => self.snapshot.route_configs.is_some(),
            ResourceKind::Cluster => self.snapshot.clusters.is_some(),
            ResourceKind::Secret => self.snapshot.secrets.is_some(),
            ResourceKind::Endpoints => self.snapshot.hosts.is_some(),
            // Envoy leaves this section out of a dump in which it would be empty.
            ResourceKind::Extension => {
                self.lists(ResourceKind::Bootstrap) && self.lists(ResourceKind::Listener)
            }
        }
    }

    /// Whether a dump's own section lists the route tables or the secrets. Any other list of them
    /// may have been narrowed to a few.
    pub fn has_section(&self, kind: ResourceKind) -> bool {
        match kind {
            ResourceKind::RouteConfig => self.snapshot.static_route_configs.is_some(),
            ResourceKind::Secret => self.snapshot.static_secrets.is_some(),
            _ => false,
        }
    }

    pub fn node(&self) -> Option<&Node> {
        self.snapshot.node.as_ref()
    }

    pub fn bootstrap(&self) -> Option<&Bootstrap> {
        self.snapshot.bootstrap.as_ref()
    }

    pub fn stats(&self) -> Option<&Stats> {
        self.snapshot.stats.as_ref()
    }

    /// Those that serve, as far as they were seen.
    pub fn listeners(&self) -> impl Iterator<Item = &Listener> {
        self.snapshot.static_listeners.iter().chain(&self.snapshot.listeners).flatten()
    }

    pub fn tcp_routes(&self) -> impl Iterator<Item = &Route> {
        self.listeners().flat_map(|listener| &listener.tcp_routes)
    }

    /// Those that serve, as far as their config was seen.
    pub fn active_clusters(&self) -> impl Iterator<Item = &Cluster> + Clone {
        self.snapshot.static_clusters.iter().chain(&self.snapshot.clusters).flatten()
    }

    pub fn warming_clusters(&self) -> &[Warming] {
        self.snapshot.warming_clusters.as_deref().unwrap_or_default()
    }

    /// The route tables from RDS.
    pub fn tables(&self) -> &[RouteConfig] {
        self.snapshot.route_configs.as_deref().unwrap_or_default()
    }

    /// The secrets from SDS that have come.
    pub fn secrets(&self) -> &[Secret] {
        self.snapshot.secrets.as_deref().unwrap_or_default()
    }

    pub fn warming_secrets(&self) -> &[Warming] {
        self.snapshot.warming_secrets.as_deref().unwrap_or_default()
    }

    /// The config of a cluster that serves. It is absent where none was seen.
    pub fn cluster(&self, name: &str) -> Json<'_> {
        self.index().get(ResourceKind::Cluster, name).map(|found| found.body).unwrap_or_default()
    }

    /// What EDS sent for a cluster, from a dump that includes it.
    pub fn assignment(&self, cluster: &str) -> Option<Json<'_>> {
        self.snapshot.endpoint_configs.as_ref()?;
        let service = self.cluster(cluster).get("eds_cluster_config").get("service_name").text();
        let name = if service.is_empty() { cluster } else { &service };
        Some(self.index().get(ResourceKind::Endpoints, name)?.body)
    }

    /// From `/clusters`, or else from the cluster's assignment. `None` where neither was seen.
    pub fn endpoints(&self, cluster: &str) -> Option<Cow<'_, [Endpoint]>> {
        let listed = self.clusters.get(cluster).map(|status| Cow::from(&status.endpoints));
        listed.or_else(|| Some(endpoints::from_assignment(self.assignment(cluster)?).into()))
    }
}
