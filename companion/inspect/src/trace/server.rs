//! From a proxy's endpoints into whatever runs there: another proxy, or a listener of its own.

use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};

use xdscope_core::istio::ClusterName;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::endpoints::{Address, Destination};
use super::hop::{address_of, arriving, refusal, sent};
use super::request::Request;
use super::walk::{self, Onward};
use super::wire::Wire;
use super::{destination, passthrough, tunnel, unseen};
use crate::proxy::{Proxy, index};
use crate::wording::verdict::Verdict;

/// Replicas mostly have the same config, and each one adds a whole chain to the report.
pub const MAX_SERVERS: usize = 3;
/// The listeners that one trace enters in all, since proxies and internal listeners can form a loop.
const MAX_LISTENERS: usize = 48;

/// Takes a request from proxy to proxy.
pub struct Journey<'p> {
    proxies: &'p [Proxy],
    /// Those that the request has passed on its way here.
    passed: Vec<&'p Proxy>,
    listeners_entered: usize,
}

impl<'p> Journey<'p> {
    pub fn among(proxies: &'p [Proxy]) -> Self {
        Self { proxies, passed: Vec::new(), listeners_entered: 0 }
    }

    /// Follows the request through one listener, and on from there. Where it stops, the chain's
    /// last link says why.
    pub fn enter(&mut self, config: &Config<'p>, request: &Request, chain: &mut Chain) -> Step<()> {
        self.listeners_entered += 1;
        if self.listeners_entered > MAX_LISTENERS {
            let why = format!("the way leads through over the limit of {MAX_LISTENERS} listeners");
            return chain.undecided(LinkKind::Listener, "", why);
        }
        let onward = walk::follow(config, request, chain)?;
        self.passed.push(config.proxy);
        self.note_bypassed_waypoint(config, &onward, chain);
        self.enter_internal(config, &onward, chain);
        self.enter_servers(config, &onward, chain);
        self.passed.pop();
        Ok(())
    }

    fn others(&self) -> impl Iterator<Item = &'p Proxy> {
        let is_new = |proxy: &&Proxy| !self.passed.iter().any(|it| std::ptr::eq(*it, *proxy));
        self.proxies.iter().filter(is_new).filter(|it| it.lists(index::ResourceKind::Listener))
    }

    fn proxy_at(&self, ip: IpAddr) -> Option<&'p Proxy> {
        self.others().find(|proxy| address_of(proxy) == Some(ip))
    }

    /// Each endpoint of a tunnel takes the same way, so only those that lead to a source are shown.
    fn enter_internal(&mut self, config: &Config<'p>, onward: &Onward, chain: &mut Chain) {
        let internal = onward.destinations.iter().filter_map(|to| match &to.address {
            Address::Internal(endpoint) => Some((to, endpoint)),
            _ => None,
        });
        let (mut chosen, rest): (Vec<_>, Vec<_>) = internal.partition(|(_, endpoint)| {
            endpoint.waypoint.or(endpoint.local).is_some_and(|at| self.proxy_at(at.ip()).is_some())
        });
        chosen.truncate(MAX_SERVERS);
        let mut listeners: HashSet<_> = chosen.iter().map(|(_, it)| &it.listener).collect();
        let others = rest.into_iter().filter(|(_, it)| listeners.insert(&it.listener));
        chosen.extend(others.take(MAX_SERVERS));
        for (to, endpoint) in chosen {
            let _ = sent(onward, to, &endpoint.listener, chain).and_then(|sent| {
                chain.nested(|chain| self.enter(config, &tunnel::entering(&sent, endpoint), chain))
            });
        }
    }

    fn enter_servers(&mut self, client: &Config<'p>, onward: &Onward, chain: &mut Chain) {
        let (mut servers, mut settled) = (Vec::new(), HashSet::new());
        for to in &onward.destinations {
            let direct = to.address.socket().and_then(|at| Some((at, self.proxy_at(at.ip())?)));
            let found = match (direct, &to.address) {
                (Some(direct), _) => vec![direct],
                (None, Address::Service { host, port, has_worked, .. }) => {
                    let found = self.behind_service(client, host, *port);
                    if found.is_empty() && !has_worked {
                        self.note_unknown_service(client, host, chain);
                        settled.insert(to.cluster.as_str());
                    }
                    found
                }
                _ => Vec::new(),
            };
            servers.extend(found.into_iter().map(|(at, server)| (to, at, server)));
        }
        let mut seen = HashSet::new();
        servers.retain(|(to, at, _)| seen.insert((*at, to.cluster.as_str())));
        let (before, mut is_any_well) = (chain.symptom, false);
        for (to, at, server) in servers.iter().take(MAX_SERVERS) {
            let known = chain.symptom;
            let _ = self.enter_server(client, onward, to, *at, &Config::new(server), chain);
            is_any_well |= chain.symptom == known;
        }
        // Retries and ejection go round one ailing replica, so that stays a warning.
        if is_any_well {
            chain.symptom = before;
        }
        if servers.len() > MAX_SERVERS {
            let detail = format!("only the first {MAX_SERVERS} were followed");
            chain.add(LinkKind::Server, "", Verdict::Unknown, detail);
        }
        settled.extend(servers.iter().map(|(to, ..)| to.cluster.as_str()));
        for of_cluster in onward.destinations.chunk_by(|a, b| a.cluster == b.cluster) {
            if settled.insert(&of_cluster[0].cluster) {
                unseen::note(of_cluster, chain);
            }
        }
    }

    /// The sources to which Kubernetes may hand a connection for a Service's own address.
    fn behind_service(
        &self,
        client: &Config<'_>,
        host: &str,
        port: u16,
    ) -> Vec<(SocketAddr, &'p Proxy)> {
        let found = self.others().filter(|proxy| !tunnel::is_waypoint(proxy)).filter_map(|proxy| {
            let port = passthrough::target_port(client, &Config::new(proxy), host, port)?;
            Some((SocketAddr::new(address_of(proxy)?, port), proxy))
        });
        found.take(MAX_SERVERS + 1).collect()
    }

    fn note_unknown_service(&self, client: &Config<'_>, host: &str, chain: &mut Chain) {
        let short_name = host.split('.').next().unwrap_or_default();
        // A pod that bears the Service's name, in its namespace, would have been selected by it.
        let namesake = self.others().find(|proxy| {
            let Some(node) = proxy.istio_node() else { return false };
            let service = format!("{short_name}.{}", node.domain);
            node.name.starts_with(short_name)
                && destination::names_service(client, host, &service)
                && proxy.has_whole(xdscope_core::coverage::Document::Clusters)
                && !(proxy.index().active(index::ResourceKind::Cluster))
                    .any(|it| it.name.starts_with("inbound") && it.body.mentions(&service))
        });
        let _: Step<()> = match namesake {
            Some(proxy) => {
                let why = format!(
                    "no Service {host} selects it, so that Service is gone or leads elsewhere"
                );
                chain.fail(LinkKind::Server, &name_of(proxy), why).object = "Service".to_owned();
                Err(Stop)
            }
            None => {
                let why = format!(
                    "whether {host} takes this traffic was not seen; name one of its pods too"
                );
                chain.undecided(LinkKind::Server, "", why)
            }
        };
    }

    /// A service's routes and policies are in its waypoint, and apply only to traffic that goes there.
    fn note_bypassed_waypoint(&self, client: &Config<'_>, onward: &Onward, chain: &mut Chain) {
        let mut noted = HashSet::new();
        for to in onward.destinations.iter().filter(|_| !tunnel::is_waypoint(client.proxy)) {
            let Some(name) = ClusterName::parse(&to.cluster).filter(|it| !it.inbound) else {
                continue;
            };
            let is_for_a_waypoint = matches!(&to.address, Address::Internal(it)
                if it.waypoint.is_some() || it.local.is_some_and(|at| at.port() == tunnel::HBONE_PORT));
            if !is_for_a_waypoint
                && noted.insert(name.host)
                && let Some(waypoint) =
                    self.others().find(|it| tunnel::is_waypoint_of(it, name.host))
            {
                let detail = format!(
                    "bypassed: it is the waypoint of {}, but the caller sends straight to the \
                     pods, so its routes and policies do not apply",
                    name.host
                );
                chain.add(LinkKind::Server, &name_of(waypoint), Verdict::Warn, detail);
            }
        }
    }

    fn enter_server(
        &mut self,
        client: &Config<'_>,
        onward: &Onward,
        to: &Destination,
        at: SocketAddr,
        server: &Config<'p>,
        chain: &mut Chain,
    ) -> Step<()> {
        let name = name_of(server.proxy);
        let request = arriving(sent(onward, to, &name, chain)?, client, to, at, server);
        let first = chain.links.len();
        match (to.wire, refusal(client, to, at, server)) {
            (Wire::MutualWherePossible, Some(why)) => {
                chain.add(LinkKind::Server, &name, Verdict::Warn, why)
            }
            (_, Some(why)) => {
                chain.fail(LinkKind::Server, &name, why).destination_rule = to.rule.clone();
                return Err(Stop);
            }
            _ => chain.pass(LinkKind::Server, &name, format!("its own config, at {at}")),
        };
        let result = chain.nested(|chain| self.enter(server, &request, chain));
        // The two sides disagree, so the client's rule is as likely the cause as the server's config.
        let refusing = chain.links[first..].last_mut().filter(|_| result.is_err());
        if let Some(link) = refusing.filter(|link| link.kind == LinkKind::FilterChain) {
            link.destination_rule.clone_from(&to.rule);
        }
        result
    }
}

fn name_of(proxy: &Proxy) -> String {
    proxy.istio_node().map(|node| format!("{}.{}", node.name, node.namespace)).unwrap_or_default()
}
