//! The extension as one EnvoyFilter.

use serde_json::{Value, json};
use xdscope_console::scope::Scope;
use xdscope_core::plugin::Role;

use super::extension::Extension;
use super::reach::Reach;
use super::references::{filter_reference, over_ads, watcher_cluster, watcher_listener};

/// After patches of the default priority, so that the HTTP filter ends up before theirs.
const PRIORITY: i32 = 100;

pub fn build(extension: &Extension, scope: &Scope, reach: &Reach) -> Value {
    // istiod sends these only to proxies that refer to them, so they need no gate.
    let mut patches: Vec<Value> = (extension.resources().into_iter())
        .map(|value| json!({"applyTo": "EXTENSION_CONFIG", "patch": {"operation": "ADD", "value": value}}))
        .collect();
    for proxy in reach.proxy_matches(scope.target_ref.is_some()) {
        patches.extend(proxy_patches(extension).into_iter().map(|mut patch| {
            if let Some(proxy) = &proxy {
                patch["match"]["proxy"] = proxy.clone();
            }
            patch
        }));
    }
    let mut spec = scope.spec("workloadSelector", "labels");
    spec["priority"] = PRIORITY.into();
    spec["configPatches"] = patches.into();
    json!({
        "apiVersion": "networking.istio.io/v1alpha3",
        "kind": "EnvoyFilter",
        "metadata": scope.metadata(""),
        "spec": spec,
    })
}

fn proxy_patches(extension: &Extension) -> Vec<Value> {
    let install = &extension.install;
    let reference = |role| filter_reference(install, role, &over_ads());
    let patch = |apply_to: &str, matching: Value, operation: &str, value: Value| json!({"applyTo": apply_to, "match": matching, "patch": {"operation": operation, "value": value}});
    let in_filter = |name: &str| {
        let name = format!("envoy.filters.network.{name}");
        json!({"context": "ANY", "listener": {"filterChain": {"filter": {"name": name}}}})
    };
    let mut patches = vec![
        patch(
            "LISTENER",
            json!({"context": "ANY"}),
            "ADD",
            watcher_listener(install, reference(Role::Watcher)),
        ),
        // ANY would add a sidecar's cluster twice, and a waypoint takes only inbound ones.
        patch("CLUSTER", json!({"context": "SIDECAR_INBOUND"}), "ADD", watcher_cluster(install)),
        patch("CLUSTER", json!({"context": "GATEWAY"}), "ADD", watcher_cluster(install)),
    ];
    if extension.observes_traffic() {
        patches.extend([
            // First, so that it also sees the requests that a later filter answers.
            patch(
                "HTTP_FILTER",
                in_filter("http_connection_manager"),
                "INSERT_FIRST",
                reference(Role::Http),
            ),
            patch("NETWORK_FILTER", in_filter("tcp_proxy"), "INSERT_BEFORE", reference(Role::Tcp)),
        ]);
    }
    patches
}
