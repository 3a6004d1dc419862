//! A bootstrap for an Envoy outside Istio.

use std::net::SocketAddr;

use serde_json::{Value, json};
use xdscope_core::plugin::Role;
use xdscope_monitor::labels;
use xdscope_xds::address::Address;
use xdscope_xds::config::{
    grpc_cluster, grpc_source, http_connection_manager, internal_listeners_extension,
    static_cluster,
};

use super::extension::Extension;
use super::references::{filter_reference, over_ads, watcher_cluster, watcher_listener};

const XDS_CLUSTER: &str = "xds-grpc";

/// How the proxy reaches `xdscope serve`.
pub struct Server {
    pub address: Address,
    pub delta: bool,
    /// Otherwise each filter has an ECDS stream of its own, and ADS is left for another server.
    pub ads: bool,
}

pub struct Bootstrap {
    pub extension: Extension,
    pub admin: SocketAddr,
    /// With none, the filters are configured in place.
    pub server: Option<Server>,
    pub example_listener: Option<SocketAddr>,
}

impl Bootstrap {
    pub fn filter(&self, role: Role) -> Value {
        let source = match &self.server {
            // Users copy this into their listeners, and upgrade by replacing the one file.
            None => return self.extension.whole_module(role),
            Some(server) if server.ads => over_ads(),
            Some(server) => {
                json!({"api_config_source": grpc_source(XDS_CLUSTER, server.delta), "resource_api_version": "V3"})
            }
        };
        filter_reference(&self.extension.install, role, &source)
    }

    pub fn to_json(&self) -> Value {
        let install = &self.extension.install;
        let admin = Address::Tcp(self.admin).to_envoy();
        let mut listeners = vec![watcher_listener(install, self.filter(Role::Watcher))];
        listeners.extend(self.example_listener.map(|address| self.example(address)));
        let mut clusters = vec![
            static_cluster(&self.extension.settings.admin_cluster, admin.clone()),
            watcher_cluster(install),
        ];
        clusters
            .extend(self.server.iter().map(|server| grpc_cluster(XDS_CLUSTER, &server.address)));
        let mut bootstrap = json!({
            "node": {"id": "envoy", "cluster": "envoy"},
            "admin": {"address": admin},
            "bootstrap_extensions": [internal_listeners_extension()],
            "static_resources": {"listeners": listeners, "clusters": clusters},
            "stats_config": {"stats_tags": labels::stats_tags()},
        });
        if let Some(server) = self.server.as_ref().filter(|server| server.ads) {
            bootstrap["dynamic_resources"] =
                json!({"ads_config": grpc_source(XDS_CLUSTER, server.delta)});
        }
        bootstrap
    }

    /// One route that works, and one whose cluster is missing.
    fn example(&self, address: SocketAddr) -> Value {
        let hello = json!({"status": 200, "body": {"inline_string": "hello\n"}});
        let routes = json!({"route_config": {
            "name": "example",
            "validate_clusters": false,
            "virtual_hosts": [{"name": "example", "domains": ["*"], "routes": [
                {"name": "broken", "match": {"prefix": "/broken"}, "route": {"cluster": "absent"}},
                {"name": "hello", "match": {"prefix": "/"}, "direct_response": hello},
            ]}],
        }});
        let filters = self.extension.observes_traffic().then(|| self.filter(Role::Http));
        json!({
            "name": "example",
            "address": Address::Tcp(address).to_envoy(),
            "traffic_direction": "INBOUND",
            "filter_chains": [{"filters": [http_connection_manager("example", routes, filters.into_iter().collect())]}],
        })
    }
}
