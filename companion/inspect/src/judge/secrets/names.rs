//! The hosts for which a client accepts a certificate.

use std::net::IpAddr;

use x509_parser::prelude::GeneralName;

use crate::formats::json::Json;
use crate::formats::x509::{alternative_names, bundle, chain_source, parse};
use crate::proxy::Proxy;
use crate::proxy::index::{Filter, ResourceKind};

/// What a filter chain presents to clients.
pub struct Presented<'a> {
    /// The secrets that it comes from. None is named for a certificate that is inline.
    pub secrets: Vec<&'a str>,
    /// The DNS names and IP addresses of all its certificates.
    pub names: Vec<String>,
}

/// `None` unless every certificate of the chain can be read, and some name a host.
pub fn presented<'a>(filter_chain: Json<'_>, proxy: &'a Proxy) -> Option<Presented<'a>> {
    let tls = Filter::new(filter_chain.get("transport_socket")).settings.get("common_tls_context");
    let (mut secrets, mut names) = (Vec::new(), Vec::new());
    for reference in tls.get("tls_certificate_sds_secret_configs").items() {
        let secret = proxy.index().get(ResourceKind::Secret, &reference.get("name").text())?;
        names.extend(names_in_chain(chain_source(secret.body))?);
        secrets.push(secret.name);
    }
    for inline in tls.get("tls_certificates").items() {
        names.extend(names_in_chain(inline.get("certificate_chain"))?);
    }
    (!names.is_empty()).then_some(Presented { secrets, names })
}

fn names_in_chain(chain: Json<'_>) -> Option<Vec<String>> {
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
