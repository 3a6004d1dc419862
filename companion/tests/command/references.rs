//! What goes into a proxy's own listeners and clusters, held against the first release.
//!
//! Envoy closes a filter chain's open TCP connections when one byte of it changes, so a failure
//! here means that an upgrade would drop traffic. Never regenerate `released/`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use xdscope_console::yaml;

use crate::run::xdscope_yaml;

const RELEASED: &str = include_str!("released/namespace.yaml");

/// Every patch but the extension resources, which an update may change freely.
fn references(manifest: &Value) -> Vec<&Value> {
    let patches = manifest["spec"]["configPatches"].as_array().unwrap().iter();
    patches.filter(|patch| patch["applyTo"] != "EXTENSION_CONFIG").collect()
}

/// A scope may repeat a patch for proxies of different sorts.
fn patched_values(manifest: &Value) -> BTreeSet<String> {
    references(manifest).into_iter().map(|patch| patch["patch"].to_string()).collect()
}

#[test]
fn references_and_the_watchers_listener_and_cluster_are_as_released() -> Result<()> {
    let released = yaml::parse_all(RELEASED)?.swap_remove(0);
    assert_eq!(references(&released).len(), 10);
    for flags in [
        "--module-file xdscope.wasm",
        "--inline",
        "--module-url https://example.com/m.wasm --traffic failures --poll-interval 9s",
        "--module-url oci://example.com/m:2 --max-series 7 --admin-cluster other",
    ] {
        let current = xdscope_yaml(&format!("manifest -n shop {flags}"))?;
        assert_eq!(references(&current), references(&released), "{flags}");
        // These decide whether the object is replaced, and where its filters land.
        assert_eq!(current["metadata"]["name"], released["metadata"]["name"]);
        assert_eq!(current["spec"]["priority"], released["spec"]["priority"]);
    }
    Ok(())
}

#[test]
fn other_scopes_differ_only_in_the_names_that_were_released() -> Result<()> {
    for (flags, scope) in [
        ("-n shop --install-id again", "shop"),
        ("--mesh-wide --traffic all", "mesh.wide"),
        ("-n shop -l app=web -l version=v1", "shop.9d4a94d2"),
        ("-n shop --target-ref Gateway/edge", "shop.c97e2d81"),
    ] {
        let released = yaml::parse_all(&RELEASED.replace(".shop", &format!(".{scope}")))?;
        let current = xdscope_yaml(&format!("manifest --module-file m.wasm {flags}"))?;
        assert_eq!(patched_values(&current), patched_values(&released[0]), "{flags}");
    }
    Ok(())
}
