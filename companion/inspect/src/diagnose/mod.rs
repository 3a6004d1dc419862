//! The debugging checklist: evidence in, a report out. One file for each subject.

mod certificates;
mod channels;
mod check;
mod config;
mod extension;
mod hints;
mod hops;
mod identity;
pub mod json;
mod reading;
mod resources;
mod routing;
mod streams;
pub mod text;

pub use check::{Blame, Check};

use crate::source::{self, Evidence, Need};
use crate::style::Style;
use crate::verdict::Verdict;

pub struct Report<'a> {
    pub evidence: &'a Evidence,
    /// Checks under their headings, in the order of the checklist.
    pub groups: Vec<(&'static str, Vec<Check>)>,
}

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

pub fn diagnose(evidence: &Evidence, overdue_ratio: f64) -> Report<'_> {
    let channels = channels::find(evidence);
    let states: Option<Vec<_>> = (channels.as_ref())
        .map(|channels| channels.iter().map(|channel| streams::judge(channel, evidence)).collect());
    let expiries = certificates::expiries(evidence, overdue_ratio);
    let groups = vec![
        ("proxy", vec![identity::node(evidence), identity::started(evidence)]),
        (
            "control channels",
            vec![
                channels::configured(channels.as_deref(), evidence),
                streams::sockets(states.as_deref(), evidence),
                streams::streams(states.as_deref(), evidence),
                channels::keepalive(channels.as_deref(), evidence),
                hops::at_fault(states.as_deref(), expiries.as_deref(), evidence),
            ],
        ),
        (
            "config",
            vec![
                config::rejected(evidence),
                config::listeners_rejected(evidence),
                config::warming(evidence),
            ],
        ),
        (
            "certificates",
            vec![
                certificates::valid(expiries.as_deref(), evidence),
                certificates::renewed(expiries.as_deref(), evidence),
            ],
        ),
        (
            "routing",
            vec![
                routing::missing_clusters(evidence),
                routing::missing_route_configs(evidence),
                routing::empty_clusters(evidence),
                routing::inbound_service(evidence),
            ],
        ),
        ("xdscope", vec![extension::loaded(evidence)]),
    ];
    Report { evidence, groups }
}

impl Report<'_> {
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.groups.iter().flat_map(|(_, checks)| checks)
    }

    pub fn verdict(&self) -> Verdict {
        self.checks().map(|check| check.verdict).max().unwrap_or(Verdict::Unknown)
    }

    pub fn conclusion(&self) -> (Problem, String) {
        let ids = |verdict, blame: Option<Blame>| {
            let checks = self.checks().filter(|check| check.verdict == verdict);
            let blamed = checks.filter(|check| blame.is_none_or(|blame| check.blame == blame));
            blamed.map(|check| check.id).collect::<Vec<_>>().join(", ")
        };
        let [control, config, proxy] = [Blame::ControlPlane, Blame::Config, Blame::Proxy]
            .map(|blame| ids(Verdict::Fail, Some(blame)));
        let channels_unseen = self
            .checks()
            .any(|check| check.id == "channel_up" && check.verdict == Verdict::Unknown);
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
            let (problem, text) = match self.checks().any(|c| c.verdict == Verdict::Unknown) {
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
}

/// Takes any bytes through recognition, every check and both formats: the entry for fuzzing.
pub fn diagnose_bytes(bytes: &[u8]) -> String {
    let gathered = source::from_bytes(bytes, Need::Checks { interval: Default::default() });
    let ratio = xdscope_core::settings::Settings::default().rotation_overdue_ratio;
    let reports: Vec<_> = gathered.proxies.iter().map(|proxy| diagnose(proxy, ratio)).collect();
    text::render(&reports, Style::default()) + &json::render(&reports, &gathered.errors)
}
