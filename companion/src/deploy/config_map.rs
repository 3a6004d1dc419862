//! The module in a ConfigMap that sidecars mount.

use anyhow::{Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use xdscope_console::scope::Scope;
use xdscope_console::yaml;

use super::{module, server_side};

pub const DEFAULT_PATH: &str = "/etc/xdscope/xdscope.wasm";

/// YAML for a ConfigMap that puts the module at `path`, under a comment with the pod annotations.
pub fn render(scope: &Scope, path: &str) -> Result<String> {
    ensure!(
        !scope.mesh_wide,
        "--configmap cannot serve a mesh-wide install, as pods mount only their own namespace's \
         ConfigMaps; install with -n for each namespace, or use --inline or --module-url"
    );
    ensure!(
        scope.target_ref.is_none(),
        "--configmap cannot serve --target-ref: gateways and waypoints ignore the annotations that \
         mount it, and would reject their extensions, other teams' included; use --inline"
    );
    let (folder, file) = path.rsplit_once('/').unwrap_or_default();
    let is_key = !file.starts_with('.')
        && file.len() <= 253
        && file.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    ensure!(
        folder.starts_with('/') && !folder.contains(':') && is_key,
        "a ConfigMap cannot be mounted as {path:?}; use a path like {DEFAULT_PATH}, in a folder of its own"
    );
    let metadata = scope.metadata("-module");
    // Optional, so that a pod still starts after the ConfigMap is removed.
    let volume = json!({"xdscope": {"configMap": {"name": metadata["name"], "optional": true}}});
    let mount = json!({"xdscope": {"mountPath": folder, "readOnly": true}});
    let annotations = yaml::render(&json!({"annotations": {
        "sidecar.istio.io/userVolume": volume.to_string(),
        "sidecar.istio.io/userVolumeMount": mount.to_string(),
    }}))?;
    let mut config_map = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "binaryData": {file: STANDARD.encode(module::BYTES)},
    });
    server_side::request(&mut config_map);
    let heading = "Every selected pod must mount the module. Add to its template's metadata:";
    Ok(yaml::comment(&format!("{heading}\n{annotations}")) + &yaml::render(&config_map)?)
}
