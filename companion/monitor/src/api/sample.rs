//! One series of an answer, and the proxy that it comes from.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use crate::promql::{ProxyLabels, replica_set_of};

#[derive(Debug, Deserialize)]
pub struct Sample {
    #[serde(rename = "metric")]
    labels: BTreeMap<String, String>,
    #[serde(deserialize_with = "after_time")]
    pub value: f64,
}

/// The API writes a value as `[time, "number"]`.
fn after_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let (_, number) = <(f64, String)>::deserialize(deserializer)?;
    number.parse().map_err(serde::de::Error::custom)
}

impl Sample {
    /// Empty if the series has no such label, as in PromQL.
    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).map_or("", String::as_str)
    }

    pub fn proxy(&self, labels: &ProxyLabels) -> ProxyName {
        ProxyName {
            cluster: self.label(&labels.cluster).to_owned(),
            namespace: self.label(&labels.namespace).to_owned(),
            pod: self.label(&labels.pod).to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ProxyName {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cluster: String,
    pub namespace: String,
    pub pod: String,
}

impl ProxyName {
    /// What istiod calls it.
    pub fn id(&self) -> String {
        format!("{}.{}", self.pod, self.namespace)
    }

    /// A name that the pod shares with its replicas, and with no other pod.
    pub fn replica_set(&self) -> Self {
        let pod = replica_set_of(&self.pod).map_or(self.pod.clone(), |set| format!("{set}-*"));
        Self { pod, ..self.clone() }
    }
}

/// istioctl's spelling, which `diagnose` also takes, after the cluster if there is one.
impl fmt::Display for ProxyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.cluster.is_empty() {
            write!(f, "{}/", self.cluster)?;
        }
        f.write_str(&self.pod)?;
        if !self.namespace.is_empty() {
            write!(f, ".{}", self.namespace)?;
        }
        Ok(())
    }
}
