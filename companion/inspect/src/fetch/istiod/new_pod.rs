//! What istiod would give a new pod of a proxy's workload. It is asked the way that such a pod
//! asks, over xDS, because its debug pages for this write stale config into a shared cache.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_xds::client::Config;
use xdscope_xds::resources::Kind;

use super::replica::Replica;
use crate::fetch::kubectl::{Kubectl, is_kubernetes_name};
use crate::formats::KeptText;
use crate::formats::json::Json;
use crate::proxy::index::{Index, ResourceKind};

/// istiod sends a pod's label changes to the first connection whose first address is the pod's,
/// so ours leads with one that no pod can have. Neither is an address that istiod would bind a
/// listener to. The pod's own addresses follow, since ServiceEntries select by those.
const IMPOSSIBLE_IPV4: &str = "255.255.255.255";
const IMPOSSIBLE_IPV6: &str = "ff02::1";
/// With these in a node's metadata, istiod writes WorkloadEntries.
const REGISTERING_KEYS: [&str; 2] = ["AUTO_REGISTER_GROUP", "WORKLOAD_ENTRY"];

/// What to ask for beside listeners, route tables and clusters. Secrets are never asked for.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub endpoints: bool,
    pub extensions: bool,
}

/// `running` is what the proxy has, which includes its node.
pub(super) fn config(replica: &Replica, running: &Index, extras: Extras) -> Result<Config> {
    let (node, own_address) = stand_in_node(running.bootstrap().get("node"))?;
    let config = replica.first_config(&node, |config| {
        let listeners = config.entry(Kind::Listener).or_default();
        undo_the_stand_in(listeners, &own_address, running);
        let mut names = Names::default();
        config.values().flatten().for_each(|resource| names.collect(resource));
        let Names { tables, endpoints, extensions } = names;
        let mut asked = vec![(Kind::Routes, tables)];
        asked.extend(extras.endpoints.then_some((Kind::Endpoints, endpoints)));
        asked.extend(extras.extensions.then_some((Kind::Extension, extensions)));
        asked
    })?;
    ensure_found_by_name(replica, running, &config)?;
    Ok(config)
}

/// The config as a dump. `secrets` are the names of those that istiod has to give.
pub fn as_dump(mut config: Config, secrets: &[&str]) -> KeptText {
    let mut section = |type_name: &str, list: &str, kind, entry: fn(Value) -> Value| {
        let entries: Value = config.remove(&kind).into_iter().flatten().map(entry).collect();
        json!({"@type": format!("type.googleapis.com/envoy.admin.v3.{type_name}"), list: entries})
    };
    let mut sections = vec![
        json!({"@type": "type.googleapis.com/envoy.admin.v3.BootstrapConfigDump"}),
        section(
            "ClustersConfigDump",
            "dynamic_active_clusters",
            Kind::Cluster,
            |one| json!({"cluster": one}),
        ),
        section(
            "ListenersConfigDump",
            "dynamic_listeners",
            Kind::Listener,
            |one| json!({"name": one["name"], "active_state": {"listener": one}}),
        ),
        section(
            "RoutesConfigDump",
            "dynamic_route_configs",
            Kind::Routes,
            |one| json!({"route_config": one}),
        ),
        section(
            "EndpointsConfigDump",
            "dynamic_endpoint_configs",
            Kind::Endpoints,
            |one| json!({"endpoint_config": one}),
        ),
        section(
            "EcdsConfigDump",
            "ecds_filters",
            Kind::Extension,
            |one| json!({"ecds_filter": one}),
        ),
    ];
    let secrets: Value = secrets.iter().map(|name| json!({"name": name})).collect();
    let secrets_type = "type.googleapis.com/envoy.admin.v3.SecretsConfigDump";
    sections.push(json!({"@type": secrets_type, "dynamic_active_secrets": secrets}));
    KeptText::Plain(json!({"configs": sections}).to_string().into())
}

/// Returns the node to connect as, and the pod's first address.
fn stand_in_node(node: Json<'_>) -> Result<(Value, String)> {
    let id = node.get("id").text();
    let [role, address, pod, domain] = id.split('~').collect::<Vec<_>>()[..] else {
        anyhow::bail!("its node id is not Istio's");
    };
    let parsed = |key| serde_json::from_str::<Value>(node.get(key).source()).unwrap_or(json!({}));
    let mut metadata = parsed("metadata");
    let members = metadata.as_object_mut().context("its node's metadata is no object")?;
    members.retain(|key, _| !REGISTERING_KEYS.contains(&key.as_str()));
    let own = members.get("INSTANCE_IPS").and_then(Value::as_str).filter(|own| !own.is_empty());
    let own = own.unwrap_or(address).to_owned();
    let first = own.split(',').next().unwrap_or_default();
    let impossible = if first.contains(':') { IMPOSSIBLE_IPV6 } else { IMPOSSIBLE_IPV4 };
    members.insert("INSTANCE_IPS".to_owned(), format!("{impossible},{own}").into());
    let node = json!({
        "id": ([role, impossible, pod, domain].join("~")),
        "cluster": node.get("cluster").text(),
        "locality": parsed("locality"),
        "metadata": metadata,
    });
    Ok((node, first.to_owned()))
}

/// Takes out what only the stand-in address has caused. A pod of a headless service gets a
/// listener for each other pod, and istiod took this pod for another.
fn undo_the_stand_in(listeners: &mut Vec<Value>, own_address: &str, running: &Index) {
    listeners.retain(|listener| {
        let name = listener["name"].as_str().unwrap_or_default();
        listener["address"]["socket_address"]["address"] != own_address
            || listener["traffic_direction"] != "OUTBOUND"
            || running.all(ResourceKind::Listener).any(|known| known.name == name)
    });
    // The chains behind a sidecar's HBONE port match each of its addresses.
    let chains =
        listeners.iter_mut().filter_map(|one| one.get_mut("filter_chains")?.as_array_mut());
    for chain in chains.flatten() {
        if let Some(Value::Array(ranges)) = chain.pointer_mut("/filter_chain_match/prefix_ranges") {
            ranges.retain(|range| {
                range["address_prefix"] != IMPOSSIBLE_IPV4
                    && range["address_prefix"] != IMPOSSIBLE_IPV6
            });
        }
    }
}

/// The resources that listeners and clusters expect over ADS.
#[derive(Default)]
struct Names {
    tables: Vec<String>,
    endpoints: Vec<String>,
    extensions: Vec<String>,
}

impl Names {
    fn collect(&mut self, part: &Value) {
        part.as_array().into_iter().flatten().for_each(|item| self.collect(item));
        let Some(members) = part.as_object() else { return };
        let add = |names: &mut Vec<String>, source: &Value, name: &Value| {
            names.extend(source.get("ads").and(name.as_str()).map(str::to_owned));
        };
        let (rds, eds) = (&part["rds"], &part["eds_cluster_config"]);
        add(&mut self.tables, &rds["config_source"], &rds["route_config_name"]);
        add(
            &mut self.endpoints,
            &eds["eds_config"],
            eds.get("service_name").unwrap_or(&part["name"]),
        );
        add(&mut self.extensions, &part["config_discovery"]["config_source"], &part["name"]);
        members.values().for_each(|member| self.collect(member));
    }
}

/// A Service with no selector finds its pods by their first address, so istiod leaves its ports
/// out of what it gives the stand-in. That would look like a fault of the proxy's.
fn ensure_found_by_name(replica: &Replica, running: &Index, config: &Config) -> Result<()> {
    let is_inbound = |name: &str| name.starts_with("inbound|");
    let wanted = config.get(&Kind::Cluster).into_iter().flatten();
    let wanted = |name: &str| wanted.clone().any(|cluster| cluster["name"] == name);
    let clusters = running.active(ResourceKind::Cluster);
    for cluster in clusters.filter(|cluster| is_inbound(cluster.name) && !wanted(cluster.name)) {
        let istio = cluster.body.get("metadata").get("filter_metadata").get("istio");
        for service in istio.get("services").items() {
            let [name, namespace] = ["name", "namespace"].map(|key| service.get(key).text());
            if !is_kubernetes_name(&name) || !is_kubernetes_name(&namespace) {
                continue;
            }
            let advice = "telling why an inbound port differs takes the right to get Services";
            let kubectl = Kubectl { namespace: Some(&namespace), advice, ..replica.kubectl() };
            let found = kubectl.run(&["get", "service", &name, "--ignore-not-found", "-ojson"])?;
            let spec = serde_json::from_slice(&found).unwrap_or(Value::Null)["spec"].take();
            ensure!(
                spec.is_null() || spec["selector"].is_object(),
                "Service {name}.{namespace} has no selector, and istiod tells the ports of such a \
                 service only to the pod itself"
            );
        }
    }
    Ok(())
}
