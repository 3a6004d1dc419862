//! What a policy can ask about a connection or a request.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::formats::json::{Json, Object};
use crate::judge::matchers::{Match, string_matches};
use crate::trace::connection::Connection;
use crate::trace::request::Request;

const NEEDS_SOURCE: &str = "the caller's address; give --source-ip";

pub struct Caller<'a> {
    pub connection: &'a Connection<'a>,
    pub request: &'a Request,
    /// The HTTP connection manager. A network filter has none, and so sees no headers.
    pub manager: Option<&'a Object<'a>>,
}

impl Caller<'_> {
    /// Holds the name in the client's certificate against a string matcher.
    pub fn identity_matches(&self, rule: Json<'_>) -> Match {
        let identity = match (&self.request.options.source_identity, self.connection) {
            (_, Connection { ends_tls: false, .. }) => return Ok(false),
            _ if !rule.exists() => return Ok(true),
            (_, Connection { asks_for_certificate: false, .. }) => "",
            (Some(identity), _) => identity,
            (None, _) => return Err("the caller's identity; give --source-identity".to_owned()),
        };
        string_matches(&rule.object(), identity)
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
        target.split('?').next().map(str::to_owned)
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
