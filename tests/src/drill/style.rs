//! The two ways in which a namespace is built.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_console::yaml;

use super::api::title;
use super::kubelet::{GATEWAY, NODE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// VirtualServices and Istio's own Gateway.
    Classic,
    /// The Gateway API, and one more service behind a waypoint.
    Ambient,
}

impl Style {
    /// One seed in so many is for an ambient namespace.
    const AMBIENT_ONE_IN: u8 = 4;

    pub fn of_seed(seed: u64) -> Self {
        if (seed + 1).is_multiple_of(Self::AMBIENT_ONE_IN.into()) {
            Self::Ambient
        } else {
            Self::Classic
        }
    }

    /// What the mutator may change, as it is when the namespace is healthy.
    pub fn objects(self, namespace: &str, number: u8) -> Result<Vec<Value>> {
        let parse = |template: &str| {
            yaml::parse_all(
                &template.replace("NUMBER", &number.to_string()).replace("NS", namespace),
            )
        };
        let mut objects = parse(include_str!("namespace.yaml"))?;
        if self == Self::Ambient {
            objects.retain(|one| one["kind"] != "VirtualService" && title(one) != "Gateway/edge");
            objects.extend(parse(include_str!("ambient_namespace.yaml"))?);
            objects.push(deployment("cart", 1));
        }
        let workloads = [("store", 1), ("api", 2), ("web", 1), (GATEWAY, 1)];
        objects.extend(workloads.map(|(name, replicas)| deployment(name, replicas)));
        Ok(objects)
    }

    /// The grammar of the objects that the mutator may add.
    pub fn additions(self) -> String {
        let (common, own) =
            (include_str!("additions.yaml"), include_str!("ambient_additions.yaml"));
        match self {
            Self::Classic => common.to_owned(),
            // Its own two are drawn about as often as all the others.
            Self::Ambient => [common, own, own, own, own].join("---\n"),
        }
    }
}

pub fn deployment(name: &str, replicas: u8) -> Value {
    let labels = json!({"app": name, "version": "v1", "security.istio.io/tlsMode": "istio"});
    let containers = json!([{"name": "istio-proxy", "image": "proxy"}]);
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": name}},
            "template": {
                "metadata": {"labels": labels},
                "spec": {"nodeName": NODE, "serviceAccountName": name, "containers": containers},
            },
        },
    })
}
