//! One proxy's config as a trace reads it. Only the resources on the path get parsed.

use std::cell::OnceCell;

use super::secret_states::SecretStates;
use crate::formats::json::{Json, Object};
use crate::proxy::index::{Index, ResourceKind, ResourceState};
use crate::proxy::{Product, Proxy};

pub struct Config<'a> {
    pub proxy: &'a Proxy,
    pub index: &'a Index,
    /// Those from xDS come first, since the static ones are the proxy's own plumbing.
    pub listeners: Vec<Object<'a>>,
    secrets: OnceCell<SecretStates<'a>>,
}

impl<'a> Config<'a> {
    pub fn new(proxy: &'a Proxy, index: &'a Index) -> Self {
        let mut listeners: Vec<_> = index.active(ResourceKind::Listener).collect();
        listeners.sort_by_key(|listener| listener.state == ResourceState::Static);
        let listeners = listeners.iter().map(|listener| listener.body.object()).collect();
        Self { proxy, index, listeners, secrets: OnceCell::new() }
    }

    pub fn cluster(&self, name: &str) -> Option<Json<'a>> {
        Some(self.index.get(ResourceKind::Cluster, name)?.body)
    }

    /// A table from RDS.
    pub fn route_config(&self, name: &str) -> Option<Object<'a>> {
        Some(self.index.get(ResourceKind::RouteConfig, name)?.body.object())
    }

    pub fn assignment(&self, name: &str, cluster: &Object<'_>) -> Option<Json<'a>> {
        let service = cluster.get("eds_cluster_config").get("service_name").text();
        Some(
            self.index
                .get(ResourceKind::Endpoints, if service.is_empty() { name } else { &service })?
                .body,
        )
    }

    /// What would supply something that was not seen: an admin path, or istioctl where it applies.
    pub fn where_to_get(&self, admin_path: &str, istioctl_subject: &str) -> String {
        match self.proxy.product() {
            Product::Istio => format!(
                "admin's {admin_path}, or `istioctl proxy-config {istioctl_subject} POD -o json`"
            ),
            _ => format!("admin's {admin_path}"),
        }
    }

    pub fn secrets(&self) -> &SecretStates<'a> {
        self.secrets.get_or_init(|| SecretStates::of(self.proxy, self.index))
    }
}
