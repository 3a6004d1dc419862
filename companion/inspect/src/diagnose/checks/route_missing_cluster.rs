//! Routes that name a cluster which the proxy does not have.

use xdscope_core::checks::route_missing_cluster::{self, MissingCluster};
use xdscope_core::istio::ClusterName;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::routes::existence::{self, Existence};
use crate::judge::routes::{owner, stand_in};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &route_missing_cluster::CHECK,
    heading: Heading::Routing,
    title: "every route leads to a cluster that exists",
    fault: "a route leads to a cluster that does not exist",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a route, weight, mirror or TCP proxy names an absent cluster",
        warns_when: "",
        subjects: "clusters",
    },
    judge,
    healthy: "none is missing",
    next: |proxy| hints::analyze(proxy, "clusters"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(unlisted) = route_missing_cluster::find(&proxy.snapshot) else { return };
    for missing in unlisted.iter() {
        let cluster = missing.cluster;
        match existence::of_cluster(proxy, cluster) {
            Existence::Absent => answer.add(Verdict::Fail, cluster, describe(missing)),
            Existence::Unseen => {
                let message = format!("{cluster} is not among the files, which may lack some");
                answer.add(Verdict::Unknown, cluster, message);
            }
            _ => {}
        }
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(proxy, "config_dump"));
    }
    if !answer.findings.is_empty() {
        return;
    }
    // A part of the clusters is enough when it holds every one that a route names.
    if CHECK.core.searches.iter().all(|document| facts.proxy.has_whole(*document)) {
        answer.pass(CHECK.healthy);
    } else {
        answer.unseen("the listeners and routes", hints::admin(proxy, "config_dump"));
    }
}

fn describe(missing: &MissingCluster<'_>) -> String {
    let source = match missing.virtual_service {
        "" => String::new(),
        name => format!(" ({})", owner::describe(name, missing.route)),
    };
    if let Some(cause) = stand_in::absent_cluster(missing.cluster) {
        return format!(
            "{} sends to {}{source}, which is {cause}",
            missing.route_config, missing.cluster
        );
    }
    let subset = match ClusterName::parse(missing.cluster).map_or("", |name| name.subset) {
        "" => String::new(),
        subset => format!("; does a DestinationRule define subset {subset}?"),
    };
    let (cluster, table) = (missing.cluster, missing.route_config);
    let table = if table.is_empty() { "a route" } else { table };
    format!("{cluster} does not exist, and {table}{source} sends to it{subset}")
}
