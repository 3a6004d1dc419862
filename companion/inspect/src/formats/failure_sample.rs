//! The failure samples that xdscope's watcher writes to the log.

use xdscope_core::time::Millis;
use xdscope_core::traffic::sample::{OPENING, Sample};

use super::logged_failure::{LoggedFailure, bounded, reason_named};

patterns! {
    // Envoy puts the plugin's names before its words. A sample must be the first of those words,
    // so that another plugin cannot forge one by quoting a client.
    LOGGED = &format!(r"\A(?: watcher:[0-9]+:| [^\s:]+(?::[^\s:]+)*){{0,3}}: ({OPENING}[ -~]*)");
}

/// `message` is a log entry's, with the logger's name in front.
pub fn parse(message: &str, at: Option<Millis>) -> Option<LoggedFailure> {
    let (before, logged) = message.split_once("wasm log")?;
    // At Envoy's debug level, other loggers quote a client's headers.
    if before.contains(['\'', '"', '=']) {
        return None;
    }
    let sample = Sample::parse(LOGGED.captures(logged)?.get(1)?.as_str())?;
    let text = |key| bounded(sample.get(key)).to_owned();
    Some(LoggedFailure {
        reason: Some(reason_named(sample.get("reason"))),
        count: sample.get("count").parse().ok()?,
        first: at,
        last: at,
        direction: text("direction"),
        host: text("host"),
        method: text("method"),
        path: text("path"),
        destination: text("destination"),
        upstream: text("upstream"),
        route: text("route"),
        virtual_service: text("virtual_service"),
        cluster: text("cluster"),
        status: text("status"),
        flags: text("flags"),
        details: text(if sample.get("details").is_empty() { "termination" } else { "details" }),
        transport: text("transport"),
        source: text("source"),
        peer: text("peer"),
        ..LoggedFailure::default()
    })
}
