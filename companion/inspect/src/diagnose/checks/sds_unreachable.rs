//! An SDS server that Envoy cannot reach, where only the log can tell. With `/clusters`, the checks
//! of the control channels judge it.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::agent_log::Event;
use crate::judge::Facts;
use crate::proxy::index::ResourceKind;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("sds_unreachable", needs: [], searches: []),
    heading: Heading::ControlChannels,
    title: "the log shows no lost SDS server",
    fault: "Envoy cannot reach its SDS server",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "there is no `/clusters`, and the log ends with Envoy unable to connect for secrets",
        warns_when: "",
        subjects: "",
    },
    judge,
    healthy: "it shows none",
    next: |proxy| hints::admin(proxy, "clusters"),
};

/// Envoy logs no recovery, but it logs each retry, and waits at most 30 s for the next.
const STILL_FAILING_MILLIS: u64 = 60_000;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(log) = proxy.log.as_ref().filter(|_| !proxy.lists(ResourceKind::Endpoints)) else {
        return answer.withdraw();
    };
    // Envoy says "closed since" only once a stream has been failing for half a minute.
    let lasting = log.all(Event::SecretFailed).iter().find(|entry| {
        entry.text.contains("closed since")
            && entry.text.contains("connection failure")
            && entry.at.map(|at| at.saturating_add(STILL_FAILING_MILLIS)) >= proxy.as_of()
    });
    if let Some(entry) = lasting {
        let message = format!(
            "nothing answers at the SDS server's address, so no certificate can come or be renewed; \
             the log says: {}",
            entry.text
        );
        answer.add(Verdict::Fail, "", message);
    }
}
