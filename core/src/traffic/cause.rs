//! Tells how an exchange ended and why it failed, from a recorder's row or an access log's line.

use xdscope_recorder::{Field, Row};

use super::failure::Reason;
use super::flag;
use super::outcome::{Ending, Outcome, STREAM_TOO_LONG};
use crate::snapshot::RouteConfig;

/// What tells apart the failures that have the same ending.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs<'a> {
    pub transport_failure: &'a [u8],
    /// The router tried to connect, and had no connection after half a second. When an endpoint's
    /// packets are dropped, most clients give up before Istio's connect timeout of 10 s, and Envoy
    /// then blames only the client. A client that leaves at once may simply have changed its mind.
    pub was_still_connecting: bool,
    pub sent_bytes: bool,
    pub has_grpc_status: bool,
}

/// [`judge_ending`] for a row.
pub fn judge(
    row: Row<'_>,
    route: &str,
    cluster: &str,
    routes: &[RouteConfig],
) -> (Outcome, Option<Reason>) {
    let is_tcp = row.has(Field::Tcp);
    let details = row.bytes(if is_tcp { Field::TerminationDetails } else { Field::Details });
    let (details, flags) = (&String::from_utf8_lossy(details), row.number(Field::Flags));
    let status = (!is_tcp).then(|| http_status(row, details, flags));
    let deadline_passed = row.has(Field::HasDeadline)
        && match &**details {
            // Inbound routes are inside their listeners, and so in none of the tables.
            STREAM_TOO_LONG => is_untimed(route, cluster, routes).unwrap_or(true),
            "response_timeout" => is_untimed(route, cluster, routes).unwrap_or(false),
            _ => false,
        };
    let ending = Ending { details, flags, status, route, cluster, deadline_passed };
    let signs = Signs {
        transport_failure: row.bytes(Field::TransportFailure),
        was_still_connecting: row.has(Field::Attempted)
            && !row.has(Field::Connected)
            && row.has(Field::LastedHalfASecond),
        sent_bytes: row.has(Field::SentBytes),
        has_grpc_status: row.has(Field::GrpcStatus),
    };
    judge_ending(ending, signs)
}

/// The outcome, with a reason if that is a failure or the client got no answer at all.
pub fn judge_ending(ending: Ending<'_>, signs: Signs<'_>) -> (Outcome, Option<Reason>) {
    let outcome = Outcome::of(ending);
    let reason = match outcome {
        Outcome::ClientGone if signs.was_still_connecting => {
            return (Outcome::UpstreamFailure, Some(Reason::ConnectFailed));
        }
        Outcome::ClientGone if !answer_had_begun(ending, signs) => Reason::NoAnswer,
        Outcome::Routed | Outcome::Passthrough | Outcome::DirectResponse | Outcome::ClientGone => {
            return (outcome, None);
        }
        Outcome::Blackhole => Reason::Blackhole,
        Outcome::NoRoute if ending.details == "filter_chain_not_found" => Reason::NoFilterChain,
        Outcome::NoRoute => Reason::NoRoute,
        Outcome::NoCluster => Reason::NoCluster,
        Outcome::NoHealthyUpstream => Reason::NoHealthyUpstream,
        Outcome::Denied => denial(ending),
        Outcome::UpstreamFailure => upstream_failure(ending, signs),
        Outcome::Other => local_failure(ending),
    };
    (outcome, Some(reason))
}

/// Envoy answers a gRPC call with 200, and turns the status that it meant into a gRPC status. This
/// turns it back, so that a call and a request that fail alike get the same reason.
fn http_status(row: Row<'_>, details: &str, flags: u64) -> u64 {
    let is_idle = flags & flag::SI != 0;
    match row.bytes(Field::GrpcStatus) {
        b"" | b"0" => row.number(Field::Status),
        // UNKNOWN stands for every status that gRPC has no name for, 500 and 408 among them.
        b"2" if is_idle => 408,
        b"2" if details.starts_with("request_") => 400,
        b"2" | b"15" => 500,
        b"4" => 504,
        // UNAVAILABLE stands for 502, 503 and 504.
        b"14" if is_idle => 504,
        b"14" => 503,
        b"3" | b"13" => 400,
        _ => 404,
    }
}

/// Envoy reports a call's own deadline as it does the route's limit, and writes the shorter of the
/// two over the call's header. So they can be told apart only if the route has no limit.
fn is_untimed(route: &str, cluster: &str, tables: &[RouteConfig]) -> Option<bool> {
    let all = tables.iter().flat_map(|table| &table.virtual_hosts).flat_map(|host| &host.routes);
    let alike = all.filter(|it| it.name == route && it.clusters.iter().any(|to| to == cluster));
    alike.map(|route| route.is_untimed).min()
}

/// At a deadline, Envoy can send a reply of its own only if no other has begun.
fn answer_had_begun(ending: Ending<'_>, signs: Signs<'_>) -> bool {
    let was_first = ending.deadline_passed && signs.has_grpc_status;
    !was_first && !matches!(ending.status, Some(0 | 100))
}

fn denial(Ending { details, flags, .. }: Ending<'_>) -> Reason {
    let has = |wanted: u64| flags & wanted != 0;
    match details {
        "ext_authz_error" | "jwt_authn_access_denied{Jwks_remote_fetch_is_failed}" => {
            Reason::PolicyUnavailable
        }
        _ if has(flag::UAEX) => Reason::DeniedExtAuthz,
        _ if has(flag::RL) => Reason::RateLimited,
        _ if details.starts_with("jwt_authn") => Reason::DeniedJwt,
        _ => Reason::DeniedRbac,
    }
}

fn upstream_failure(Ending { flags, status, .. }: Ending<'_>, signs: Signs<'_>) -> Reason {
    let has = |wanted: u64| flags & wanted != 0;
    // A session has no last message that Envoy knows of, and many servers end one with a reset.
    let session_worked = || match status {
        Some(status) => status == 101,
        None => signs.sent_bytes,
    };
    match flags {
        _ if has(flag::UO) => Reason::Overflow,
        _ if has(flag::DF) => Reason::Dns,
        _ if has(flag::UPE) => Reason::ProtocolError,
        _ if session_worked() => Reason::Other,
        _ if has(flag::UT | flag::UMSDR) => Reason::Timeout,
        _ if signs.transport_failure.starts_with(b"TLS") => Reason::Tls,
        _ if has(flag::UF) => Reason::ConnectFailed,
        _ => Reason::Reset,
    }
}

/// A reply of Envoy's own that is neither a denial nor about routing.
fn local_failure(Ending { details, flags, status, .. }: Ending<'_>) -> Reason {
    let has = |wanted: u64| flags & wanted != 0;
    match status {
        _ if has(flag::FI) => Reason::FaultInjected,
        _ if has(flag::RLSE) => Reason::PolicyUnavailable,
        _ if has(flag::OM | flag::DO | flag::UDO) => Reason::Overflow,
        _ if has(flag::NFCF) => Reason::ProxyError,
        // A client can provoke a 5xx this way, such as a 501 for an unknown transfer encoding.
        _ if has(flag::DPE) => Reason::BadRequest,
        // An idle stream gets 504 when the endpoint is the silent side, and 408 when the client is.
        Some(504) if has(flag::SI) || details == STREAM_TOO_LONG => Reason::Timeout,
        // Failing its health checks on purpose is how a proxy drains.
        _ if details.starts_with("health_check") => Reason::Other,
        Some(500..) => Reason::ProxyError,
        Some(400 | 408 | 411 | 413 | 414 | 426 | 431) => Reason::BadRequest,
        _ => Reason::Other,
    }
}
