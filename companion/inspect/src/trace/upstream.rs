//! A cluster that has endpoints of its own: what it speaks to them, and whether that can work.

use std::net::SocketAddr;

use xdscope_core::istio::{self, ClusterName};

use super::chain::{Chain, LinkKind, Step, Stop};
use super::cluster::Leg;
use super::config::Config;
use super::endpoints::{self, Address, Destination};
use super::handshake::Handshake;
use super::passthrough::{self, CATCH_ALL_CLUSTERS};
use super::protocol::{self, Version};
use super::record::{Record, Records};
use super::request::Scheme;
use super::sockets::Sockets;
use super::wire::Wire;
use super::{secrets, tunnel};
use crate::formats::endpoints::Endpoint;
use crate::formats::json::Object;
use crate::judge::endpoints::discovery;
use crate::proxy::index::{Filter, ResourceKind, istio_source};
use crate::wording::verdict::Verdict;

/// The first link that it adds is the cluster's own.
pub fn follow(
    config: &Config<'_>,
    name: &str,
    cluster: &Object<'_>,
    leg: &Leg<'_>,
    chain: &mut Chain,
) -> Step<Vec<Destination>> {
    let discovery = discovery(config.proxy.cluster(name));
    let kind = discovery.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let original = (kind == "original_dst").then(|| Original::of(config, name, cluster, leg));
    let has_worked = original.as_ref().is_some_and(|original| original.has_worked);
    let passthrough = (CATCH_ALL_CLUSTERS.contains(&name) && !leg.request.options.inbound)
        .then(|| passthrough::judge(config, leg.request, has_worked));
    let version = match leg.is_http {
        true => protocol::upstream(cluster, leg.request),
        false => Ok(leg.request.version),
    };
    let held_back = config.held_back(ResourceKind::Cluster, name);
    let (verdict, detail) = match (version, held_back, &passthrough, &original) {
        _ if name == istio::BLACK_HOLE_CLUSTER => {
            (Verdict::Fail, "the mesh drops traffic to this destination".to_owned())
        }
        (Err(why), ..) => (Verdict::Fail, why.to_owned()),
        (.., Some(Original { is_unknown_to_envoy: true, .. })) => (
            Verdict::Fail,
            "it sends to the original destination, but nothing was redirected to this listener, so \
             there is none: no healthy upstream"
                .to_owned(),
        ),
        (_, _, Some(passthrough), _) => (passthrough.verdict, passthrough.detail.clone()),
        (_, Some(why), ..) => (Verdict::Warn, format!("this may be an older version; {why}")),
        (.., Some(_)) if leg.request.payload.is_some() => {
            (Verdict::Pass, "opens a tunnel".to_owned())
        }
        (.., Some(_)) => {
            (Verdict::Pass, "sent on to the address that the client asked for".to_owned())
        }
        _ => (Verdict::Pass, String::new()),
    };
    let rule = istio::destination_rule(&istio_source(cluster));
    let link = chain.add(LinkKind::Cluster, name, verdict, detail);
    (link.discovery, link.destination_rule) = (discovery, rule.clone());
    let service;
    (link.object, service) = passthrough.map(|it| (it.object, it.service)).unwrap_or_default();
    let Some(version) = version.ok().filter(|_| verdict != Verdict::Fail) else { return Err(Stop) };

    let assignment = config.proxy.assignment(name).unwrap_or(cluster.get("load_assignment"));
    let sockets = Sockets::of(cluster, assignment);
    // A socket for tunnels adds nothing on the way to an ordinary address.
    let listed = config.proxy.endpoints(name).unwrap_or_default();
    let is_direct =
        !listed.is_empty() && tunnel::internal_endpoints(assignment, &listed).is_empty();
    let carrying = |wire| match if wire == Wire::Tunnel && is_direct { Wire::Plain } else { wire } {
        Wire::Plain if leg.request.scheme == Scheme::Https => Wire::Passthrough,
        wire => wire,
    };
    // Before transport sockets, a cluster had its TLS settings in `tls_context`.
    let wire = match cluster.get("tls_context") {
        old if old.exists() => Wire::of_tls(old.get("common_tls_context")),
        _ => carrying(sockets.wire()),
    };
    link.tls = Some(wire);
    let own_wire =
        |address: &str| sockets.wire_to(address).map(carrying).filter(|own| *own != wire);
    let doubt = match wire {
        _ if service.is_some() => Some("it reaches the Service without the mesh's help"),
        _ if version == Version::Http2 && leg.request.version != version => {
            Some("the cluster turns HTTP/1 into HTTP/2, which the application may not speak")
        }
        Wire::Tls => Some("the cluster begins TLS, which the server may not expect"),
        _ => None,
    };
    let metadata = cluster.get("metadata").get("filter_metadata").get("istio");
    let overrides_alpn = leg.overrides_alpn && metadata.get("alpn_override").text() != "false";
    let destination = |address: Address| {
        let at = address.socket().map(|at| at.to_string()).unwrap_or_default();
        let socket = sockets.socket_to(&at);
        Destination {
            wire: match address {
                Address::Internal(_) => Wire::Tunnel,
                _ => own_wire(&at).unwrap_or(wire),
            },
            handshake: Handshake::of(socket, leg.is_http.then_some((version, overrides_alpn))),
            sends_proxy_header: Filter::new(socket).is("ProxyProtocolUpstreamTransport"),
            address,
            version,
            cluster: name.to_owned(),
            rule: rule.clone(),
        }
    };
    chain.nested(|chain| {
        let (hosts, addresses) = match (original, kind.as_str()) {
            (Some(original), _) => {
                let address = original.address(name, service, leg);
                (original.hosts, Vec::from_iter(address))
            }
            (_, "dynamic_forward_proxy" | "aggregate" | "composite") => {
                let detail = "this type picks its hosts as it goes";
                chain.add(LinkKind::Endpoint, "", Verdict::Unknown, detail);
                (Vec::new(), Vec::from_iter(Original::default().address(name, service, leg)))
            }
            _ => {
                let hosts = endpoints::follow(config, name, cluster, own_wire, chain)?;
                let internal = tunnel::internal_endpoints(assignment, &hosts);
                let sockets = hosts.iter().filter_map(Endpoint::socket).map(Address::Socket);
                let addresses =
                    sockets.chain(internal.into_iter().map(Address::Internal)).collect();
                (hosts, addresses)
            }
        };
        super::unevaluated::at_cluster(cluster, assignment, chain);
        secrets::of_sockets(config, &sockets.candidates, sockets.all_in_use, chain)?;
        let records = Records::of(config, name, &hosts, leg.is_http);
        records.judge(doubt, chain);
        records.judge_answers(config.proxy, name, chain);
        if let Some((verdict, why)) = records.breaker(cluster) {
            chain.add(LinkKind::Cluster, name, verdict, why).destination_rule.clone_from(&rule);
            chain.wants_second_reading |= config.proxy.earlier.is_empty();
        }
        Ok(addresses.into_iter().map(destination).collect())
    })
}

/// Where a cluster of the type `ORIGINAL_DST` sends one request.
#[derive(Default)]
struct Original {
    socket: Option<SocketAddr>,
    /// Whether nothing tells Envoy of an address.
    is_unknown_to_envoy: bool,
    /// The host that Envoy has made for that address, if traffic went there lately.
    hosts: Vec<Endpoint>,
    has_worked: bool,
}

impl Original {
    fn of(config: &Config<'_>, name: &str, cluster: &Object<'_>, leg: &Leg<'_>) -> Self {
        let (request, settings) = (leg.request, cluster.get("original_dst_lb_config").object());
        let header = settings.get("http_header_name").text();
        let header = if header.is_empty() { "x-envoy-original-dst-host" } else { &header };
        let by_header =
            request.header(header).filter(|_| settings.get("use_http_header").is_true());
        let mut socket = (request.waypoint.filter(|_| settings.has("metadata_key")))
            .or(by_header.as_ref().and_then(|address| address.parse().ok()))
            .or(request.ip.map(|ip| SocketAddr::new(ip, request.port)));
        if let Some((socket, port)) =
            socket.as_mut().zip(settings.get("upstream_port_override").number())
        {
            socket.set_port(port);
        }
        let listed = config.proxy.clusters.get(name).into_iter().flat_map(|it| &it.endpoints);
        let hosts: Vec<_> =
            listed.filter(|host| socket.is_some() && host.socket() == socket).cloned().collect();
        // A filter may set the header or the metadata.
        let has_other_source =
            settings.has("metadata_key") || settings.get("use_http_header").is_true();
        let has_worked = Record::of(hosts.iter().map(|it| it.counters), leg.is_http).has_worked();
        Self {
            socket,
            is_unknown_to_envoy: !(leg.connection.has_original_destination
                || has_other_source
                || has_worked),
            has_worked,
            hosts,
        }
    }

    /// `unclaimed` is the Service that a catch-all cluster sends to.
    fn address(&self, cluster: &str, unclaimed: Option<String>, leg: &Leg<'_>) -> Option<Address> {
        let own = ClusterName::parse(cluster).filter(|it| !it.inbound && it.host.contains(".svc."));
        // A service's own cluster is meant to be used like this, so it needs no proof.
        let has_worked = self.has_worked || own.is_some();
        match unclaimed.or(own.map(|name| name.host.to_owned())) {
            Some(host) => Some(Address::Service {
                host,
                ip: leg.request.ip,
                port: leg.request.port,
                has_worked,
            }),
            None => self.socket.map(Address::Socket),
        }
    }
}
