//! A log's events as a snapshot holds them. The lines themselves stay out, because access logs and
//! the agent's start-up lines carry tokens and the environment.

use serde::{Deserialize, Serialize};
use xdscope_core::time::Millis;

use super::event::{Entry, Event};
use super::history::AgentLog;
use crate::redact;

#[derive(Serialize, Deserialize)]
pub struct StoredLog {
    runs: Vec<(Event, Vec<Entry>)>,
    entries: usize,
    ends: Option<Millis>,
    is_istio: bool,
    xds_cluster: Option<String>,
}

impl From<AgentLog> for StoredLog {
    fn from(AgentLog { runs, entries, ends, is_istio, xds_cluster }: AgentLog) -> Self {
        Self { runs: runs.into_iter().collect(), entries, ends, is_istio, xds_cluster }
    }
}

impl From<StoredLog> for AgentLog {
    fn from(StoredLog { mut runs, entries, ends, is_istio, xds_cluster }: StoredLog) -> Self {
        // Earlier releases left more in a message than a report may show.
        for entry in runs.iter_mut().flat_map(|(_, entries)| entries) {
            for text in [&mut entry.text, &mut entry.first_cause] {
                *text = redact::error(text, &entry.subject);
            }
        }
        Self { runs: runs.into_iter().collect(), entries, ends, is_istio, xds_cluster }
    }
}
