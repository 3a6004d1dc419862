//! Whether a Secret exists, learnt without fetching it.
//!
//! `kubectl get` always fetches an object's annotations, and `kubectl apply` copies a Secret's data
//! into one of those. The API server can also answer with a table that holds nothing of the object,
//! but only `kubectl proxy` lets us ask for that.

use anyhow::{Context as _, Result, ensure};

use super::api_server::ApiServer;
use super::kubectl::{Kubectl, is_kubernetes_name};

const AS_TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

/// `kind` is `Secret` or `ConfigMap`.
pub fn exists(kubectl: &Kubectl<'_>, kind: &str, namespace: &str, name: &str) -> Result<bool> {
    let api = ApiServer::connect(kubectl);
    api.with_context(|| format!("cannot ask about {kind} {name}.{namespace}"))?
        .has(kind, namespace, name)
}

impl ApiServer {
    pub fn has(&self, kind: &str, namespace: &str, name: &str) -> Result<bool> {
        let what = format!("{kind} {name}.{namespace}");
        ensure!(
            is_kubernetes_name(name) && is_kubernetes_name(namespace),
            "{what} is no valid name"
        );
        let path = format!("/api/v1/namespaces/{namespace}/{}s/{name}", kind.to_lowercase());
        let answer = self.get(&path, &[("includeObject", "None")], AS_TABLE).with_context(|| {
            format!("cannot ask whether {what} exists, which takes the right to get it, though nothing of it is fetched")
        })?;
        Ok(answer.is_some())
    }
}
