//! What a filter chain expects of a client's TLS.

use super::request::{Request, Scheme};
use super::wire::Wire;
use crate::formats::json::Json;
use crate::proxy::index::Filter;

pub struct Termination {
    /// Whether the chain can terminate TLS. Some sockets, such as Cilium's, also take plain text.
    pub is_possible: bool,
    is_required: bool,
    pub asks_for_certificate: bool,
    pub requires_certificate: bool,
}

impl Termination {
    pub fn of(filter_chain: Json<'_>) -> Self {
        let socket = Filter::new(filter_chain.get("transport_socket"));
        // Before transport sockets, a chain had its TLS settings in `tls_context`.
        let old = filter_chain.get("tls_context");
        let is_required = old.exists() || socket.is("DownstreamTlsContext") || socket.is("Tls");
        let is_possible = is_required || !(socket.kind.is_empty() || socket.is("RawBuffer"));
        let context = if old.exists() { old.object() } else { socket.settings };
        let common = context.get("common_tls_context");
        Self {
            is_possible,
            is_required,
            asks_for_certificate: common.mentions_key("validation_context"),
            requires_certificate: context.get("require_client_certificate").is_true(),
        }
    }

    /// Why the handshake fails, if it does.
    pub fn refuses(&self, request: &Request, is_from_mesh: bool) -> Option<&'static str> {
        match (request.scheme, request.wire) {
            (Scheme::Http, _) if self.is_required && !is_from_mesh => {
                Some("it expects TLS, and gets plain HTTP")
            }
            // What a TCP client speaks is known only where the client is a proxy.
            (Scheme::Tcp, Some(Wire::Plain)) if self.is_required => {
                Some("it expects TLS, and gets plain TCP")
            }
            _ if request.is_from_the_mesh() && !self.is_possible => {
                Some("it takes only plain text, and gets mutual TLS")
            }
            (_, Some(Wire::Tls)) if self.requires_certificate => {
                Some("it requires mutual TLS, and the client has no certificate")
            }
            _ => None,
        }
    }
}
