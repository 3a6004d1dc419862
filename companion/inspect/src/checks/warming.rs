//! Listeners, clusters and secrets that are stuck warming.

use std::collections::HashSet;

use xdscope_core::checks::warming;
use xdscope_core::coverage::Document;
use xdscope_core::istio::is_workload_secret;
use xdscope_core::snapshot::Warming;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::facts::Facts;
use crate::facts::warming::{age, verdict};
use crate::hints;
use crate::time::span;
use crate::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &warming::CHECK,
    heading: Heading::Config,
    title: "nothing is stuck warming",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a listener, cluster or secret has warmed for 5 s",
        warns_when: "for less, or for a time not known",
        subjects: "names",
    },
    judge,
    healthy: "no listener, cluster or secret is warming",
    next: |evidence| {
        format!("{}; {}", hints::admin(evidence, "init_dump"), hints::log(evidence, "warn|error"))
    },
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let evidence = facts.evidence;
    let snapshot = &evidence.snapshot;
    let secrets = snapshot.secrets.iter().flatten().map(|secret| secret.name.as_str());
    let tables = snapshot.route_configs.iter().flatten().map(|table| table.name.as_str());
    let arrived: HashSet<&str> = secrets.chain(tables).collect();
    let mut unseen = Vec::new();
    for (kind, document, resources) in warming::find(snapshot) {
        for resource in resources.into_iter().flatten() {
            let mut awaited: Vec<&str> = resource.needs.iter().map(String::as_str).collect();
            awaited.retain(|name| !arrived.contains(name));
            add(facts, answer, (kind, document), resource, &awaited);
        }
        if facts.has_whole(document) {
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
    if !answer.findings.is_empty() {
        return;
    }
    match unseen.join("s, ").as_str() {
        "" => answer.pass(CHECK.healthy),
        kinds => answer.unseen(&format!("warming {kinds}s"), hints::admin(evidence, "config_dump")),
    }
}

/// How many are warming, by something other than their own list.
fn gauge(facts: &Facts<'_>, document: Document) -> Option<u64> {
    match document {
        Document::ListenerStates => facts.evidence.stat("listener_manager.total_listeners_warming"),
        Document::WarmingClusters => facts.evidence.stat("cluster_manager.warming_clusters"),
        // Envoy leaves the secrets out of a dump in which none was ever asked for.
        _ => facts.has_whole(Document::ListenerStates).then_some(0),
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
        Document::WarmingSecrets => (
            "its SDS server has not sent it".to_owned(),
            is_workload_secret(name) || name == "ROOTCA",
        ),
        _ if !awaited.is_empty() => (format!("it waits for {}", awaited.join(", ")), false),
        Document::WarmingClusters => {
            ("it waits for its endpoints (EDS, DNS or a health check)".to_owned(), true)
        }
        _ => ("it waits for an extension (ECDS), or for Envoy to start".to_owned(), false),
    };
    let verdict = verdict(resource, facts.evidence);
    if is_owed && verdict == Verdict::Fail {
        answer.blame = Blame::ControlPlane;
    }
    let seconds = age(resource, facts.evidence).map(|age| age / 1_000).filter(|age| *age > 0);
    let duration = seconds.map(|age| format!(" for {}", span(age))).unwrap_or_default();
    answer.add(verdict, name, format!("{kind} {name} is warming{duration}: {cause}"));
}
