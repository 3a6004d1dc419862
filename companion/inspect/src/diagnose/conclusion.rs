//! The report's last line, which says whose problem it is.

use super::report::Report;
use crate::checks::{Blame, channel_up};
use crate::verdict::Verdict;

/// Whose problem it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    ControlPlane,
    ApplicationConfig,
    /// The proxy or xdscope itself did not start.
    Proxy,
    Unknown,
    None,
}

pub fn conclusion(report: &Report<'_>) -> (Problem, String) {
    let ids = |verdict, blame: Option<Blame>| {
        let checks = report.with_verdict(verdict);
        let blamed = checks.filter(|judged| blame.is_none_or(|blame| judged.answer.blame == blame));
        blamed.map(|judged| judged.check.id()).collect::<Vec<_>>().join(", ")
    };
    let [control, config, proxy] = [Blame::ControlPlane, Blame::Config, Blame::Proxy]
        .map(|blame| ids(Verdict::Fail, Some(blame)));
    let channels_unseen = report.answer(&channel_up::CHECK).verdict == Verdict::Unknown;
    if !control.is_empty() {
        let also = match config.as_str() {
            "" => String::new(),
            _ => format!(" Fix it first: the other failures ({config}) may be stale config."),
        };
        (Problem::ControlPlane, format!("This is a control-plane problem ({control}).{also}"))
    } else if !config.is_empty() {
        let channels = match channels_unseen {
            true => "The control channels could not be seen.",
            false => "The control channels work; what they deliver is wrong.",
        };
        let text = format!("This is an application-config problem ({config}). {channels}");
        (Problem::ApplicationConfig, text)
    } else if !proxy.is_empty() {
        (Problem::Proxy, format!("The problem is in the proxy itself ({proxy})."))
    } else {
        let warnings = match ids(Verdict::Warn, None).as_str() {
            "" => String::new(),
            ids => format!(" See the warnings ({ids})."),
        };
        let (problem, text) = match report.with_verdict(Verdict::Unknown).next().is_some() {
            true if channels_unseen => (
                Problem::Unknown,
                "Nothing that was seen failed, but a control-plane problem is not ruled out.",
            ),
            true => (Problem::None, "Nothing that was seen failed; some checks could not see."),
            false => (Problem::None, "No control-plane or application-config problem found."),
        };
        (problem, format!("{text}{warnings}"))
    }
}
