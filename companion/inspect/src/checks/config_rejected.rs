//! Whether the latest update of each type was accepted.

use xdscope_core::checks::config_rejected::{self, CONFIG_TYPES};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::facts::Facts;
use crate::hints;
use crate::rejections::rejection;
use crate::time::time;
use crate::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &config_rejected::CHECK,
    heading: Heading::Config,
    title: "the latest updates were accepted",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the latest update of a type was rejected",
        warns_when: "one was, and the order is not known or proves no repair",
        subjects: "`lds`, `cds`, ...",
    },
    judge,
    healthy: "it has no subscriptions",
    next: |evidence| hints::log(evidence, "rejected"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let evidence = facts.evidence;
    // No counters mean no subscriptions only where the bootstrap asks for none.
    let is_static = (evidence.snapshot.bootstrap.as_ref())
        .is_some_and(|b| b.ads.is_none() && b.cds.is_none() && b.lds.is_none());
    let (mut accepted, mut hidden) = (Vec::new(), Vec::new());
    for config_type in CONFIG_TYPES {
        let stats = evidence.snapshot.stats.as_ref();
        let subscriptions = stats.map(|stats| stats.subscriptions(config_type)).unwrap_or_default();
        if let Some((verdict, message)) = rejection(config_type, &subscriptions, evidence) {
            answer.add(verdict, config_type, format!("{config_type}: {message}"));
        } else if subscriptions.is_empty() {
            hidden.push(config_type);
        } else {
            accepted.push(match subscriptions.values().map(|one| one.accepted_at).max() {
                Some(at @ 1..) => format!("{config_type} at {}", time(at)),
                _ => format!("{config_type} not yet"),
            });
        }
    }
    if !accepted.is_empty() {
        answer.add(Verdict::Pass, "", format!("accepted: {}", accepted.join(", ")));
        if !hidden.is_empty() {
            let types = hidden.join(", ");
            answer.add(Verdict::Pass, "", format!("no counters, so not judged: {types}"));
        }
    } else if answer.findings.is_empty() && !(is_static && evidence.stat("server.uptime").is_some())
    {
        answer.unseen("/stats, with its update counters", hints::admin(evidence, "stats"));
    }
}
