//! Extensions that Istio's agent could not load, and replaced with a filter that refuses everything.

use crate::formats::json::Object;

const REFUSING_PREFIX: &str = "wasm-default-deny";
/// What istiod adds to the name of a WasmPlugin when it turns it into a TrafficExtension.
const TRANSLATED: &str = "~istio-translated-wasmplugin";

/// Whether the settings of the RBAC filter called `name` are the agent's stand-in. Older agents do
/// not mark it, but no policy becomes a filter under an extension's name.
pub fn is_refusing_stand_in(name: &str, settings: &Object<'_>) -> bool {
    let is_marked = |key| settings.get(key).text() == REFUSING_PREFIX;
    let rules = settings.get("rules");
    rules.exists()
        && !rules.get("policies").exists()
        && (is_marked("rules_stat_prefix") || is_marked("stat_prefix") || owner(name).is_some())
}

/// The object that an extension is named after, as `KIND NAME.NAMESPACE`.
pub fn owner(extension: &str) -> Option<String> {
    let (kind, rest) = extension.strip_prefix("extensions.istio.io/")?.split_once('/')?;
    let (namespace, name) = rest.split_once('.')?;
    let is_plugin = kind == "wasmplugin" || name.ends_with(TRANSLATED);
    let kind = if is_plugin { "WasmPlugin" } else { "TrafficExtension" };
    Some(format!("{kind} {}.{namespace}", name.trim_end_matches(TRANSLATED)))
}

pub const EFFECT: &str = "its module could not be loaded and it fails closed, so the agent put a filter that refuses \
     everything in its place";
