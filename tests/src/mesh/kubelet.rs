//! What `kubectl exec`, `logs` and `port-forward` need in place of a kubelet.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::kubernetes::Kubernetes;
use super::network::CONTROL_PLANE;
use super::proxy::Proxy;
use super::workload::Workload;
use crate::command::repository;

/// Returns a PATH that starts with `tests/fixtures/mesh/kubectl`, and writes the files that it
/// goes by. The first call also gives istiod a pod.
pub fn stand_in(mesh: &Path, kubernetes: &Kubernetes, proxies: &[&Proxy]) -> Result<OsString> {
    let folder = mesh.join("kubelet");
    if !folder.exists() {
        Workload::named("istiod").namespace("istio-system").register(kubernetes, CONTROL_PLANE)?;
        std::fs::create_dir(&folder)?;
    }
    for proxy in proxies {
        let id = proxy.workload.id();
        std::fs::write(folder.join(format!("{id}.network")), proxy.host.namespace_path())?;
        std::fs::write(folder.join(format!("{id}.log")), proxy.log())?;
    }
    let mut path = repository().join("tests/fixtures/mesh").into_os_string();
    path.push(":");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    Ok(path)
}
