//! YAML and text that are cut at a line's end still parse, so only their content can tell.

use std::collections::HashSet;

use serde_json::Value;
use xdscope_core::snapshot::{SecretContent, Snapshot};

use super::evidence::Evidence;

/// The section that must follow in a dump, and does not. Envoy writes them in a fixed order.
pub fn missing_section(dump: &Value, snapshot: &Snapshot) -> Option<&'static str> {
    let bootstrap = Some(&dump["configs"][0]).filter(|_| is_in_order(dump))?;
    if snapshot.route_configs.is_some() || snapshot.secrets.is_some() {
        return None;
    }
    let Some(mut listeners) = snapshot.active_listeners() else { return Some("listeners") };
    let serves_http = listeners.any(|listener| listener.serves_http)
        || bootstrap.to_string().contains("HttpConnectionManager");
    serves_http.then_some("routes")
}

/// Envoy lists every secret that is in use, last of all. People also take them out on purpose.
pub fn lacks_secrets(dump: &Value, snapshot: &Snapshot) -> bool {
    let active = snapshot.active_secrets().into_iter().flatten();
    let shown = active.filter(|secret| !matches!(secret.content, SecretContent::NoCertificate));
    let warming = snapshot.warming_secrets.iter().flatten().map(|secret| &secret.name);
    let listed: HashSet<&String> = shown.map(|secret| &secret.name).chain(warming).collect();
    is_in_order(dump) && snapshot.secret_references().any(|used| !listed.contains(&used.name))
}

/// Older dumps have fewer sections, in any order.
fn is_in_order(dump: &Value) -> bool {
    dump["configs"][0]["@type"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("v3.BootstrapConfigDump"))
}

/// A cluster's hosts come last in its entry in `/clusters`.
pub fn doubt_last_cluster(lines: &str, evidence: &mut Evidence) {
    let Some(hosts) = &evidence.snapshot.hosts else { return };
    let last = lines.lines().rev().find_map(|line| line.rsplit_once("::added_via_api::"));
    if let Some((name, _)) = last
        && hosts.get(name).is_some_and(|hosts| hosts.total == 0)
    {
        evidence.clusters.remove(name);
        evidence.last_without_hosts = Some(name.to_owned());
    }
}
