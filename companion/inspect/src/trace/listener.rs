//! Which listener takes the connection.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, SocketAddr};

use xdscope_core::istio::{ClusterName, VIRTUAL_INBOUND};

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::destination::names_service;
use super::request::Request;
use super::tunnel::HBONE_PORT;
use crate::formats::endpoints::address;
use crate::formats::json::{Json, Object};
use crate::judge::held_back;
use crate::proxy::Product;
use crate::proxy::index::{self, Filter};
use crate::wording::verdict::Verdict;

const LISTENERS_SHOWN: usize = 8;
/// Envoy Gateway runs without privileges, so it serves a Gateway's port 80 on 10080.
const ENVOY_GATEWAY_PORT_SHIFT: u16 = 10_000;

/// A connection at its listener.
pub struct Arrival<'a> {
    pub listener: Object<'a>,
    /// The address that the client connected to, where it is known.
    pub ip: Option<IpAddr>,
    /// Whether the listener may learn the address that a redirected client had asked for.
    pub is_redirected: bool,
}

#[derive(Clone, Copy)]
struct Binding<'c, 'a> {
    listener: &'c Object<'a>,
    address: SocketAddr,
}

fn is_inbound(listener: &Object<'_>) -> bool {
    listener.get("traffic_direction").text() == "INBOUND"
}

/// Whether it takes what iptables redirects, whatever the port.
fn is_virtual(listener: &Object<'_>) -> bool {
    listener.get("use_original_dst").is_true() || listener.get("name").text() == VIRTUAL_INBOUND
}

/// A listener that only inspects knows no address but its own.
fn may_be_redirected_to(config: &Config<'_>, listener: &Object<'_>) -> bool {
    let only_inspects =
        |filter: Filter<'_>| filter.is("TlsInspector") || filter.is("HttpInspector");
    config.listeners.iter().any(is_virtual)
        || listener.get("bind_to_port").flag() == Some(false)
        || !listener.get("listener_filters").items().map(Filter::new).all(only_inspects)
        || listener.get("filter_chains").mentions("original_dst")
}

pub fn has_port(config: &Config<'_>, port: u16) -> bool {
    bindings(config).iter().any(|binding| binding.address.port() == port)
}

pub fn select<'a>(config: &Config<'a>, request: &Request, chain: &mut Chain) -> Step<Arrival<'a>> {
    if !config.proxy.lists(index::ResourceKind::Listener) {
        let why = format!(
            "no dynamic listeners were seen; add {}",
            config.where_to_get("/config_dump", "all")
        );
        return chain.undecided(LinkKind::Listener, "", why);
    }
    let inbound = request.options.inbound;
    let bindings = bindings(config);
    let on_port = on_port(config, &bindings, request);
    let own_ip =
        config.proxy.istio_node().and_then(|node| node.ip.parse().ok()).filter(|_| inbound);
    let ip = request.ip.or(own_ip).or_else(|| service_ip(config, request, &on_port));
    let mut arrive = |listener: &Object<'a>, detail: String| {
        let name = listener.get("name").text();
        match config.held_back(index::ResourceKind::Listener, &name) {
            Some(why) => chain.add(
                LinkKind::Listener,
                &name,
                Verdict::Warn,
                format!("{detail}; an older version, as {why}"),
            ),
            None => chain.pass(LinkKind::Listener, &name, detail),
        };
        let is_redirected = may_be_redirected_to(config, listener);
        Ok(Arrival { listener: listener.clone(), ip, is_redirected })
    };

    if let Some(name) = &request.options.listener {
        return match config.listeners.iter().find(|l| l.get("name").text() == *name) {
            Some(listener) if listener.has("internal_listener") => {
                let to = ip.map(|ip| format!(", for {}", SocketAddr::new(ip, request.port)));
                arrive(listener, format!("internal{}", to.unwrap_or_default()))
            }
            Some(listener) => arrive(listener, address(listener.get("address"))),
            None => chain.broken(LinkKind::Listener, name, "no active listener has this name"),
        };
    }
    // Istio does not redirect the port on which a sidecar takes tunnels.
    if let Some(own) =
        on_port.first().filter(|_| request.payload.is_some() && request.port == HBONE_PORT)
    {
        return arrive(own.listener, own.address.to_string());
    }
    let mut catch_alls = config.listeners.iter().filter(|listener| is_virtual(listener));
    let catch_all = catch_alls.clone().find(|listener| is_inbound(listener) == inbound);
    // Before `virtualInbound` there was one virtual listener for both directions.
    let catch_all = catch_all.or_else(|| catch_alls.find(|listener| !is_inbound(listener)));
    if let Some(listener) = catch_all.filter(|l| !l.get("use_original_dst").is_true()) {
        return arrive(listener, address(listener.get("address")));
    }
    let wrong_way = if inbound { "OUTBOUND" } else { "INBOUND" };
    let (opposite, fitting): (Vec<Binding<'_, '_>>, _) =
        on_port.iter().partition(|b| b.listener.get("traffic_direction").text() == wrong_way);
    // Without a virtual listener nothing is redirected, so a listener takes whatever reaches its
    // port, whichever direction it is marked with.
    let candidates = if fitting.is_empty() && catch_all.is_none() { opposite } else { fitting };
    let exact = candidates.iter().find(|binding| Some(binding.address.ip()) == ip);
    let wildcards = || candidates.iter().filter(|binding| binding.address.ip().is_unspecified());
    let same_family = wildcards().find(|b| b.address.is_ipv4() == ip.is_none_or(|ip| ip.is_ipv4()));
    let dual_stack = || {
        let takes_ipv4 = |b: &&Binding<'_, '_>| {
            b.listener.get("address").get("socket_address").get("ipv4_compat").is_true()
        };
        wildcards().find(|binding| ip.is_none() || takes_ipv4(binding))
    };
    let only = candidates
        .first()
        .filter(|_| candidates.len() == 1 && catch_all.is_none() && request.ip.is_none());
    if let Some(binding) = exact.or(same_family).or_else(dual_stack).or(only) {
        let guessed = ip.filter(|_| request.ip.is_none());
        let guessed = guessed.map(|ip| format!(", taking {} to be {ip}", request.host));
        return arrive(
            binding.listener,
            binding.address.to_string() + &guessed.unwrap_or_default(),
        );
    }
    if ip.is_none() && !candidates.is_empty() {
        let why = format!(
            "the listener depends on what {} resolves to, which the config does not show; give --ip",
            request.host
        );
        return chain.undecided(LinkKind::Listener, "", why);
    }
    // A listener that is marked as outbound never gets what arrives at the pod.
    match catch_all.filter(|listener| listener.get("traffic_direction").text() != wrong_way) {
        Some(listener) => {
            arrive(listener, format!("no listener of its own for port {}", request.port))
        }
        None if config.proxy.product() == Product::Cilium && !bindings.is_empty() => {
            let names = config
                .proxy
                .index()
                .active(index::ResourceKind::Listener)
                .map(|listener| listener.name);
            let why = format!(
                "Cilium's datapath picks the listener, which the dump does not show; give --listener, one of: {}",
                names.take(LISTENERS_SHOWN).collect::<Vec<_>>().join(", ")
            );
            chain.undecided(LinkKind::Listener, "", why)
        }
        None => {
            let link = chain.fail(LinkKind::Listener, "", why_none(config, request, &bindings));
            if is_gateway(config) {
                link.object = "Gateway".to_owned();
            }
            Err(Stop)
        }
    }
}

fn on_port<'c, 'a>(
    config: &Config<'_>,
    bindings: &[Binding<'c, 'a>],
    request: &Request,
) -> Vec<Binding<'c, 'a>> {
    let port = request.port;
    let at =
        |port| bindings.iter().copied().filter(|b| b.address.port() == port).collect::<Vec<_>>();
    let own = at(port);
    let is_shifted =
        own.is_empty() && port < 1_024 && config.proxy.product() == Product::EnvoyGateway;
    let pod = config.proxy.istio_node().and_then(|node| node.ip.parse().ok());
    let is_for_the_pod = request.wire.is_some()
        || request.ip.is_some_and(|ip| Some(ip) == pod || ip == IpAddr::from([127, 0, 0, 1]));
    if is_shifted {
        at(port + ENVOY_GATEWAY_PORT_SHIFT)
    } else if own.is_empty() && is_gateway(config) && !is_for_the_pod {
        bindings.iter().copied().filter(|it| serves_gateway_port(config, it, port)).collect()
    } else {
        own
    }
}

fn is_gateway(config: &Config<'_>) -> bool {
    config.proxy.istio_node().is_some_and(|node| node.is_gateway())
}

/// istiod binds a Service's target port, and names the virtual hosts after the Service's own.
fn serves_gateway_port(config: &Config<'_>, binding: &Binding<'_, '_>, port: u16) -> bool {
    let name = binding.listener.get("name").text();
    let listener = config.proxy.listeners().find(|listener| listener.name == name);
    let tables = listener.into_iter().flat_map(|listener| &listener.rds_names);
    let mut hosts = tables.flat_map(|table| config.route_config(table));
    let suffix = format!(":{port}");
    hosts.any(|table| {
        table.get("virtual_hosts").items().any(|host| host.get("name").text().ends_with(&suffix))
    })
}

/// Each TCP address of each listener. `/listeners` has the real one where the config says port 0.
fn bindings<'c, 'a>(config: &'c Config<'a>) -> Vec<Binding<'c, 'a>> {
    let bound = config.proxy.listener_addresses.iter().flatten();
    let bound: HashMap<&str, &str> = bound.map(|(name, at)| (&**name, &**at)).collect();
    let mut bindings = Vec::new();
    for listener in &config.listeners {
        let additional = listener.get("additional_addresses").items().map(|a| a.get("address"));
        for message in [listener.get("address")].into_iter().chain(additional) {
            let is_udp = message.get("socket_address").get("protocol").text() == "UDP";
            let configured = address(message).parse::<SocketAddr>().ok().filter(|_| !is_udp);
            let address = configured.and_then(|configured| match configured.port() {
                0 => bound.get(&*listener.get("name").text())?.parse().ok(),
                _ => Some(configured),
            });
            bindings.extend(address.map(|address| Binding { listener, address }));
        }
    }
    bindings
}

/// The IP that Istio pairs with the host: in a listener that leads to the service's cluster, or
/// among the domains of its virtual host.
fn service_ip(
    config: &Config<'_>,
    request: &Request,
    on_port: &[Binding<'_, '_>],
) -> Option<IpAddr> {
    let host = request.host.trim_end_matches('.');
    let is_host =
        |service: &str| !service.starts_with('*') && names_service(config, &request.host, service);
    let serving = config.proxy.listeners().filter(|listener| {
        let clusters = listener.tcp_routes.iter().flat_map(|route| &route.clusters);
        let hosts = clusters.filter_map(|name| Some(ClusterName::parse(name)?.host));
        let tables = listener.rds_names.iter().filter_map(|name| Some(name.rsplit_once(':')?.0));
        hosts.chain(tables).any(is_host)
    });
    let serving: HashSet<&str> = serving.map(|listener| listener.name.as_str()).collect();
    let (wildcards, specific): (Vec<&Binding<'_, '_>>, _) =
        on_port.iter().partition(|binding| binding.address.ip().is_unspecified());
    let own = specific.iter().find(|b| serving.contains(&*b.listener.get("name").text()));
    own.map(|binding| binding.address.ip()).or_else(|| {
        let chains = wildcards.first()?.listener.get("filter_chains").items();
        let mut filters = chains.flat_map(|chain| chain.get("filters").items());
        let rds = filters
            .find_map(|f| Some(Filter::new(f).settings.get("rds")).filter(|r| r.exists()))?;
        let table = config.route_config(&rds.get("route_config_name").text())?;
        let mut all_domains = table.get("virtual_hosts").items().map(|host| host.get("domains"));
        let domains = all_domains.find(|domains| domains.items().any(|d| d.text() == host))?;
        domains
            .items()
            .find_map(|domain: Json<'_>| domain.text().trim_matches(['[', ']']).parse().ok())
    })
}

fn why_none(config: &Config<'_>, request: &Request, bindings: &[Binding<'_, '_>]) -> String {
    let mut nearest: Vec<_> = bindings.iter().map(|binding| binding.address).collect();
    nearest.sort_by_key(|address| address.port().abs_diff(request.port));
    let addresses: Vec<_> = nearest.iter().take(LISTENERS_SHOWN).map(ToString::to_string).collect();
    let more = if bindings.len() > addresses.len() { ", ..." } else { "" };
    let pending = match held_back::of(config.proxy, index::ResourceKind::Listener).len() {
        0 if is_gateway(config) => {
            "; no Gateway that selects this pod has a usable server on that port"
        }
        0 => "",
        _ => "; some are warming or were rejected, which `xdscope diagnose` shows",
    };
    format!(
        "no active listener takes port {} at that address (there are: {}{more}){pending}",
        request.port,
        addresses.join(", ")
    )
}
