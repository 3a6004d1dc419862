//! Certificates that Envoy was sent and refused, as when the key does not match. The dump lists
//! such a secret as active.

use std::collections::BTreeMap;

use xdscope_core::checks::secret_rejected::{self, Refused};
use xdscope_core::istio::is_workload_secret;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SECRET_REJECTED;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::rejections::{self, RejectionState};
use crate::judge::secrets::listed;
use crate::proxy::index::{ResourceKind, ResourceState};
use crate::proxy::watcher::Gauges;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: &secret_rejected::CHECK,
    heading: Heading::Certificates,
    title: "Envoy uses the certificates that it was sent",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "`/certs` lacks a secret's certificate, or the dump, the log or xdscope's \
                     watcher shows that Envoy refused it",
        warns_when: "",
        subjects: "secrets",
    },
    judge,
    healthy: "none was refused",
    next: |proxy| {
        let log = hints::log(proxy, "Secret rejected");
        format!("check that the key belongs to the certificate; {log}")
    },
};

const NONE_SERVED: &str = "it has no other, so every TLS handshake that needs it fails";
const SUSPECTS_SHOWN: usize = 5;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let logged = rejections::logged("sds", proxy);
    let reason = match logged {
        Some(entry) => format!("the log says: {}", entry.text),
        None => "the usual cause is a key that does not match".to_owned(),
    };
    for (secret, outcome) in refused(facts) {
        answer.add(
            Verdict::Fail,
            secret,
            format!("{secret} was rejected, and {outcome}; {reason}"),
        );
    }
    if !answer.findings.is_empty() || CHECK.core.coverage(&proxy.snapshot).is_whole() {
        return;
    }
    // An agent makes the workload's key and certificate together, so those two always match.
    let mut supplied: Vec<&str> = listed::with_a_chain(&proxy.snapshot).collect();
    supplied.retain(|name| !is_workload_secret(name));
    let standing = rejections::of(proxy, &facts.index, "sds").map(|found| found.standing);
    match (supplied.as_slice(), standing) {
        ([], _) if listed::are_all_seen(&proxy.snapshot) => {
            answer.pass("nothing shows one refused")
        }
        ([], _) => answer.unseen("the dump's secrets", hints::admin(proxy, "config_dump")),
        ([only], Some(RejectionState::Stands)) => {
            answer.add(Verdict::Fail, only, format!("{only} was rejected; {reason}"))
        }
        _ if Gauges::of(CHECK.core.id.known_as, proxy).is_some() => answer.pass(CHECK.healthy),
        _ => {
            let which = listing::first(&supplied, SUSPECTS_SHOWN);
            let missing = format!("/certs, which alone tells whether Envoy uses {which}");
            answer.unseen(&missing, hints::admin(proxy, "certs"));
        }
    }
}

/// Each secret that something shows refused, with what comes of that.
fn refused<'a>(facts: &'a Facts<'_>) -> BTreeMap<&'a str, String> {
    let proxy = facts.proxy;
    let mut refused = BTreeMap::new();
    let gauges = Gauges::of(CHECK.core.id.known_as, proxy).into_iter();
    for secret in gauges.flat_map(|gauges| gauges.raised(&SECRET_REJECTED, Label::Secret)) {
        refused.insert(secret, "xdscope's watcher finds it unused".to_owned());
    }
    for secret in facts
        .index
        .active(ResourceKind::Secret)
        .filter(|secret| secret.state == ResourceState::Active)
    {
        let stat = |name| proxy.stat(&format!("sds.{}.{name}", secret.name));
        let was_never_accepted =
            stat("update_rejected") > Some(0) && stat("update_time") == Some(0);
        // Envoy lists a secret with this version as warming, unless one came and was refused.
        if was_never_accepted || secret.entry.get("version_info").text() == "uninitialized" {
            refused.insert(secret.name, NONE_SERVED.to_owned());
        }
    }
    for Refused { secret, sent, served } in secret_rejected::find(&proxy.snapshot) {
        let outcome = match served {
            // It was renewed between the dump and /certs.
            Some(served) if is_workload_secret(secret) && served.not_before > sent.not_before => {
                continue;
            }
            Some(served) => format!(
                "Envoy serves the earlier certificate, which expires {}, until it restarts",
                time(served.not_after.saturating_mul(1_000))
            ),
            None => NONE_SERVED.to_owned(),
        };
        refused.insert(secret, outcome);
    }
    refused
}
