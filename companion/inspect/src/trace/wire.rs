//! How a hop is protected.

use serde::Serialize;

use crate::formats::json::Json;
use crate::proxy::index::Filter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Wire {
    Plain,
    /// The proxy adds nothing to TLS that the client began.
    Passthrough,
    Tls,
    Mutual,
    /// The connection goes to an internal listener, as into Istio's HBONE tunnel.
    Tunnel,
    /// Mutual TLS or none, by each endpoint's metadata. Istio calls it auto mTLS.
    MutualWherePossible,
    /// Any other choice between transport sockets, or a socket of an unknown type.
    Unknown,
}

impl Wire {
    /// What a cluster's transport socket does. An absent one sends plain text.
    pub fn of_socket(socket: Json<'_>) -> Self {
        let socket = unwrapped(socket);
        if socket.kind.is_empty() || socket.is("RawBuffer") {
            Self::Plain
        } else if socket.is("InternalUpstreamTransport") {
            Self::Tunnel
        } else if !socket.settings.has("common_tls_context") && !socket.is("UpstreamTlsContext") {
            Self::Unknown
        } else {
            Self::of_tls(socket.settings.get("common_tls_context"))
        }
    }

    /// TLS is mutual if the client's `common_tls_context` has a certificate to present.
    pub fn of_tls(context: Json<'_>) -> Self {
        let context = context.object();
        if CERTIFICATE_FIELDS.iter().any(|field| context.has(field)) {
            Self::Mutual
        } else {
            Self::Tls
        }
    }

    /// What a cluster does whose endpoints get these.
    pub fn of_all(wires: impl Iterator<Item = Self>) -> Self {
        let mut wires: Vec<Self> = wires.collect();
        wires.sort();
        wires.dedup();
        match wires.as_slice() {
            [only] => *only,
            [Self::Plain, Self::Mutual] | [Self::Plain, Self::Mutual, Self::Tunnel] => {
                Self::MutualWherePossible
            }
            _ => Self::Unknown,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Plain => "plain text",
            Self::Passthrough => "the client's own TLS",
            Self::Tls => "TLS",
            Self::Mutual => "mutual TLS",
            Self::Tunnel => "a tunnel",
            Self::MutualWherePossible => {
                "mutual TLS if the endpoint is marked for it, else plain text"
            }
            Self::Unknown => "a transport that was not evaluated",
        }
    }
}

const CERTIFICATE_FIELDS: [&str; 3] =
    ["tls_certificate_sds_secret_configs", "tls_certificates", "tls_certificate_provider_instance"];

/// The socket inside one that only writes a PROXY protocol header or the like before it.
pub fn unwrapped(socket: Json<'_>) -> Filter<'_> {
    let outer = Filter::new(socket);
    let inner = outer.settings.get("transport_socket");
    if inner.exists() && !outer.is("InternalUpstreamTransport") {
        Filter::new(inner)
    } else {
        outer
    }
}
