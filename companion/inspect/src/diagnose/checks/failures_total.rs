//! Traffic that Envoy is failing, whatever the cause, as xdscope's traffic filter counts it.

use std::cmp::Reverse;

use xdscope_core::coverage::Document;
use xdscope_core::istio;
use xdscope_core::metrics::OVERFLOW;
use xdscope_core::metrics::catalog::{FAILURES, SUCCESSES_COUNTED};
use xdscope_core::traffic::failure::Class;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use super::logged_failures;
use crate::judge::Facts;
use crate::judge::failing_share::matters;
use crate::judge::logged::{Standing, standing};
use crate::judge::traffic::{Flow, Traffic};
use crate::proxy::watcher;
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
        warns_when: "it has failed 5% since it started, and no traffic shows a recovery; or traffic \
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
        }
        return;
    }
    let ever = Traffic::since(None, facts);
    let lately = proxy.earlier.first().map(|first| Traffic::since(Some(first), facts));
    for flow in ever.failing() {
        let recent = lately.as_ref().map(|lately| lately.flow(flow.direction, flow.cluster));
        for class in [Class::Outage, Class::Unrouted] {
            if let Some((verdict, account)) = assess(class, &flow, recent.as_ref()) {
                let verdict = verdict.min(worst_verdict(class, &flow, facts));
                let logged = in_the_log(class, &flow, facts);
                let message = format!("{}: {account}{logged}", destination(&flow));
                answer.add(verdict, flow.cluster, message);
            }
        }
    }
    if answer.findings.is_empty() {
        answer.pass("what xdscope counts as failed is over, rare, or refused on purpose");
    }
}

/// `recent` is the same flow between the samples of a live proxy.
fn assess(class: Class, ever: &Flow<'_>, recent: Option<&Flow<'_>>) -> Option<(Verdict, String)> {
    let has_mattered = matters(ever.failed(class), ever.total);
    let (verdict, flow, when) = match recent.map(|flow| (flow, flow.failed(class))) {
        Some((flow, failed)) if matters(failed, flow.total) => {
            (Verdict::Fail, flow, "between the samples")
        }
        // Slow traffic puts one request between the samples, and the totals show it is no fluke.
        Some((flow, 1)) if has_mattered && flow.total == 1 => {
            (Verdict::Fail, ever, "since Envoy started, the last between the samples")
        }
        Some((flow, _)) if has_mattered && flow.total == 0 => {
            (Verdict::Warn, ever, "since Envoy started, and none was sent between the samples")
        }
        None if has_mattered => (
            Verdict::Warn,
            ever,
            "since Envoy started; one sample cannot tell whether they still do",
        ),
        _ => return None,
    };
    let reasons = flow.failures.iter().filter(|(reason, _)| reason.class() == class);
    let (reason, _) = reasons.min_by_key(|(_, count)| Reverse(**count))?;
    let (failed, total) = (flow.failed(class), flow.total);
    let (name, meaning) = (reason.name(), reason.meaning());
    Some((verdict, format!("{failed} of {total} failed {when}; main reason {name} ({meaning})")))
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

/// The counters have no host and no cause, and a failure sample has both.
fn in_the_log(class: Class, flow: &Flow<'_>, facts: &Facts<'_>) -> String {
    let logged: Vec<_> = (facts.proxy.logged_failures().iter())
        .filter(|it| it.cluster == flow.cluster && it.class() == Some(class))
        .filter(|it| it.direction.is_empty() || it.direction == flow.direction)
        .filter(|it| standing(it, facts.proxy) != Standing::Over)
        .collect();
    let Some(main) = logged.first() else { return String::new() };
    let mut others: Vec<_> = logged.iter().map(|failure| failure.target()).collect();
    others.retain(|target| *target != main.target() && !target.is_empty());
    others.dedup();
    let mut text = format!("; the log shows {}", logged_failures::example(main));
    if !others.is_empty() {
        text += &format!("; it also names {}", listing::first(&others, HOSTS_SHOWN));
    }
    text
}

fn destination(flow: &Flow<'_>) -> String {
    match flow.cluster {
        "" => format!("{} traffic that reached no cluster", flow.direction),
        OVERFLOW => format!("{} traffic to clusters past the cap on series", flow.direction),
        cluster => format!("traffic to {cluster}"),
    }
}
