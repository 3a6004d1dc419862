//! The `istio-proxy` container's log, where pilot-agent and Envoy both write. Only the latest
//! entry of each kind is kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use xdscope_core::admin::without_key_material;
use xdscope_core::time::{Millis, parse_timestamp};

use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Ready,
    NotReady,
    Exited,
    XdsConnected,
    /// Envoy could not reach the first hop.
    XdsSocketFailed,
    XdsFailed,
    CertificateIssued,
    CertificateFailed,
    WasmFallback,
    /// An update of this type (`cds`, `lds`, ...) was refused.
    Rejected(&'static str),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Option<Millis>,
    /// Cut short, and before anything that could be key material.
    pub text: String,
    line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct AgentLog {
    latest: BTreeMap<Event, Entry>,
    /// The time of the last entry.
    pub ends: Option<Millis>,
}

/// Istio's text format (also under `kubectl logs --timestamps`), Envoy's own, and Istio's JSON.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]{8,18}Z?";
    let level = "(?:trace|debug|info|warn|warning|error|critical|fatal)";
    let pattern = format!(
        r#"\A(?:(?:{time} )?{time}[ \t]+{level}[ \t]|\[{time}\]\[[0-9]+\]\[{level}\]|\{{"level":"{level}")"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// The first phrase that an entry holds decides what it is.
const PHRASES: [(&str, Event); 16] = [
    ("Envoy proxy is ready", Event::Ready),
    ("Envoy proxy is NOT ready", Event::NotReady),
    ("error initializing config", Event::Exited),
    ("error `", Event::Exited),
    ("Envoy exited with error", Event::Exited),
    ("connected to upstream XDS server", Event::XdsConnected),
    ("connected to delta upstream XDS server", Event::XdsConnected),
    ("failed to connect to upstream", Event::XdsFailed),
    ("upstream terminated with unexpected error", Event::XdsFailed),
    ("generated new workload certificate", Event::CertificateIssued),
    ("failed to generate workload certificate", Event::CertificateFailed),
    ("failed to warm certificate", Event::CertificateFailed),
    ("failed to sign", Event::CertificateFailed),
    ("ca request failed", Event::CertificateFailed),
    ("error in converting the wasm config", Event::WasmFallback),
    ("cannot fetch Wasm module", Event::WasmFallback),
];

const REJECTED_TYPES: [(&str, &str); 6] = [
    (".Listener rejected: ", "lds"),
    (".Cluster rejected: ", "cds"),
    (".RouteConfiguration rejected: ", "rds"),
    (".ClusterLoadAssignment rejected: ", "eds"),
    (".Secret rejected: ", "sds"),
    (".TypedExtensionConfig rejected: ", "ecds"),
];

pub(super) fn is_entry(line: &str) -> bool {
    ENTRY.is_match(line)
}

impl AgentLog {
    /// `None` unless the text holds entries that only a proxy writes.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut log = Self::default();
        let mut is_a_proxys = false;
        for (line, entry) in text.lines().enumerate() {
            let Some((at, message)) = take_apart(entry) else {
                log.add_cause_of_exit(entry);
                continue;
            };
            log.ends = log.ends.max(at);
            is_a_proxys |= message.starts_with("xdsproxy") || message.starts_with("envoy ");
            let Some((event, text)) = classify(&message) else { continue };
            if text.starts_with("error `") && !entry.contains("critical") {
                continue;
            }
            // The agent's note that Envoy exited says less than Envoy's last words before it.
            let follows_cause =
                |earlier: &Entry| event == Event::Exited && line - earlier.line < 50;
            if !log.latest.get(&event).is_some_and(follows_cause) {
                let text = text.split("\tthread=").next().unwrap_or_default().replace('\t', " ");
                log.latest.insert(event, Entry { at, text: without_key_material(&text), line });
            }
        }
        (is_a_proxys || !log.latest.is_empty()).then_some(log)
    }

    /// A bootstrap that is not valid is quoted over many lines, and only then comes the cause.
    fn add_cause_of_exit(&mut self, line: &str) {
        if let Some(exit) = self.latest.get_mut(&Event::Exited)
            && let Some(at) = line.find("Proto constraint validation failed")
        {
            exit.text = without_key_material(line[at..].split('`').next().unwrap_or_default());
        }
    }

    pub fn latest(&self, event: Event) -> Option<&Entry> {
        self.latest.get(&event)
    }

    /// The latest `event`, unless one of `remedies` came after it.
    pub fn standing(&self, event: Event, remedies: &[Event]) -> Option<&Entry> {
        let mut remedies = remedies.iter().filter_map(|remedy| self.latest(*remedy));
        self.latest(event).filter(|entry| remedies.all(|remedy| remedy.line < entry.line))
    }
}

fn take_apart(entry: &str) -> Option<(Option<Millis>, Cow<'_, str>)> {
    let head = ENTRY.find(entry)?;
    if entry.starts_with('{') {
        let entry = Json::new(entry).object();
        let message = format!("{}\t{}", entry.get("scope").text(), entry.get("msg").text());
        return Some((parse_timestamp(&entry.get("time").text()), message.into()));
    }
    let time = head.as_str().trim_start_matches('[').get(..19)?;
    let fraction = head.as_str().split_once('.').and_then(|(_, digits)| digits.get(..3));
    let millis = fraction.and_then(|digits| digits.parse::<u64>().ok()).unwrap_or_default();
    Some((parse_timestamp(time).map(|at| at + millis), entry[head.end()..].trim_start().into()))
}

fn classify(message: &str) -> Option<(Event, &str)> {
    for (phrase, config_type) in REJECTED_TYPES {
        if let Some((_, reason)) = message.split_once(phrase) {
            return Some((Event::Rejected(config_type), reason));
        }
    }
    if let Some((at, event)) = PHRASES.iter().find_map(|(p, e)| Some((message.find(p)?, *e))) {
        return Some((event, &message[at..]));
    }
    let closing = &message[message.find("gRPC config stream")?..];
    // Status 0 is how a control plane ends a stream on purpose.
    let routine = closing.contains(": 0,") || closing.contains("NO_ERROR");
    if routine || message.contains("Secrets gRPC") || !closing.contains(" closed") {
        return None;
    }
    let first_hop = closing.contains("upstream connect error") || closing.contains("no healthy");
    Some((if first_hop { Event::XdsSocketFailed } else { Event::XdsFailed }, closing))
}
