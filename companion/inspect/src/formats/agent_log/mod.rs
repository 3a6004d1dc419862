//! A proxy's log: Envoy's own or, in Istio, the container's, where pilot-agent writes too.
//!
//! Each line is taken out of its wrapping, lines are joined into entries, and each entry that
//! means something becomes an event in an [`AgentLog`]. Access logs and failure samples share the
//! stream, and go to a [`TrafficLog`].

mod classify;
mod event;
mod format;
mod history;
mod stored;
mod wrapping;

use std::collections::BTreeMap;

pub use event::{Entry, Event};
pub use history::AgentLog;
pub use stored::StoredLog;

use super::traffic_log::{Tally, TrafficLog};
use super::{access_log, failure_sample};
use crate::proxy::Proxy;
use format::{Format, Record};

/// The longest entry that is joined from several lines or parts. Its rest is dropped.
pub(crate) const MAX_ENTRY_BYTES: usize = 1 << 20;
/// Lines that only pilot-agent writes. They tell its log from istiod's, which looks the same.
const AGENT_WORDS: [&str; 6] = [
    "xdsproxy",
    "envoy ",
    "FLAG: --proxyLogLevel",
    "Proxy role",
    "Apply proxy config",
    "Effective config",
];

/// Reads the lines of one container.
#[derive(Default)]
struct Reader {
    log: AgentLog,
    traffic: Tally,
    /// The parts so far of a line that the runtime split.
    partial: String,
    /// The last entry, which further lines may still belong to.
    open: Option<Record>,
    is_a_proxys: bool,
    /// What the agent printed as it ended: a `fatal` entry, or a line with no time or level.
    last_words: Option<String>,
}

pub(crate) fn is_entry(line: &str) -> bool {
    let line = wrapping::without_colour(line);
    let text = wrapping::unwrap(&line).text;
    line.starts_with(r#"{"log":"#)
        || access_log::parse(&text).is_some()
        || format::parse(&text).is_some()
}

/// Takes a log a line at a time, and keeps a bounded amount for each container that wrote in it.
#[derive(Default)]
pub(crate) struct Logs {
    /// By pod and container, which are empty where no prefix names them.
    readers: BTreeMap<(String, String), Reader>,
}

impl Logs {
    pub fn read_line(&mut self, line: &str) {
        let line = wrapping::without_colour(line);
        let line = wrapping::unwrap(&line);
        let writer = (line.writer.0.to_owned(), line.writer.1.to_owned());
        self.readers.entry(writer).or_default().read_part(&line.text, line.is_partial);
    }

    pub fn writers(&self) -> usize {
        self.readers.len()
    }

    /// A document for each proxy that wrote.
    pub fn finish(self) -> impl Iterator<Item = Proxy> {
        self.readers.into_iter().filter_map(|((pod, _), reader)| {
            let (log, traffic_log) = reader.finish();
            let ends = log.as_ref().and_then(|log| log.ends);
            (log.is_some() || traffic_log.is_some()).then(|| Proxy {
                pod: Some(pod).filter(|pod| !pod.is_empty()),
                latest_mention: ends.max(traffic_log.as_ref().and_then(|log| log.ends)),
                log,
                traffic_log,
                ..Proxy::default()
            })
        })
    }
}

impl Reader {
    fn read_part(&mut self, part: &str, is_partial: bool) {
        if !is_partial && self.partial.is_empty() {
            return self.read_line(part);
        }
        if self.partial.len() < MAX_ENTRY_BYTES {
            self.partial.push_str(part);
        }
        if !is_partial {
            let line = std::mem::take(&mut self.partial);
            self.read_line(&line);
        }
    }

    fn read_line(&mut self, line: &str) {
        // A client chooses parts of an access log's line, so none of it may pass for an entry.
        if let Some(exchange) = access_log::parse(line) {
            self.traffic.add_exchange(&exchange);
        } else if let Some(record) = format::parse(line) {
            self.close_entry();
            self.log.ends = self.log.ends.max(record.at);
            match failure_sample::parse(&record.message, record.at) {
                Some(sample) => self.traffic.add_sample(sample),
                None => self.open = Some(record),
            }
        } else if line.starts_with("Error: ") || line.starts_with("panic: ") {
            self.close_entry();
            self.last_words = Some(line.trim_start_matches("Error: ").to_owned());
        } else if let Some(record) = &mut self.open
            // An access log in a custom format mostly starts with a time in brackets, or is JSON.
            && !line.starts_with(['[', '{'])
            && record.message.len() < MAX_ENTRY_BYTES
        {
            record.message.extend(["\n", line]);
        }
    }

    fn close_entry(&mut self) {
        let Some(record) = self.open.take() else { return };
        let is_the_agents = AGENT_WORDS.iter().any(|words| record.message.starts_with(words));
        self.is_a_proxys |= is_the_agents || record.format == Format::Envoy;
        let meaning = classify::classify(&record);
        self.log.is_istio |= record.format == Format::Istio && (is_the_agents || meaning.is_some());
        let Some(meaning) = meaning else {
            // The agent ends after any line at its `fatal` level, whatever the words.
            if record.is_critical
                && record.format == Format::Istio
                && !record.message.starts_with("envoy")
            {
                self.last_words = record.message.lines().next().map(str::to_owned);
            }
            return;
        };
        if matches!(meaning.event, Event::XdsSocketFailed | Event::XdsFailed)
            && let Some(cluster) = classify::xds_cluster(&record.message)
        {
            self.log.xds_cluster = Some(cluster.to_owned());
        }
        if meaning.event == Event::Ready {
            self.last_words = None;
        }
        self.log.add(record.at, meaning);
    }

    /// There is no `AgentLog` unless the lines hold entries that only a proxy writes.
    fn finish(mut self) -> (Option<AgentLog>, Option<TrafficLog>) {
        let rest = std::mem::take(&mut self.partial);
        self.read_line(&rest);
        self.close_entry();
        let traffic = self.traffic.finish();
        if !self.is_a_proxys && !self.log.has_events() {
            return (None, traffic);
        }
        if let Some(words) = self.last_words.filter(|_| self.log.is_istio) {
            self.log.add(self.log.ends, classify::meaning(Event::Exited, "", &words));
        }
        self.log.finish();
        (Some(self.log), traffic)
    }
}
