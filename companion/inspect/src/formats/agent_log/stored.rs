//! A log's events as a snapshot holds them. The lines themselves stay out, because access logs and
//! the agent's start-up lines carry tokens and the environment.

use serde::{Deserialize, Serialize};
use xdscope_core::time::Millis;

use super::event::{Entry, Event};
use super::history::AgentLog;

#[derive(Serialize, Deserialize)]
pub struct StoredLog {
    runs: Vec<(Event, Vec<Entry>)>,
    entries: usize,
    ends: Option<Millis>,
    is_istio: bool,
    xds_cluster: Option<String>,
}

impl StoredLog {
    /// `clean` is applied to every message.
    pub fn new(log: &AgentLog, clean: &dyn Fn(&str) -> String) -> Self {
        let AgentLog { runs, entries, ends, is_istio, xds_cluster } = log.clone();
        let mut runs: Vec<_> = runs.into_iter().collect();
        for entry in runs.iter_mut().flat_map(|(_, entries)| entries) {
            (entry.text, entry.first_cause) = (clean(&entry.text), clean(&entry.first_cause));
        }
        Self { runs, entries, ends, is_istio, xds_cluster }
    }
}

impl From<StoredLog> for AgentLog {
    fn from(StoredLog { runs, entries, ends, is_istio, xds_cluster }: StoredLog) -> Self {
        Self { runs: runs.into_iter().collect(), entries, ends, is_istio, xds_cluster }
    }
}
