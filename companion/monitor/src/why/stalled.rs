//! Callers whose calls to the target have stopped, though no failure is put down to it.
//!
//! A request that finds no route is not counted under any service, and a connection that ends in
//! its handshake is not counted at all.

use xdscope_core::istio::ClusterName;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{SECRET_REJECTED, SERVICE_CALLS, WARMING_SECONDS};
use xdscope_core::metrics::encoding::unescape;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::held_back;
use xdscope_inspect::judge::routes::authors::Authors;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;

use super::evidence::{Evidence, MAX_CALLERS};
use super::target::host_id;
use super::traffic::{Failure, MAX_SERIES, Replay, Scope, Standing, name_of, succeeds_now};
use crate::wait::Scraped;

/// Of one gateway. Each takes a few replays.
const MAX_HOSTS: usize = 8;

/// Reads a few of the target's callers that wait for some config, or have refused a certificate.
pub fn read_suspects(scope: &Scope, scraped: &Scraped<'_>, evidence: &mut Evidence<'_>) {
    let (labels, name) = (&scraped.labels, Label::Name.name());
    let [calls, warming, rejected] =
        [&SERVICE_CALLS, &WARMING_SECONDS, &SECRET_REJECTED].map(|metric| metric.name);
    let pod = [labels.namespace.as_str(), &labels.pod].join(", ");
    let stuck = format!("{calls} and on ({pod}) ({warming} > 0 or {rejected} > 0)");
    let query = format!("topk({MAX_SERIES}, {})", labels.each(&[name], &stuck));
    let answer = scraped.prometheus.now().and_then(|now| scraped.prometheus.query(&query, now));
    let mut all = answer.map_err(|error| evidence.errors.push(error)).unwrap_or_default();
    all.retain(|one| {
        scraped.cluster.is_none_or(|only| one.label(&labels.cluster) == only)
            && scope.has_host(&host_id(&unescape(one.label(name)), ""))
    });
    let pods = all.iter().map(|one| one.proxy(labels)).map(|it| (it.pod, it.namespace));
    let pods: Vec<_> = pods.take(MAX_CALLERS).collect();
    evidence.store.load(pods.iter().map(|(_, namespace)| namespace.as_str()));
    evidence.read(pods);
}

/// The first failure that would explain why a proxy no longer calls the target.
pub fn failure(scope: &Scope, evidence: &Evidence<'_>) -> Option<Failure> {
    let (failures, authors) = (evidence.failures(), evidence.store.authors());
    evidence.proxies.iter().enumerate().find_map(|(position, proxy)| {
        let stopped = stopped_hosts(scope, proxy);
        let is_unrouted = |one: &&Failure| {
            one.proxy == Some(position)
                && one.standing > Standing::Recent
                && one.seen.cluster.is_empty()
                && scope.is_reached_as(&one.seen.host)
        };
        let unrouted = failures.iter().filter(|_| !stopped.is_empty()).find(is_unrouted);
        let mut hosts = stopped.into_iter().take(MAX_HOSTS);
        unrouted.cloned().or_else(|| {
            hosts.find_map(|host| in_handshake(host, &evidence.proxies, position, &authors))
        })
    })
}

/// A failure of the proxy at `position`, if a way to the host lacks its certificate there.
fn in_handshake(
    host: &str,
    proxies: &[Proxy],
    position: usize,
    authors: &Authors,
) -> Option<Failure> {
    let proxy = &proxies[position];
    proxy.istio_node().filter(|node| node.is_gateway())?;
    let (pod, namespace) = name_of(proxy);
    let seen = LoggedFailure { host: host.to_owned(), ..LoggedFailure::default() };
    let (proxy_at, standing) = (Some(position), Standing::Recent);
    let mut failure =
        Failure { pod, namespace, proxy: proxy_at, seen, standing, ..Failure::default() };
    let replay = Replay::of(&failure, proxies, authors);
    let name = &replay.broken().filter(|_| replay.ends_in_handshake())?.name;
    failure.seen.first = held_back::since(proxy, ResourceKind::Secret, name);
    Some(failure)
}

/// The target's hosts to which the proxy has sent requests, and none that succeeded just now.
fn stopped_hosts<'a>(scope: &Scope, proxy: &'a Proxy) -> Vec<&'a str> {
    let succeeds = succeeds_now(proxy);
    let called = scope.clusters_called_by(proxy).filter_map(ClusterName::parse);
    let mut hosts: Vec<&str> =
        called.map(|name| name.host).filter(|host| !succeeds(host)).collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}
