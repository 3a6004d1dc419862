//! The extension as WasmPlugins or TrafficExtensions: one for HTTP, one for TCP. Neither kind
//! can add a listener, so the filters do the watching too.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use xdscope_console::scope::Scope;
use xdscope_core::plugin::{Role, RootId};

use super::delivery::Delivery;
use super::extension::Extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    WasmPlugin,
    TrafficExtension,
}

pub fn build(
    kind: Kind,
    extension: &Extension,
    scope: &Scope,
    pull_secret: Option<&str>,
) -> Result<Vec<Value>> {
    ensure!(
        extension.observes_traffic(),
        "a {kind:?} always sits on the traffic path, so --traffic off cannot hold; \
         use --traffic failures, or --kind envoyfilter"
    );
    let source = match &extension.delivery {
        Delivery::Download { url, sha256 } => json!({"url": url, "sha256": sha256}),
        Delivery::File(path) => match url::Url::from_file_path(path) {
            // Istio strips the scheme and does not decode the rest.
            Ok(url) if url.path() == path => json!({"url": url.as_str()}),
            _ => bail!(
                "a {kind:?} cannot name the file {path:?}; use an absolute path with no spaces or special characters"
            ),
        },
        Delivery::Inline => {
            bail!(
                "a {kind:?} cannot hold the module; use --inline with --kind envoyfilter, or add \
                 --module-url or --module-file"
            )
        }
    };
    let layers = [(Role::HttpAndWatcher, "HTTP", ""), (Role::TcpAndWatcher, "NETWORK", "-tcp")];
    let resources = layers.map(|(role, layer, suffix)| {
        let mut wasm = source.clone();
        if let Some(secret) = pull_secret {
            wasm["imagePullSecret"] = secret.into();
        }
        wasm["type"] = layer.into();
        wasm["failStrategy"] = "FAIL_OPEN".into();
        wasm["pluginName"] = RootId { role, install: extension.install.clone() }.to_string().into();
        wasm["pluginConfig"] = extension.settings.to_json();

        let mut spec = scope.spec("selector", "matchLabels");
        // The earliest phase, so that it also sees what authorization refuses.
        spec["phase"] = "AUTHN".into();
        match (kind, wasm) {
            (Kind::WasmPlugin, Value::Object(fields)) => {
                fields.into_iter().for_each(|(key, value)| spec[key] = value)
            }
            (_, wasm) => spec["wasm"] = wasm,
        }
        json!({
            "apiVersion": "extensions.istio.io/v1alpha1",
            "kind": format!("{kind:?}"),
            "metadata": scope.metadata(suffix),
            "spec": spec,
        })
    });
    Ok(resources.into())
}
