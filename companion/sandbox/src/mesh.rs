//! The config that a stand-in istiod holds for one sidecar.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde_json::{Value, json};
use xdscope_xds::address::Address;
use xdscope_xds::config::{http_connection_manager, static_cluster};

use crate::resources::*;

/// The route table of listener `0.0.0.0_80`.
pub const ROUTES: &str = "80";
/// An address of the HTTP services, which only the wildcard listener matches.
pub const SERVICE_IP: &str = "127.96.0.1:80";
/// The TCP service `db`.
pub const DB: &str = "127.96.0.2:5432";

/// Resources by name.
pub type Named = BTreeMap<String, Value>;

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub clusters: Named,
    pub endpoints: Named,
    pub listeners: Named,
    pub routes: Named,
    pub extensions: Named,
    /// Applied to the rest at each push.
    pub envoy_filters: Vec<Value>,
}

/// Adds or replaces a resource under its own name.
pub fn put(resources: &mut Named, resource: Value) {
    let name = resource["name"].as_str().or(resource["cluster_name"].as_str());
    resources.insert(name.unwrap_or_default().to_owned(), resource);
}

impl Mesh {
    /// A sidecar in namespace `shop`, with:
    /// - `virtualOutbound`, which passes through what no other listener takes;
    /// - `0.0.0.0_80`, with the service `cart` (VirtualService and DestinationRule `cart`);
    /// - `127.96.0.2_5432`, the TCP service `db` (VirtualService `db`);
    /// - `virtualInbound`, in front of the application;
    /// - `mtls`, which uses the secrets `default` and `ROOTCA`, if there is an SDS cluster.
    pub fn shop(app: SocketAddr, echo: SocketAddr, sds_cluster: Option<&str>) -> Self {
        let mut mesh = Self::default();
        let (cart, db, inbound) =
            (cluster_name(80, "v1", "cart"), cluster_name(5432, "", "db"), "inbound|8080||");
        mesh.add_cluster(&cart, &[app])["metadata"] = istio_metadata("destination-rule", "cart");
        mesh.add_cluster(&db, &[echo]);
        for cluster in [
            static_cluster(inbound, Address::Tcp(app).to_envoy()),
            json!({"name": "BlackHoleCluster", "type": "STATIC", "connect_timeout": "1s"}),
            json!({"name": "PassthroughCluster", "type": "ORIGINAL_DST", "lb_policy": "CLUSTER_PROVIDED", "connect_timeout": "1s"}),
        ] {
            put(&mut mesh.clusters, cluster);
        }

        let mut to_cart = route("cart-v1", "/", &cart);
        to_cart["metadata"] = istio_metadata("virtual-service", "cart");
        let block_all = json!({"name": "block_all", "domains": ["*"], "routes": [
            {"name": "block_all", "match": {"prefix": "/"}, "direct_response": {"status": 502}},
        ]});
        put(
            &mut mesh.routes,
            json!({"name": ROUTES, "virtual_hosts": [virtual_host("cart", vec![to_cart]), block_all]}),
        );

        let mut to_db = unbound_listener("127.96.0.2", 5432, tcp_proxy(&db));
        to_db["filter_chains"][0]["metadata"] = istio_metadata("virtual-service", "db");
        let to_app = json!({"route_config": {"name": inbound, "validate_clusters": false, "virtual_hosts": [
            {"name": "inbound|http|8080", "domains": ["*"], "routes": [route("default", "/", inbound)]},
        ]}});
        for listener in [
            virtual_listener("virtualOutbound", "OUTBOUND", tcp_proxy("PassthroughCluster")),
            virtual_listener(
                "virtualInbound",
                "INBOUND",
                http_connection_manager("inbound", to_app, Vec::new()),
            ),
            unbound_listener("0.0.0.0", 80, http_from_rds(ROUTES)),
            to_db,
        ] {
            put(&mut mesh.listeners, listener);
        }
        if let Some(sds_cluster) = sds_cluster {
            let mut secured = listener("mtls", "INBOUND", tcp_proxy(inbound));
            secured["filter_chains"][0]["transport_socket"] =
                mutual_tls("Downstream", "default", sds_cluster);
            put(&mut mesh.listeners, secured);
        }
        mesh
    }

    /// Adds an EDS cluster with its endpoints, and returns the cluster.
    pub fn add_cluster(&mut self, name: &str, addresses: &[SocketAddr]) -> &mut Value {
        put(&mut self.endpoints, endpoints(name, addresses));
        self.clusters.entry(name.to_owned()).insert_entry(eds_cluster(name)).into_mut()
    }

    /// Adds an HTTP service in namespace `shop` with its route, and returns its cluster.
    pub fn add_service(&mut self, service: &str, addresses: &[SocketAddr]) -> &mut Value {
        let cluster = cluster_name(80, "", service);
        let mut default = route("default", "/", &cluster);
        // Istio turns off Envoy's default timeout of 15 s.
        default["route"]["timeout"] = "0s".into();
        self.add_virtual_host(virtual_host(service, vec![default]));
        self.add_cluster(&cluster, addresses)
    }

    /// Adds a virtual host to the table [`ROUTES`], in place of any of the same name.
    pub fn add_virtual_host(&mut self, host: Value) {
        if let Some(hosts) =
            self.routes.get_mut(ROUTES).and_then(|table| table["virtual_hosts"].as_array_mut())
        {
            hosts.retain(|other| other["name"] != host["name"]);
            hosts.push(host);
        }
    }
}
