//! Callers whose calls to the target have stopped, though no failure is put down to it.
//!
//! A request that finds no route is logged under the name that its client used, and a connection that
//! ends in its handshake is not logged or counted at all.

use std::collections::BTreeSet;

use xdscope_core::istio::ClusterName;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{SECRET_REJECTED, SERVICE_CALLS, WARMING_SECONDS};
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::traffic::calls::OK;
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::held_back;
use xdscope_inspect::proxy::index::ResourceKind;

use super::evidence::{Evidence, MAX_CALLERS};
use super::target::host_id;
use super::traffic::{
    Failure, MAX_SERIES, ROUTING, Replay, Scope, Standing, name_of, rising_calls,
};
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
    let failures = evidence.failures();
    evidence.proxies.iter().enumerate().find_map(|(position, proxy)| {
        let calls = rising_calls(proxy);
        let called = scope.clusters_called_by(proxy).filter_map(ClusterName::parse);
        let mut stopped: BTreeSet<&str> = called.map(|name| name.host).collect();
        stopped.retain(|host| !calls.contains_key(&[host, OK].map(str::to_owned)));
        let (pod, namespace) = name_of(proxy);
        let own = Failure { pod, namespace, proxy: Some(position), ..Failure::default() };
        let of = |host: &str, reason, standing| {
            let seen = LoggedFailure { host: host.to_owned(), reason, ..LoggedFailure::default() };
            Failure { seen, standing, ..own.clone() }
        };

        let logged = failures.iter().filter(|_| !stopped.is_empty()).find(|one| {
            one.proxy == own.proxy
                && one.standing > Standing::Recent
                && one.seen.cluster.is_empty()
                && scope.is_reached_as(&one.seen.host)
        });
        let counted = calls.keys().find_map(|[host, result]| {
            let reason = Reason::named(result).filter(|_| stopped.contains(host.as_str()))?;
            ROUTING.contains(&reason).then(|| of(host, Some(reason), Standing::Rising))
        });
        let is_gateway = proxy.istio_node().is_some_and(|node| node.is_gateway());
        let mut hosts = stopped.iter().filter(|_| is_gateway).take(MAX_HOSTS);
        logged.cloned().or(counted).or_else(|| {
            hosts.find_map(|host| in_handshake(of(host, None, Standing::Recent), evidence))
        })
    })
}

/// The failure with its start, if a way to its host lacks a certificate at its proxy.
fn in_handshake(mut failure: Failure, evidence: &Evidence<'_>) -> Option<Failure> {
    let replay = Replay::of(&failure, &evidence.proxies, &evidence.store.authors());
    let secret = &replay.broken().filter(|_| replay.ends_in_handshake())?.name;
    let proxy = &evidence.proxies[failure.proxy?];
    failure.seen.first = held_back::since(proxy, ResourceKind::Secret, secret);
    Some(failure)
}
