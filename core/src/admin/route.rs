//! Route tables.

use super::common::{Metadata, Named};
use super::digest::Digested;
use super::shape::{Each, Present, shape};
use crate::istio;
use crate::snapshot::{Route, RouteConfig, VirtualHost};

shape! {
    pub struct WireRouteConfig {
        name: String,
        virtual_hosts: Each<WireVirtualHost, VirtualHost>,
        request_mirror_policies: Each<NamesCluster>,
        // The v1 TCP proxy kept its routes under the same key.
        routes: Each<NamesCluster>,
    }
    pub struct WireVirtualHost {
        name: String,
        domains: Digested<Present>,
        routes: Each<Digested<WireRoute>, Route>,
        request_mirror_policies: Each<NamesCluster>,
    }
    pub struct WireRoute { name: String, route: Action, metadata: Metadata }
    pub struct Action {
        cluster: String,
        timeout: String,
        max_stream_duration: StreamLimit,
        weighted_clusters: WeightedClusters,
        request_mirror_policy: NamesCluster,
        request_mirror_policies: Each<NamesCluster>,
    }
    pub struct StreamLimit { max_stream_duration: String }
    pub struct WeightedClusters { clusters: Each<Named> }
    pub struct NamesCluster { cluster: String }
}

impl WeightedClusters {
    pub fn names(self) -> impl Iterator<Item = String> {
        self.clusters.items.into_iter().map(|weighted| weighted.name)
    }
}

impl From<Digested<WireRoute>> for Route {
    fn from(Digested { inner: wire, digest }: Digested<WireRoute>) -> Self {
        let action = wire.route;
        let stream_limit = action.max_stream_duration.max_stream_duration.as_str();
        let is_untimed = action.timeout == "0s" && matches!(stream_limit, "" | "0s");
        let mirrors = action.request_mirror_policies.items.into_iter().map(|mirror| mirror.cluster);
        let mut clusters: Vec<String> = [action.cluster, action.request_mirror_policy.cluster]
            .into_iter()
            .chain(action.weighted_clusters.names())
            .chain(mirrors)
            .filter(|cluster| !cluster.is_empty())
            .collect();
        clusters.shrink_to_fit();
        let virtual_service = istio::virtual_service(&wire.metadata.filter_metadata.istio.config);
        Self { name: wire.name, virtual_service, clusters, is_untimed, entrance: 0, digest }
    }
}

impl From<WireVirtualHost> for VirtualHost {
    fn from(wire: WireVirtualHost) -> Self {
        let mut routes = wire.routes.items;
        routes.iter_mut().for_each(|route| route.entrance = wire.domains.digest);
        add_mirrors(routes.first_mut(), wire.request_mirror_policies);
        Self { name: wire.name, routes }
    }
}

impl From<WireRouteConfig> for RouteConfig {
    fn from(wire: WireRouteConfig) -> Self {
        let mut virtual_hosts = wire.virtual_hosts.items;
        let first = virtual_hosts.iter_mut().find_map(|host| host.routes.first_mut());
        add_mirrors(first, wire.request_mirror_policies);
        Self { name: wire.name, updated: None, digest: 0, virtual_hosts }
    }
}

/// A mirror set above the routes is recorded on one of them, which is enough to check it.
fn add_mirrors(route: Option<&mut Route>, mirrors: Each<NamesCluster>) {
    if let Some(route) = route {
        let names = mirrors.items.into_iter().map(|mirror| mirror.cluster);
        route.clusters.extend(names.filter(|name| !name.is_empty()));
    }
}
