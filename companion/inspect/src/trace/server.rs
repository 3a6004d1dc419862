//! From a client's endpoint into the proxy that runs there.

use std::net::SocketAddr;

use super::chain::{Chain, LinkKind, Step};
use super::config::Config;
use super::endpoints::Destination;
use super::request::{Request, Scheme};
use super::walk::{self, Onward};
use super::wire::Wire;
use crate::formats::json::Json;
use crate::judge::secrets::{self, Trust};
use crate::proxy::{Proxy, index};
use crate::wording::verdict::Verdict;

/// Replicas mostly have the same config, and each one adds a whole chain to the report.
const MAX_SERVERS: usize = 3;

/// Follows the request into each endpoint whose own config is among `proxies`.
pub fn follow_all(client: &Config<'_>, onward: &Onward, proxies: &[Proxy], chain: &mut Chain) {
    let others = || proxies.iter().filter(|proxy| !std::ptr::eq(*proxy, client.proxy));
    let servers = onward.destinations.iter().filter_map(|destination| {
        Some((destination, others().find(|proxy| runs_at(proxy, destination.address))?))
    });
    for (count, (destination, server)) in servers.enumerate() {
        if count == MAX_SERVERS {
            chain.add(
                LinkKind::Server,
                "",
                Verdict::Unknown,
                format!("only the first {MAX_SERVERS} were followed"),
            );
            return;
        }
        // Where it stopped, and why, is in the chain's last link.
        let _ = follow(client, onward, destination, &Config::new(server), chain);
    }
}

fn runs_at(proxy: &Proxy, address: SocketAddr) -> bool {
    proxy.lists(index::ResourceKind::Listener)
        && proxy.istio_node().is_some_and(|node| node.ip.parse() == Ok(address.ip()))
}

fn follow(
    client: &Config<'_>,
    onward: &Onward,
    destination: &Destination,
    server: &Config<'_>,
    chain: &mut Chain,
) -> Step<()> {
    let name = server.proxy.istio_node().map(|node| format!("{}.{}", node.name, node.namespace));
    let (name, Destination { address, wire }) = (name.unwrap_or_default(), *destination);
    let request = match (&onward.request, wire) {
        (Err(what), _) => Err(*what),
        (_, Wire::Tunnel | Wire::Unknown) => Err(wire.words()),
        (Ok(request), _) => Ok(arriving(request, client, destination, server)),
    };
    let request = match request {
        Ok(request) => request,
        Err(what) => {
            chain.add(
                LinkKind::Server,
                &name,
                Verdict::Unknown,
                format!("not followed through {what}"),
            );
            return Ok(());
        }
    };
    let may_be_mutual = matches!(wire, Wire::Mutual | Wire::MutualWherePossible);
    let distrust =
        || distrust("client", client, server).or_else(|| distrust("server", server, client));
    match may_be_mutual.then(distrust).flatten() {
        Some(why) if wire == Wire::Mutual => return chain.broken(LinkKind::Server, &name, why),
        Some(why) => chain.add(LinkKind::Server, &name, Verdict::Warn, why),
        None => chain.pass(LinkKind::Server, &name, format!("its own config, at {address}")),
    };
    chain.nested(|chain| walk::follow(server, &request, chain)).map(drop)
}

/// The request as the server's proxy gets it.
fn arriving(
    sent: &Request,
    client: &Config<'_>,
    destination: &Destination,
    server: &Config<'_>,
) -> Request {
    let mut request = sent.clone();
    (request.ip, request.port) = (Some(destination.address.ip()), destination.address.port());
    request.wire = Some(destination.wire).filter(|wire| *wire != Wire::MutualWherePossible);
    if destination.wire == Wire::Tls {
        request.scheme = Scheme::Https;
    }
    let options = &mut request.options;
    options.inbound = !server.proxy.istio_node().is_some_and(|node| node.is_gateway());
    (options.plaintext, options.listener) = (false, None);
    options.source_ip = client.proxy.istio_node().and_then(|node| node.ip.parse().ok());
    options.source_identity =
        secret(client, "default").and_then(secrets::spiffe_id).or(options.source_identity.take());
    request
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
