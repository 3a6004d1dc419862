//! The extension, described once. YAML is this JSON as it is, and protobuf is transcoded from it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use xdscope_core::plugin::{Install, Role, RootId};
use xdscope_core::settings::{Settings, Traffic};

use super::capabilities::{CALLBACKS, HOST_CALLS};
use super::delivery::Delivery;
use super::module;
use super::references::wasm_type;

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
        self.roles().map(|role| inline_code(role).len()).sum()
    }

    fn roles(&self) -> impl Iterator<Item = Role> {
        Self::ALL_ROLES.into_iter().filter(|role| *role == Role::Watcher || self.observes_traffic())
    }

    /// Also valid as a filter, in config that does not use ECDS.
    pub fn resource(&self, role: Role) -> Value {
        let name = self.install.extension_name(role);
        let capabilities: Map<String, Value> = HOST_CALLS
            .iter()
            .chain(&CALLBACKS)
            .map(|name| ((*name).to_owned(), json!({})))
            .collect();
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
                    "configuration": {
                        "@type": "type.googleapis.com/google.protobuf.StringValue",
                        "value": self.settings.to_json().to_string(),
                    },
                    // One id for every role and install: it is what they share data under.
                    "vm_config": {"vm_id": "xdscope", "runtime": "envoy.wasm.runtime.v8", "code": self.code(role)},
                    "capability_restriction_config": {"allowed_capabilities": capabilities},
                },
            },
        })
    }

    fn code(&self, role: Role) -> Value {
        match &self.delivery {
            Delivery::Inline => {
                json!({"local": {"inline_bytes": STANDARD.encode(inline_code(role))}})
            }
            Delivery::File(path) => json!({"local": {"filename": path}}),
            // The agent ignores the cluster. Other teams' plugins wait out the timeout with ours.
            Delivery::Download { url, sha256 } => json!({
                "remote": {"http_uri": {"uri": url, "cluster": "_", "timeout": "5s"}, "sha256": sha256},
            }),
        }
    }
}

fn inline_code(role: Role) -> &'static [u8] {
    if role.watches() { module::BYTES } else { module::TRAFFIC_ONLY }
}
