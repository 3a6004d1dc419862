//! Why Envoy failed a request or a connection.

/// Whose problem a failure is, which decides whether it can page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Valid traffic was lost. Enough of it pages.
    Outage,
    /// No route wanted it. Lost config does that, but so does a client that asks for a wrong name.
    Unrouted,
    /// The client stopped waiting. A hang does that, but so does a client that changes its mind.
    Unanswered,
    /// A policy refused it, as it was meant to.
    Denial,
    /// A client's mistake, or a failure that someone asked for.
    Other,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Outage => "outage",
            Self::Unrouted => "unrouted",
            Self::Unanswered => "unanswered",
            Self::Denial => "denial",
            Self::Other => "other",
        }
    }
}

macro_rules! reasons {
    ($($variant:ident = $name:literal, $class:ident, $meaning:literal;)*) => {
        /// The `reason` label of `failures_total`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Reason { $(#[doc = $meaning] $variant,)* }

        impl Reason {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }

            /// One sentence for docs and reports, without its full stop.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

reasons! {
    ConnectFailed = "connect_failed", Outage,
        "The endpoint refused the connection, or the connect timeout or the client gave up on it";
    Tls = "tls", Outage,
        "The TLS handshake with the endpoint failed, or its certificate had not arrived";
    Reset = "reset", Outage,
        "The endpoint closed or reset the connection before its answer was whole, as one that requires TLS does to plain text";
    Timeout = "timeout", Outage,
        "The endpoint did not answer within the route's timeout";
    Overflow = "overflow", Outage,
        "A circuit breaker or the overload manager shed it";
    NoHealthyUpstream = "no_healthy_upstream", Outage,
        "The cluster has no healthy endpoint";
    NoCluster = "no_cluster", Outage,
        "The route names an absent cluster";
    Dns = "dns", Outage,
        "A dynamic forward proxy could not resolve the host";
    ProtocolError = "protocol_error", Outage,
        "The endpoint's answer was not valid in the HTTP version that the cluster uses";
    PolicyUnavailable = "policy_unavailable", Outage,
        "It was refused because the authorization service, the rate limit service or the JWT keys could not be reached";
    ProxyError = "proxy_error", Outage,
        "Envoy or one of its filters answered 5xx for a reason not listed here, such as a plugin that fails closed";
    NoRoute = "no_route", Unrouted,
        "No route matched";
    Blackhole = "blackhole", Unrouted,
        "Istio's `BlackHoleCluster` or `block_all` route took it";
    NoAnswer = "no_answer", Unanswered,
        "The client left, or its own gRPC deadline passed, before any answer had begun";
    NoFilterChain = "no_filter_chain", Denial,
        "The connection matched no filter chain, as plain text to a STRICT port does. No filter sees that, so on Istio it needs the wider stats matcher";
    DeniedRbac = "denied_rbac", Denial,
        "RBAC, which is Istio's AuthorizationPolicy, refused it";
    DeniedJwt = "denied_jwt", Denial,
        "Its JWT was missing or invalid";
    DeniedExtAuthz = "denied_ext_authz", Denial,
        "The external authorization service refused it";
    RateLimited = "rate_limited", Denial,
        "A local or global rate limit refused it";
    BadRequest = "bad_request", Other,
        "The request was malformed, too large or too slow";
    FaultInjected = "fault_injected", Other,
        "Fault injection aborted it";
    Other = "other", Other,
        "It ended in another way without a 5xx, as when a filter refuses it, or the endpoint resets a session that had been working";
}

impl Reason {
    /// The reason that has this label value.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|reason| reason.name() == name)
    }

    /// The reasons of one class, in the order of [`Reason::ALL`].
    pub fn of_class(class: Class) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |reason| reason.class() == class)
    }
}
