//! Parts of a config dump, as `istioctl proxy-config` and `?resource=` give them. Each is put
//! back in a dump's envelope, so that one parser reads them all.

use xdscope_core::snapshot::Snapshot;

use super::json::{Json, Object};
use super::v1;

pub struct Fragment {
    pub dump: String,
    /// Drops the lists that the envelope implies and the fragment did not show.
    pub keep: Option<fn(Snapshot) -> Snapshot>,
}

/// One list in a dump.
pub struct List {
    section: &'static str,
    name: &'static str,
    /// The member of an entry that holds the resource; empty where the items are entries.
    member: &'static str,
    keep: fn(Snapshot) -> Snapshot,
}

macro_rules! lists {
    ($($constant:ident = $section:literal, $name:literal, $member:literal, [$($field:ident),*];)*) => {$(
        pub const $constant: List = List {
            section: $section,
            name: $name,
            member: $member,
            keep: |read| Snapshot { $($field: read.$field,)* ..Snapshot::default() },
        };
    )*};
}

lists! {
    LISTENERS = "Listeners", "dynamic_active_listeners", "listener", [listeners];
    CLUSTERS = "Clusters", "dynamic_active_clusters", "cluster", [clusters];
    EVERY_CLUSTER = "Clusters", "dynamic_active_clusters", "cluster", [static_clusters, clusters];
    ROUTES = "Routes", "dynamic_route_configs", "route_config", [route_configs];
    ENDPOINTS = "Endpoints", "dynamic_endpoint_configs", "endpoint_config", [endpoint_configs];
    LISTENER_ENTRIES = "Listeners", "dynamic_listeners", "", [listeners, listener_states];
    STATIC_LISTENER_ENTRIES = "Listeners", "static_listeners", "", [static_listeners];
    CLUSTER_ENTRIES = "Clusters", "dynamic_active_clusters", "", [clusters];
    WARMING_CLUSTER_ENTRIES = "Clusters", "dynamic_warming_clusters", "", [warming_clusters];
    STATIC_CLUSTER_ENTRIES = "Clusters", "static_clusters", "", [static_clusters];
    ROUTE_ENTRIES = "Routes", "dynamic_route_configs", "", [route_configs];
    SECRET_ENTRIES = "Secrets", "dynamic_active_secrets", "", [secrets];
    WARMING_SECRET_ENTRIES = "Secrets", "dynamic_warming_secrets", "", [warming_secrets];
    ENDPOINT_ENTRIES = "Endpoints", "dynamic_endpoint_configs", "", [endpoint_configs];
    ECDS_ENTRIES = "Ecds", "ecds_filters", "", [extensions];
}

/// Each section, with keys that only it has.
const SECTIONS: [(&str, &[&str]); 6] = [
    ("Bootstrap", &["bootstrap"]),
    ("Secrets", &["dynamic_active_secrets", "dynamic_warming_secrets", "static_secrets"]),
    ("Clusters", &["dynamic_active_clusters", "dynamic_warming_clusters", "static_clusters"]),
    ("Listeners", &["dynamic_listeners", "dynamic_active_listeners", "static_listeners"]),
    ("Routes", &["dynamic_route_configs", "static_route_configs"]),
    ("Ecds", &["ecds_filters"]),
];

impl List {
    pub fn of(&self, items: impl Iterator<Item = impl AsRef<str>>) -> Fragment {
        let Self { section, name, member, keep } = self;
        let mut dump = format!(r#"{{"configs":[{{"@type":"{section}ConfigDump","{name}":["#);
        for (index, item) in items.enumerate() {
            dump.push_str(if index == 0 { "" } else { "," });
            match *member {
                "" => dump.push_str(item.as_ref()),
                _ => dump.extend(["{\"", member, "\":", item.as_ref(), "}"]),
            }
        }
        Fragment { dump: dump + "]}]}", keep: Some(*keep) }
    }
}

pub fn as_dump(json: Json<'_>, label: &str) -> Option<Fragment> {
    if let Some(fragment) = v1::as_dump(json, label) {
        return Some(fragment);
    }
    if json.is_array() {
        let list = json.items().find_map(|item| list_of_resource(&item.object()))?;
        return Some(list.of(json.items().map(Json::source)));
    }
    let object = json.object();
    let configs = object.get("configs");
    if configs.exists() {
        return Some(
            match configs.items().next().and_then(|e| list_of_entry(&e.object(), label)) {
                Some(list) => list.of(configs.items().map(Json::source)),
                None => {
                    Fragment { dump: format!(r#"{{"configs":{}}}"#, configs.source()), keep: None }
                }
            },
        );
    }
    let (section, _) = SECTIONS.iter().find(|(_, keys)| keys.iter().any(|key| object.has(key)))?;
    let members = json.source().strip_prefix('{')?;
    let dump = format!(r#"{{"configs":[{{"@type":"{section}ConfigDump",{members}]}}"#);
    Some(Fragment { dump, keep: None })
}

fn list_of_resource(resource: &Object<'_>) -> Option<List> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| resource.has(key));
    let cluster_keys = ["connect_timeout", "eds_cluster_config", "load_assignment", "lb_policy"];
    if has_any(&["filter_chains", "default_filter_chain"]) {
        Some(LISTENERS)
    } else if resource.has("virtual_hosts") {
        Some(ROUTES)
    } else if resource.has("name") && has_any(&cluster_keys) {
        Some(CLUSTERS)
    } else {
        (resource.has("cluster_name") && has_any(&["endpoints", "policy"])).then_some(ENDPOINTS)
    }
}

fn list_of_entry(entry: &Object<'_>, label: &str) -> Option<List> {
    // Nothing in a cluster's entry shows its state.
    let is_named_warming = label.rsplit('/').next().is_some_and(|file| file.contains("warming"));
    Some(match entry.type_name().as_str() {
        "DynamicListener" => LISTENER_ENTRIES,
        "StaticListener" => STATIC_LISTENER_ENTRIES,
        "DynamicCluster" if is_named_warming => WARMING_CLUSTER_ENTRIES,
        "DynamicCluster" => CLUSTER_ENTRIES,
        "StaticCluster" => STATIC_CLUSTER_ENTRIES,
        "DynamicRouteConfig" | "StaticRouteConfig" => ROUTE_ENTRIES,
        "DynamicSecret" if entry.get("version_info").text() == "uninitialized" => {
            WARMING_SECRET_ENTRIES
        }
        "DynamicSecret" => SECRET_ENTRIES,
        "DynamicEndpointConfig" | "StaticEndpointConfig" => ENDPOINT_ENTRIES,
        "EcdsFilterConfig" => ECDS_ENTRIES,
        _ => return None,
    })
}
