//! TCP services that share a port and have no address to be told apart by, so that one of them
//! gets the connections of all.

use std::collections::HashMap;

use xdscope_core::coverage::Document;
use xdscope_core::istio::{self, ClusterName};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::routes::wildcard_tcp::{self, SoleDestination};
use crate::proxy::index::ResourceKind;
use crate::wording::listing;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("tcp_port_conflict", needs: [Listeners, Routes], searches: [Clusters]),
    heading: Heading::Routing,
    title: "no TCP listener takes another host's connections",
    fault: "a TCP listener takes another host's connections",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "a wildcard TCP listener leads to one outside host, and another on its port has no listener",
        subjects: "listeners",
    },
    judge,
    healthy: "none does",
    next: |_| "give each ServiceEntry on that port its own addresses, or another port".to_owned(),
};

const HOSTS_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    if !facts.proxy.has_whole(Document::Routes) {
        return;
    }
    let services =
        facts.clusters.iter().filter_map(|c| Some((c.name, ClusterName::parse(c.name)?)));
    let mut unreachable = HashMap::<&str, Vec<&str>>::new();
    let mut outside = HashMap::<_, bool>::new();
    // A Kubernetes service has its own address or, if it is headless, a listener for each pod.
    for (cluster, name) in
        services.filter(|(_, name)| istio::namespace_of_host(name.host).is_none())
    {
        let is_reached = name.inbound || facts.route_to(cluster).is_some();
        *outside.entry((name.port, name.host)).or_default() |= is_reached;
    }
    for ((port, host), _) in outside.into_iter().filter(|(_, is_reached)| !is_reached) {
        unreachable.entry(port).or_default().push(host);
    }
    let is_on_such_a_port =
        |name: &str| name.rsplit('_').next().is_some_and(|port| unreachable.contains_key(port));
    for listener in
        facts.proxy.index().active(ResourceKind::Listener).filter(|l| is_on_such_a_port(l.name))
    {
        let Some(SoleDestination { port, host, .. }) =
            wildcard_tcp::sole_destination(listener.body)
        else {
            continue;
        };
        // A VirtualService may send a host through an egress gateway, which is a cluster's service.
        if istio::namespace_of_host(&host).is_some() {
            continue;
        }
        let mut others = unreachable.get(port.to_string().as_str()).cloned().unwrap_or_default();
        others.sort_unstable();
        let message = format!(
            "{} sends every connection on port {port} to {host}, also those meant for {}",
            listener.name,
            listing::first(&others, HOSTS_SHOWN)
        );
        answer.add(Verdict::Warn, listener.name, message);
    }
}
