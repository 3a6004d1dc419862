//! Applies an EnvoyFilter to a sidecar's config, for the kinds of patch that xdscope makes.

use anyhow::{Result, bail};
use regex::Regex;
use serde_json::Value;

use crate::mesh::{Mesh, put};

/// The config that a sidecar with this node metadata would be sent.
pub fn apply(mesh: &Mesh, node_metadata: &Value) -> Result<Mesh> {
    let mut patched = mesh.clone();
    let all =
        mesh.envoy_filters.iter().filter_map(|filter| filter["spec"]["configPatches"].as_array());
    let mut patches = Vec::new();
    for patch in all.flatten() {
        if selects(&patch["match"], node_metadata)? {
            patches.push(patch);
        }
    }
    // istiod patches the listeners that it made, and only then adds others.
    patches.sort_by_key(|patch| patch["applyTo"] == "LISTENER");
    for patch in patches {
        let value = patch["patch"]["value"].clone();
        let anchor = &patch["match"]["listener"]["filterChain"]["filter"]["name"];
        match (patch["applyTo"].as_str(), patch["patch"]["operation"].as_str()) {
            (Some("EXTENSION_CONFIG"), Some("ADD")) => put(&mut patched.extensions, value),
            (Some("LISTENER"), Some("ADD")) => put(&mut patched.listeners, value),
            (Some("CLUSTER"), Some("ADD")) => put(&mut patched.clusters, value),
            (Some("NETWORK_FILTER"), Some("INSERT_BEFORE")) => {
                for (filters, at) in chains_with(&mut patched, anchor) {
                    filters.insert(at, value.clone());
                }
            }
            (Some("HTTP_FILTER"), Some("INSERT_FIRST")) => {
                for (filters, at) in chains_with(&mut patched, anchor) {
                    let http_filters = filters[at]["typed_config"]["http_filters"].as_array_mut();
                    http_filters.into_iter().for_each(|http| http.insert(0, value.clone()));
                }
            }
            (apply_to, operation) => bail!("cannot apply {operation:?} to {apply_to:?}"),
        }
    }
    Ok(patched)
}

fn selects(matching: &Value, node_metadata: &Value) -> Result<bool> {
    let version = Regex::new(matching["proxy"]["proxyVersion"].as_str().unwrap_or_default())?;
    let mut wanted = matching["proxy"]["metadata"].as_object().into_iter().flatten();
    Ok(matching["context"] != "GATEWAY"
        && version.is_match(node_metadata["ISTIO_VERSION"].as_str().unwrap_or_default())
        && wanted.all(|(key, value)| node_metadata[key] == *value))
}

/// Each filter chain that has a filter of this name, with its place.
fn chains_with<'a>(
    mesh: &'a mut Mesh,
    name: &'a Value,
) -> impl Iterator<Item = (&'a mut Vec<Value>, usize)> {
    let chains =
        mesh.listeners.values_mut().filter_map(|listener| listener["filter_chains"].as_array_mut());
    chains.flatten().filter_map(move |chain| {
        let filters = chain["filters"].as_array_mut()?;
        let at = filters.iter().position(|filter| filter["name"] == *name)?;
        Some((filters, at))
    })
}
