//! The API server, through one `kubectl proxy`. A process for each call would take more CPU than the mesh.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use xdscope_console::http::Client;
use xdscope_inspect::formats::json::tree::text;

pub const PROXY_PORT: u16 = 8001;

pub struct Api(Client);

impl Api {
    pub fn new() -> Result<Self> {
        Client::direct(Duration::from_secs(60)).map(Self)
    }

    pub fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let content_type = match method {
            "PATCH" if path.contains("fieldManager") => "application/apply-patch+yaml",
            "PATCH" => "application/merge-patch+json",
            _ => "application/json",
        };
        let url = format!("http://127.0.0.1:{PROXY_PORT}{path}");
        let mut request = self.0.requests.request(method.parse()?, url);
        if !body.is_null() {
            request = request.header("content-type", content_type).body(body.to_string());
        }
        let (status, answer) =
            self.0.send(request, 1 << 26).map_err(|failure| anyhow!("{path}: {failure:?}"))?;
        ensure!(status.is_success(), "{method} {path}: {}", String::from_utf8_lossy(&answer));
        Ok(serde_json::from_slice(&answer)?)
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.call("GET", path, &Value::Null)
    }

    pub fn apply(&self, object: &Value) -> Result<()> {
        self.apply_with(object, "")
    }

    pub fn would_accept(&self, object: &Value) -> bool {
        self.apply_with(object, "&dryRun=All").is_ok()
    }

    fn apply_with(&self, object: &Value, option: &str) -> Result<()> {
        let path = format!("{}?fieldManager=deployer&force=true{option}", path_of(object));
        self.call("PATCH", &path, object).map(drop)
    }

    pub fn delete(&self, object: &Value) -> Result<()> {
        self.call("DELETE", &path_of(object), &Value::Null).map(drop)
    }
}

/// An object's kind and name, as in `Service/api`.
pub fn title(object: &Value) -> String {
    format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]))
}

fn path_of(object: &Value) -> String {
    let (version, kind) = (text(&object["apiVersion"]), text(&object["kind"]).to_lowercase());
    let root = if version.contains('/') { "apis" } else { "api" };
    let plural = match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with('a') => format!("{stem}ies"),
        _ => format!("{kind}s"),
    };
    let namespace = object["metadata"]["namespace"].as_str();
    let namespace = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    format!("/{root}/{version}{namespace}/{plural}/{}", text(&object["metadata"]["name"]))
}
