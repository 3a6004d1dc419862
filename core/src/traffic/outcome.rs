//! How an exchange ended.

use xdscope_recorder::{DIRECT_RESPONSE, VIA_UPSTREAM};

use super::flag;
use crate::istio;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Blackhole,
    Denied,
    NoRoute,
    NoCluster,
    NoHealthyUpstream,
    UpstreamFailure,
    ClientGone,
    DirectResponse,
    Passthrough,
    Routed,
    Other,
}

/// The details when a stream outlasts its route's `max_stream_duration`, which sets no flag. On
/// Istio's inbound routes that is the client's own gRPC deadline.
pub(super) const STREAM_TOO_LONG: &str = "max_duration_timeout";

#[derive(Clone, Copy, Debug, Default)]
pub struct Ending<'a> {
    /// HTTP: `response.code_details`. TCP: `connection.termination_details`.
    pub details: &'a str,
    pub flags: u64,
    /// `None` for TCP. For a reply of Envoy's to a gRPC call, it is what an HTTP request would get.
    pub status: Option<u64>,
    pub route: &'a str,
    pub cluster: &'a str,
    /// Whether Envoy ended a gRPC call at the deadline that its client had set.
    pub deadline_passed: bool,
}

impl Outcome {
    /// In order of precedence, each with its meaning.
    pub const ALL: [(Self, &'static str); 11] = [
        (Self::Blackhole, "Istio's `BlackHoleCluster` or `block_all` route took it"),
        (Self::Denied, "RBAC, JWT, external authorization or a rate limit refused it"),
        (Self::NoRoute, "No route matched"),
        (Self::NoCluster, "The route names an absent cluster, so `cluster_name` is empty"),
        (Self::NoHealthyUpstream, "The cluster has no healthy endpoint"),
        (
            Self::UpstreamFailure,
            "The upstream could not be reached, reset, timed out or overflowed",
        ),
        (Self::ClientGone, "The client went away first, or its own gRPC deadline passed"),
        (Self::DirectResponse, "A direct response or redirect, or a filter's reply below 400"),
        (Self::Passthrough, "Forwarded by a passthrough cluster"),
        (Self::Routed, "Forwarded; the application's own 5xx too"),
        (
            Self::Other,
            "Envoy ended it for another reason, such as a bad request or an injected fault",
        ),
    ];

    pub fn of(ending: Ending<'_>) -> Self {
        let Ending { details, flags, status, route, cluster, deadline_passed } = ending;
        let has = |wanted: u64| flags & wanted != 0;
        let forwarded = Self::forwarded_by(cluster);
        let direct = details == DIRECT_RESPONSE;
        match status {
            // Retries that ran out leave a flag, but the answer is still the application's.
            _ if details == VIA_UPSTREAM => forwarded,
            _ if cluster == istio::BLACK_HOLE_CLUSTER => Self::Blackhole,
            _ if direct && route == istio::BLACK_HOLE_ROUTE => Self::Blackhole,
            _ if has(flag::UAEX | flag::RL) || details.contains("access_denied") => Self::Denied,
            _ if has(flag::NR) => Self::NoRoute,
            _ if has(flag::NC) => Self::NoCluster,
            _ if has(flag::UH) => Self::NoHealthyUpstream,
            _ if deadline_passed => Self::ClientGone,
            _ if has(flag::UPSTREAM_FAILURE) => Self::UpstreamFailure,
            _ if has(flag::DC | flag::DR) || details.contains("remote_reset") => Self::ClientGone,
            _ if details == STREAM_TOO_LONG => Self::Other,
            Some(_) if direct => Self::DirectResponse,
            Some(100..400) if flags == 0 && !details.contains("reset") => Self::DirectResponse,
            None if flags == 0 => forwarded,
            _ => Self::Other,
        }
    }

    pub fn forwarded_by(cluster: &str) -> Self {
        if istio::is_passthrough(cluster) { Self::Passthrough } else { Self::Routed }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blackhole => "blackhole",
            Self::Denied => "denied",
            Self::NoRoute => "no_route",
            Self::NoCluster => "no_cluster",
            Self::NoHealthyUpstream => "no_healthy_upstream",
            Self::UpstreamFailure => "upstream_failure",
            Self::ClientGone => "client_gone",
            Self::DirectResponse => "direct_response",
            Self::Passthrough => "passthrough",
            Self::Routed => "routed",
            Self::Other => "other",
        }
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Routed | Self::Passthrough | Self::DirectResponse)
    }

    pub fn is_failure(self) -> bool {
        !self.is_success() && self != Self::ClientGone
    }
}
