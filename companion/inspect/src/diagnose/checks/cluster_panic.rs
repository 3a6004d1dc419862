//! Clusters in panic mode, whose unhealthy hosts get traffic.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use super::unhealthy;
use crate::judge::Facts;
use crate::judge::endpoints::EndpointState;
use crate::judge::endpoints::clusters::ClusterFacts;
use crate::judge::endpoints::panic_mode::Panic;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("cluster_panic", needs: [], searches: [Endpoints]),
    heading: Heading::Endpoints,
    title: "unhealthy hosts get no traffic",
    fault: "a cluster is in panic mode",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a cluster is in panic mode, and is set to fail all traffic then",
        warns_when: "a cluster has fewer healthy hosts than its panic threshold",
        subjects: "clusters",
    },
    judge,
    healthy: "no cluster is below its threshold of healthy hosts",
    next: |proxy| hints::hosts(proxy, "health_flags"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    for cluster in &facts.clusters {
        let name = cluster.name;
        let endpoints = facts.proxy.endpoints(name).unwrap_or_default();
        let Panic { healthy, total, threshold_percent, fails_traffic } =
            match EndpointState::of(facts.proxy, name, &endpoints) {
                EndpointState::Panicking(panic) | EndpointState::NoneHealthy(Some(panic)) => panic,
                EndpointState::Serving | EndpointState::NoneHealthy(None) => continue,
                EndpointState::Empty => {
                    by_stats(cluster, answer);
                    continue;
                }
            };
        let hosts = format!("{healthy} of its {total} hosts are healthy");
        if cluster.config.is_none() && cluster.count("lb_healthy_panic") == 0 {
            let message = format!("{name}: {hosts}, and its threshold was not seen");
            answer.add(Verdict::Unknown, name, message);
            continue;
        }
        let (verdict, outcome) = match fails_traffic {
            true => (Verdict::Fail, "every request fails"),
            false => (Verdict::Warn, "the unhealthy ones get traffic too"),
        };
        let message = format!(
            "{name} is in panic mode: {hosts}, under its threshold of {threshold_percent}%, so \
             {outcome} ({})",
            unhealthy::reasons(&endpoints)
        );
        answer.add(verdict, name, message);
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(facts.proxy, "config_dump"));
    }
}

/// Envoy counts each request that it balanced in panic, but the count may be an old one.
fn by_stats(cluster: &ClusterFacts<'_>, answer: &mut Answer) {
    let Some(requests @ 1..) = cluster.stat("lb_healthy_panic") else { return };
    let healthy =
        cluster.count("membership_healthy").saturating_add(cluster.count("membership_degraded"));
    let total = cluster.count("membership_total");
    if healthy.saturating_mul(2) < total {
        let name = cluster.name;
        let message = format!(
            "{name} is in panic mode: {healthy} of its {total} hosts are healthy, and {requests} \
             requests were balanced over all of them"
        );
        answer.add(Verdict::Warn, name, message);
    }
}
