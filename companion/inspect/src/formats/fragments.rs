//! Parts of a config dump, as `istioctl proxy-config` and `?resource=` give them. Each is put
//! back in a dump's envelope, so that one parser reads them all.

use super::json::{Json, Object};
use super::lists::{self, Fragment, List};
use super::v1;

/// Each section, with keys that only it has.
const SECTIONS: [(&str, &[&str]); 7] = [
    ("Bootstrap", &["bootstrap"]),
    ("Secrets", &["dynamic_active_secrets", "dynamic_warming_secrets", "static_secrets"]),
    ("Clusters", &["dynamic_active_clusters", "dynamic_warming_clusters", "static_clusters"]),
    ("Listeners", &["dynamic_listeners", "dynamic_active_listeners", "static_listeners"]),
    ("Routes", &["dynamic_route_configs", "static_route_configs"]),
    ("Endpoints", &["dynamic_endpoint_configs", "static_endpoint_configs"]),
    ("Ecds", &["ecds_filters"]),
];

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
    if object.type_name().ends_with("ConfigDump") {
        return Some(Fragment {
            dump: format!(r#"{{"configs":[{}]}}"#, json.source()),
            keep: None,
        });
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
        Some(lists::LISTENERS)
    } else if resource.has("virtual_hosts") {
        Some(lists::ROUTES)
    } else if resource.has("name") && has_any(&cluster_keys) {
        Some(lists::CLUSTERS)
    } else {
        (resource.has("cluster_name") && has_any(&["endpoints", "policy"]))
            .then_some(lists::ENDPOINTS)
    }
}

fn list_of_entry(entry: &Object<'_>, label: &str) -> Option<List> {
    // A warming cluster's entry looks like an active one's, so only the file's name can tell.
    let is_named_warming = label.rsplit('/').next().is_some_and(|file| file.contains("warming"));
    Some(match entry.type_name().as_str() {
        "DynamicListener" => lists::LISTENER_ENTRIES,
        "StaticListener" => lists::STATIC_LISTENER_ENTRIES,
        "DynamicCluster" if is_named_warming => lists::WARMING_CLUSTER_ENTRIES,
        "DynamicCluster" => lists::CLUSTER_ENTRIES,
        "StaticCluster" => lists::STATIC_CLUSTER_ENTRIES,
        "DynamicRouteConfig" | "StaticRouteConfig" => lists::ROUTE_ENTRIES,
        "DynamicSecret" if entry.get("version_info").text() == "uninitialized" => {
            lists::WARMING_SECRET_ENTRIES
        }
        "DynamicSecret" => lists::SECRET_ENTRIES,
        "DynamicEndpointConfig" | "StaticEndpointConfig" => lists::ENDPOINT_ENTRIES,
        "EcdsFilterConfig" => lists::ECDS_ENTRIES,
        _ => return None,
    })
}
