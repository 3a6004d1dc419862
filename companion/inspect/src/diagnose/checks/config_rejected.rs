//! Whether the latest update of each type was accepted.

use xdscope_core::checks::config_rejected;
use xdscope_core::coverage::Document;
use xdscope_core::label_values::ConfigType;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::Facts;
use crate::judge::rejections::{self, RejectionState};
use crate::wording::hints;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &config_rejected::CHECK,
    heading: Heading::Config,
    title: "the latest updates were accepted",
    fault: "Envoy rejected an update",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the latest update of a type was rejected, by the counters, the log, the dump or xdscope's watcher",
        warns_when: "one was, and the order is not known or proves no repair",
        subjects: "`lds`, `cds`, ...",
    },
    judge,
    healthy: "it has no subscriptions",
    next: |proxy| hints::log(proxy, "rejected"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let (mut accepted, mut hidden) = (Vec::new(), Vec::new());
    for config_type in ConfigType::ALL {
        let name = config_type.name();
        let stats = proxy.stats();
        let subscriptions = stats.map(|stats| stats.subscriptions(config_type)).unwrap_or_default();
        if let Some(rejection) = rejections::of(proxy, config_type) {
            let verdict = match rejection.state {
                RejectionState::Stands => Verdict::Fail,
                RejectionState::Unclear => Verdict::Warn,
                RejectionState::Repaired => Verdict::Pass,
            };
            answer.add(verdict, name, format!("{config_type}: {}", rejection.explanation));
        } else if subscriptions.is_empty() {
            hidden.push(name);
        } else if rejections::were_reset(&subscriptions, proxy) && !is_known(config_type, facts) {
            let message = "its counters were reset, so an earlier rejection may still stand";
            answer.add(Verdict::Unknown, name, format!("{config_type}: {message}"));
        } else {
            accepted.push(match subscriptions.values().map(|one| one.accepted_at).max() {
                Some(at @ 1..) => format!("{config_type} at {}", time(at)),
                _ => format!("{config_type} not yet"),
            });
        }
    }
    if !accepted.is_empty() {
        answer.pass(format!("accepted: {}", accepted.join(", ")));
        if !hidden.is_empty() {
            answer.pass(format!("no counters, so not judged: {}", hidden.join(", ")));
        }
    } else if answer.verdict == Verdict::Pass && !has_no_subscriptions(facts) {
        answer.unseen("/stats, with its update counters", hints::admin(proxy, "stats"));
    }
}

/// Whether something other than the counters would show a rejection.
fn is_known(config_type: ConfigType, facts: &Facts<'_>) -> bool {
    (config_type == ConfigType::Lds && facts.proxy.has_whole(Document::ListenerStates))
        || rejections::watcher_finds(config_type, facts.proxy).is_some()
}

/// A lack of counters shows that only where the bootstrap asks for no config.
fn has_no_subscriptions(facts: &Facts<'_>) -> bool {
    let bootstrap = facts.proxy.bootstrap();
    bootstrap.is_some_and(|b| b.ads.is_none() && b.cds.is_none() && b.lds.is_none())
        && facts.proxy.stat("server.uptime").is_some()
}
