//! Routes to a subset that selects none of its service's pods. Unlike a service that is scaled to
//! zero, this is a mistake in the labels, and every request on the route fails.

use std::collections::HashMap;

use xdscope_core::checks::cluster_lost_endpoints::with_endpoints;
use xdscope_core::istio::ClusterName;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::routes::owner;
use crate::judge::routes::tables;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("route_empty_subset", needs: [Clusters], searches: [Endpoints, Listeners, Routes]),
    heading: Heading::Endpoints,
    title: "every subset that a route leads to selects a pod",
    fault: "a route leads to a subset that selects no pod",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a route sends traffic to a subset with no endpoints, and its service has some",
        warns_when: "",
        subjects: "clusters",
    },
    judge,
    healthy: "none is empty",
    next: |proxy| hints::analyze(proxy, "clusters"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let paired = with_endpoints(&facts.proxy.snapshot).unwrap_or_default();
    let services = || {
        paired.iter().filter_map(|(c, hosts)| Some((*c, ClusterName::parse(&c.name)?, hosts.total)))
    };
    let mut pods = HashMap::<_, u32>::new();
    for (_, name, total) in services() {
        let most = pods.entry((name.host, name.port)).or_default();
        *most = total.max(*most);
    }
    let mut empty = services()
        .filter(|(cluster, name, total)| {
            *total == 0
                && !name.subset.is_empty()
                && pods[&(name.host, name.port)] > 0
                && !facts.proxy.may_be_cut_at(&cluster.name)
                && facts.route_to(&cluster.name).is_some()
        })
        .peekable();
    if empty.peek().is_none() {
        return;
    }
    let loaded = tables::loaded_clusters(facts.proxy);
    for (cluster, name, _) in empty.filter(|(cluster, ..)| loaded.contains(&cluster.name)) {
        let rule = match cluster.destination_rule.as_str() {
            "" => "a DestinationRule".to_owned(),
            name => format!("DestinationRule {name}"),
        };
        let message = format!(
            "{} sends to {}, but subset {} of {} selects none of the service's {} endpoints; \
             compare its labels with the pods'",
            owner::describe(facts.route_to(&cluster.name).unwrap_or_default(), ""),
            cluster.name,
            name.subset,
            rule,
            pods[&(name.host, name.port)],
        );
        answer.add(Verdict::Fail, &cluster.name, message);
    }
}
