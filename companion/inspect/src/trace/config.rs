//! The active resources in a proxy's dumps, still as text. Only those on the path get parsed.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use xdscope_core::checks::secrets::{self, Expiry};

use crate::source::Evidence;
use crate::source::json::{Json, Object};

type ByName<'a> = HashMap<Cow<'a, str>, Json<'a>>;

pub struct Config<'a> {
    pub evidence: &'a Evidence,
    pub listeners: Vec<Object<'a>>,
    sections: Vec<Object<'a>>,
    clusters: OnceCell<ByName<'a>>,
    route_configs: OnceCell<ByName<'a>>,
    assignments: OnceCell<ByName<'a>>,
    active_secrets: OnceCell<HashSet<&'a str>>,
    warming_secrets: OnceCell<HashSet<&'a str>>,
    expiries: OnceCell<HashMap<&'a str, Expiry<'a>>>,
}

impl<'a> Config<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let mut sections = Vec::new();
        for text in &evidence.config_texts {
            let configs = Json::new(text.as_str()).get("configs");
            // An object keyed by section in Envoy 1.7, an array since.
            sections.extend(configs.object().members().map(|(_, section)| section.object()));
            sections.extend(configs.items().map(Json::object));
        }
        let mut config = Self {
            evidence,
            sections,
            listeners: Vec::new(),
            clusters: OnceCell::new(),
            route_configs: OnceCell::new(),
            assignments: OnceCell::new(),
            active_secrets: OnceCell::new(),
            warming_secrets: OnceCell::new(),
            expiries: OnceCell::new(),
        };
        let versions =
            config.entries(&["dynamic_listeners"]).map(|entry| entry.get("active_state"));
        let entries =
            versions.chain(config.entries(&["dynamic_active_listeners", "static_listeners"]));
        let listeners = entries.map(|entry| entry.get("listener").or(entry));
        config.listeners = listeners.filter(|json| json.exists()).map(Json::object).collect();
        config
    }

    fn entries(&self, lists: &[&str]) -> impl Iterator<Item = Json<'a>> {
        let lists = lists.iter().flat_map(|list| self.sections.iter().map(|s| s.get(list)));
        lists.flat_map(Json::items)
    }

    fn index(&self, lists: &[&str], member: &str, name: &str) -> ByName<'a> {
        let mut by_name = HashMap::new();
        for resource in self.entries(lists).map(|entry| entry.get(member).or(entry)) {
            by_name.entry(resource.get(name).text()).or_insert(resource);
        }
        by_name
    }

    pub fn cluster(&self, name: &str) -> Option<Json<'a>> {
        let lists = ["dynamic_active_clusters", "static_clusters"];
        let by_name = self.clusters.get_or_init(|| self.index(&lists, "cluster", "name"));
        by_name.get(name).copied()
    }

    /// A table from RDS.
    pub fn route_config(&self, name: &str) -> Option<Object<'a>> {
        let index = || self.index(&["dynamic_route_configs"], "route_config", "name");
        self.route_configs.get_or_init(index).get(name).map(|table| table.object())
    }

    pub fn assignment(&self, service: &str) -> Option<Json<'a>> {
        let lists = ["dynamic_endpoint_configs", "static_endpoint_configs"];
        let index = || self.index(&lists, "endpoint_config", "cluster_name");
        self.assignments.get_or_init(index).get(service).copied()
    }

    /// Only a dump's own section lists every secret.
    pub fn lacks_secret(&self, name: &str) -> bool {
        let snapshot = &self.evidence.snapshot;
        let active = || snapshot.active_secrets().into_iter().flatten().map(|s| &*s.name).collect();
        snapshot.static_secrets.is_some() && !self.active_secrets.get_or_init(active).contains(name)
    }

    pub fn is_warming_secret(&self, name: &str) -> bool {
        let warming = self.evidence.snapshot.warming_secrets.iter().flatten();
        self.warming_secrets.get_or_init(|| warming.map(|s| &*s.name).collect()).contains(name)
    }

    pub fn expiry(&self, secret: &str) -> Option<u64> {
        let index = || {
            let all = secrets::expiries(&self.evidence.snapshot, 0, 1.0).unwrap_or_default();
            all.into_iter().map(|expiry| (expiry.secret, expiry)).collect()
        };
        self.expiries.get_or_init(index).get(secret)?.expires
    }
}

/// A filter's type (or, in old dumps, its name) and its settings, out of any wrapper.
pub fn unwrap_filter(filter: Json<'_>) -> (String, Object<'_>) {
    let filter = filter.object();
    let outer = filter.get("typed_config").or(filter.get("config")).object();
    let kind = outer.get("type_url").or(outer.get("@type")).or(filter.get("name")).text().into();
    (kind, if outer.has("value") { outer.get("value").object() } else { outer })
}

/// The path in `filter_metadata.istio.config`, which names a VirtualService or DestinationRule.
pub fn istio_source<'a>(resource: &Object<'a>) -> Cow<'a, str> {
    resource.get("metadata").get("filter_metadata").get("istio").get("config").text()
}
