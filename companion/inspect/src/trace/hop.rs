//! The connection between two proxies: what arrives at the second, and why it may not.

use std::net::{IpAddr, SocketAddr};

use super::chain::{Chain, LinkKind, Step};
use super::config::Config;
use super::endpoints::Destination;
use super::inspection;
use super::request::{Request, Scheme};
use super::walk::Onward;
use super::wire::Wire;
use crate::formats::json::Json;
use crate::judge::secrets::{self, Trust};
use crate::proxy::{Proxy, index};

pub fn address_of(proxy: &Proxy) -> Option<IpAddr> {
    proxy.istio_node()?.ip.parse().ok()
}

/// The request as it leaves for one destination, which the report calls `name`.
pub fn sent(onward: &Onward, to: &Destination, name: &str, chain: &mut Chain) -> Step<Request> {
    let obstacle = match &onward.request {
        Ok(request) if to.wire != Wire::Unknown => {
            return Ok(Request { version: to.version, ..request.clone() });
        }
        Ok(_) => to.wire.words(),
        Err(what) => what,
    };
    chain.undecided(LinkKind::Server, name, format!("not followed through {obstacle}"))
}

/// The request as the server's proxy gets it.
pub fn arriving(
    mut request: Request,
    client: &Config<'_>,
    to: &Destination,
    at: SocketAddr,
    server: &Config<'_>,
) -> Request {
    (request.ip, request.port) = (Some(at.ip()), at.port());
    (request.tunnel_authority, request.waypoint) = (None, None);
    request.wire = Some(to.wire).filter(|wire| *wire != Wire::MutualWherePossible);
    request.handshake.clone_from(&to.handshake);
    if to.wire == Wire::Tls || (to.wire == Wire::Mutual && !request.is_from_the_mesh()) {
        request.scheme = Scheme::Https;
    }
    let options = &mut request.options;
    options.inbound = !server.proxy.istio_node().is_some_and(|node| node.is_gateway());
    (options.plaintext, options.listener) = (false, None);
    options.source_ip = address_of(client.proxy);
    options.source_identity =
        secret(client, "default").and_then(secrets::spiffe_id).or(options.source_identity.take());
    request
}

/// Why the two proxies cannot make a connection, whichever filter chain takes it.
pub fn refusal(
    client: &Config<'_>,
    to: &Destination,
    at: SocketAddr,
    server: &Config<'_>,
) -> Option<String> {
    let reads_header = |listener| inspection::runs(listener, "ProxyProtocol", at.port());
    if to.sends_proxy_header && !server.listeners.iter().any(reads_header) {
        return Some(
            "the client begins with a PROXY protocol header, which it does not read".into(),
        );
    }
    let is_mutual = matches!(to.wire, Wire::Mutual | Wire::MutualWherePossible);
    if !is_mutual || to.handshake.as_ref().is_some_and(|handshake| !handshake.is_of_the_mesh) {
        return None;
    }
    let wrong_identity =
        || to.handshake.as_ref()?.refusal(&secrets::spiffe_id(secret(server, "default")?)?);
    (distrust("client", client, server))
        .or_else(|| distrust("server", server, client))
        .or_else(wrong_identity)
}

fn secret<'a>(config: &Config<'a>, name: &str) -> Option<Json<'a>> {
    Some(config.proxy.index().get(index::ResourceKind::Secret, name)?.body)
}

/// Why `judge` refuses the certificate of `holder`, which is the `side` of the connection.
fn distrust(side: &str, holder: &Config<'_>, judge: &Config<'_>) -> Option<String> {
    match secrets::trust(secret(holder, "default")?, &[secret(judge, "ROOTCA")?]) {
        Trust::Untrusted { issuer, .. } => Some(format!(
            "the {side}'s certificate is from {issuer}, which is not among the other side's roots, so mutual TLS fails"
        )),
        _ => None,
    }
}
