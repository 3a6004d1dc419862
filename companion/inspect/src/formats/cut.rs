//! Notices YAML and text that were cut off. Cut at a line's end, they still parse, so the only sign
//! is content that is missing.

use std::collections::HashSet;

use xdscope_core::snapshot::{SecretContent, Snapshot};

use super::json::Json;
use crate::proxy::Proxy;

/// Envoy writes a dump's sections in a fixed order. Returns the first that should have come and did
/// not.
pub fn missing_section(dump: Json<'_>, snapshot: &Snapshot) -> Option<&'static str> {
    let bootstrap = dump.get("configs").items().next().filter(|_| is_in_order(dump))?;
    if snapshot.route_configs.is_some() || snapshot.secrets.is_some() {
        return None;
    }
    let Some(mut listeners) = snapshot.active_listeners() else { return Some("listeners") };
    let serves_http = listeners.any(|listener| listener.serves_http)
        || bootstrap.mentions("HttpConnectionManager");
    serves_http.then_some("routes")
}

/// Whether a secret that is in use is not listed. Secrets come last, so the dump may be cut off;
/// but people also delete them on purpose, so this is no error.
pub fn lacks_secrets(dump: Json<'_>, snapshot: &Snapshot) -> bool {
    let active = snapshot.active_secrets().into_iter().flatten();
    let shown = active.filter(|secret| !matches!(secret.content, SecretContent::NoCertificate));
    let warming = snapshot.warming_secrets.iter().flatten().map(|secret| &secret.name);
    let listed: HashSet<&String> = shown.map(|secret| &secret.name).chain(warming).collect();
    is_in_order(dump) && snapshot.secret_references().any(|used| !listed.contains(&used.name))
}

/// Only a dump of the v3 API is sure to have every section, and in order.
fn is_in_order(dump: Json<'_>) -> bool {
    let first = dump.get("configs").items().next().unwrap_or_default();
    first.get("@type").text().ends_with("v3.BootstrapConfigDump")
}

/// The dump without the one section that a cut may have left incomplete.
pub fn without_last_section(dump: Json<'_>) -> String {
    let mut sections: Vec<&str> = dump.get("configs").items().map(Json::source).collect();
    sections.pop();
    format!(r#"{{"configs":[{}]}}"#, sections.join(","))
}

/// A cluster's hosts come last in its entry in `/clusters`. So if the file ends in a cluster with
/// none, they may have been cut off.
pub fn doubt_last_cluster(lines: &str, proxy: &mut Proxy) {
    let Some(hosts) = &proxy.snapshot.hosts else { return };
    let last = lines.lines().rev().find_map(|line| line.rsplit_once("::added_via_api::"));
    if let Some((name, _)) = last
        && hosts.get(name).is_some_and(|hosts| hosts.total == 0)
    {
        proxy.clusters.remove(name);
        proxy.last_without_hosts = Some(name.to_owned());
    }
}
