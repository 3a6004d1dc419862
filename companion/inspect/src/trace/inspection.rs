//! What a listener's filters learn of a connection from its first bytes.

use std::net::IpAddr;

use super::chain::{Chain, LinkKind, Step};
use super::matcher::Value;
use super::protocol::Version;
use super::quantity;
use super::request::{Request, Scheme};
use crate::formats::json::{Json, Object};
use crate::proxy::index::Filter;
use crate::wording::verdict::Verdict;

const MAX_PREDICATE_DEPTH: usize = 16;
/// Where Istio keeps the target of the tunnel that a connection came out of.
const TUNNEL_AUTHORITY_KEY: &str = "io.istio.connect_authority";

pub struct Inspected {
    pub transport: &'static str,
    pub server_name: String,
    /// In the client's order of preference.
    pub protocols: Vec<String>,
}

/// Whether the listener runs a listener filter of this type on connections to the port.
pub fn runs(listener: &Object<'_>, type_name: &str, port: u16) -> bool {
    listener.get("listener_filters").items().any(|filter| {
        Filter::new(filter).is(type_name) && !holds(filter.get("filter_disabled"), port, 0)
    })
}

impl Inspected {
    /// `mutual` says that the client is a proxy of the mesh that speaks mutual TLS.
    pub fn of(listener: &Object<'_>, request: &Request, mutual: bool) -> Self {
        let seen = |transport, server_name: &str, protocols: &[&str]| Self {
            transport,
            server_name: server_name.to_owned(),
            protocols: protocols.iter().map(|&name| name.to_owned()).collect(),
        };
        let is_tls = mutual || request.scheme == Scheme::Https;
        if !is_tls || !runs(listener, "TlsInspector", request.port) {
            let is_sniffed = !is_tls
                && request.scheme == Scheme::Http
                && runs(listener, "HttpInspector", request.port);
            let protocol = [request.version.sniffed()];
            return seen("raw_buffer", "", if is_sniffed { &protocol } else { &[] });
        }
        let handshake = request.handshake.as_ref();
        // A mesh proxy always offers protocols, so with none its config was not read in full.
        if let Some(sent) = handshake.filter(|sent| !(mutual && sent.protocols.is_empty())) {
            return Self {
                protocols: sent.protocols.clone(),
                ..seen("tls", &sent.server_name, &[])
            };
        }
        match (mutual, request.scheme) {
            (true, Scheme::Http) => seen("tls", "", &request.version.offered_in_the_mesh()),
            (true, _) => seen("tls", "", &["istio-peer-exchange", "istio"]),
            _ => {
                let name = if request.host.parse::<IpAddr>().is_ok() { "" } else { &request.host };
                let is_old = request.version == Version::Http10;
                seen("tls", name, if is_old { &["http/1.0"] } else { &["h2", "http/1.1"] })
            }
        }
    }

    /// The value of one input of a listener's matcher.
    pub fn input(&self, input: &Filter<'_>, to: Option<IpAddr>, request: &Request) -> Value {
        let source = || request.options.source_ip.ok_or("the caller's address; give --source-ip");
        let text = if input.is("DestinationIPInput") {
            to.ok_or("the target's address; give --ip")?.to_string()
        } else if input.is("DestinationPortInput") {
            request.port.to_string()
        } else if input.is("SourceIPInput") || input.is("DirectSourceIPInput") {
            source()?.to_string()
        } else if input.is("SourceTypeInput") {
            let source = source()?;
            if source.is_loopback() || Some(source) == to { "local" } else { "" }.to_owned()
        } else if input.is("ServerNameInput") {
            self.server_name.clone()
        } else if input.is("TransportProtocolInput") {
            self.transport.to_owned()
        } else if input.is("ApplicationProtocolInput") {
            self.protocols.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(",")
        } else if input.settings.get("key").text() == TUNNEL_AUTHORITY_KEY {
            request.tunnel_authority.clone().ok_or("the target of a tunnel that was not seen")?
        } else {
            return Err(format!("the input {}", input.name));
        };
        Ok(Some(text).filter(|text| !text.is_empty()))
    }
}

/// An inspector waits for the client's first bytes, which never come while the client waits for
/// the server's greeting. TLS is safe from that, as its client always begins.
pub fn check_waiting(listener: &Object<'_>, request: &Request, chain: &mut Chain) -> Step<()> {
    let waits = ["TlsInspector", "HttpInspector"].iter().any(|it| runs(listener, it, request.port));
    if request.scheme != Scheme::Tcp || !waits {
        return Ok(());
    }
    let limit = quantity::duration(listener.get("listener_filters_timeout"));
    let limit = limit.unwrap_or(std::time::Duration::from_secs(15));
    let goes_on =
        !limit.is_zero() && listener.get("continue_on_listener_filters_timeout").is_true();
    let effect = match goes_on {
        true => format!("is delayed by {}", quantity::words(limit)),
        false if limit.is_zero() => "hangs".to_owned(),
        false => format!("is closed after {}", quantity::words(limit)),
    };
    let detail = format!(
        "it waits for the client's first bytes to detect the protocol, so a connection on which \
         the server speaks first {effect}"
    );
    let name = listener.get("name").text();
    if request.options.server_first && !goes_on {
        return chain.broken(LinkKind::Listener, &name, detail);
    }
    chain.add(LinkKind::Listener, &name, Verdict::Warn, detail);
    Ok(())
}

/// Evaluates a `ListenerFilterChainMatchPredicate`.
fn holds(predicate: Json<'_>, port: u16, depth: usize) -> bool {
    let predicate = predicate.object();
    let inner = |rule| depth < MAX_PREDICATE_DEPTH && holds(rule, port, depth + 1);
    let range = predicate.get("destination_port_range");
    if range.exists() {
        let [start, end] = ["start", "end"].map(|key| range.get(key).number::<u32>().unwrap_or(0));
        (start..end).contains(&port.into())
    } else if predicate.has("or_match") {
        predicate.get("or_match").get("rules").items().any(inner)
    } else if predicate.has("and_match") {
        predicate.get("and_match").get("rules").items().all(inner)
    } else if predicate.has("not_match") {
        !inner(predicate.get("not_match"))
    } else {
        predicate.get("any_match").is_true()
    }
}
