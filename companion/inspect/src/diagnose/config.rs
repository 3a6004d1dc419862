//! What was accepted, what was rejected, and what is still warming.

use std::collections::{BTreeMap, HashSet};

use xdscope_core::admin::stats::Subscription;
use xdscope_core::checks::listeners;
use xdscope_core::checks::rejection::{CONFIG_TYPES, Rejection};
use xdscope_core::istio::is_workload_secret;
use xdscope_core::snapshot::Warming;

use super::check::{Blame, Check};
use super::{extension, hints};
use crate::source::Evidence;
use crate::source::agent_log::{Entry, Event};
use crate::time::{span, time};
use crate::verdict::Verdict;

/// Every update warms for a moment. The `warming_seconds` metric starts at the same age.
const STUCK_SECONDS: u64 = 5;

pub fn rejected(evidence: &Evidence) -> Check {
    let mut check =
        Check::new("config_rejected", "the latest updates were accepted", Blame::Config);
    // No counters mean no subscriptions only where the bootstrap asks for none.
    let is_static = (evidence.snapshot.bootstrap.as_ref())
        .is_some_and(|b| b.ads.is_none() && b.cds.is_none() && b.lds.is_none());
    let (mut accepted, mut hidden) = (Vec::new(), Vec::new());
    for config_type in CONFIG_TYPES {
        let stats = evidence.snapshot.stats.as_ref();
        let subscriptions = stats.map(|stats| stats.subscriptions(config_type)).unwrap_or_default();
        if let Some((verdict, message)) = rejection(config_type, &subscriptions, evidence) {
            check.add(verdict, config_type, format!("{config_type}: {message}"));
        } else if subscriptions.is_empty() {
            hidden.push(config_type);
        } else {
            accepted.push(match subscriptions.values().map(|one| one.accepted_at).max() {
                Some(at @ 1..) => format!("{config_type} at {}", time(at)),
                _ => format!("{config_type} not yet"),
            });
        }
    }
    if !accepted.is_empty() {
        check.add(Verdict::Pass, "", format!("accepted: {}", accepted.join(", ")));
        if !hidden.is_empty() {
            let types = hidden.join(", ");
            check.add(Verdict::Pass, "", format!("no counters, so not judged: {types}"));
        }
    } else if check.findings.is_empty() && !(is_static && evidence.stat("server.uptime").is_some())
    {
        return check.unknown("/stats, with its update counters", hints::admin(evidence, "stats"));
    }
    check.conclude("it has no subscriptions", || hints::log(evidence, "rejected"))
}

/// The log's latest rejection of a type since Envoy started.
pub fn logged_rejection<'a>(
    config_type: &'static str,
    evidence: &'a Evidence,
) -> Option<&'a Entry> {
    let logged = evidence.log.as_ref()?.latest(Event::Rejected(config_type));
    logged.filter(|entry| entry.at >= evidence.started)
}

fn rejection(
    config_type: &'static str,
    subscriptions: &BTreeMap<&str, Subscription>,
    evidence: &Evidence,
) -> Option<(Verdict, String)> {
    let refused = listeners::rejected(&evidence.snapshot).filter(|_| config_type == "lds");
    if let Some(listener) = refused.iter().flatten().next() {
        return Some((
            Verdict::Fail,
            format!("the latest update was rejected: {}", listener.details),
        ));
    }
    let logged = logged_rejection(config_type, evidence);
    let reason = logged.map(|entry| format!(": {}", entry.text)).unwrap_or_default();
    let troubled = || subscriptions.iter().filter(|(_, subscription)| subscription.rejected > 0);
    let count = troubled().fold(0, |sum, (_, one)| one.rejected.saturating_add(sum));
    if count == 0 {
        // Istio's stats matcher hides the counters of most types; the log still has their NACKs.
        let at = logged.filter(|_| subscriptions.is_empty() && refused.is_none())?.at;
        let at = at.map(|at| format!(" at {}", time(at))).unwrap_or_default();
        return Some((Verdict::Warn, format!("the log shows an update rejected{at}{reason}")));
    }
    let orders: Vec<Option<bool>> = troubled()
        .map(|(scope, now)| {
            let from_log = || Some(logged?.at? > now.accepted_at).filter(|_| now.accepted_at > 0);
            (is_latest(scope, *now, evidence).or_else(from_log))
                .or_else(|| extension::sees_rejection(config_type, evidence))
        })
        .collect();
    // Envoy forgets a listener's error at the next LDS update, so no error means a later one.
    let is_repaired = refused.is_some() || orders.iter().all(|order| *order == Some(false));
    Some(if orders.contains(&Some(true)) {
        (Verdict::Fail, format!("the latest update was rejected{reason}"))
    } else if is_repaired && config_type == "lds" {
        (Verdict::Pass, format!("earlier updates rejected: {count}; no listener is refused now"))
    } else if is_repaired {
        let caveat = "a later one was accepted, which over delta xDS proves no repair";
        (Verdict::Warn, format!("updates rejected: {count}; {caveat}{reason}"))
    } else {
        let caveat = "the counters do not tell whether the latest is among them";
        (Verdict::Warn, format!("updates rejected: {count}; {caveat}{reason}"))
    })
}

fn is_latest(scope: &str, now: Subscription, evidence: &Evidence) -> Option<bool> {
    // Envoy had no `update_time` before 1.14.
    if now.accepted > 0 && now.accepted_at == 0 {
        return None;
    }
    let earlier = evidence.earlier.iter().filter_map(|s| s.stats.as_ref()?.subscription(scope));
    earlier.chain([now]).fold(Rejection::default(), Rejection::then).is_latest
}

pub fn listeners_rejected(evidence: &Evidence) -> Check {
    let mut check = Check::new("listener_rejected", "no listener is refused", Blame::Config);
    let Some(refused) = listeners::rejected(&evidence.snapshot) else {
        return check.unknown("the listeners' states", hints::admin(evidence, "config_dump"));
    };
    let active: HashSet<&str> =
        evidence.snapshot.listeners.iter().flatten().map(|listener| &*listener.name).collect();
    for listener in refused {
        let name = Some(&*listener.name).filter(|name| !name.is_empty()).unwrap_or("a listener");
        let serving = if active.contains(name) { " (its older version still serves)" } else { "" };
        check.add(Verdict::Fail, &listener.name, format!("{name}{serving}: {}", listener.details));
    }
    check.conclude("the dump shows no error", || match hints::is_istio(evidence) {
        true => "istioctl analyze --all-namespaces; kubectl get envoyfilters -A".to_owned(),
        false => hints::admin(evidence, "config_dump?resource=dynamic_listeners&mask=error_state"),
    })
}

fn age_seconds(resource: &Warming, evidence: &Evidence) -> Option<u64> {
    Some(evidence.as_of()?.saturating_sub(resource.since?) / 1_000)
}

pub fn warming_verdict(resource: &Warming, evidence: &Evidence) -> Verdict {
    match age_seconds(resource, evidence) {
        Some(STUCK_SECONDS..) => Verdict::Fail,
        _ => Verdict::Warn,
    }
}

pub fn warming(evidence: &Evidence) -> Check {
    let mut check = Check::new("warming_seconds", "nothing is stuck warming", Blame::Config);
    let snapshot = &evidence.snapshot;
    let listeners = snapshot.listener_states.as_ref().map(|states| &states.warming);
    let kinds = [
        ("listener", listeners, "listener_manager.total_listeners_warming"),
        ("cluster", snapshot.warming_clusters.as_ref(), "cluster_manager.warming_clusters"),
        ("secret", snapshot.warming_secrets.as_ref(), ""),
    ];
    let secrets = snapshot.secrets.iter().flatten().map(|secret| secret.name.as_str());
    let tables = snapshot.route_configs.iter().flatten().map(|table| table.name.as_str());
    let arrived: HashSet<&str> = secrets.chain(tables).collect();
    let mut unseen = Vec::new();
    for (kind, resources, gauge) in kinds {
        match (resources, evidence.stat(gauge)) {
            (None, Some(count @ 1..)) => {
                check.add(
                    Verdict::Warn,
                    "",
                    format!("{kind}s warming: {count}; a dump names them"),
                );
            }
            // Envoy leaves the section out where no secret was ever asked for.
            (None, None) if kind != "secret" || listeners.is_none() => unseen.push(kind),
            _ => {}
        }
        for resource in resources.into_iter().flatten() {
            let awaited: Vec<&str> = resource
                .needs
                .iter()
                .map(String::as_str)
                .filter(|n| !arrived.contains(n))
                .collect();
            let cause = match kind {
                "secret" => "its SDS server has not sent it".to_owned(),
                _ if !awaited.is_empty() => format!("it waits for {}", awaited.join(", ")),
                "cluster" => "it waits for its endpoints (EDS, DNS or a health check)".to_owned(),
                _ => "it waits for an extension (ECDS), or for Envoy to start".to_owned(),
            };
            let verdict = warming_verdict(resource, evidence);
            // What the control plane itself owes, as opposed to what the user's config names.
            let is_owed = match kind {
                "secret" => is_workload_secret(&resource.name) || resource.name == "ROOTCA",
                _ => kind == "cluster" && awaited.is_empty(),
            };
            if is_owed && verdict == Verdict::Fail {
                check.blame = Blame::ControlPlane;
            }
            let age = age_seconds(resource, evidence).filter(|age| *age > 0);
            let age = age.map(|age| format!(" for {}", span(age))).unwrap_or_default();
            let name = &resource.name;
            check.add(verdict, name, format!("{kind} {name} is warming{age}: {cause}"));
        }
    }
    if !unseen.is_empty() && check.findings.is_empty() {
        let missing = format!("warming {}s", unseen.join("s, "));
        return check.unknown(&missing, hints::admin(evidence, "config_dump"));
    }
    check.conclude("no listener, cluster or secret is warming", || {
        format!("{}; {}", hints::admin(evidence, "init_dump"), hints::log(evidence, "warn|error"))
    })
}
