//! Which virtual host takes the request.

use super::chain::{Chain, LinkKind, Step};
use super::normalise::split_port;
use super::request::Request;
use crate::formats::json::{Json, Object};
use crate::judge::routes::stand_in;

pub fn select<'a>(table: &Object<'a>, request: &Request, chain: &mut Chain) -> Step<Json<'a>> {
    let header = table.get("vhost_header").text();
    let header = if header.is_empty() { ":authority" } else { &header };
    let authority = request.header(header).unwrap_or_default().to_ascii_lowercase();
    let host = match table.get("ignore_port_in_host_matching").is_true() {
        true => split_port(&authority).0,
        false => &authority,
    };
    // Envoy prefers an exact domain, then the longest `*suffix`, then the longest `prefix*`, and
    // then `*` alone. A `*` stands for at least one character.
    let rank = |domain: Json<'_>| {
        let domain = domain.text().to_ascii_lowercase();
        let fits =
            |part: &str, found: bool| (found && part.len() < host.len()).then_some(part.len());
        match (domain.strip_prefix('*'), domain.strip_suffix('*')) {
            (Some(""), _) => Some((0, 0)),
            (Some(suffix), _) => Some((2, fits(suffix, host.ends_with(suffix))?)),
            (None, Some(prefix)) => Some((1, fits(prefix, host.starts_with(prefix))?)),
            (None, None) => (domain == host).then_some((3, 0)),
        }
    };
    let domains = (table.get("virtual_hosts").items())
        .flat_map(|host| host.get("domains").items().map(move |domain| (host, domain)));
    let best = domains.filter_map(|found| Some((rank(found.1)?, found))).max_by_key(|best| best.0);
    match best {
        Some((_, (found, domain))) => {
            let name = found.get("name").text();
            if let Some(stand_in) = stand_in::of_host(&found.object()) {
                let why = format!("{}; Envoy answers {}", stand_in.cause, stand_in.status);
                return chain.broken(LinkKind::VirtualHost, &name, why);
            }
            chain.pass(LinkKind::VirtualHost, &name, format!("domain {}", domain.text()));
            Ok(found)
        }
        None if table.has("vhds") => {
            chain.undecided(LinkKind::VirtualHost, "", "none has come yet, and VHDS may fetch one")
        }
        None => chain.broken(
            LinkKind::VirtualHost,
            "",
            format!("no domain matches {host}; Envoy answers 404"),
        ),
    }
}
