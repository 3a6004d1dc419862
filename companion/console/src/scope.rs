//! Which workloads an install selects, and the names that follow from that.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use xdscope_core::plugin::Install;

use crate::names;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Scope")]
pub struct ScopeArgs {
    /// Select the proxies of this namespace
    #[arg(short, long, value_name = "NS", value_parser = names::namespace, conflicts_with = "mesh_wide")]
    pub namespace: Option<String>,
    /// Select only workloads with these labels; may be repeated
    #[arg(short = 'l', long = "selector", value_name = "KEY=VALUE", value_delimiter = ',', value_parser = names::label)]
    pub labels: Vec<(String, String)>,
    /// Select the proxies of every namespace
    #[arg(long)]
    pub mesh_wide: bool,
    /// Attach to a gateway or waypoint: Gateway/NAME, Service/NAME or ServiceEntry/NAME
    #[arg(long, value_name = "KIND/NAME", value_parser = TargetRef::parse, conflicts_with_all = ["labels", "mesh_wide"])]
    pub target_ref: Option<TargetRef>,
    /// The mesh's root namespace, where mesh-wide config lives
    #[arg(long, value_name = "NS", default_value = "istio-system", value_parser = names::namespace)]
    pub root_namespace: String,
}

#[derive(Clone, Debug)]
pub struct TargetRef {
    group: &'static str,
    kind: &'static str,
    name: String,
}

impl TargetRef {
    pub fn is_gateway(&self) -> bool {
        self.kind == "Gateway"
    }

    fn parse(text: &str) -> Result<Self> {
        let (kind, name) = text.split_once('/').unwrap_or(("Gateway", text));
        let (group, kind) = match kind.to_ascii_lowercase().as_str() {
            "gateway" => ("gateway.networking.k8s.io", "Gateway"),
            "service" => ("", "Service"),
            "serviceentry" => ("networking.istio.io", "ServiceEntry"),
            _ => bail!("Istio cannot attach to a {kind:?}; use Gateway, Service or ServiceEntry"),
        };
        Ok(Self { group, kind, name: names::object_name(name)? })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Where the resources are put.
    pub namespace: String,
    /// Whether it reaches past that namespace.
    pub mesh_wide: bool,
    pub labels: BTreeMap<String, String>,
    pub target_ref: Option<TargetRef>,
    /// The one Istio revision whose istiod is to read the install. Otherwise every one does.
    pub revision: Option<String>,
}

impl ScopeArgs {
    pub fn is_given(&self) -> bool {
        self.mesh_wide
            || self.namespace.is_some()
            || !self.labels.is_empty()
            || self.target_ref.is_some()
    }

    pub fn resolve(&self) -> Result<Scope> {
        let namespace = match &self.namespace {
            Some(namespace) => namespace,
            None if self.mesh_wide => &self.root_namespace,
            None => bail!(
                "no scope was given, and there is no default; add -n NAMESPACE, or --mesh-wide"
            ),
        };
        let in_root = *namespace == self.root_namespace && self.target_ref.is_none();
        ensure!(
            self.mesh_wide || !in_root || !self.labels.is_empty(),
            "-n {namespace} is the root namespace, where config reaches every proxy in the mesh; \
             say --mesh-wide if that is meant, or add -l KEY=VALUE"
        );
        let mut labels = BTreeMap::new();
        for (key, value) in &self.labels {
            let earlier = labels.insert(key.clone(), value.clone());
            ensure!(
                earlier.is_none_or(|v| v == *value),
                "-l gives {key} two values, which no pod has; keep one"
            );
        }
        ensure!(
            labels.len() <= 256,
            "-l has more than the 256 labels that Istio accepts; use fewer"
        );
        Ok(Scope {
            namespace: namespace.clone(),
            mesh_wide: in_root,
            labels,
            target_ref: self.target_ref.clone(),
            revision: None,
        })
    }
}

impl Scope {
    /// A short hash of what narrows the scope, if anything does.
    fn narrowing(&self) -> Option<String> {
        let mut parts: Vec<String> = self.labels.iter().map(|(k, v)| format!("{k}={v}")).collect();
        parts.extend(
            self.target_ref.iter().map(|target| format!("{}/{}", target.kind, target.name)),
        );
        let digest = Sha256::digest(parts.join(","));
        (!parts.is_empty()).then(|| digest[..4].iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// No two scopes that can reach one proxy share a name: a namespace cannot hold a dot.
    ///
    /// Labels and a revision both narrow a scope, and the name then decides between them. It sorts
    /// first with both, then with labels, then with a revision.
    pub fn install(&self) -> Install {
        let base = if self.mesh_wide { "mesh.wide" } else { &self.namespace };
        let breadth = 2 * u8::from(self.mesh_wide);
        let scope = match (self.narrowing(), &self.revision) {
            (Some(hash), Some(revision)) => format!("{base}-rev-{revision}.{hash}"),
            (Some(hash), None) => format!("{base}.{hash}"),
            (None, Some(revision)) => format!("{base}.rev-{revision}"),
            (None, None) => return Install { breadth: breadth + 1, scope: base.to_owned() },
        };
        Install { breadth, scope }
    }

    /// A Kubernetes object's metadata. `suffix` tells apart several objects of one kind.
    pub fn metadata(&self, suffix: &str) -> Value {
        let narrowing = self.narrowing().map(|hash| format!("-{hash}")).unwrap_or_default();
        let mut name = format!("xdscope{narrowing}{suffix}");
        let mut labels = json!({"app.kubernetes.io/name": "xdscope"});
        if let Some(revision) = &self.revision {
            name += &format!("-rev-{revision}");
            labels["istio.io/rev"] = revision.as_str().into();
        }
        json!({"name": name, "namespace": self.namespace, "labels": labels})
    }

    /// The start of a spec. Istio's kinds differ in what they call the selector and its labels.
    pub fn spec(&self, selector_key: &str, labels_key: &str) -> Value {
        match &self.target_ref {
            Some(TargetRef { group, kind, name }) => {
                json!({"targetRefs": [{"group": group, "kind": kind, "name": name}]})
            }
            None if self.labels.is_empty() => json!({}),
            None => json!({selector_key: {labels_key: self.labels}}),
        }
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let labels: Vec<String> = self.labels.iter().map(|(k, v)| format!("{k}={v}")).collect();
        match &self.target_ref {
            Some(target) => write!(f, "the proxies behind {} {}", target.kind, target.name)?,
            None if labels.is_empty() => write!(f, "every proxy")?,
            None => write!(f, "proxies labelled {}", labels.join(","))?,
        }
        if self.mesh_wide {
            write!(f, " in the whole mesh")?;
        } else {
            write!(f, " in namespace {}", self.namespace)?;
        }
        self.revision.iter().try_for_each(|revision| write!(f, ", under Istio revision {revision}"))
    }
}
