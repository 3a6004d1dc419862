//! The first line of a log entry, in each format that Envoy and pilot-agent write.

use std::sync::LazyLock;

use regex::Regex;
use xdscope_core::time::Millis;

use crate::formats::json::{Json, Object};
use crate::formats::parse_timestamp;

/// How far into a line its time and level may end. Tools such as stern put names before them.
const MAX_HEAD_BYTES: usize = 400;
/// A longer line of JSON is a document, and parsing it here would cost a pass over it.
const MAX_JSON_ENTRY_BYTES: usize = 1 << 20;
/// Envoy's loggers that write at start or about xDS.
const ENVOY_LOGGERS: [&str; 5] = ["main", "config", "upstream", "init", "backtrace"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// pilot-agent's, in which it has Envoy write too. istiod and istioctl use it as well.
    Istio,
    Envoy,
    /// Some other layout, which any program may have written.
    Other,
}

pub struct Record {
    pub at: Option<Millis>,
    pub format: Format,
    /// Whether its level is `critical` or `fatal`.
    pub is_critical: bool,
    /// With the logger's name in front, and any further lines behind.
    pub message: String,
}

const TIME: &str =
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:]{8}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";

/// A time and then a level: after a tab for Istio, after a thread in brackets for Envoy, and as
/// `level=` where Cilium's agent relays Envoy's lines.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    let level = "trace|debug|info|warning|warn|error|critical|fatal";
    let between = r#"(?<thread>\]\[[0-9]+\]\[)|(?<tab>[ \t]+)|"? level=|\]? ?\["#;
    Regex::new(&format!(r"(?-u)(?<time>{TIME})(?:{between})(?<level>{level})[\] \t]"))
        .expect("a valid pattern")
});

static ANY_TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new(TIME).expect("a valid pattern"));

/// `None` for a line that starts no entry: an access log's, or the rest of a long entry.
pub fn parse(line: &str) -> Option<Record> {
    if line.starts_with('{') {
        let object = (line.len() <= MAX_JSON_ENTRY_BYTES).then(|| Json::new(line).object())?;
        return from_json(&object);
    }
    let start = &line[..line.floor_char_boundary(MAX_HEAD_BYTES)];
    // After a brace, it would be a log line that is quoted inside a document.
    let head = HEAD.captures(start).filter(|head| !line[..head.get_match().start()].contains('{'));
    let Some(head) = head else { return in_a_custom_format(line, start) };
    let format = match (head.name("thread"), head.name("tab")) {
        (Some(_), _) => Format::Envoy,
        (_, Some(_)) if head["time"].contains('T') => Format::Istio,
        _ => Format::Other,
    };
    Some(Record {
        at: parse_timestamp(&head["time"]),
        format,
        is_critical: is_critical(&head["level"]),
        message: line[head.get_match().end()..].trim_start().to_owned(),
    })
}

/// Envoy's `--log-format` allows any layout, but its words about xDS stay the same.
fn in_a_custom_format(line: &str, start: &str) -> Option<Record> {
    let before = &start[..start.find("gRPC config")?];
    (!before.contains('{')).then(|| Record {
        at: ANY_TIME.find(before).and_then(|time| parse_timestamp(time.as_str())),
        format: Format::Other,
        is_critical: false,
        message: line.to_owned(),
    })
}

/// Envoy's JSON format is the user's own, so its keys come in any order and under several names.
fn from_json(entry: &Object<'_>) -> Option<Record> {
    let first = |keys: &[&str]| keys.iter().map(|key| entry.get(key)).find(|value| value.exists());
    let message = first(&["msg", "message", "text"])?.text();
    let level = first(&["level", "severity", "log_level", "lvl"]).map(Json::text);
    let time = first(&["time", "timestamp", "@timestamp", "ts", "date"]).map(Json::text);
    level.as_ref().or(time.as_ref())?;
    let logger = first(&["scope", "name", "logger", "component"]).unwrap_or_default().text();
    let format = if ENVOY_LOGGERS.contains(&&*logger) {
        Format::Envoy
    } else if entry.has("msg") && (entry.has("scope") || entry.members().count() == 3) {
        Format::Istio
    } else {
        Format::Other
    };
    // Istio's text format has its labels after the message.
    let label = first(&["resource"]).map(|name| format!("\tresource={}", name.text()));
    Some(Record {
        at: time.and_then(|time| parse_timestamp(&time)),
        format,
        is_critical: level.is_some_and(|level| is_critical(&level)),
        message: format!("{logger}\t{message}{}", label.unwrap_or_default())
            .trim_start()
            .to_owned(),
    })
}

fn is_critical(level: &str) -> bool {
    level.eq_ignore_ascii_case("critical") || level.eq_ignore_ascii_case("fatal")
}
