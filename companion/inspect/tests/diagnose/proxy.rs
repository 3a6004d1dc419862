//! A saved proxy that a test may alter, and the report on it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xdscope_inspect::fetch;
use xdscope_inspect::proxy::Proxy;

use crate::outcome::Outcome;

/// When the saved sidecar was taken, in Unix seconds: 2026-12-26T09:02:19Z.
pub const NOW: i64 = 1_798_275_739;
/// When it got its config.
pub const CONFIGURED: &str = "2026-12-26T09:02:14.400Z";
/// Its one service, which has one healthy host.
pub const PAY: &str = "outbound|80||pay.shop.svc.cluster.local";

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

#[derive(Clone, Default)]
pub struct Saved {
    pub dump: Value,
    pub clusters: String,
    pub stats: String,
    pub log: String,
    pub certs: String,
}

impl Saved {
    /// The files in `tests/saved/NAME`.
    pub fn named(name: &str) -> Self {
        let mut proxy = Self::default();
        for file in std::fs::read_dir(folder("saved").join(name)).unwrap() {
            let path = file.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            match path.file_stem().unwrap().to_str().unwrap() {
                "dump" => proxy.dump = serde_json::from_str(&text).unwrap(),
                "clusters" => proxy.clusters = text,
                "stats" => proxy.stats = text,
                _ => proxy.log = text,
            }
        }
        proxy
    }

    pub fn evidence(&self) -> Proxy {
        let dump = if self.dump.is_null() { String::new() } else { self.dump.to_string() };
        let text = [&*dump, &self.certs, &self.stats, &self.log, &self.clusters].join("\n");
        let mut gathered = fetch::from_bytes(text.as_bytes());
        assert!(gathered.errors.is_empty(), "{:?}", gathered.errors);
        assert_eq!(gathered.proxies.len(), 1);
        gathered.proxies.remove(0)
    }

    /// A healthy Istio sidecar under the stock stats matcher.
    pub fn sidecar() -> Self {
        Self::named("sidecar")
    }

    pub fn diagnose(&self) -> Outcome {
        Outcome::of(&mut self.evidence())
    }

    /// As if this were a live proxy whose first sample was `first`.
    pub fn diagnose_since(&self, first: &Self) -> Outcome {
        let mut proxy = self.evidence();
        proxy.earlier.push(first.evidence().take_sample());
        Outcome::of(&mut proxy)
    }

    /// A list of the dump, in the section whose type ends in `section` and `ConfigDump`.
    pub fn list(&mut self, section: &str, name: &str) -> &mut Vec<Value> {
        let ending = format!(".{section}ConfigDump");
        let mut sections = self.dump["configs"].as_array_mut().unwrap().iter_mut();
        let section = sections.find(|s| s["@type"].as_str().unwrap().ends_with(&ending)).unwrap();
        section.as_object_mut().unwrap().entry(name).or_insert(json!([])).as_array_mut().unwrap()
    }

    pub fn with_secret(mut self, secret: Value) -> Self {
        let entry = json!({"name": secret["name"], "last_updated": CONFIGURED, "secret": secret});
        self.list("Secrets", "dynamic_active_secrets").push(entry);
        self
    }

    pub fn with_listener(mut self, listener: Value) -> Self {
        let entry = json!({"name": listener["name"], "active_state": {"listener": listener}});
        self.list("Listeners", "dynamic_listeners").push(entry);
        self
    }

    /// Adds a virtual host for `domain` to the first route table.
    pub fn with_routes(mut self, domain: &str, routes: Value) -> Self {
        let table = &mut self.list("Routes", "dynamic_route_configs")[0]["route_config"];
        let host = json!({"name": domain, "domains": [domain], "routes": routes});
        table["virtual_hosts"].as_array_mut().unwrap().push(host);
        self
    }

    /// Adds a cluster to the dump and to /clusters. Each host is its lines there, as in
    /// `health_flags::healthy rq_total::3`, and gets the address `10.0.0.N:80`.
    pub fn with_cluster(mut self, cluster: Value, hosts: &[&str]) -> Self {
        let name = cluster["name"].as_str().unwrap();
        let mut lines = format!("{name}::default_priority::max_connections::4\n");
        lines += &format!("{name}::added_via_api::true\n");
        for (index, host) in hosts.iter().enumerate() {
            let flags = (!host.contains("health_flags")).then_some("health_flags::healthy");
            for line in host.split_whitespace().chain(flags) {
                lines += &format!("{name}::10.0.0.{}:80::{line}\n", index + 1);
            }
        }
        self.clusters.insert_str(0, &lines);
        self.list("Clusters", "dynamic_active_clusters").push(json!({"cluster": cluster}));
        self
    }

    /// Sets stats, each given as `name: value`.
    pub fn with_stats(mut self, stats: &[&str]) -> Self {
        for stat in stats {
            let name = format!("{}: ", stat.rsplit_once(": ").unwrap().0);
            let others = self.stats.lines().filter(|line| !line.starts_with(&name));
            self.stats = others.chain([*stat]).flat_map(|line| [line, "\n"]).collect();
        }
        self
    }

    /// Adds an entry of Envoy's to the log, in Istio's format, at this second of 09:02.
    pub fn with_log(mut self, second: u32, message: &str) -> Self {
        self.log +=
            &format!("2026-12-26T09:02:{second}.000000Z\twarning\tenvoy config\t{message}\n");
        self
    }
}

pub fn eds_cluster(name: &str) -> Value {
    json!({"name": name, "type": "EDS"})
}

pub fn route(prefix: &str, cluster: &str) -> Value {
    json!({"match": {"prefix": prefix}, "route": {"cluster": cluster}})
}

/// The same route, as istiod makes it from the VirtualService `edge.shop`.
pub fn from_virtual_service(mut route: Value) -> Value {
    let config = "/apis/networking.istio.io/v1/namespaces/shop/virtual-service/edge";
    route["metadata"] = json!({"filter_metadata": {"istio": {"config": config}}});
    route
}

/// An extension. `kind` is its type below `envoy.`.
pub fn typed(kind: &str, mut settings: Value) -> Value {
    settings["@type"] = format!("type.googleapis.com/envoy.{kind}").into();
    json!({"name": kind, "typed_config": settings})
}

/// The listener `edge`, whose connection manager has these settings.
pub fn http_listener(settings: Value) -> Value {
    let kind = "extensions.filters.network.http_connection_manager.v3.HttpConnectionManager";
    json!({"name": "edge", "filter_chains": [{"filters": [typed(kind, settings)]}]})
}

/// A listener that takes a port on every address, as Istio makes for a service with none.
pub fn tcp_listener(port: u16, cluster: &str) -> Value {
    let proxy =
        typed("extensions.filters.network.tcp_proxy.v3.TcpProxy", json!({"cluster": cluster}));
    json!({
        "name": format!("0.0.0.0_{port}"),
        "address": {"socket_address": {"address": "0.0.0.0", "port_value": port}},
        "bind_to_port": false,
        "filter_chains": [{"filters": [proxy]}],
    })
}
