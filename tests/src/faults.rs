//! Endpoints, filters and config that each fail in one way.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::mesh::{Mesh, SERVICE_IP, put};
use xdscope_sandbox::resources::{tcp_proxy, unbound_listener, virtual_host};
use xdscope_sandbox::sidecar::{Control, Sidecar};
use xdscope_sandbox::{upstream, wait};

/// Reads whatever comes, and never answers.
pub fn silent_endpoint() -> Result<SocketAddr> {
    upstream::serve(|connection| {
        Ok(std::io::copy(&mut connection.0, &mut std::io::sink()).map(drop)?)
    })
}

/// Answers the first bytes with these, whatever they were, and closes the connection.
pub fn endpoint_answering(reply: &'static str) -> Result<SocketAddr> {
    upstream::serve(move |connection| {
        std::io::BufRead::fill_buf(&mut connection.0)?;
        connection.send(reply.as_bytes())
    })
}

/// Answers 200, but closes the connection on a request for this path.
pub fn endpoint_closing_on(path: &'static str) -> Result<SocketAddr> {
    upstream::serve(move |connection| {
        while !connection.read_head()?.starts_with(format!("GET {path} ").as_bytes()) {
            connection.send(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")?;
        }
        Ok(())
    })
}

/// Answers as a plain HTTP server does to a TLS handshake.
pub fn plain_text_endpoint() -> Result<SocketAddr> {
    endpoint_answering("HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\n\r\n")
}

/// Binds the sidecar's own `mtls` listener here, where it serves as an endpoint that requires TLS.
pub fn listen_for_tls_only(mesh: &mut Mesh, address: SocketAddr) {
    let listener = mesh.listeners.get_mut("mtls").expect("the shop has this listener");
    listener["address"]["socket_address"]["port_value"] = address.port().into();
}

/// A cluster's `circuit_breakers`, with a limit of one on `max_requests` or `max_connections`.
pub fn breaker_of_one(limit: &str) -> Value {
    json!({"thresholds": [{limit: 1}]})
}

/// Sends a request that its endpoint will not answer, and returns once the endpoint has it.
pub fn hold_request(sidecar: &Sidecar, host: &str, endpoint: SocketAddr) -> Result<Connection> {
    let mut connection = sidecar.outbound(SERVICE_IP)?;
    connection.send(format!("GET / HTTP/1.1\r\nhost: {host}\r\n\r\n").as_bytes())?;
    wait::until(30, || {
        let active =
            sidecar.envoy.admin("/clusters")?.contains(&format!("{endpoint}::rq_active::1"));
        ensure!(active, "the request has not reached {endpoint}");
        Ok(())
    })?;
    Ok(connection)
}

/// An HTTP filter. `kind` is its type below `envoy.extensions.filters.http`.
pub fn http_filter(kind: &str, mut config: Value) -> Value {
    config["@type"] = format!("type.googleapis.com/envoy.extensions.filters.http.{kind}").into();
    json!({"name": kind, "typed_config": config})
}

/// Makes RBAC on the outbound HTTP listener deny this path.
pub fn deny_path(mesh: &mut Mesh, path: &str) {
    let policy = json!({"permissions": [{"url_path": {"path": {"exact": path}}}], "principals": [{"any": true}]});
    let rules = json!({"rules": {"action": "DENY", "policies": {"deny": policy}}});
    let listener = mesh.listeners.get_mut("0.0.0.0_80").expect("the shop has this listener");
    let filters = &mut listener["filter_chains"][0]["filters"][0]["typed_config"]["http_filters"];
    filters.as_array_mut().expect("it has filters").insert(0, http_filter("rbac.v3.RBAC", rules));
}

/// Sends one request from the application, and requires this status.
pub fn request(sidecar: &Sidecar, host: &str, path: &str, status: u16) -> Result<()> {
    let answered = sidecar.outbound(SERVICE_IP)?.get(host, path)?;
    ensure!(answered == status, "{host}{path} answered {answered}, not {status}");
    Ok(())
}

/// Envoy rejects the listener `legacy_80`, because its address is taken.
pub fn add_clashing_listener(mesh: &mut Mesh) {
    let mut clashing = unbound_listener("0.0.0.0", 80, tcp_proxy("PassthroughCluster"));
    clashing["name"] = "legacy_80".into();
    put(&mut mesh.listeners, clashing);
}

/// Envoy rejects the whole route table, because two virtual hosts have one domain.
pub fn add_duplicate_domain(mesh: &mut Mesh) {
    let mut twin = virtual_host("cart", Vec::new());
    twin["name"] = "twin".into();
    mesh.add_virtual_host(twin);
}

/// Waits until Envoy has rejected an update with a reason that holds this text.
pub fn wait_for_nack(control: &Control, reason: &str) -> Result<()> {
    wait::until(30, || {
        let reasons = control.rejections();
        ensure!(reasons.iter().any(|text| text.contains(reason)), "no such NACK in {reasons:?}");
        Ok(())
    })
}
