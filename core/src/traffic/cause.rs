//! Tells why an exchange failed. Whatever is read here is read only of exchanges that went wrong.

use super::attributes::{Attribute, integer};
use super::failure::Reason;
use super::flag;
use super::outcome::{Ending, Outcome, PLUGIN_FAILED};

/// A client that leaves sooner than this may simply have changed its mind.
const LONG_CONNECT_NANOS: u64 = 500_000_000;

type Read<'a> = &'a dyn Fn(Attribute) -> Vec<u8>;

/// The outcome, with a reason exactly when that is a failure.
pub fn judge(ending: Ending<'_>, read: Read<'_>) -> (Outcome, Option<Reason>) {
    let outcome = Outcome::of(ending);
    let reason = match outcome {
        Outcome::ClientGone if left_while_connecting(read) => {
            return (Outcome::UpstreamFailure, Some(Reason::ConnectFailed));
        }
        Outcome::Routed | Outcome::Passthrough | Outcome::DirectResponse | Outcome::ClientGone => {
            return (outcome, None);
        }
        Outcome::Blackhole => Reason::Blackhole,
        Outcome::NoRoute => Reason::NoRoute,
        Outcome::NoCluster => Reason::NoCluster,
        Outcome::NoHealthyUpstream => Reason::NoHealthyUpstream,
        Outcome::Denied => denial(ending),
        Outcome::UpstreamFailure => upstream_failure(ending, read),
        Outcome::Other => local_failure(ending),
    };
    (outcome, Some(reason))
}

/// When an endpoint's packets are dropped, most clients give up before Istio's connect timeout of
/// 10 s, and Envoy then blames only the client. Such a request had reached the router, and never
/// got a connection.
fn left_while_connecting(read: Read<'_>) -> bool {
    read(Attribute::UpstreamLocalAddress).is_empty()
        && integer(&read(Attribute::UpstreamAttempts)) > 0
        && integer(&read(Attribute::RequestDuration)) >= LONG_CONNECT_NANOS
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

fn upstream_failure(Ending { flags, status, .. }: Ending<'_>, read: Read<'_>) -> Reason {
    let has = |wanted: u64| flags & wanted != 0;
    // A session has no last message that Envoy knows of, and many servers end one with a reset.
    let session_worked = || match status {
        Some(status) => status == 101,
        None => integer(&read(Attribute::ResponseSize)) > 0,
    };
    match flags {
        _ if has(flag::UO) => Reason::Overflow,
        _ if has(flag::DF) => Reason::Dns,
        _ if has(flag::UPE) => Reason::ProtocolError,
        _ if session_worked() => Reason::Other,
        _ if has(flag::UT | flag::UMSDR) => Reason::Timeout,
        _ if read(Attribute::TransportFailure).starts_with(b"TLS") => Reason::Tls,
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
        _ if has(flag::NFCF) || details == PLUGIN_FAILED => Reason::ProxyError,
        // A client can provoke a 5xx this way, such as a 501 for an unknown transfer encoding.
        _ if has(flag::DPE) => Reason::BadRequest,
        // An idle stream gets 504 when the endpoint is the silent side, and 408 when the client is.
        Some(504) if has(flag::SI) => Reason::Timeout,
        // Failing its health checks on purpose is how a proxy drains.
        _ if details.starts_with("health_check") => Reason::Other,
        Some(500..) => Reason::ProxyError,
        Some(400 | 408 | 411 | 413 | 414 | 426 | 431) => Reason::BadRequest,
        _ => Reason::Other,
    }
}
