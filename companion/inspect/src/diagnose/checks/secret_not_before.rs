//! Certificates that are not valid yet.

use std::collections::HashSet;

use xdscope_core::checks::secret_not_before;
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::secrets::listed;
use crate::wording::time::{span, time};
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &secret_not_before::CHECK,
    heading: Heading::Certificates,
    title: "certificates have become valid",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a certificate, or the root in use, starts in the future",
        warns_when: "it starts under 5 minutes after the latest time in files of unknown age",
        subjects: "secrets",
    },
    judge,
    healthy: "all have",
    next: |_| "compare the clock of the CA with that of the proxy's node".to_owned(),
};

/// Files whose time is only a lower bound were very likely saved at least this much later.
const LIKELY_AGE_SECONDS: u64 = 300;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    // The clock of whoever runs this may be behind the proxy's, which the documents go by.
    let Some(now) = proxy.as_of().max(proxy.latest_mention).map(|now| now / 1_000) else {
        if facts.expiries.as_ref().is_some_and(|all| !all.is_empty()) {
            answer.unseen("when this was saved", "give --at".to_owned());
        }
        return;
    };
    let mut early = secret_not_before::find(&proxy.snapshot, now);
    // /certs has the dates of what the dump does not show, but lists only one root of a bundle.
    let known: HashSet<u64> = early.iter().map(|(_, start)| *start).collect();
    let listed = proxy.certs.iter().flat_map(|certs| {
        let leaves: HashSet<&str> = listed::with_a_chain(certs).collect();
        secret_not_before::find(certs, now)
            .into_iter()
            .filter(move |(name, _)| leaves.contains(name))
    });
    early.extend(listed.filter(|(_, start)| !known.contains(start)));
    for (secret, start) in early {
        let is_sure = proxy.taken.is_some() || start - now >= LIKELY_AGE_SECONDS;
        if is_workload_secret(secret) || is_mesh_trust_bundle(secret) {
            answer.blame = Blame::ControlPlane;
        }
        let message = format!(
            "{secret} is not yet valid: it starts {}, in {}, and handshakes fail until then",
            time(start.saturating_mul(1_000)),
            span(start - now)
        );
        answer.add(if is_sure { Verdict::Fail } else { Verdict::Warn }, secret, message);
    }
    if answer.findings.is_empty() && facts.expiries.is_some() {
        answer.pass(CHECK.healthy);
    }
}
