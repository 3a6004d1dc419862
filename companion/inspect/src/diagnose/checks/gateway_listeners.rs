//! A gateway that no Gateway selects. It stays ready, and refuses every connection.

use xdscope_core::coverage::Document;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::proxy::index::{ResourceKind, ResourceState};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("gateway_listeners", needs: [Listeners], searches: []),
    heading: Heading::Routing,
    title: "the gateway listens on some port",
    fault: "the gateway listens on no port",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "an Istio gateway has lost its last listener",
        warns_when: "it has never had one",
        subjects: "",
    },
    judge,
    healthy: "it does",
    next: |proxy| hints::analyze(proxy, "listeners"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    if !proxy.istio_node().is_some_and(|node| node.is_gateway()) {
        return answer.withdraw();
    }
    // Other checks speak of a listener that is held back, and of a control plane that sends nothing.
    let mut listeners = proxy.index().all(ResourceKind::Listener);
    let has_one = listeners.any(|listener| {
        !matches!(listener.state, ResourceState::Static | ResourceState::Draining)
            && !listener.body.get("internal_listener").exists()
    });
    let count = |name| proxy.stat(&format!("listener_manager.{name}"));
    let has_heard =
        count("lds.update_success") != Some(0) && count("lds.update_rejected") <= Some(0);
    if has_one || !has_heard || !proxy.has_whole(Document::Listeners) {
        return;
    }
    let (verdict, state) = match count("listener_removed") > Some(0) {
        true => (Verdict::Fail, "has lost its last listener"),
        false => (Verdict::Warn, "has no listener"),
    };
    let message = format!(
        "the gateway {state}, so it refuses every connection: no Gateway's selector fits this pod, \
         or none of its servers can be used"
    );
    answer.add(verdict, "", message);
}
