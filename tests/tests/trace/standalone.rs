//! An Envoy with static config, and what `trace` reads of it.

use std::net::SocketAddr;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use xdscope_inspect::fetch;
use xdscope_inspect::proxy::Proxy;
use xdscope_sandbox::envoy::Envoy;
use xdscope_sandbox::process::free_port;
use xdscope_scenarios::plain;
use xdscope_xds::config::internal_listeners_extension;

pub struct Standalone {
    pub envoy: Envoy,
    /// As it was before any traffic.
    pub proxy: Proxy,
    _folder: tempfile::TempDir,
}

impl Standalone {
    pub fn start(listeners: &[Value], clusters: &[Value]) -> Result<Self> {
        let admin =
            json!({"socket_address": {"address": "127.0.0.1", "port_value": free_port()?.port()}});
        let (envoy, _folder) = plain::start(&json!({
            "admin": {"address": admin},
            "bootstrap_extensions": [internal_listeners_extension()],
            "static_resources": {"listeners": listeners, "clusters": clusters},
        }))?;
        let documents =
            ["/config_dump", "/server_info", "/clusters?format=json"].map(|it| envoy.admin(it));
        let documents: String = documents.into_iter().collect::<Result<_>>()?;
        let proxy = fetch::from_bytes(documents.as_bytes()).proxies.pop().context("no proxy")?;
        Ok(Self { envoy, proxy, _folder })
    }

    pub fn address(&self, listener: &str) -> Result<SocketAddr> {
        self.envoy.listener_address(listener)
    }
}

/// An extension that is named after its type.
pub fn typed(kind: &str, mut settings: Value) -> Value {
    settings["@type"] = format!("type.googleapis.com/{kind}").into();
    json!({"name": kind, "typed_config": settings})
}
