//! The description of a workload, and its object in the API.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use anyhow::Result;
use serde_json::json;

use super::kubernetes::Kubernetes;

/// The agent is the same for all: it reports this version, and runs that release's Envoy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Release {
    Istio1_28,
    /// For waypoints. It runs the newer Envoy.
    Istio1_29,
    Istio1_32,
}

impl Release {
    pub fn version(self) -> &'static str {
        match self {
            Self::Istio1_28 => "1.28.0",
            Self::Istio1_29 => "1.29.1",
            Self::Istio1_32 => "1.32.0",
        }
    }

    pub(super) fn envoy_variable(self) -> &'static str {
        match self {
            Self::Istio1_28 => "OLD_ENVOY",
            Self::Istio1_29 | Self::Istio1_32 => "NEW_ENVOY",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Sidecar,
    Gateway,
    Waypoint,
    /// A sidecar that the API knows as a WorkloadEntry.
    VirtualMachine,
}

#[derive(Clone)]
pub struct Workload {
    pub name: String,
    pub namespace: String,
    pub kind: Kind,
    pub release: Release,
    pub labels: BTreeMap<String, String>,
    /// For the agent.
    pub variables: BTreeMap<String, String>,
    pub drain_seconds: u64,
    pub workers: u8,
}

impl Workload {
    /// A sidecar of the new release in `shop`, labelled `app=<name>`.
    pub fn named(name: &str) -> Self {
        let workload = Self {
            name: name.to_owned(),
            namespace: "shop".to_owned(),
            kind: Kind::Sidecar,
            release: Release::Istio1_32,
            labels: BTreeMap::new(),
            variables: BTreeMap::new(),
            drain_seconds: super::proxy::DRAIN_SECONDS,
            workers: 2,
        };
        workload.label("app", name).label("security.istio.io/tlsMode", "istio")
    }

    pub fn namespace(self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self }
    }

    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn old(self) -> Self {
        Self { release: Release::Istio1_28, ..self }
    }

    pub fn opted_in(self, install_id: &str) -> Self {
        self.variable("ISTIO_META_XDSCOPE", install_id)
    }

    pub fn label(mut self, key: &str, value: &str) -> Self {
        self.labels.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    /// What istiod calls its proxy.
    pub fn id(&self) -> String {
        format!("{}.{}", self.name, self.namespace)
    }

    /// Creates its object, and returns the token with which it asks for a certificate.
    pub(super) fn register(&self, kubernetes: &Kubernetes, ip: Ipv4Addr) -> Result<String> {
        let Self { name, namespace, labels, .. } = self;
        let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
        let token = format!("create token default -n {namespace} --audience istio-ca");
        if self.kind == Kind::VirtualMachine {
            let entry = json!({
                "apiVersion": "networking.istio.io/v1",
                "kind": "WorkloadEntry",
                "metadata": metadata,
                "spec": {"address": ip, "labels": labels, "serviceAccount": "default"},
            });
            kubernetes.apply(&entry.to_string())?;
            return kubernetes.kubectl(&token);
        }
        let pod = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": metadata,
            "spec": {
                "serviceAccountName": "default",
                "containers": [{"name": "istio-proxy", "image": "unused"}],
            },
        });
        kubernetes.feed("create --validate=false", &pod.to_string())?;
        let status = json!({"status": {
            "phase": "Running",
            "podIP": ip,
            "podIPs": [{"ip": ip}],
            "conditions": [{"type": "Ready", "status": "True"}],
        }});
        let patch = "--subresource status --type merge --patch";
        kubernetes.kubectl(&format!("patch pod {name} -n {namespace} {patch} {status}"))?;
        kubernetes.kubectl(&format!("{token} --bound-object-kind Pod --bound-object-name {name}"))
    }
}
