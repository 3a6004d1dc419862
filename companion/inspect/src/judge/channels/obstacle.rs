//! Why a control channel gets no connection, where that is not simply a server that is down.
//! Envoy counts a failed handshake as a failed connect, and a name that does not resolve as none.

use xdscope_core::checks::channels::{Channel, Purpose};

use super::{discovery, xds_log};
use crate::proxy::Proxy;

/// Each TLS counter of a cluster, and what it says about the handshake.
const TLS_FAILURES: [(&str, &str); 6] = [
    ("ssl.fail_verify_error", "its certificate has expired, or is not from a trusted CA"),
    ("ssl.fail_verify_san", "its certificate is for another name"),
    ("ssl.fail_verify_cert_hash", "its certificate is not the pinned one"),
    ("ssl.fail_verify_no_cert", "it shows no certificate"),
    (
        "client_ssl_socket_factory.upstream_context_secrets_not_ready",
        "the proxy's own certificate or roots have not come",
    ),
    ("ssl.connection_error", "it refuses the proxy's certificate, or does not speak TLS"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The cluster has no host to connect to.
    Unresolved,
    /// The server was reached, and the handshake failed for this reason.
    Tls(&'static str),
}

/// Why the handshakes with a cluster's hosts fail, given a way to read its counters. Failures of
/// an earlier time are outweighed by the connects that have failed for other reasons.
pub fn tls_failure(count: impl Fn(&str) -> u64) -> Option<&'static str> {
    let commonest = TLS_FAILURES.into_iter().rev().max_by_key(|(stat, _)| count(stat));
    let is_main_cause = |failed: u64| failed > 0 && failed >= count("upstream_cx_connect_fail") / 2;
    commonest.filter(|(stat, _)| is_main_cause(count(stat))).map(|(_, reason)| reason)
}

/// For a channel whose streams are failing.
pub fn find(channel: &Channel, proxy: &Proxy) -> Option<Obstacle> {
    let name = |stat: &str| format!("cluster.{}.{stat}", channel.stat_name());
    let total = |stat: &str| proxy.stat(&name(stat)).unwrap_or_default();
    let first = proxy.earlier.first().and_then(|sample| sample.stats.as_ref());
    let rise =
        |stat: &str| first.map_or(0, |first| total(stat).saturating_sub(first.count(&name(stat))));
    // Behind Istio's agent, the log's failures are those of a later hop.
    let is_direct = channel.purpose != Purpose::Sds && !discovery::leads_to_agent(channel, proxy);
    let logged = xds_log::failure(proxy).filter(|_| is_direct);
    // A run of failures with several causes ends with the latest.
    let logged = logged.and_then(|(_, entry)| entry.text.rsplit("; later: ").next());

    let listed = proxy.clusters.get(&channel.name);
    let hosts = listed.map(|status| status.endpoints.len() as u64);
    let is_unresolved = match hosts.or(proxy.stat(&name("membership_total"))) {
        Some(hosts) => hosts == 0,
        None => {
            total("upstream_cx_none_healthy") > 0
                || logged.is_some_and(|text| text.contains("no healthy upstream"))
        }
    };
    if is_unresolved {
        return Some(Obstacle::Unresolved);
    }
    let counted =
        if rise("upstream_cx_connect_fail") > 0 { tls_failure(rise) } else { tls_failure(total) };
    let reason = match logged.filter(|text| text.contains("transport failure reason")) {
        Some(text) if text.replace('_', " ").contains("TLS error") => {
            counted.or(Some(in_log(text)))
        }
        Some(_) => None,
        None => counted,
    };
    reason.map(Obstacle::Tls)
}

fn in_log(tls_error: &str) -> &'static str {
    match tls_error.replace('_', " ").contains("CERTIFICATE VERIFY FAILED") {
        true => "its certificate fails verification",
        false => "the two sides do not agree",
    }
}
