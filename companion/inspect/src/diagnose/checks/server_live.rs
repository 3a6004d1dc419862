//! Whether Envoy has started.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::agent_log::Event;
use crate::judge::Facts;
use crate::judge::channels::streams::STARTING_SECONDS;
use crate::wording::hints;
use crate::wording::time::span;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("server_live", needs: [], searches: []),
    heading: Heading::Proxy,
    title: "Envoy has started",
    fault: "Envoy is not ready to serve",
    blame: Blame::Proxy,
    manual: Manual {
        fails_when: "Envoy is still initialising after 5 s, or the log shows it exited or not ready",
        warns_when: "draining, or just started",
        subjects: "",
    },
    judge,
    healthy: "LIVE",
    next: |proxy| hints::log(proxy, "warn|error|critical"),
};

/// `server.state` by its number.
const STATES: [&str; 4] = ["LIVE", "DRAINING", "PRE_INITIALIZING", "INITIALIZING"];

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let from_stats = || STATES.get(usize::try_from(proxy.stat("server.state")?).ok()?).copied();
    let up = proxy.uptime_seconds.map(|up| format!(", up {}", span(up))).unwrap_or_default();
    match from_stats().or(proxy.server_state.as_deref()) {
        Some("LIVE") => answer.pass(format!("LIVE{up}")),
        Some("DRAINING") => {
            answer.add(Verdict::Warn, "", format!("DRAINING{up}: it is shutting down"))
        }
        Some(state) => {
            let is_young = proxy.uptime_seconds.is_some_and(|up| up < STARTING_SECONDS);
            let verdict = if is_young { Verdict::Warn } else { Verdict::Fail };
            let cause = first_cause(facts, answer);
            let message = format!("{state}{up}: it serves nothing until its first config is whole");
            answer.add(verdict, "", message + &cause);
        }
        None => by_log(facts, answer),
    }
}

fn by_log(facts: &Facts<'_>, answer: &mut Answer) {
    let standing = |event| facts.proxy.log.as_ref()?.standing(event, &[Event::Ready]);
    if let Some(exit) = standing(Event::Exited) {
        answer.add(Verdict::Fail, "", format!("the log says: {}", exit.text));
    } else if let Some(probe) = standing(Event::NotReady) {
        let cause = first_cause(facts, answer);
        answer.add(Verdict::Fail, "", format!("the log says: {}{cause}", probe.text));
    } else {
        answer.unseen("/server_info", hints::admin(facts.proxy, "server_info"));
    }
}

/// A proxy that is not ready is seldom at fault itself, so the blame goes to what failed first.
fn first_cause(facts: &Facts<'_>, answer: &mut Answer) -> String {
    let cause = facts.proxy.log.as_ref().and_then(|log| log.first_cause());
    let Some((event, entry)) = cause else { return String::new() };
    answer.blame = match event {
        Event::Exited => Blame::Proxy,
        Event::Rejected(_) => Blame::Config,
        Event::SecretFailed if !entry.subject.is_empty() => Blame::Config,
        _ => Blame::ControlPlane,
    };
    format!("; what failed first: {}", entry.text)
}
