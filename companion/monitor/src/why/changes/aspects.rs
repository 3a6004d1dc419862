//! Which fields of which kinds decide the step at which a request failed.

use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::judge::routes::stand_in;

use super::difference::Difference;
use crate::why::objects::kinds::Kind;
use crate::why::traffic::{Failure, Link};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// Having a gateway that takes the connection.
    Listening,
    /// Finding a listener, a host and a route.
    Routing,
    /// Finding the cluster that the route names.
    Cluster,
    Endpoints,
    Connecting,
    /// Agreeing on TLS and on the protocol.
    Transport,
    Authorization,
    Token,
    Waiting,
    Limits,
    Fault,
    Filter,
    /// Being a request that the application accepts.
    Answer,
}

/// How directly an edit bears on an aspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Indirect,
    Direct,
}

impl Aspect {
    pub fn of_failure(failure: &Failure) -> Self {
        match failure.seen.reason {
            _ if failure.fell_through() => Self::Routing,
            None if failure.result().is_empty() => Self::Listening,
            None if failure.is_error_answer() => Self::Answer,
            None | Some(Reason::NoRoute | Reason::Blackhole) => Self::Routing,
            Some(Reason::NoCluster) => Self::Cluster,
            Some(Reason::NoHealthyUpstream | Reason::Dns) => Self::Endpoints,
            Some(Reason::ConnectFailed) => Self::Connecting,
            Some(Reason::Tls | Reason::Reset | Reason::ProtocolError | Reason::NoFilterChain) => {
                Self::Transport
            }
            Some(Reason::BadRequest | Reason::Other) => Self::Transport,
            Some(Reason::DeniedRbac) => Self::Authorization,
            Some(Reason::DeniedJwt) => Self::Token,
            Some(Reason::Timeout | Reason::NoAnswer) => Self::Waiting,
            Some(Reason::Overflow) => Self::Limits,
            Some(Reason::FaultInjected) => Self::Fault,
            Some(_) => Self::Filter,
        }
    }

    pub fn of_link(link: &Link, is_at_server: bool) -> Option<Self> {
        Some(match link.kind.as_str() {
            "listener" | "route_config" | "virtual_host" | "route" if !is_at_server => {
                Self::Routing
            }
            "cluster" if link.name.contains('|') => Self::Cluster,
            "cluster" if stand_in::absent_cluster(&link.name).is_some() => Self::Cluster,
            "cluster" => Self::Routing,
            "endpoint" => Self::Endpoints,
            "filter_chain" | "route_config" | "secret" | "server" => Self::Transport,
            "authorization" => Self::Authorization,
            _ => return None,
        })
    }

    /// What decides it directly, and what can have a hand in it. Each entry is a family of kinds,
    /// and then the fields or modes that count, or none if all do.
    fn deciders(self) -> [&'static str; 2] {
        match self {
            Self::Listening => [
                "Gateway, Workload replicas labels, Service ports selector, Secret",
                "Workload template, VirtualService hosts gateways, Route, ConfigMap",
            ],
            Self::Routing => [
                "VirtualService hosts gateways exportTo match destination delegate directResponse \
                 redirect, Gateway, Sidecar, Service ports exportTo clusterIP, ServiceEntry, \
                 Route matches hostnames parentRefs backendRefs requestRedirect, \
                 ReferenceGrant, ConfigMap, Namespace",
                "Workload labels, DestinationRule host subsets, VirtualService rewrite, Service, \
                 Secret",
            ],
            Self::Cluster => [
                "VirtualService destination, DestinationRule host name exportTo workloadSelector, \
                 Service port exportTo, Sidecar, ServiceEntry, Route backendRefs, ReferenceGrant, \
                 Namespace",
                "VirtualService match hosts gateways, Route, Service, ConfigMap, Workload labels",
            ],
            Self::Endpoints => [
                "Service selector port targetPort, DestinationRule labels, VirtualService destination, \
                 Workload replicas labels, ServiceEntry, WorkloadEntry, Route backendRefs",
                "Workload template, DestinationRule, Service, VirtualService match",
            ],
            Self::Connecting => [
                "Service targetPort selector, Sidecar ingress, VirtualService destination, \
                 DestinationRule connectTimeout PASSTHROUGH, Workload containers, ServiceEntry, \
                 WorkloadEntry, NetworkPolicy",
                "Workload template, DestinationRule tls labels, Service ports, Sidecar, Route",
            ],
            Self::Transport => [
                "DestinationRule tls h2UpgradePolicy useClientProtocol proxyProtocol PASSTHROUGH, \
                 PeerAuthentication, Service ports selector, ServiceEntry, WorkloadEntry, \
                 Gateway tls protocol allowedRoutes, Sidecar ingress, \
                 Workload labels serviceAccountName, VirtualService destination, \
                 BackendTLSPolicy, Secret",
                "AuthorizationPolicy, DestinationRule, Workload template, Sidecar, ConfigMap, \
                 VirtualService hosts match headers, Route, Namespace",
            ],
            Self::Authorization => [
                "AuthorizationPolicy, Workload serviceAccountName labels, \
                 Service name appProtocol targetPort use-waypoint, Namespace use-waypoint",
                "PeerAuthentication, RequestAuthentication, DestinationRule tls, Sidecar, \
                 VirtualService rewrite destination match, Service ports selector, Route, ConfigMap",
            ],
            Self::Token => ["RequestAuthentication", "AuthorizationPolicy, VirtualService headers"],
            Self::Waiting => [
                "VirtualService timeout perTryTimeout delay, Route timeouts, NetworkPolicy",
                "DestinationRule connectionPool tls, VirtualService destination, Sidecar, \
                 Workload containers replicas, Service ports selector, ServiceEntry, \
                 WorkloadEntry, PeerAuthentication",
            ],
            Self::Limits => [
                "DestinationRule connectionPool",
                "Workload replicas, VirtualService retries delay destination, DestinationRule host",
            ],
            Self::Fault => ["VirtualService fault", "VirtualService match"],
            Self::Filter => [
                "AuthorizationPolicy provider, RequestAuthentication",
                "VirtualService headers rewrite, ConfigMap, Service ports, Gateway, Sidecar",
            ],
            Self::Answer => [
                "VirtualService rewrite destination match directResponse redirect, \
                 Route matches backendRefs urlRewrite requestRedirect, \
                 Workload containers, Service selector targetPort, \
                 DestinationRule proxyProtocol",
                "VirtualService headers hosts, Route, DestinationRule labels, Sidecar, Service ports, \
                 AuthorizationPolicy, RequestAuthentication, ServiceEntry, WorkloadEntry",
            ],
        }
    }

    /// With no `difference`, any field may have changed.
    pub fn fit(self, kind: &Kind, difference: Option<&Difference>) -> Fit {
        let lists = |entries: &str| {
            entries.split(',').map(str::split_whitespace).any(|mut words| {
                words.next() == Some(kind.acts_as())
                    && (words.clone().next().is_none()
                        || words.any(|key| difference.is_none_or(|fields| fields.touches(key))))
            })
        };
        let [direct, indirect] = self.deciders();
        match () {
            () if difference.is_some_and(Difference::only_relaxes) => Fit::None,
            // An extension can do anything to a request, but these have objects of their own.
            () if kind.family() == "Extension" => match self {
                Self::Authorization | Self::Token | Self::Endpoints => Fit::Indirect,
                _ => Fit::Direct,
            },
            () if lists(direct) => Fit::Direct,
            () if lists(indirect) => Fit::Indirect,
            () => Fit::None,
        }
    }
}
