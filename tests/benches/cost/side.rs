//! The Envoys that are compared.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::sidecar::{Control, Options, Sidecar};
use xdscope_scenarios::install::{manifest, new_control};
use xdscope_scenarios::scale::add_services;
use xdscope_scenarios::{fixture_crates, released};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    NoFilter,
    Empty,
    Straightforward,
    Lua,
    /// The last release, with `--traffic all`.
    Released,
    /// With this `--traffic` mode, and any flags after it.
    Xdscope(&'static str),
}

#[derive(Clone, Copy)]
pub struct Size {
    pub clusters: usize,
    pub endpoints_each: usize,
}

/// Lua is given no cluster, no Istio metadata and no response details. It counts in a table.
const LUA: &str = r#"
counts = {}
function envoy_on_response(handle)
  local info = handle:streamInfo()
  local key = info:routeName() .. info:downstreamLocalAddress() .. handle:headers():get(":status")
  counts[key] = (counts[key] or 0) + 1
end"#;

impl Side {
    pub fn name(self) -> String {
        match self {
            Self::NoFilter => "No filter".to_owned(),
            Self::Empty => "Empty SDK filter".to_owned(),
            Self::Straightforward => "Straightforward SDK filter".to_owned(),
            Self::Lua => "Lua".to_owned(),
            Self::Released => "The last release".to_owned(),
            Self::Xdscope(mode) => format!("xdscope `--traffic {mode}`"),
        }
    }

    pub fn launch(self, workers: usize, size: Size) -> Result<Sidecar> {
        let mut control = new_control(Options { workers, ..Options::default() })?;
        add_services(&mut control, size.clusters, size.endpoints_each);
        let filter = match self {
            Self::NoFilter => None,
            Self::Empty => Some(baseline(&control, false)?),
            Self::Straightforward => Some(baseline(&control, true)?),
            Self::Lua => Some(json!({
                "@type": "type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua",
                "default_source_code": {"inline_string": LUA},
            })),
            Self::Released => {
                std::fs::write(control.folder().join("released.wasm"), released::module()?)?;
                control.mesh.envoy_filters.push(released::manifest_with_file("released.wasm")?);
                None
            }
            Self::Xdscope(mode) => {
                control.mesh.envoy_filters.push(manifest(&format!("--traffic {mode}"))?);
                None
            }
        };
        control.mesh.envoy_filters.extend(filter.map(|typed_config| {
            json!({"spec": {"configPatches": [{
                "applyTo": "HTTP_FILTER",
                "match": {"listener": {"filterChain": {"filter": {"name": "envoy.filters.network.http_connection_manager"}}}},
                "patch": {"operation": "INSERT_FIRST", "value": {"name": "baseline", "typed_config": typed_config}},
            }]}})
        }));
        control.launch()
    }
}

fn baseline(control: &Control, counting: bool) -> Result<Value> {
    std::fs::write(control.folder().join("baseline.wasm"), fixture_crates::baseline(counting)?)?;
    Ok(json!({
        "@type": "type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm",
        "config": {"vm_config": {"runtime": "envoy.wasm.runtime.v8", "code": {"local": {"filename": "baseline.wasm"}}}},
    }))
}
