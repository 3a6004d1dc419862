//! The extension as one EnvoyFilter.

use serde_json::{Value, json};
use xdscope_console::scope::Scope;
use xdscope_core::plugin::Role;

use super::delivery::Delivery;
use super::extension::Extension;
use super::reach::Reach;
use super::references::{filter_reference, over_ads, watcher_cluster, watcher_listener};
use super::server_side;

/// After patches of the default priority, so that the HTTP filter ends up before theirs.
pub const PRIORITY: i32 = 100;

pub fn build(extension: &Extension, scope: &Scope, reach: &Reach) -> Value {
    let mut patches = extension_patches(extension);
    for proxy in reach.proxy_matches(scope.target_ref.is_some()) {
        patches.extend(
            proxy_patches(extension, reach, scope.target_ref.is_some()).into_iter().map(
                |mut patch| {
                    if let Some(proxy) = &proxy {
                        patch["match"]["proxy"] = proxy.clone();
                    }
                    patch
                },
            ),
        );
    }
    let mut spec = scope.spec("workloadSelector", "labels");
    spec["priority"] = PRIORITY.into();
    spec["configPatches"] = patches.into();
    let mut filter = json!({
        "apiVersion": "networking.istio.io/v1alpha3",
        "kind": "EnvoyFilter",
        "metadata": scope.metadata(""),
        "spec": spec,
    });
    if extension.delivery == Delivery::Inline {
        server_side::request(&mut filter);
    }
    filter
}

/// istiod sends these only to proxies that refer to them, so they need no gate.
pub fn extension_patches(extension: &Extension) -> Vec<Value> {
    (extension.resources().into_iter())
        .map(|value| json!({"applyTo": "EXTENSION_CONFIG", "patch": {"operation": "ADD", "value": value}}))
        .collect()
}

/// The patches that make a proxy refer to the extension, before any gate on its version.
pub fn proxy_patches(extension: &Extension, reach: &Reach, by_target_ref: bool) -> Vec<Value> {
    let install = &extension.install;
    let reference = |role| filter_reference(install, role, &over_ads());
    let patch = |apply_to: &str, matching: Value, operation: &str, value: Value| json!({"applyTo": apply_to, "match": matching, "patch": {"operation": operation, "value": value}});
    let in_filter = |context: &str, name: &str| {
        let name = format!("envoy.filters.network.{name}");
        let mut listener = json!({"filterChain": {"filter": {"name": name}}});
        // A change of a waypoint's outer listeners would cut its tunnels, with requests in them.
        if by_target_ref && context == "SIDECAR_INBOUND" {
            listener["name"] = "main_internal".into();
        }
        json!({"context": context, "listener": listener})
    };
    // ANY would add a sidecar's cluster twice, and a waypoint takes only inbound ones.
    let (listener_contexts, cluster_contexts): (&[&str], &[&str]) = if reach.sidecars_only {
        (&["SIDECAR_OUTBOUND", "SIDECAR_INBOUND"], &["SIDECAR_INBOUND"])
    } else {
        (&["ANY"], &["SIDECAR_INBOUND", "GATEWAY"])
    };
    let listener = watcher_listener(install, reference(Role::Watcher));
    let mut patches =
        vec![patch("LISTENER", json!({"context": listener_contexts[0]}), "ADD", listener)];
    for context in cluster_contexts {
        patches.push(patch(
            "CLUSTER",
            json!({"context": context}),
            "ADD",
            watcher_cluster(install),
        ));
    }
    let traffic_contexts = if by_target_ref { cluster_contexts } else { listener_contexts };
    for context in traffic_contexts.iter().filter(|_| extension.observes_traffic()) {
        let (http, tcp) =
            (in_filter(context, "http_connection_manager"), in_filter(context, "tcp_proxy"));
        patches.extend([
            // First, so that it also sees the requests that a later filter answers.
            patch("HTTP_FILTER", http, "INSERT_FIRST", reference(Role::Http)),
            patch("NETWORK_FILTER", tcp, "INSERT_BEFORE", reference(Role::Tcp)),
        ]);
    }
    patches
}
