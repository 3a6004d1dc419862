//! The v1 REST API of Istio 0.x, translated into the shapes of a config dump.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::json::{Json, Object};
use super::resource::ResourceKind::{Cluster, Endpoints, Listener, RouteConfig};
use super::resource::ResourceState;
use super::sections::{Fragment, List};

pub fn as_dump(answer: Json<'_>, label: &str) -> Option<Fragment> {
    let object = answer.object();
    let list = |key| Some(object.get(key)).filter(|list| list.is_array());
    // Other files have a list under such a key too: a kubeconfig, for one.
    let list_with =
        |key, member| list(key).filter(|list| list.items().all(|item| item.get(member).exists()));
    let each = |list: Json<'_>, translate: fn(&Object<'_>) -> Value| -> Vec<String> {
        list.items().map(|item| translate(&item.object()).to_string()).collect()
    };
    if let Some(listeners) = list_with("listeners", "filters") {
        Fragment::of_resources(Listener, each(listeners, listener).iter())
    } else if let Some(clusters) = list_with("clusters", "lb_type") {
        let mut fragment = Fragment::of_resources(Cluster, each(clusters, cluster).iter())?;
        // The answer lists every cluster, so it also shows that there is no static one.
        fragment.lists.extend(List::of(Cluster, ResourceState::Static));
        Some(fragment)
    } else if list("virtual_hosts").is_some() {
        Fragment::of_resources(RouteConfig, [route_config(&object).to_string()].iter())
    } else if let Some(hosts) = list_with("hosts", "ip_address") {
        // The answer does not name its service. A file saved under the URL's last part does.
        let file =
            percent_decode_str(label.rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
        let service = Some(file.trim_end_matches(".json")).filter(|name| name.contains('|'));
        let assignment = assignment(service.unwrap_or_default(), hosts);
        Fragment::of_resources(Endpoints, [assignment.to_string()].iter())
    } else if answer.items().next()?.get("service-key").exists() {
        let service =
            |item: &Object<'_>| assignment(&item.get("service-key").text(), item.get("hosts"));
        Fragment::of_resources(Endpoints, each(answer, service).iter())
    } else {
        None
    }
}

fn value(json: Json<'_>) -> Value {
    serde_json::from_str(json.source()).unwrap_or_default()
}

/// Reads `tcp://ip:port` or `unix://path`.
fn address(url: &str) -> Value {
    if let Some(path) = url.strip_prefix("unix://") {
        return json!({"pipe": {"path": path}});
    }
    let (ip, port) = url.trim_start_matches("tcp://").rsplit_once(':').unwrap_or_default();
    json!({"socket_address": {"address": ip.trim_matches(['[', ']']), "port_value": port}})
}

fn listener(v1: &Object<'_>) -> Value {
    let filters = v1.get("filters").items().map(|filter| {
        let config = filter.get("config").object();
        let (name, config) = match filter.get("name").text().as_ref() {
            "http_connection_manager" if config.has("route_config") => {
                let table = route_config(&config.get("route_config").object());
                (json!("http_connection_manager"), json!({"route_config": table}))
            }
            // A Redis proxy names one cluster, so it can be read as a TCP proxy.
            "redis_proxy" => {
                (json!("tcp_proxy"), json!({"cluster": config.get("cluster_name").text()}))
            }
            name => (json!(name), value(filter.get("config"))),
        };
        json!({"name": name, "config": config})
    });
    let filters: Vec<Value> = filters.collect();
    let chains = if filters.is_empty() { json!([]) } else { json!([{"filters": filters}]) };
    json!({
        "name": v1.get("name").or(v1.get("address")).text(),
        "address": address(&v1.get("address").text()),
        "use_original_dst": v1.get("use_original_dst").is_true(),
        "filter_chains": chains,
    })
}

fn cluster(v1: &Object<'_>) -> Value {
    let hosts = v1.get("hosts").items().map(|host| address(&host.get("url").text()));
    let endpoints: Vec<Value> = hosts.map(|host| json!({"endpoint": {"address": host}})).collect();
    json!({
        "name": v1.get("name").text(),
        // In that API, "SDS" was the service that found endpoints, which is EDS today.
        "type": v1.get("type").text().to_uppercase().replace("SDS", "EDS"),
        "eds_cluster_config": {"service_name": v1.get("service_name").text()},
        "tls_context": v1.has("ssl_context").then(|| {
            let certificate = value(v1.get("ssl_context").get("cert_chain_file"));
            json!({"common_tls_context": {"tls_certificates": certificate}})
        }),
        "load_assignment": {"endpoints": [{"lb_endpoints": endpoints}]},
    })
}

/// The answer does not name its table. Istio named each after its port, which the domains show.
fn route_config(v1: &Object<'_>) -> Value {
    let domains = v1.get("virtual_hosts").items().flat_map(|host| host.get("domains").items());
    let mut ports = domains.filter_map(|d| d.text().rsplit_once(':')?.1.parse::<u16>().ok());
    let name = ports.next().filter(|first| ports.all(|port| port == *first));
    let hosts = v1.get("virtual_hosts").items().map(Json::object).map(|host| {
        let routes: Vec<Value> = host.get("routes").items().map(|r| route(&r.object())).collect();
        json!({"name": host.get("name").text(), "domains": value(host.get("domains")), "routes": routes})
    });
    let name = name.map(|port| port.to_string()).unwrap_or_default();
    json!({"name": name, "virtual_hosts": hosts.collect::<Vec<_>>()})
}

fn route(v1: &Object<'_>) -> Value {
    let headers = v1.get("headers").items().map(Json::object).map(|header| {
        let kind = if header.get("regex").is_true() { "regex_match" } else { "exact_match" };
        json!({"name": header.get("name").text(), kind: header.get("value").text()})
    });
    let mut matcher = json!({"headers": headers.collect::<Vec<_>>()});
    for key in ["prefix", "path", "regex", "case_sensitive", "runtime"] {
        matcher[key] = value(v1.get(key));
    }
    if v1.has("host_redirect") || v1.has("path_redirect") {
        return json!({"match": matcher, "redirect": {}});
    }
    let mut action = json!({"request_mirror_policies": [value(v1.get("shadow"))]});
    for key in ["cluster", "cluster_header", "weighted_clusters"] {
        action[key] = value(v1.get(key));
    }
    json!({"match": matcher, "route": action})
}

fn assignment(service: &str, hosts: Json<'_>) -> Value {
    let endpoints = hosts.items().map(Json::object).map(|host| {
        let (ip, port) = (host.get("ip_address").text(), value(host.get("port")));
        json!({"endpoint": {"address": {"socket_address": {"address": ip, "port_value": port}}}})
    });
    json!({"cluster_name": service, "endpoints": [{"lb_endpoints": endpoints.collect::<Vec<_>>()}]})
}
