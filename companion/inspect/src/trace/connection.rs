//! A connection that a filter chain has taken.

use std::net::IpAddr;

use crate::formats::json::Json;

pub struct Connection<'a> {
    pub filter_chain: Json<'a>,
    /// The address that the client connected to, where it is known.
    pub destination: Option<IpAddr>,
    /// Whether Envoy learns the address that a redirected client had asked for.
    pub has_original_destination: bool,
    /// `None` where the client names a server that is not known here, as a sidecar does.
    pub server_name: Option<String>,
    /// Whether the chain terminates TLS.
    pub ends_tls: bool,
    /// Whether the chain asks the client for a certificate, and so learns its identity.
    pub asks_for_certificate: bool,
    /// Whether the client is a proxy of the mesh that speaks mutual TLS.
    pub is_from_mesh: bool,
}
