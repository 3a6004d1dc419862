//! Whether a restart would bring back the config that runs. It takes istiod's answers, so the
//! report leaves it out where istiod was neither asked nor quoted.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::fetch::istiod::Answers;
use crate::judge::Facts;
use crate::judge::restart::{self, Unapplied, UnappliedState};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: diagnose_only!("restart_safe", needs: [Listeners, Routes, Clusters], searches: [Secrets]),
    heading: Heading::Config,
    title: "a restart would bring back the config that runs",
    fault: "a restart would not bring back the config that runs",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "the proxy has not taken what istiod would send now, or istiod has lost a \
                     secret that it needs",
        warns_when: "they differ, though nothing was rejected",
        subjects: "resources",
    },
    judge,
    healthy: "the proxy runs what istiod would send it now",
    next: |_| "mend or revert the object before this pod restarts; hold rollouts until then".into(),
};

const NAMES_SHOWN: usize = 3;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let evidence = facts.proxy;
    let Some(answers) = &evidence.istiod else { return answer.withdraw() };
    let (in_flight, amiss): (Vec<_>, Vec<_>) = restart::unapplied(evidence, answers)
        .into_iter()
        .partition(|one| one.standing == UnappliedState::InFlight);
    for one in &amiss {
        let is_harmful = one.standing != UnappliedState::Undelivered;
        answer.add(if is_harmful { Verdict::Fail } else { Verdict::Warn }, &one.name, say(one));
    }
    if answer.verdict == Verdict::Warn {
        answer.advise(hints::istioctl(evidence, "proxy-status", "config_dump"));
    } else if amiss.is_empty() {
        judge_quiet(facts, answers, &in_flight, answer);
    }
}

/// An error that istiod no longer lists proves nothing, so a pass takes the comparison.
fn judge_quiet(facts: &Facts<'_>, answers: &Answers, in_flight: &[Unapplied], answer: &mut Answer) {
    let evidence = facts.proxy;
    if let Some(obstacle) = &answers.obstacle {
        answer.add(
            Verdict::Unknown,
            "",
            format!("what a new pod would get is not known: {obstacle}"),
        );
    } else if answers.config.is_none() {
        let live = "give the live pod as the source, so that istiod is asked".to_owned();
        answer.unseen("the config that istiod would send", live);
    } else if answers.status.is_none() && !restart::unvouched(evidence).is_empty() {
        answer.unseen("whether Envoy took istiod's secrets", hints::SAVE_SYNCZ.to_owned());
    } else if !in_flight.is_empty() && restart::is_comparable(evidence) {
        let names = listing::first(&in_flight.iter().map(subject).collect::<Vec<_>>(), NAMES_SHOWN);
        answer.pass(format!("a push was in flight for {names}; all else is as istiod has it"));
    }
}

fn subject(one: &Unapplied) -> String {
    match one.name.as_str() {
        "" => format!("an update of {}", one.kind.plural()),
        name => format!("{} {name}", one.kind.noun()),
    }
}

fn say(one: &Unapplied) -> String {
    let mut subject = subject(one);
    if !one.objects.is_empty() {
        let objects: Vec<String> = one.objects.iter().map(ToString::to_string).collect();
        subject += &format!(", from {},", listing::first(&objects, NAMES_SHOWN));
    }
    let place = one.field.as_ref().map(|field| format!(" at {field}")).unwrap_or_default();
    match (one.standing, &one.reason) {
        (UnappliedState::Gone, _) => format!(
            "{subject} is gone from istiod, as its object does not exist; after a restart \
             every TLS handshake that needs it would fail"
        ),
        (UnappliedState::Refused, Some(reason)) => {
            format!("{subject} was rejected, and a restarted proxy would be without it: {reason}")
        }
        (UnappliedState::Refused, None) => format!(
            "{subject} is not as istiod would send it{place}; it was most likely rejected, and \
             a restarted proxy would then be without it"
        ),
        _ => {
            format!("{subject} differs from istiod's config{place}, so a restart would change it")
        }
    }
}
