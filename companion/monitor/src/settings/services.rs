//! The `services` setting: other thresholds for single services.

use std::fmt;

use serde_json::{Map, Value};

use super::form::{self, Parsed};

const ADVICE: &str = "use SERVICE=off, or SERVICE/failed_share=0.5, SERVICE/failed_requests=20 or \
    SERVICE/for=10m, where SERVICE is the page's `service` label";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceLimit {
    FailedShare,
    FailedRequests,
    For,
}

impl ServiceLimit {
    pub const ALL: [Self; 3] = [Self::FailedShare, Self::FailedRequests, Self::For];

    pub fn name(self) -> &'static str {
        match self {
            Self::FailedShare => "failed_share",
            Self::FailedRequests => "failed_requests",
            Self::For => "for",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|limit| limit.name() == name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ServiceLimits(Vec<(String, ServiceLimit, f64)>);

impl ServiceLimits {
    pub(super) fn parse(text: &str) -> Parsed<Self> {
        text.split_terminator(',')
            .map(|entry| parse_entry(entry.trim()))
            .collect::<Parsed<_>>()
            .map(Self)
    }

    /// The flag's text for the file's mapping, as in `{pay: {for: 10m}, old: off}`.
    pub(super) fn text_of(services: &Map<String, Value>) -> String {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let entries = services.iter().flat_map(|(service, value)| match value.as_object() {
            Some(limits) => {
                limits.iter().map(|(key, it)| format!("{service}/{key}={}", plain(it))).collect()
            }
            None => vec![format!("{service}={}", plain(value))],
        });
        entries.collect::<Vec<_>>().join(",")
    }

    /// The services that have their own value of this limit.
    pub fn with(&self, limit: ServiceLimit) -> impl Iterator<Item = (&str, f64)> {
        let own = self.0.iter().filter(move |(_, other, _)| *other == limit);
        own.map(|(service, _, value)| (service.as_str(), *value))
    }
}

fn parse_entry(entry: &str) -> Parsed<(String, ServiceLimit, f64)> {
    let (key, value) = entry.split_once('=').ok_or(ADVICE)?;
    let (service, limit, value) = if value == "off" {
        (key, ServiceLimit::FailedRequests, f64::INFINITY)
    } else {
        let (service, limit) = key.rsplit_once('/').ok_or(ADVICE)?;
        let limit = ServiceLimit::named(limit).ok_or(ADVICE)?;
        let value = match limit {
            ServiceLimit::FailedShare => (form::RATIO.parse)(value)?,
            ServiceLimit::FailedRequests => (form::COUNT.parse)(value)?.into(),
            ServiceLimit::For => (form::WAIT.parse)(value)?.0 as f64,
        };
        (service, limit, value)
    };
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-_.:*~|".contains(letter);
    if service.is_empty() || !service.chars().all(is_name) {
        return Err(ADVICE);
    }
    Ok((service.to_owned(), limit, value))
}

impl fmt::Display for ServiceLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = |(service, limit, value): &(String, ServiceLimit, f64)| {
            format!("{service}/{}={value}", limit.name())
        };
        f.write_str(&self.0.iter().map(entry).collect::<Vec<_>>().join(","))
    }
}
