//! The secrets and certificates that a connection needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::connection::Connection;
use super::request::{Request, Scheme};
use super::wire;
use crate::formats::json::{Json, Object};
use crate::judge::secrets::{Fallback, Presented, Secrets, Trust, Uptake, covers, presented};
use crate::proxy::index::ResourceKind;
use crate::wording::listing;
use crate::wording::verdict::Verdict;

const NAMES_SHOWN: usize = 5;

/// The secrets of a filter chain, and whether a client would accept its certificate for the host.
pub fn of_listener(
    config: &Config<'_>,
    connection: &Connection<'_>,
    request: &Request,
    chain: &mut Chain,
) -> Step<()> {
    let socket = connection.filter_chain.get("transport_socket");
    // A proxy checks its peer's identity, not the host's name.
    let checks_name =
        request.scheme == Scheme::Https && !connection.is_from_mesh && request.wire.is_none();
    if let Some(Presented { secrets, names }) =
        presented(connection.filter_chain, config.proxy).filter(|_| checks_name)
        && !covers(&names, &request.host)
    {
        let (secret, shown) = (secrets.join(", "), listing::first(&names, NAMES_SHOWN));
        let why = format!(
            "its certificate does not cover {}, so clients refuse it; it is for {shown}",
            request.host
        );
        // Whoever calls by address has to tell their client which name to expect.
        if request.host.parse::<std::net::IpAddr>().is_err() {
            return chain.broken(LinkKind::Secret, &secret, why);
        }
        chain.add(LinkKind::Secret, &secret, Verdict::Warn, why);
    }
    of_sockets(config, &[socket], true, chain)
}

fn tls_context(socket: Json<'_>) -> Object<'_> {
    wire::unwrapped(socket).settings.get("common_tls_context").object()
}

/// The SDS secrets that these transport sockets use. Unless all are in use, only a secret that
/// every one of them needs can break the chain.
pub fn of_sockets(
    config: &Config<'_>,
    sockets: &[Json<'_>],
    all_in_use: bool,
    chain: &mut Chain,
) -> Step<()> {
    let mut users = BTreeMap::<_, usize>::new();
    for &socket in sockets {
        let tls = tls_context(socket);
        let root = "validation_context_sds_secret_config";
        let roots = [tls.get(root), tls.get("combined_validation_context").get(root)];
        let references = tls.get("tls_certificate_sds_secret_configs").items().chain(roots);
        let names: BTreeSet<_> = references.map(|reference| reference.get("name").text()).collect();
        names.into_iter().for_each(|name| *users.entry(name).or_default() += 1);
    }
    let mut result = Ok(());
    for (name, users) in users.iter().filter(|(name, _)| !name.is_empty()) {
        let (mut verdict, mut state) = state(config, name);
        if verdict == Verdict::Fail && !all_in_use && *users < sockets.len() {
            verdict = Verdict::Warn;
            state += "; whether an endpoint needs it shows in /config_dump?include_eds";
        }
        chain.add(LinkKind::Secret, name, verdict, state);
        if verdict == Verdict::Fail {
            result = Err(Stop);
        }
    }
    result
}

/// The worst that is known of a secret. It breaks the chain only if no handshake can work now.
fn state(config: &Config<'_>, name: &str) -> (Verdict, String) {
    const NO_HANDSHAKE: &str = "so no TLS handshake can work";
    let Secrets { uptake, lives, identities, .. } = config.secrets();
    let mut found = Vec::new();
    match uptake.get(name) {
        Some(Uptake::Awaited) => {
            found.push((Verdict::Fail, format!("it has not come, {NO_HANDSHAKE}")))
        }
        Some(Uptake::Refused(fallback)) => {
            let verdict =
                if *fallback == Fallback::Nothing { Verdict::Fail } else { Verdict::Warn };
            found.push((
                verdict,
                format!("Envoy rejected it, as when its key does not match, and {fallback}"),
            ));
        }
        None if config.proxy.has_section(ResourceKind::Secret) => {
            found.push((Verdict::Fail, format!("the proxy does not have it, {NO_HANDSHAKE}")));
        }
        _ => {}
    }
    if let Some((_, Trust::Untrusted { issuer, .. })) =
        identities.trust.iter().find(|(own, _)| *own == name)
    {
        let why = format!("its CA \"{issuer}\" is not among the mesh's roots, so mutual TLS fails");
        found.push((identities.distrust, why));
    }
    for life in lives.iter().flatten().filter(|life| life.secret == name) {
        found.extend(life.start.map(|start| (start.verdict, format!("it {start}"))));
        found.extend(
            life.is_overdue.then(|| (Verdict::Warn, "it is overdue for renewal".to_owned())),
        );
        found.extend(life.expiry.map(|expiry| (expiry.verdict, expiry.to_string())));
    }
    let worst = found.into_iter().min_by_key(|(verdict, _)| Reverse(*verdict));
    worst.unwrap_or_else(|| (Verdict::Unknown, "its certificate was not seen".to_owned()))
}
