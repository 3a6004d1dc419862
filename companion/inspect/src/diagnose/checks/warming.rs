//! Listeners, clusters and secrets that are stuck warming.

use std::collections::HashSet;

use xdscope_core::checks::warming;
use xdscope_core::coverage::Document;
use xdscope_core::istio::is_workload_secret;
use xdscope_core::label_values::ConfigType;
use xdscope_core::snapshot::Warming;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::formats::agent_log::Event;
use crate::judge::warming::{age, verdict};
use crate::judge::{Facts, rejections};
use crate::wording::hints;
use crate::wording::time::span;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &warming::CHECK,
    heading: Heading::Config,
    title: "nothing is stuck warming",
    fault: "config is waiting to become active",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a listener, cluster or secret has warmed for 5 s",
        warns_when: "for less, or for a time not known; or the log shows a secret or route table that has not come",
        subjects: "names",
    },
    judge,
    healthy: "no listener, cluster or secret is warming",
    next: |proxy| {
        format!("{}; {}", hints::admin(proxy, "init_dump"), hints::log(proxy, "warn|error"))
    },
};

const AWAITS_ENDPOINTS: &str = "it waits for its endpoints (EDS, DNS or a health check)";

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let secrets = proxy.secrets().iter().map(|secret| secret.name.as_str());
    let tables = proxy.tables().iter().map(|table| table.name.as_str());
    let arrived: HashSet<&str> = secrets.chain(tables).collect();
    let rejected: HashSet<&str> = rejections::half_applied(proxy).map(|c| &*c.name).collect();
    let mut unseen = Vec::new();
    for (kind, document, resources) in warming::find(&proxy.snapshot) {
        let kind = kind.name();
        for resource in resources.into_iter().flatten() {
            if document == Document::WarmingClusters && rejected.contains(resource.name.as_str()) {
                let message =
                    format!("cluster {} is listed as warming, but was rejected", resource.name);
                answer.add(Verdict::Warn, &resource.name, message);
                continue;
            }
            let mut awaited: Vec<&str> = resource.needs.iter().map(String::as_str).collect();
            awaited.retain(|name| !arrived.contains(name));
            add(facts, answer, (kind, document), resource, &awaited);
        }
        if facts.proxy.has_whole(document) {
            continue;
        }
        match gauge(facts, document) {
            Some(0) => {}
            Some(count) => answer.add(
                Verdict::Warn,
                "",
                format!("{kind}s warming: {count}; a dump names them"),
            ),
            None => unseen.push(kind),
        }
    }
    if !facts.proxy.has_whole(Document::WarmingSecrets) {
        add_logged_secrets(facts, answer);
    }
    if !facts.proxy.has_whole(Document::Routes)
        && proxy
            .log
            .as_ref()
            .is_some_and(|log| log.latest(Event::FetchTimedOut(ConfigType::Rds)).is_some())
    {
        let message =
            "the wait for a route table timed out; its listener answers 404 until it comes";
        answer.add(Verdict::Warn, "", message);
    }
    if !answer.findings.is_empty() {
        return;
    }
    match unseen.join("s, ").as_str() {
        "" => answer.pass(CHECK.healthy),
        kinds => answer.unseen(&format!("warming {kinds}s"), hints::admin(proxy, "config_dump")),
    }
}

/// How many are warming, by something other than their own list.
fn gauge(facts: &Facts<'_>, document: Document) -> Option<u64> {
    match document {
        Document::ListenerStates => facts.proxy.stat("listener_manager.total_listeners_warming"),
        Document::WarmingClusters => facts.proxy.stat("cluster_manager.warming_clusters"),
        // Envoy leaves the secrets out of a dump in which none was ever asked for.
        _ => facts.proxy.has_whole(Document::ListenerStates).then_some(0),
    }
}

fn add(
    facts: &Facts<'_>,
    answer: &mut Answer,
    (kind, document): (&str, Document),
    resource: &Warming,
    awaited: &[&str],
) {
    let name = &resource.name;
    // The control plane owes some things itself. Others are awaited because config names them.
    let (cause, is_owed) = match document {
        Document::WarmingSecrets => {
            (why_no_secret(name, facts), is_workload_secret(name) || name == "ROOTCA")
        }
        _ if !awaited.is_empty() => (format!("it waits for {}", awaited.join(", ")), false),
        Document::WarmingClusters if may_be_rejected(facts) => {
            (format!("{AWAITS_ENDPOINTS}, unless it is the cluster that was rejected"), false)
        }
        Document::WarmingClusters => (AWAITS_ENDPOINTS.to_owned(), true),
        _ => ("it waits for an extension (ECDS), or for Envoy to start".to_owned(), false),
    };
    let verdict = verdict(resource, facts.proxy);
    if is_owed && verdict == Verdict::Fail {
        answer.blame = Blame::ControlPlane;
    }
    let seconds = age(resource, facts.proxy).map(|age| age / 1_000).filter(|age| *age > 0);
    let duration = seconds.map(|age| format!(" for {}", span(age))).unwrap_or_default();
    answer.add(verdict, name, format!("{kind} {name} is warming{duration}: {cause}"));
}

/// A cluster that was rejected can stay in the dump's list of warming ones, and the control plane
/// is not to blame for that.
fn may_be_rejected(facts: &Facts<'_>) -> bool {
    gauge(facts, Document::WarmingClusters) == Some(0)
        || facts.proxy.stat("cluster_manager.cds.update_rejected") > Some(0)
        || rejections::logged(ConfigType::Cds, facts.proxy).is_some()
}

fn why_no_secret(name: &str, facts: &Facts<'_>) -> String {
    let log = facts.proxy.log.iter();
    let failure = log.flat_map(|log| log.all(Event::SecretFailed)).find(|e| e.subject == name);
    match (failure, rejections::logged(ConfigType::Sds, facts.proxy)) {
        (Some(failure), _) => format!("its SDS server fails to make it: {}", failure.text),
        (None, Some(rejection)) => format!("a secret came and was rejected: {}", rejection.text),
        (None, None) => "its SDS server has not sent it".to_owned(),
    }
}

/// With no dump, only the log shows which secrets have not come.
fn add_logged_secrets(facts: &Facts<'_>, answer: &mut Answer) {
    let failures = facts.proxy.log.as_ref().map_or(&[][..], |log| log.all(Event::SecretFailed));
    let any_named = failures.iter().any(|failure| !failure.subject.is_empty());
    for failure in failures {
        let message = match failure.subject.as_str() {
            "" if any_named => continue,
            "" => format!("no secret can come while SDS fails: {}", failure.text),
            name => format!("secret {name} has not come: {}", failure.text),
        };
        answer.add(Verdict::Warn, &failure.subject, message);
        answer.advise(hints::log(facts.proxy, "secret|sds"));
    }
}
