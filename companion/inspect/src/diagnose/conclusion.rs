//! The report's first line, which says whose problem it is and reassures only of what was seen.

use super::checks::{Blame, channel_up};
use super::report::Report;
use crate::wording::verdict::Verdict;

/// Whose problem it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    ControlPlane,
    ApplicationConfig,
    /// The proxy or xdscope itself did not start.
    Proxy,
    /// The channels were not seen, or traffic fails and no check shows why.
    Unknown,
    None,
}

pub fn conclusion(report: &Report<'_>) -> (Problem, String) {
    let failed = |blame| {
        let failed = report.with_verdict(Verdict::Fail).filter(|one| one.answer.blame == blame);
        let ids: Vec<_> = failed.map(|judged| judged.check.id()).collect();
        (!ids.is_empty()).then(|| ids.join(", "))
    };
    let channels = match report.answer(&channel_up::CHECK).verdict {
        Verdict::Pass
            if report
                .answer(&channel_up::CHECK)
                .findings
                .iter()
                .all(|one| one.message == channel_up::CHECK.healthy) =>
        {
            "It has no control channel"
        }
        Verdict::Pass => "The control channels work",
        Verdict::Unknown => "The control channels could not be seen",
        _ => "The control channels may be failing too",
    };
    let (problem, text) = if let Some(control) = failed(Blame::ControlPlane) {
        let also = failed(Blame::Config)
            .map(|ids| format!(" Fix it first: the other failures ({ids}) may be stale config."));
        let also = also.unwrap_or_default();
        (Problem::ControlPlane, format!("This is a control-plane problem ({control}).{also}"))
    } else if let Some(config) = failed(Blame::Config) {
        let works = report.answer(&channel_up::CHECK).verdict == Verdict::Pass;
        let delivery = if works { "; what they deliver is wrong" } else { "" };
        let text =
            format!("This is an application-config problem ({config}). {channels}{delivery}.");
        (Problem::ApplicationConfig, text)
    } else if let Some(proxy) = failed(Blame::Proxy) {
        (Problem::Proxy, format!("The problem is in the proxy itself ({proxy})."))
    } else if let Some(traffic) = failed(Blame::Traffic) {
        let text = format!("Traffic is failing ({traffic}). {channels}.");
        (Problem::Unknown, text)
    } else {
        return without_failure(report);
    };
    (problem, text)
}

fn without_failure(report: &Report<'_>) -> (Problem, String) {
    let ids = |verdict| report.with_verdict(verdict).map(|one| one.check.id()).collect::<Vec<_>>();
    let (warnings, unseen) = (ids(Verdict::Warn), ids(Verdict::Unknown));
    let channels_unseen = report.answer(&channel_up::CHECK).verdict == Verdict::Unknown;
    let text = match (warnings.join(", ").as_str(), channels_unseen) {
        ("", true) => {
            "Nothing that was seen failed, but a control-plane problem is not ruled out.".into()
        }
        ("", _) if unseen.is_empty() => {
            "No control-plane or application-config problem found.".into()
        }
        ("", _) => "Nothing that was seen failed; some checks could not see.".into(),
        (ids, true) => {
            format!("Warnings stand ({ids}), and a control-plane problem is not ruled out.")
        }
        (ids, false) => format!("No check failed, but warnings stand ({ids})."),
    };
    (if channels_unseen { Problem::Unknown } else { Problem::None }, text)
}
