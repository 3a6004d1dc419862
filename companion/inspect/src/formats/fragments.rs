//! Parts of a config dump, as `istioctl proxy-config` and `?resource=` give them. Each is put
//! back in a dump's envelope, so that one parser reads them all.

use super::json::{Json, Object};
use super::resource::{ResourceKind, ResourceState};
use super::sections::{Fragment, LISTS, List};
use super::v1;

pub fn as_dump(json: Json<'_>, label: &str) -> Option<Fragment> {
    if let Some(fragment) = v1::as_dump(json, label) {
        return Some(fragment);
    }
    if json.is_array() {
        let kind = json.items().find_map(|item| kind_of_resource(&item.object()))?;
        return Fragment::of_resources(kind, json.items().map(Json::source));
    }
    let object = json.object();
    let configs = object.get("configs");
    let sections = if let Some(list) =
        configs.items().next().and_then(|entry| list_of_entry(&entry.object(), label))
    {
        return Some(Fragment::of_entries(list, configs.items().map(Json::source)));
    } else if configs.exists() {
        configs.source().to_owned()
    } else if object.type_name().ends_with("ConfigDump") {
        format!("[{}]", json.source())
    } else {
        let (section, _) = LISTS.iter().find(|list| object.has(list.key))?.place();
        format!(r#"[{{"@type":"{section}",{}]"#, json.source().strip_prefix('{')?)
    };
    Some(Fragment { dump: format!(r#"{{"configs":{sections}}}"#), lists: Vec::new() })
}

fn kind_of_resource(resource: &Object<'_>) -> Option<ResourceKind> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| resource.has(key));
    let cluster_keys = ["connect_timeout", "eds_cluster_config", "load_assignment", "lb_policy"];
    if has_any(&["filter_chains", "default_filter_chain"]) {
        Some(ResourceKind::Listener)
    } else if resource.has("virtual_hosts") {
        Some(ResourceKind::RouteConfig)
    } else if resource.has("name") && has_any(&cluster_keys) {
        Some(ResourceKind::Cluster)
    } else {
        (resource.has("cluster_name") && has_any(&["endpoints", "policy"]))
            .then_some(ResourceKind::Endpoints)
    }
}

fn list_of_entry(entry: &Object<'_>, label: &str) -> Option<List> {
    let entry_type = Some(entry.type_name()).filter(|name| !name.is_empty())?;
    let list = LISTS.into_iter().find(|list| list.entry_type == entry_type)?;
    let state = match (list.kind, list.state) {
        // A warming cluster's entry looks like an active one's, so only the file's name can tell.
        (ResourceKind::Cluster, ResourceState::Active)
            if label.rsplit('/').next()?.contains("warming") =>
        {
            ResourceState::Warming
        }
        (ResourceKind::Secret, _) if entry.get("version_info").text() == "uninitialized" => {
            ResourceState::Warming
        }
        // Only a whole section shows that a table is absent, so these count as a mere list.
        (ResourceKind::RouteConfig | ResourceKind::Endpoints, _) => ResourceState::Active,
        _ => return Some(list),
    };
    List::of(list.kind, state)
}
