//! What a policy can ask about a connection or a request.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Map, Value};

use crate::formats::json::{Json, Object};
use crate::judge::matchers::{Match, string_matches};
use crate::proxy::index::Filter;
use crate::trace::connection::Connection;
use crate::trace::matcher;
use crate::trace::normalise::without_parameters;
use crate::trace::request::Request;

const NEEDS_SOURCE: &str = "the caller's address; give --source-ip";

pub struct Caller<'a> {
    pub connection: &'a Connection<'a>,
    pub request: &'a Request,
    /// The HTTP connection manager. A network filter has none, and so sees no headers.
    pub manager: Option<&'a Object<'a>>,
    /// What a JWT filter has left in its metadata. `None` where that is not known.
    pub claims: Option<&'a Map<String, Value>>,
    /// Whether the route table ignores path parameters.
    pub drops_parameters: bool,
}

impl Caller<'_> {
    /// The name in the certificate of the client or, behind a tunnel, of the tunnel's client.
    /// Without TLS there is none, and without a certificate it is empty.
    pub fn identity(&self) -> Result<Option<&str>, String> {
        let is_tunnelled = self.request.tunnel_authority.is_some();
        match (&self.request.options.source_identity, self.connection) {
            (_, Connection { ends_tls: false, .. }) if !is_tunnelled => Ok(None),
            (_, Connection { asks_for_certificate: false, .. }) if !is_tunnelled => Ok(Some("")),
            (Some(identity), _) => Ok(Some(identity)),
            (None, _) => Err("the caller's identity; give --source-identity".to_owned()),
        }
    }

    /// Holds the caller's identity against a string matcher. An absent one takes any.
    pub fn identity_matches(&self, rule: Json<'_>) -> Match {
        match self.identity() {
            Ok(None) => Ok(false),
            _ if !rule.exists() => Ok(true),
            identity => string_matches(&rule.object(), identity?.unwrap_or_default()),
        }
    }

    /// The value of one input of a generic matcher, as Envoy Gateway writes its policies.
    pub fn input(&self, input: &Filter<'_>) -> matcher::Value {
        Ok(if input.is("SourceIPInput") {
            Some(self.remote_address()?.to_string())
        } else if input.is("DirectSourceIPInput") {
            Some(self.direct_address()?.to_string())
        } else if input.is("DestinationIPInput") {
            Some(self.destination_address()?.to_string())
        } else if input.is("DestinationPortInput") {
            Some(self.request.port.to_string())
        } else if input.is("UriSanInput") {
            self.identity()?.filter(|it| self.connection.ends_tls && !it.is_empty()).map(Into::into)
        } else if input.is("HttpRequestHeaderMatchInput") {
            self.request.header(&input.settings.get("header_name").text())
        } else {
            return Err(format!("the input {}", input.name));
        })
    }

    pub fn direct_address(&self) -> Result<IpAddr, String> {
        self.request.options.source_ip.ok_or_else(|| NEEDS_SOURCE.to_owned())
    }

    /// The client's address by `x-forwarded-for`, as far back as the manager trusts that header.
    pub fn remote_address(&self) -> Result<IpAddr, String> {
        let Some((manager, forwarded)) = self.manager.zip(self.request.header("x-forwarded-for"))
        else {
            return self.direct_address();
        };
        if manager.has("original_ip_detection_extensions") {
            return Err("the address that an original IP detection extension picks".to_owned());
        }
        let hops: usize = manager.get("xff_num_trusted_hops").number().unwrap_or_default();
        // A proxy at the edge counts the connection's own peer as the first trusted hop.
        let skipped = hops.checked_sub(manager.get("use_remote_address").is_true().into());
        let address =
            skipped.and_then(|skipped| forwarded.rsplit(',').nth(skipped)?.trim().parse().ok());
        address.map_or_else(|| self.direct_address(), Ok)
    }

    pub fn destination_address(&self) -> Result<IpAddr, String> {
        self.connection.destination.ok_or_else(|| "the target's address; give --ip".to_owned())
    }

    pub fn server_name(&self) -> Result<&str, String> {
        let name = self.connection.server_name.as_deref();
        name.ok_or_else(|| "the server name that the client's proxy sends".to_owned())
    }

    /// The path without its query.
    pub fn path(&self) -> Option<String> {
        let target = self.manager.and(self.request.header(":path"))?;
        let path = target.split('?').next()?;
        let drops =
            self.drops_parameters && self.request.release.knows_segment_parameters() == Some(true);
        Some(if drops { without_parameters(path, true) } else { path.to_owned() })
    }

    /// Every JWT starts with `eyJ`, wherever in the request it is carried.
    pub fn may_carry_a_token(&self) -> bool {
        let mut headers = self.request.headers.iter();
        headers.any(|(name, value)| name == "authorization" || value.contains("eyJ"))
    }
}

/// Whether an address is in a `CidrRange`. A range of length 0 needs only the family, so an
/// address that is not known is taken to be in it.
pub fn is_in_range(address: Result<IpAddr, String>, range: Json<'_>) -> Match {
    let length = range.get("prefix_len").number::<u8>().unwrap_or_default();
    if length == 0 && address.is_err() {
        return Ok(true);
    }
    let prefix = range.get("address_prefix").text().parse().ok();
    let network = prefix.and_then(|prefix| IpNet::new(prefix, length).ok());
    address.map(|address| network.is_some_and(|network| network.contains(&address)))
}
