//! The hosts for which a client accepts a certificate.

use std::net::IpAddr;

use x509_parser::prelude::GeneralName;

use crate::formats::json::Json;
use crate::formats::x509::{alternative_names, bundle, chain_source, parse};

/// The DNS names and IP addresses of a secret's leaf; `None` where the dump does not show it.
pub fn names(secret: Json<'_>) -> Option<Vec<String>> {
    names_in_chain(chain_source(secret))
}

/// The same for a `certificate_chain` that a listener holds itself.
pub fn names_in_chain(chain: Json<'_>) -> Option<Vec<String>> {
    let chain = bundle(chain)?;
    let leaf = parse(chain.first()?)?;
    let alternatives = alternative_names(&leaf);
    if alternatives.is_empty() {
        // Some clients still fall back on the common name, so it must not raise an alarm.
        let common = leaf.subject().iter_common_name().filter_map(|name| name.as_str().ok());
        return Some(common.map(str::to_owned).collect());
    }
    let hosts = alternatives.iter().filter_map(|name| match *name {
        GeneralName::DNSName(host) => Some(host.to_owned()),
        GeneralName::IPAddress(bytes) => ip_address(bytes).map(|ip| ip.to_string()),
        _ => None,
    });
    Some(hosts.collect())
}

fn ip_address(bytes: &[u8]) -> Option<IpAddr> {
    let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    v4.or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
}

/// Case does not matter, and a wildcard stands for exactly one label.
pub fn covers(names: &[String], host: &str) -> bool {
    let host = host.trim_end_matches('.');
    if let Ok(ip) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
        return names.iter().any(|name| name.parse() == Ok(ip));
    }
    let parent = host.split_once('.').map(|(_, parent)| parent);
    names.iter().any(|name| match name.strip_prefix("*.") {
        Some(domain) => parent.is_some_and(|parent| parent.eq_ignore_ascii_case(domain)),
        None => name.eq_ignore_ascii_case(host),
    })
}
