//! Who the proxy is.

use xdscope_core::coverage::Document;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("proxy_info", needs: [Bootstrap], searches: []),
    heading: Heading::Proxy,
    title: "the proxy says who it is",
    fault: "the proxy does not say who it is",
    blame: Blame::Proxy,
    manual: Manual { fails_when: "", warns_when: "", subjects: "node id" },
    judge,
    healthy: "its bootstrap names no node",
    next: |proxy| hints::admin(proxy, "server_info"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(node) = proxy.node() else {
        if !facts.proxy.has_whole(Document::Bootstrap) {
            answer.unseen("the bootstrap or /server_info", hints::admin(proxy, "server_info"));
        }
        return;
    };
    let mut parts = vec![match proxy.istio_node() {
        Some(id) => {
            format!("{} {} in namespace {} at {}", id.node_type, id.name, id.namespace, id.ip)
        }
        None if node.id.is_empty() => "a node with no id".to_owned(),
        None => format!("node {}", node.id),
    }];
    for (product, version) in [("Istio", &node.istio_version), ("Envoy", &node.envoy_version)] {
        parts.extend((!version.is_empty()).then(|| format!("{product} {version}")));
    }
    answer.add(Verdict::Pass, &node.id, parts.join(", "));
}
