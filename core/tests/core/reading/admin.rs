//! A simulated admin that heeds `name_regex` and masks. Its answers claim the sizes and take the
//! times that were measured on Envoy 1.36.

use std::collections::BTreeMap;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Cluster {
    pub endpoints: u64,
    updated: u64,
}

#[derive(Default)]
pub struct Admin {
    pub clusters: BTreeMap<String, Cluster>,
    /// The clusters that the one route table names.
    routes: Vec<String>,
    routes_updated: u64,
    pub route_table: String,
    pub bytes_per_route: u64,
    /// Like plain Envoy, it refuses a regex that has more characters than this.
    pub longest_regex: Option<usize>,
    pub has_secret: bool,
    /// The number of streams that Envoy has started on the SDS channel, all of which have ended.
    pub failed_sds_streams: u64,
    pub filters_clusters: bool,
    /// The number of xDS streams that have failed. Once one has, the channel stays down.
    pub xds_failures: u64,
    /// Its counter exists only once it has risen, and only under a wider stats matcher.
    pub rejected_route_tables: u64,
    pub warming_secret: bool,
    pushes: u64,
    cluster_changes: u64,
    host_changes: u64,
    /// The clusters that each regex matches, kept because matching is slow in a debug build.
    matches: BTreeMap<String, (Regex, Vec<String>)>,
}

pub struct Rendered {
    pub body: String,
    pub bytes: u64,
    pub millis: u64,
}

fn rendered(body: String, bytes: u64, micros: u64) -> Option<Rendered> {
    Some(Rendered { body, bytes, millis: micros / 1_000 })
}

fn configs(entries: impl Iterator<Item = String>) -> String {
    format!(r#"{{"configs": [{}]}}"#, entries.collect::<Vec<_>>().join(","))
}

fn last_updated(version: u64) -> String {
    format!(r#""last_updated": "2027-01-01T00:00:{:02}.{:03}Z""#, version / 1_000, version % 1_000)
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

/// The `name_regex` in a path, without its escapes.
pub fn name_regex(path: &str) -> String {
    let mut pieces = path.split_once("name_regex=").map_or("", |(_, regex)| regex).split('%');
    let mut regex = pieces.next().unwrap().to_owned();
    for (code, rest) in pieces.map(|piece| piece.split_at_checked(2).unwrap()) {
        regex.push(u8::from_str_radix(code, 16).unwrap().into());
        regex.push_str(rest);
    }
    regex
}

/// Admin matches a whole name, and takes the empty regex for all names. RE2's `\C` is any byte.
fn compile(regex: &str) -> Regex {
    let whole = format!("^(?:{})$", regex.replace(r"\C", "(?s-u:.)"));
    RegexBuilder::new(if regex.is_empty() { "" } else { &whole }).nest_limit(1_000).build().unwrap()
}

impl Admin {
    /// Adds or changes a cluster.
    pub fn put_cluster(&mut self, name: &str, endpoints: u64) {
        self.cluster_changes += 1;
        self.pushes += 1;
        let cluster = Cluster { endpoints, updated: self.cluster_changes };
        if self.clusters.insert(name.to_owned(), cluster).is_none() {
            let matching = self.matches.values_mut().filter(|it| it.0.is_match(name.as_bytes()));
            matching.for_each(|(_, names)| names.push(name.to_owned()));
        }
    }

    pub fn remove_cluster(&mut self, name: &str) {
        self.cluster_changes += 1;
        self.pushes += 1;
        self.clusters.remove(name);
        self.matches.values_mut().for_each(|(_, names)| names.retain(|other| other != name));
    }

    pub fn push_endpoints(&mut self, name: &str, endpoints: u64) {
        self.pushes += 1;
        self.eject_down_to(name, endpoints);
    }

    /// Changes a cluster's hosts with no push, as health checks and DNS do.
    pub fn eject_down_to(&mut self, name: &str, endpoints: u64) {
        self.host_changes += 1;
        self.clusters.get_mut(name).unwrap().endpoints = endpoints;
    }

    pub fn push_routes(&mut self, clusters: &[String]) {
        self.pushes += 1;
        self.routes_updated += 1;
        self.routes = clusters.to_vec();
    }

    /// `None` stands for an error status.
    pub fn get(&mut self, path: &str) -> Option<Rendered> {
        let regex = name_regex(path);
        if self.longest_regex.is_some_and(|longest| regex.len() > longest) {
            return None;
        }
        let times_only = path.contains("mask=last_updated");
        let body = match path {
            _ if path.contains("include_eds") => return self.endpoints(&regex),
            _ if path.contains("active_clusters") => {
                return self.active_clusters(&regex, times_only);
            }
            _ if path.contains("route_configs") => return self.route_configs(&regex, times_only),
            _ if path.starts_with("/clusters") => return self.hosts(),
            _ if path.contains("cluster_manager") => self.stats() + &self.subscriptions(path),
            _ if path.starts_with("/stats") => self.subscriptions(path),
            _ if path.contains("bootstrap") => BOOTSTRAP.to_owned(),
            _ if path.contains("mask=active_state") => self.listener(),
            _ if path.contains("active_secrets") => {
                let list = |has: bool, name| Vec::from_iter(has.then(|| json!({"name": name})));
                json!({"configs": [{
                    "@type": ".SecretsConfigDump",
                    "dynamic_active_secrets": list(self.has_secret, "default"),
                    "dynamic_warming_secrets": list(self.warming_secret, "absent"),
                }]})
                .to_string()
            }
            _ if path.starts_with("/config_dump") => "{}".to_owned(),
            _ => String::new(),
        };
        rendered(body.clone(), body.len() as u64, 0)
    }

    fn clusters_matching(&mut self, regex: &str) -> Vec<(String, Cluster)> {
        let (_, names) = self.matches.entry(regex.to_owned()).or_insert_with(|| {
            let regex = compile(regex);
            let names = self.clusters.keys().filter(|name| regex.is_match(name.as_bytes()));
            let names = names.cloned().collect();
            (regex, names)
        });
        names.iter().map(|name| (quoted(name), self.clusters[name])).collect()
    }

    fn active_clusters(&mut self, regex: &str, times_only: bool) -> Option<Rendered> {
        let clusters = self.clusters_matching(regex);
        let body = configs(clusters.iter().map(|(name, cluster)| match times_only {
            true => format!("{{{}}}", last_updated(cluster.updated)),
            false => {
                format!(r#"{{"cluster": {{"name": {name}}}, {}}}"#, last_updated(cluster.updated))
            }
        }));
        let (count, (bytes, micros)) =
            (clusters.len() as u64, if times_only { (140, 15) } else { (1_050, 160) });
        rendered(body, count * bytes, count * micros + self.clusters.len() as u64)
    }

    fn endpoints(&mut self, regex: &str) -> Option<Rendered> {
        let clusters = self.clusters_matching(regex);
        let entries = clusters.iter().map(|(name, cluster)| {
            let hosts = vec!["{}"; cluster.endpoints as usize].join(",");
            format!(r#"{{"endpoint_config": {{"cluster_name": {name}, "endpoints": [{{"lb_endpoints": [{hosts}]}}]}}}}"#)
        });
        let entries = entries.collect::<Vec<_>>().join(",");
        let section = format!(
            r#"{{"@type": ".EndpointsConfigDump", "dynamic_endpoint_configs": [{entries}]}}"#
        );
        let units: u64 = clusters.iter().map(|(_, cluster)| 1 + cluster.endpoints).sum();
        let micros = units * 33 + self.clusters.len() as u64 * 2;
        rendered(configs([section].into_iter()), units * 355, micros)
    }

    fn route_configs(&self, regex: &str, times_only: bool) -> Option<Rendered> {
        let (updated, count) = (last_updated(self.routes_updated), self.routes.len() as u64);
        let tables =
            [&self.route_table].into_iter().filter(|it| compile(regex).is_match(it.as_bytes()));
        if times_only {
            return rendered(configs(tables.map(|_| format!("{{{updated}}}"))), 160, count);
        }
        let routes =
            self.routes.iter().map(|to| format!(r#"{{"route": {{"cluster": {}}}}}"#, quoted(to)));
        let routes = routes.collect::<Vec<_>>().join(",");
        let body = configs(tables.map(|name| {
            format!(r#"{{"route_config": {{"name": "{name}", "virtual_hosts": [{{"routes": [{routes}]}}]}}, {updated}}}"#)
        }));
        rendered(body, count * self.bytes_per_route, count * 25)
    }

    fn listener(&self) -> String {
        let config = format!(r#"{{"rds": {{"route_config_name": "{}"}}}}"#, self.route_table);
        let filter = format!(r#"{{"name": "http_connection_manager", "typed_config": {config}}}"#);
        let listener =
            format!(r#"{{"name": "http", "filter_chains": [{{"filters": [{filter}]}}]}}"#);
        configs([format!(r#"{{"active_state": {{"listener": {listener}}}}}"#)].into_iter())
    }

    fn hosts(&self) -> Option<Rendered> {
        let (active, total) = (u8::from(self.failed_sds_streams == 0), 1 + self.failed_sds_streams);
        let body = format!(
            "sds::added_via_api::false\nsds::s::rq_active::{active}\nsds::s::rq_total::{total}\n"
        );
        let others = self.clusters.values().filter(|_| !self.filters_clusters);
        let units = 2 + others.map(|cluster| 1 + cluster.endpoints).sum::<u64>();
        rendered(body, units * 1_300, units * 5)
    }

    fn subscriptions(&self, path: &str) -> String {
        match self.rejected_route_tables {
            count @ 1.. if path.contains("http") => {
                format!("http.a.rds.80.update_rejected: {count}\n")
            }
            _ => String::new(),
        }
    }

    fn stats(&self) -> String {
        [
            ("cluster_manager.active_clusters", self.clusters.len() as u64),
            ("cluster_manager.cluster_modified", self.cluster_changes),
            ("cluster_manager.cluster_updated", self.host_changes),
            ("cluster_manager.cds.update_success", 1),
            ("cluster_manager.cds.update_failure", self.xds_failures),
            ("listener_manager.workers_started", 1),
            ("cluster.xds.membership_total", 1),
            ("cluster.xds.upstream_rq_active", u64::from(self.xds_failures == 0)),
            ("cluster.xds.upstream_cx_rx_bytes_total", self.pushes * 400),
        ]
        .map(|(name, value)| format!("{name}: {value}\n"))
        .concat()
    }
}

const BOOTSTRAP: &str = r#"{"configs": [{"@type": ".BootstrapConfigDump", "bootstrap": {
    "static_resources": {"clusters": [{"name": "xds"}, {"name": "sds", "http2_protocol_options": {}}]},
    "dynamic_resources": {
        "cds_config": {"ads": {}},
        "ads_config": {"grpc_services": [{"envoy_grpc": {"cluster_name": "xds"}}]}
    }
}}]}"#;
