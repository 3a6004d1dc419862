//! Callers whose calls to the target have stopped, though no failure is put down to it.
//!
//! A request that finds no route is logged under the name that its client used. One that ends in its
//! handshake, or that another route takes, is not logged or counted against the target at all.

use std::collections::{BTreeMap, BTreeSet};

use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::held_back;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;

use super::evidence::Evidence;
use super::traffic::{
    Failure, Flow, LastSuccess, ROUTING, Replay, Scope, Standing, answering_hosts, name_of,
};
use crate::hosts::host_id;
use crate::wait::Scraped;

/// Of one gateway. Each takes a few replays.
const MAX_HOSTS: usize = 8;

/// Finds the flows that have stopped among those that the rules have seen dwindle, and dates each
/// by its last success.
pub fn date_stops(scope: &Scope, scraped: &Scraped<'_>, evidence: &mut Evidence<'_>) {
    let is_suspect = |flow: &Flow| flow.has_dwindled && !flow.is_failing() && scope.has_flow(flow);
    let suspects = evidence.flows.all.iter().filter(|flow| is_suspect(flow)).cloned().collect();
    let pods = evidence.pods_of(suspects);
    evidence.read(pods);
    let moves = evidence.store.moves();
    for proxy in &evidence.proxies {
        let ((pod, namespace), stopped) = (name_of(proxy), stopped_hosts(scope, proxy, &moves));
        let own = evidence.flows.all.iter_mut().filter(|flow| {
            is_suspect(flow) && flow.is_of(&pod, &namespace) && stopped.contains(&*flow.service)
        });
        for flow in own.take(MAX_HOSTS) {
            let last = LastSuccess::ask(scraped, &pod, &namespace, &[flow]);
            flow.since = last.map(|last| last.by + 1.0);
            evidence.flows.has_mere_stops |= last.is_some();
        }
    }
}

/// The first failure that would explain why a proxy no longer calls the target.
pub fn failure(scope: &Scope, evidence: &Evidence<'_>) -> Option<Failure> {
    let (failures, moves) = (evidence.failures(), evidence.store.moves());
    evidence.proxies.iter().enumerate().find_map(|(position, proxy)| {
        let (stopped, (pod, namespace)) = (stopped_hosts(scope, proxy, &moves), name_of(proxy));
        let own = Failure { pod, namespace, proxy: Some(position), ..Failure::default() };
        let of = |host: &str, reason, standing| {
            let seen = LoggedFailure { host: host.to_owned(), reason, ..LoggedFailure::default() };
            Failure { seen, standing, ..own.clone() }
        };
        let logged = failures.iter().filter(|_| !stopped.is_empty()).find(|one| {
            one.proxy == own.proxy
                && one.standing > Standing::Recent
                && one.seen.upstream.is_empty()
                && scope.is_reached_as(&one.seen.host)
        });
        let counted = proxy.rising_calls().into_keys().find_map(|[host, result]| {
            let reason = Reason::named(&result).filter(|_| stopped.contains(host.as_str()))?;
            ROUTING.contains(&reason).then(|| of(&host, Some(reason), Standing::Rising))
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

/// The target's hosts that the proxy has called, and that answered none of its calls just now. Calls
/// that a route has moved to a host which answers them have not stopped.
fn stopped_hosts<'a>(
    scope: &Scope,
    proxy: &'a Proxy,
    moves: &BTreeMap<String, BTreeSet<String>>,
) -> BTreeSet<&'a str> {
    let answering: BTreeSet<_> = answering_hosts(proxy).iter().map(|it| host_id(it, "")).collect();
    let is_answered = |id: String| {
        answering.contains(&id) || moves.get(&id).is_some_and(|to| !to.is_disjoint(&answering))
    };
    scope.hosts_called_by(proxy).filter(|host| !is_answered(host_id(host, ""))).collect()
}
