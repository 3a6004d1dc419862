//! A sidecar that serves no port. It is only a warning, as a pure client serves none either.

use xdscope_core::coverage::Document;
use xdscope_core::istio::ClusterName;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::proxy::index::{Resource, ResourceKind, ResourceState};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("inbound_service", needs: [], searches: []),
    heading: Heading::Routing,
    title: "a sidecar has an inbound service",
    fault: "the sidecar has no inbound service",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "a sidecar has no inbound cluster, which is normal for a pure client",
        subjects: "its IP",
    },
    judge,
    healthy: "this does not apply to such a proxy",
    next: |_| "kubectl get endpointslices,workloadentries -A -o wide".to_owned(),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let node = proxy.istio_node();
    let has_config = proxy.lists(ResourceKind::Cluster);
    let names: Option<Vec<&str>> = match has_config {
        true => Some(proxy.active_clusters().map(|cluster| &*cluster.name).collect()),
        // `istioctl proxy-config endpoints` may be narrowed; admin's own list has the XDS cluster.
        false => proxy
            .lists_hosts_of("xds-grpc")
            .then(|| proxy.clusters.keys().map(|name| &**name).collect()),
    };
    let is_sidecar = match proxy.node_name() {
        Some(_) => Some(node.is_some_and(|node| node.node_type == "sidecar")),
        None if proxy.bootstrap().is_some() => Some(false),
        None => (names.iter().flatten())
            .any(|name| name.starts_with("out.") || name.starts_with("InboundPassthrough"))
            .then_some(true),
    };
    if is_sidecar == Some(false) {
        return;
    }
    let inbound = names.iter().flatten().filter_map(|name| ClusterName::parse(name));
    let ports: Vec<&str> = inbound.filter(|name| name.inbound).map(|name| name.port).collect();
    if !ports.is_empty() {
        return answer.pass(format!("on port {}", ports[..ports.len().min(20)].join(", ")));
    }
    let is_from_cds = |cluster: Resource<'_>| cluster.state == ResourceState::Active;
    let has_all_of_cds = proxy.has_whole(Document::Clusters)
        && proxy.index().all(ResourceKind::Cluster).any(is_from_cds);
    if names.is_none() || is_sidecar.is_none() || (has_config && !has_all_of_cds) {
        return answer.unseen("a sidecar's clusters", hints::admin(proxy, "config_dump"));
    }
    let ip = node.map_or("", |node| node.ip);
    let message = format!(
        "there is no inbound cluster: {} is in no Service or, on a VM, no WorkloadEntry; \
         fine if it is only a client",
        if ip.is_empty() { "its IP" } else { ip }
    );
    answer.add(Verdict::Warn, ip, message);
}
