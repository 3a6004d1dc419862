//! The extension, described once. YAML is this JSON as it is, and protobuf is transcoded from it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use xdscope_core::plugin::{FAILURES_ONLY, Install, Role, RootId};
use xdscope_core::settings::{Settings, Traffic};

use super::capabilities::{self, CALLBACKS, HOST_CALLS};
use super::delivery::Delivery;
use super::module;
use super::references::{PRIMER, wasm_type};

#[derive(Clone, Debug)]
pub struct Extension {
    pub install: Install,
    pub settings: Settings,
    pub delivery: Delivery,
}

impl Extension {
    pub const ALL_ROLES: [Role; 3] = [Role::Watcher, Role::Http, Role::Tcp];

    /// An install outside Istio.
    pub fn plain(settings: Settings, delivery: Delivery) -> Self {
        Self { install: Install::default(), settings, delivery }
    }

    pub fn observes_traffic(&self) -> bool {
        self.settings.traffic != Traffic::Off
    }

    /// The `TypedExtensionConfig` of each role in use.
    pub fn resources(&self) -> Vec<Value> {
        self.roles().map(|role| self.resource(role)).collect()
    }

    /// How much code a proxy is sent when the delivery is inline.
    pub fn inline_bytes(&self) -> usize {
        let code = |role: Role| if role.watches() { module::BYTES } else { module::RECORDER };
        self.roles().map(|role| code(role).len()).sum()
    }

    fn roles(&self) -> impl Iterator<Item = Role> {
        Self::ALL_ROLES.into_iter().filter(|role| *role == Role::Watcher || self.observes_traffic())
    }

    /// The whole module for the watcher, and the recorder for a traffic filter.
    pub fn resource(&self, role: Role) -> Value {
        if role.watches() {
            return self.whole_module(role);
        }
        // A proxy's bootstrap may still refer to a traffic filter that is to count nothing.
        let code = if self.observes_traffic() { module::RECORDER } else { &PRIMER.concat() };
        let mut resource = self.plugin(role, inline(code), &capabilities::RECORDER);
        // Envoy gives each VM configuration its own VMs, and that is how the recorder keeps installs
        // apart. No other setting is here, so no other makes Envoy build each filter chain's copy again.
        let configuration = format!("{} {}", self.settings.traffic.name(), self.install.scope);
        let plugin = &mut resource["typed_config"]["config"];
        plugin["vm_config"]["configuration"] = text(configuration);
        if self.settings.traffic == Traffic::Failures {
            plugin["name"] = format!("{FAILURES_ONLY}{}", self.install.extension_name(role)).into();
        }
        resource
    }

    /// The whole module can take any role. This is also valid as a filter, in config without ECDS.
    pub fn whole_module(&self, role: Role) -> Value {
        let mut resource = self.plugin(role, self.code(), &[&HOST_CALLS[..], &CALLBACKS].concat());
        resource["typed_config"]["config"]["configuration"] =
            text(self.settings.to_json().to_string());
        resource
    }

    fn plugin(&self, role: Role, code: Value, capabilities: &[&str]) -> Value {
        let name = self.install.extension_name(role);
        let capabilities: Map<String, Value> =
            capabilities.iter().map(|name| ((*name).to_owned(), json!({}))).collect();
        json!({
            "name": name,
            "typed_config": {
                "@type": wasm_type(role),
                "config": {
                    "name": name,
                    "root_id": RootId { role, install: self.install.clone() }.to_string(),
                    // Deprecated, but an older agent reads nothing else, and would install
                    // deny-all RBAC when a download fails. Envoy refuses both fields together.
                    "fail_open": true,
                    // One id for every role and install: it is what they share data under.
                    "vm_config": {"vm_id": "xdscope", "runtime": "envoy.wasm.runtime.v8", "code": code},
                    "capability_restriction_config": {"allowed_capabilities": capabilities},
                },
            },
        })
    }

    fn code(&self) -> Value {
        match &self.delivery {
            Delivery::Inline => inline(module::BYTES),
            Delivery::File(path) => json!({"local": {"filename": path}}),
            // The agent ignores the cluster. Other teams' plugins wait out the timeout with ours.
            Delivery::Download { url, sha256 } => json!({
                "remote": {"http_uri": {"uri": url, "cluster": "_", "timeout": "5s"}, "sha256": sha256},
            }),
        }
    }
}

fn inline(code: &[u8]) -> Value {
    json!({"local": {"inline_bytes": STANDARD.encode(code)}})
}

fn text(value: String) -> Value {
    json!({"@type": "type.googleapis.com/google.protobuf.StringValue", "value": value})
}
