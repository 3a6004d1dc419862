//! The secrets and certificates that a connection needs.

use std::collections::{BTreeMap, BTreeSet};

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::connection::Connection;
use super::request::{Request, Scheme};
use super::wire;
use crate::formats::json::{Json, Object};
use crate::judge::secrets;
use crate::proxy::index;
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
    if let Some((secret, names)) = served_names(config, socket).filter(|_| checks_name)
        && !secrets::covers(&names, &request.host)
    {
        let more = if names.len() > NAMES_SHOWN { ", ..." } else { "" };
        let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
        let why = format!(
            "its certificate does not cover {}, so clients refuse it; it is for {shown}{more}",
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

/// The socket's certificate secrets, and the hosts that they name between them. `None` if any
/// was not seen, or if they name no host at all, as a workload's identity does not.
fn served_names(config: &Config<'_>, socket: Json<'_>) -> Option<(String, Vec<String>)> {
    let tls = tls_context(socket);
    let secrets: Vec<_> = tls
        .get("tls_certificate_sds_secret_configs")
        .items()
        .map(|r| r.get("name").text())
        .collect();
    let delivered = secrets
        .iter()
        .map(|name| secrets::names(config.index.get(index::ResourceKind::Secret, name)?.body));
    let inline = tls
        .get("tls_certificates")
        .items()
        .map(|own| secrets::names_in_chain(own.get("certificate_chain")));
    let names = delivered.chain(inline).collect::<Option<Vec<_>>>()?.concat();
    (!names.is_empty()).then(|| (secrets.join(", "), names))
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
        let (mut verdict, mut state) = config.secrets().state(name);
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
