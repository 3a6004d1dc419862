//! Traffic that Envoy is failing, whatever the cause, as xdscope's traffic filter counts it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use xdscope_core::coverage::Document;
use xdscope_core::istio;
use xdscope_core::metrics::OVERFLOW;
use xdscope_core::metrics::catalog::{FAILURES, SUCCESSES_COUNTED};
use xdscope_core::traffic::failure::Class;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use super::{logged_cause, logged_failures};
use crate::formats::LoggedFailure;
use crate::formats::endpoints::Counters;
use crate::judge::Facts;
use crate::judge::endpoints::clusters::ClusterFacts;
use crate::judge::failing_share::matters;
use crate::judge::logged::{Standing, standing};
use crate::judge::traffic::{Flow, Traffic};
use crate::proxy::{Proxy, watcher};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

const HOSTS_SHOWN: usize = 5;

pub static CHECK: Check = Check {
    core: diagnose_only!("failures_total", needs: [], searches: [Stats]),
    heading: Heading::Traffic,
    title: "Envoy is not failing traffic",
    fault: "Envoy fails traffic",
    blame: Blame::Traffic,
    manual: Manual {
        fails_when: "Envoy fails 5% of a cluster's traffic while a live proxy is sampled",
        warns_when: "it has failed 5% since it started, lately or with no success; or traffic \
                     has no route, or fails on its way out of the mesh",
        subjects: "clusters",
    },
    judge,
    healthy: "xdscope counts no failure",
    next: |proxy| hints::admin(proxy, "stats?filter=xdscope_failures_total"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    if proxy.own_series.of(&FAILURES).is_empty() {
        if facts.proxy.has_whole(Document::Stats)
            && watcher::plain(&SUCCESSES_COUNTED, proxy).is_none()
        {
            answer.pass("not judged: no traffic filter of xdscope's counts failures in this proxy");
            let aside = "requests were not judged, with no access log and no xdscope in the proxy";
            answer.aside = proxy.traffic_log.is_none().then(|| aside.to_owned());
        }
        return;
    }
    let ever = Traffic::since(None, facts);
    let lately = proxy.earlier.first().map(|first| Traffic::since(Some(first), facts));
    for flow in ever.failing() {
        let recent = lately.as_ref().map(|lately| lately.flow(flow.direction, flow.cluster));
        for class in [Class::Outage, Class::Unrouted] {
            let Some((verdict, counted, when)) = assess(class, &flow, recent.as_ref(), facts)
            else {
                continue;
            };
            let (failed, total) = (counted.failed(class), counted.total);
            let (to, cause) = (destination(&flow), cause(class, counted, facts));
            let message = format!("{to}: {failed} of {total} failed {when}{cause}");
            answer.add(verdict.min(worst_verdict(class, &flow, facts)), flow.cluster, message);
        }
    }
    if answer.findings.is_empty() {
        answer.pass("what xdscope counts as failed is over, rare, or refused on purpose");
    }
}

/// A verdict, the counts behind it, and the time that they cover.
type Assessment<'a> = (Verdict, &'a Flow<'a>, &'static str);

/// `recent` is the same flow between the samples of a live proxy.
fn assess<'a>(
    class: Class,
    ever: &'a Flow<'a>,
    recent: Option<&'a Flow<'a>>,
    facts: &Facts<'_>,
) -> Option<Assessment<'a>> {
    match recent.map(|flow| (flow, flow.failed(class))) {
        Some((flow, failed)) if matters(failed, flow.total) => {
            Some((Verdict::Fail, flow, "between the samples"))
        }
        _ if !matters(ever.failed(class), ever.total) => None,
        // Slow traffic puts one request between the samples, and the totals show it is no fluke.
        Some((flow, 1)) if flow.total == 1 => {
            Some((Verdict::Fail, ever, "since Envoy started, the last between the samples"))
        }
        Some((flow, _)) if flow.total > 0 => None,
        _ => by_other_signs(class, ever, facts).map(|(verdict, when)| (verdict, ever, when)),
    }
}

/// Counters that stand still do not show that nothing was sent, since the filter holds some counts
/// back until its next poll. The hosts' counters move at once, and the log has times.
fn by_other_signs(
    class: Class,
    flow: &Flow<'_>,
    facts: &Facts<'_>,
) -> Option<(Verdict, &'static str)> {
    let is_live = !facts.proxy.earlier.is_empty();
    let rise = |counter: fn(&Counters) -> u64| {
        let cluster = facts.cluster(flow.cluster).filter(|_| is_live);
        let mut hosts = cluster.into_iter().flat_map(ClusterFacts::endpoints_since);
        hosts.any(|(host, first)| counter(&host.counters) > counter(&first.unwrap_or_default()))
    };
    let has_errors = rise(|host| host.cx_connect_fail) || rise(|host| host.rq_error);
    let has_served = rise(|host| host.rq_success);
    let mut logged = logged(class, flow, facts.proxy).peekable();
    let is_dated = logged.peek().is_some();
    let is_recent = logged.any(|failure| standing(failure, facts.proxy) != Standing::Over);
    let has_never_worked =
        flow.failed(class) == flow.total && worst_verdict(class, flow, facts) == Verdict::Fail;
    Some(if has_errors && !has_served && !istio::is_passthrough(flow.cluster) {
        (Verdict::Fail, "since Envoy started, and its hosts had only errors between the samples")
    } else if (has_served && !has_errors && !is_recent) || (is_dated && !is_recent) {
        return None;
    } else if is_recent {
        (Verdict::Warn, "since Envoy started, some of them lately")
    } else if !is_live {
        (Verdict::Warn, "since Envoy started; one sample cannot tell whether they still do")
    } else if has_never_worked || has_errors {
        (Verdict::Warn, "since Envoy started, and nothing shows a recovery")
    } else {
        (Verdict::Unknown, "since Envoy started, perhaps long ago: the counters did not move")
    })
}

fn logged<'a>(
    class: Class,
    flow: &Flow<'a>,
    proxy: &'a Proxy,
) -> impl Iterator<Item = &'a LoggedFailure> + use<'a> {
    let (cluster, direction) = (flow.cluster, flow.direction);
    (proxy.logged_failures().iter())
        .filter(move |it| it.cluster == cluster && it.class() == Some(class))
        .filter(move |it| it.direction.is_empty() || it.direction == direction)
}

/// The counters have only a reason. The log has the host that was asked for, and Envoy's details.
fn cause(class: Class, flow: &Flow<'_>, facts: &Facts<'_>) -> String {
    let reasons = flow.failures.iter().filter(|(reason, _)| reason.class() == class);
    let Some((reason, _)) = reasons.min_by_key(|(_, count)| Reverse(**count)) else {
        return String::new();
    };
    let is_standing = |it: &&LoggedFailure| standing(it, facts.proxy) != Standing::Over;
    let logged: Vec<_> = logged(class, flow, facts.proxy).filter(is_standing).collect();
    let Some(main) = logged.iter().find(|failure| failure.reason == Some(*reason)) else {
        return format!("; main reason {} ({})", reason.name(), reason.meaning());
    };
    let meaning = logged_cause::explain(main, logged_cause::cluster(main, facts), facts);
    let example = logged_failures::example(main);
    let text = format!("; main reason {} ({meaning}); the log shows {example}", reason.name());
    let others: BTreeSet<&str> = logged.iter().map(|failure| failure.target()).collect();
    let others: Vec<_> =
        others.into_iter().filter(|it| ![main.target(), ""].contains(it)).collect();
    match others.is_empty() {
        true => text,
        false => format!("{text}; it also names {}", listing::first(&others, HOSTS_SHOWN)),
    }
}

/// A client picks the name that has no route, and the address behind a passthrough cluster. Such
/// failures are the proxy's only when it has a route table with no route at all.
fn worst_verdict(class: Class, flow: &Flow<'_>, facts: &Facts<'_>) -> Verdict {
    let mut tables = facts.proxy.tables().iter();
    let is_ours = match class {
        Class::Outage => !istio::is_passthrough(flow.cluster),
        _ => tables.any(|table| table.virtual_hosts.iter().all(|host| host.routes.is_empty())),
    };
    if is_ours { Verdict::Fail } else { Verdict::Warn }
}

fn destination(flow: &Flow<'_>) -> String {
    match flow.cluster {
        "" => format!("{} traffic that reached no cluster", flow.direction),
        OVERFLOW => format!("{} traffic to clusters past the cap on series", flow.direction),
        cluster => format!("traffic to {cluster}"),
    }
}
