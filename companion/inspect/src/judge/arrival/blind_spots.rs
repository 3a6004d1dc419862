//! The parts of istiod's config that a proxy's dump cannot confirm. An edit of such a part has
//! arrived only once the proxy has acknowledged a push that came after it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use xdscope_xds::client::Config;
use xdscope_xds::printing::UNKNOWN_FIELDS;
use xdscope_xds::resources::Kind;

use crate::proxy::index::{Index, ResourceKind};
use crate::redact::REDACTED;

const WASM: [&str; 2] =
    ["envoy.extensions.filters.http.wasm.v3.Wasm", "envoy.extensions.filters.network.wasm.v3.Wasm"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlindSpot {
    pub kind: ResourceKind,
    /// What an object that wrote the part would say: a module's URL or hash, the URL of a type that
    /// xdscope cannot read, or a value that Envoy hides. It may be a secret, so it is never shown.
    pub text: String,
}

/// The agent downloads each remote module, and hands Envoy a file in its place.
pub(super) fn rewrite_as_the_agent_does(config: &mut Config) -> Vec<BlindSpot> {
    let mut modules = Vec::new();
    for filter in
        config.get_mut(&Kind::Extension).into_iter().flatten().map(|one| &mut one["typed_config"])
    {
        let type_url = filter["type_url"].clone();
        let is_wasm =
            type_url.as_str().is_some_and(|url| WASM.iter().any(|name| url.ends_with(name)));
        if is_wasm && filter.pointer("/value/config/vm_config/code/remote").is_some() {
            *filter = filter["value"].take();
            filter["@type"] = type_url;
        }
        let Some(vm) = filter.pointer_mut("/config/vm_config") else { continue };
        let Some(remote) = vm.pointer("/code/remote") else { continue };
        let names = [&remote["http_uri"]["uri"], &remote["sha256"]].map(Value::as_str);
        modules.extend(names.into_iter().flatten().map(str::to_owned));
        vm["code"] = json!({"local": {"filename": REDACTED[0]}});
        drop_the_agents_variables(vm);
    }
    modules.into_iter().map(|text| BlindSpot { kind: ResourceKind::Extension, text }).collect()
}

fn drop_the_agents_variables(vm: &mut Value) {
    let Some(Value::Object(variables)) = vm.get_mut("environment_variables") else { return };
    if let Some(Value::Object(values)) = variables.get_mut("key_values") {
        values.retain(|key, _| !key.starts_with("ISTIO_META_"));
    }
    variables.retain(|_, list| *list != json!({}));
    if variables.is_empty() {
        vm["environment_variables"] = Value::Null;
    }
}

pub(super) fn find(running: &Index, wanted: &Index) -> BTreeSet<BlindSpot> {
    let mut found = BTreeSet::new();
    for kind in super::WITH_VERSIONS.into_iter().chain([ResourceKind::Extension]) {
        for resource in wanted.active(kind) {
            let own = running.get(kind, resource.name);
            let hiding = own.filter(|own| REDACTED.iter().any(|mark| own.mentions(mark)));
            if hiding.is_some() || resource.mentions(UNKNOWN_FIELDS) {
                let is_hidden =
                    |text: &str| hiding.is_some_and(|own| !own.mentions(&json!(text).to_string()));
                let body = serde_json::from_str(resource.body.source()).unwrap_or_default();
                collect(&body, &is_hidden, &mut |text| {
                    found.insert(BlindSpot { kind, text });
                });
            }
        }
    }
    found
}

fn collect(part: &Value, is_hidden: &dyn Fn(&str) -> bool, add: &mut dyn FnMut(String)) {
    match part {
        Value::String(text) if is_hidden(text) => add(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect(item, is_hidden, add)),
        Value::Object(members) => {
            if let (Some(_), Some(type_url)) = (part.get(UNKNOWN_FIELDS), part["@type"].as_str()) {
                add(type_url.to_owned());
            }
            members.values().for_each(|member| collect(member, is_hidden, add));
        }
        _ => {}
    }
}
