//! Tells what a log entry means from its words.

use xdscope_core::label_values::ConfigType;

use super::event::{Detail, Event};
use super::format::Record;
use crate::formats::refusal;

pub struct Meaning {
    pub event: Event,
    pub subject: String,
    pub text: String,
    pub detail: Detail,
}

/// The first phrase that an entry holds decides what it is.
const PHRASES: [(&str, Event); 27] = [
    ("Envoy proxy is ready", Event::Ready),
    ("all dependencies initialized. starting workers", Event::Ready),
    ("Envoy proxy is NOT ready", Event::NotReady),
    ("Envoy exited with error", Event::Exited),
    ("Envoy may have been out of memory killed", Event::Exited),
    ("failed to start default Istio SDS server", Event::Exited),
    ("failed to start SDS server", Event::Exited),
    ("failed to start xds proxy", Event::Exited),
    ("failed to start envoy agent", Event::Exited),
    ("failed to start local DNS server", Event::Exited),
    ("failed to get proxy config", Event::Exited),
    ("connected to upstream XDS server", Event::XdsConnected),
    ("connected to delta upstream XDS server", Event::XdsConnected),
    ("failed to connect to upstream", Event::XdsFailed),
    ("failed to create upstream grpc client", Event::XdsFailed),
    ("upstream terminated with unexpected error", Event::XdsFailed),
    ("generated new workload certificate", Event::CertificateIssued),
    ("failed to generate workload certificate", Event::CertificateFailed),
    ("failed to warm certificate", Event::CertificateFailed),
    ("failed to sign", Event::CertificateFailed),
    ("ca request failed", Event::CertificateFailed),
    ("SDS grpc server for workload proxies failed", Event::SecretFailed),
    ("error in converting the wasm config", Event::WasmFallback),
    ("cannot fetch Wasm module", Event::WasmFallback),
    ("cds: added/updated", Event::Accepted(ConfigType::Cds)),
    ("cds: add ", Event::Accepted(ConfigType::Cds)),
    ("lds: add/update listener", Event::Accepted(ConfigType::Lds)),
];

const CONFIG_TYPES: [(&str, ConfigType); 6] = [
    ("Listener", ConfigType::Lds),
    ("Cluster", ConfigType::Cds),
    ("RouteConfiguration", ConfigType::Rds),
    ("ClusterLoadAssignment", ConfigType::Eds),
    ("Secret", ConfigType::Sds),
    ("TypedExtensionConfig", ConfigType::Ecds),
];

/// What Envoy says at its `critical` level as it ends. Filters may log at that level too.
const LAST_WORDS: [&str; 5] =
    ["error initializing", "error `", "Caught ", "assert failure", "panic:"];

/// Words that end a line whose failure follows from an earlier one.
const SYMPTOMS: [&str; 6] = [
    "context deadline exceeded",
    "context canceled",
    "no healthy upstream",
    "connection termination",
    "EOF",
    "transport is closing",
];

patterns! {
    UPDATE = r"(?:config|subscription) for \S*\.([A-Za-z]+) (rejected: |accepted)";
    FETCH_TIMEOUT = r"initial fetch timed out for \S*\.([A-Za-z]+)";
    STREAM_CLOSED = r"gRPC config stream(?: to (\S+))? closed(?: since [^:]*)?: ([0-9]+),? ?(.*)";
    SECRET_FAILED = r"resource:(\S+) (failed to generate secret .*)|failed to generate secret for (\S+): (.*)";
    SECRET_SENT = r"(?:read certificate from file|SDS: PUSH).*resource[=:](\S+)";
    NUMBERED_STREAM = r"\bupstream \[[0-9]+\] ";
    BOILERPLATE = r"rpc error: code = [A-Za-z]+ desc = |connection error: desc = |upstream connect error or disconnect/reset before headers\. ";
}

pub fn classify(record: &Record) -> Option<Meaning> {
    // Istio's format puts labels, such as Envoy's thread, after the message.
    let message = record.message.split("\tthread=").next().unwrap_or_default();
    let line = message.lines().next().unwrap_or_default();
    (update(line, message))
        .or_else(|| exit(message).filter(|_| record.is_critical))
        .or_else(|| secret(line))
        .or_else(|| stream_closed(line))
        .or_else(|| phrase(line))
}

/// The cluster that an entry shows Envoy's xDS stream going to.
pub fn xds_cluster(message: &str) -> Option<&str> {
    let closed = STREAM_CLOSED.captures(message).filter(|_| !is_about_sds(message))?;
    Some(closed.get(1)?.as_str())
}

pub fn meaning(event: Event, subject: &str, text: &str) -> Meaning {
    let text = BOILERPLATE.replace_all(text.trim(), "").replace('\t', " ");
    let ending = text.trim_end_matches(|c: char| !c.is_alphabetic());
    let detail = if text.starts_with("ca request failed") {
        Detail::Retry
    } else if text.starts_with("Envoy exited") || SYMPTOMS.iter().any(|s| ending.ends_with(s)) {
        Detail::Symptom
    } else {
        Detail::Cause
    };
    Meaning { event, subject: subject.to_owned(), text, detail }
}

fn config_type(message_name: &str) -> Option<ConfigType> {
    CONFIG_TYPES.iter().find(|(name, _)| *name == message_name).map(|(_, short)| *short)
}

/// Envoy does not say what a refused file held. Its reasons do, except those about route tables.
fn type_of_file(reason: &str) -> ConfigType {
    let signs = [
        (ConfigType::Lds, ["listener(s)", "ListenerValidationError"]),
        (ConfigType::Cds, ["cluster(s)", "(ClusterValidationError"]),
        (ConfigType::Eds, ["malformed IP address", "ClusterLoadAssignment"]),
        (ConfigType::Sds, ["private key", "certificate"]),
    ];
    let found = signs.iter().find(|(_, signs)| signs.iter().any(|sign| reason.contains(sign)));
    found.map_or(ConfigType::Rds, |(config_type, _)| *config_type)
}

fn update(line: &str, message: &str) -> Option<Meaning> {
    if let Some(timeout) = FETCH_TIMEOUT.captures(line) {
        return Some(meaning(Event::FetchTimedOut(config_type(&timeout[1])?), "", &timeout[0]));
    }
    if let Some((_, details)) = message.split_once("Filesystem config update rejected: ") {
        let refusal = refusal::summarise(details);
        let event = Event::Rejected(type_of_file(&refusal.text));
        return Some(meaning(event, &refusal.resource, &refusal.text));
    }
    let update = UPDATE.captures(line)?;
    let config_type = config_type(&update[1])?;
    if &update[2] == "accepted" {
        return Some(meaning(Event::Accepted(config_type), "", &update[0]));
    }
    let refusal = refusal::summarise(&message[update.get_match().end()..]);
    Some(meaning(Event::Rejected(config_type), &refusal.resource, &refusal.text))
}

fn exit(message: &str) -> Option<Meaning> {
    let words = &message[LAST_WORDS.iter().filter_map(|words| message.find(words)).min()?..];
    // The bootstrap is quoted before the cause or after it, and may run over many lines.
    let quoted_cause = words.strip_prefix("error `").and_then(|rest| rest.split('`').next());
    let cause = quoted_cause.or_else(|| Some(words.rsplit_once("': ")?.1));
    let text = match cause {
        Some(cause) => format!("error initializing config: {}", refusal::summarise(cause).text),
        None => refusal::summarise(words).text,
    };
    Some(meaning(Event::Exited, "", &text))
}

fn secret(line: &str) -> Option<Meaning> {
    if let Some(sent) = SECRET_SENT.captures(line) {
        return Some(meaning(Event::SecretSent, &sent[1], &sent[0]));
    }
    let failed = SECRET_FAILED.captures(line)?;
    let name = failed.get(1).or(failed.get(3))?.as_str();
    let cause = without_reset_details(failed.get(2).or(failed.get(4))?.as_str());
    Some(match cause.contains("workload certificate") {
        true => meaning(Event::CertificateFailed, "", &cause),
        false => meaning(Event::SecretFailed, name, &cause),
    })
}

fn is_about_sds(message: &str) -> bool {
    message.contains("Secrets gRPC")
}

fn stream_closed(line: &str) -> Option<Meaning> {
    let closed = STREAM_CLOSED.captures(line)?;
    let (status, reason) = (&closed[2], without_reset_details(closed[3].trim()));
    // A control plane ends streams on purpose to spread its load: with status 0, or by closing
    // the connection, which Envoy reports as 13 with no reason.
    if status == "0" || reason.contains("NO_ERROR") || (status == "13" && reason.is_empty()) {
        return None;
    }
    let is_first_hop =
        reason.starts_with("upstream connect error") || reason.starts_with("no healthy");
    let event = match (is_about_sds(line), is_first_hop) {
        (true, _) => Event::SecretFailed,
        (false, true) => Event::XdsSocketFailed,
        (false, false) => Event::XdsFailed,
    };
    let opening = &line[closed.get_match().start()..closed.get(3)?.start()];
    Some(meaning(event, "", &format!("{opening}{reason}")))
}

/// Envoy ends a reason with its response details in braces. They mostly repeat it, but in some
/// versions only they hold the transport's failure, after a `|`.
fn without_reset_details(reason: &str) -> String {
    let Some((words, details)) = reason.split_once('{').filter(|_| reason.ends_with('}')) else {
        return reason.to_owned();
    };
    match details.split_once('|').filter(|_| !words.contains("transport failure reason")) {
        Some((_, failure)) => {
            format!("{words}, {}", failure.trim_end_matches('}').replace('_', " "))
        }
        None if details.contains(' ') => reason.to_owned(),
        None => words.to_owned(),
    }
}

fn phrase(line: &str) -> Option<Meaning> {
    // Older agents put the stream's number in the middle of the sentence.
    let line = NUMBERED_STREAM.replace(line, "upstream ");
    let (at, event) =
        PHRASES.iter().find_map(|(phrase, event)| Some((line.find(phrase)?, *event)))?;
    // The agent's streams are numbered in a label, which would make one cause look like many.
    let text = line[at..].split("\tid=").next().unwrap_or_default();
    Some(meaning(event, "", text))
}
