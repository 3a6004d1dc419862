//! The failures and successes that two readings of a proxy's counters show.

use std::collections::{BTreeMap, BTreeSet};

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::traffic::calls::{ERROR_ANSWER, INBOUND, OK, REDIRECTED};
use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::formats::endpoints::{Counters, Endpoint};
use xdscope_inspect::judge::endpoints::host_health::{self, Trouble};
use xdscope_inspect::judge::failing_share::matters;
use xdscope_inspect::proxy::Proxy;

use super::failures::{Standing, is_waypoint};

/// The hosts to which a call succeeded between the two readings. Where the filter counts no
/// successes, Envoy's own counters must do.
pub fn answering_hosts(proxy: &Proxy) -> BTreeSet<String> {
    if proxy.own_series.of(&SERVICE_CALLS).iter().any(|one| one.label(Label::Outcome) == OK) {
        let calls = proxy.rising_calls().into_keys();
        return calls.filter_map(|[host, result]| (result == OK).then_some(host)).collect();
    }
    // Envoy counts a TCP connection only in the total.
    let delivered = |endpoints: &[Endpoint]| {
        let each =
            endpoints.iter().map(|it| it.counters.rq_total.saturating_sub(it.counters.rq_error));
        each.fold(0, u64::saturating_add)
    };
    let has_risen = |name: &String, now: &[Endpoint]| {
        let first = proxy.earlier.first().and_then(|sample| sample.clusters.get(name));
        first.is_some_and(|first| delivered(now) > delivered(&first.endpoints))
    };
    let clusters = proxy.clusters.iter().filter(|(name, it)| has_risen(name, &it.endpoints));
    clusters.map(|(name, _)| ClusterName::service_of(name).to_owned()).collect()
}

/// The services that used to answer, and now give only errors, redirects or nothing. Envoy has
/// failed none of these calls, so without Prometheus nothing else shows them.
pub fn lost_calls(
    proxy: &Proxy,
    rising: &BTreeMap<[String; 2], u64>,
) -> impl Iterator<Item = (LoggedFailure, String)> {
    let all = proxy.own_series.of(&SERVICE_CALLS).iter();
    let worked =
        all.filter(|one| one.label(Label::Outcome) == OK).map(|one| one.label(Label::Name));
    let count = |host: &str, result: &str| rising.get(&[host, result].map(str::to_owned)).copied();
    let lost = worked.filter(move |host| *host != INBOUND && count(host, OK).is_none());
    lost.flat_map(move |host| {
        [ERROR_ANSWER, REDIRECTED, Reason::NoAnswer.name()].into_iter().filter_map(move |result| {
            let count = count(host, result).filter(|count| *count > 1)?;
            let (host, reason) = (host.to_owned(), Reason::named(result));
            Some((LoggedFailure { host, reason, count, ..Default::default() }, result.to_owned()))
        })
    })
}

/// Envoy counts these for each endpoint, with nothing installed.
pub fn host_failures(proxy: &Proxy) -> impl Iterator<Item = (LoggedFailure, Standing)> {
    // The bootstrap's clusters carry xDS, SDS and scrapes, which are nobody's traffic.
    let carries_traffic = |name: &str| {
        !proxy.is_istio() || ClusterName::parse(name).is_some() || istio::is_passthrough(name)
    };
    let clusters = proxy.clusters.iter().filter(move |(name, _)| carries_traffic(name));
    clusters.flat_map(move |(name, status)| {
        let failure = move |endpoint: &Endpoint| {
            let (reason, count, standing) = judge(endpoint, name, proxy)?;
            let is_inbound =
                name.to_ascii_lowercase().starts_with("inbound") && !is_waypoint(proxy);
            let seen = LoggedFailure {
                reason,
                count,
                direction: if is_inbound { "inbound" } else { "outbound" }.to_owned(),
                cluster: name.clone(),
                upstream: endpoint.address.clone(),
                ..Default::default()
            };
            Some((seen, standing))
        };
        status.endpoints.iter().filter_map(failure)
    })
}

fn judge(host: &Endpoint, cluster: &str, proxy: &Proxy) -> Option<(Option<Reason>, u64, Standing)> {
    let now = host.counters;
    let Some(sample) = proxy.earlier.first() else {
        return Some(match host_health::trouble(now, None)? {
            Trouble::NeverSucceeded => (None, now.rq_error, Standing::Recent),
            _ => (Some(Reason::ConnectFailed), now.cx_connect_fail, Standing::Recent),
        });
    };
    let endpoints = &sample.clusters.get(cluster)?.endpoints;
    let first = endpoints.iter().find(|known| known.address == host.address)?.counters;
    let rise = |counter: fn(Counters) -> u64| counter(now).saturating_sub(counter(first));
    let rises = [
        (Some(Reason::ConnectFailed), rise(|counters| counters.cx_connect_fail)),
        (Some(Reason::Timeout), rise(|counters| counters.rq_timeout)),
        (None, rise(|counters| counters.rq_error)),
    ];
    let (reason, count) = rises
        .into_iter()
        .find(|(_, count)| matters(*count, rise(|counters| counters.rq_total).max(*count)))?;
    Some((reason, count, Standing::Rising))
}
