//! Which resources the `inventory` setting selects.

use wildmatch::WildMatch;

use crate::collections::Set;
use crate::istio::{self, ClusterName};
use crate::label_values::ListenerKind;
use crate::settings::Inventory;
use crate::snapshot::{Direction, Listener, Route, RouteConfig, Snapshot, VirtualHost};

pub enum Selection<'a> {
    Nothing,
    Matching(WildMatch),
    /// Inbound resources, and the services of this namespace.
    Local(&'a str),
}

impl<'a> Selection<'a> {
    pub fn new(inventory: &Inventory, snapshot: &'a Snapshot) -> Self {
        match (inventory, snapshot.node_id()) {
            (Inventory::Off, _) => Self::Nothing,
            (Inventory::Glob(glob), _) => Self::Matching(WildMatch::new(glob)),
            (Inventory::Local, Some(node)) => Self::Local(node.namespace),
            // Outside Istio there are no namespaces, so everything is local.
            (Inventory::Local, None) => Self::Matching(WildMatch::new("*")),
        }
    }

    pub fn has_cluster(&self, name: &str, service_namespace: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Matching(glob) => glob.matches(name),
            Self::Local(namespace) => ClusterName::parse(name).is_some_and(|cluster| {
                cluster.inbound
                    || istio::namespace_of_host(cluster.host).unwrap_or(service_namespace)
                        == *namespace
            }),
        }
    }

    pub fn has_route(&self, table: &RouteConfig, host: &VirtualHost, route: &Route) -> bool {
        let by_name = match self {
            Self::Nothing => false,
            Self::Matching(glob) => {
                [&table.name, &host.name, &route.name].iter().any(|n| glob.matches(n))
            }
            Self::Local(namespace) => {
                host.name.starts_with("inbound|")
                    || istio::namespace_of_host(&host.name) == Some(namespace)
            }
        };
        by_name || (matches!(self, Self::Local(_)) && self.leads_to_cluster(route))
    }

    pub fn leads_to_cluster(&self, route: &Route) -> bool {
        route.clusters.iter().any(|cluster| self.has_cluster(cluster, ""))
    }

    pub fn has_listener(
        &self,
        listener: &Listener,
        kind: ListenerKind,
        tables: &Set<&str>,
    ) -> bool {
        match self {
            Self::Nothing => false,
            Self::Matching(glob) => glob.matches(&listener.name),
            Self::Local(_) => {
                listener.direction == Direction::Inbound
                    || kind == ListenerKind::Gateway
                    || listener.tcp_routes.iter().any(|route| self.leads_to_cluster(route))
                    || listener.rds_names.iter().any(|name| tables.contains(name.as_str()))
            }
        }
    }
}
