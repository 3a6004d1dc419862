//! Turns the documents in hand into everything that a poll leaves behind.

use super::findings::Findings;
use super::fingerprints::Fingerprints;
use super::report::Report;
use super::status::Identity;
use super::{inventory, status};
use crate::checks::Remembered;
use crate::metrics::Metric;
use crate::metrics::catalog::CLUSTER_LOST_ENDPOINTS;
use crate::metrics::ledger::Write;
use crate::settings::Settings;
use crate::time::{Millis, Now};
use crate::traffic::listeners::ListenerTable;
use crate::watch::documents::held::Documents;
use crate::watch::documents::source::Source;
use crate::watch::tracking::channels::Channels;
use crate::watch::tracking::edits::Edits;
use crate::watch::tracking::entrances::Entrances;
use crate::watch::tracking::memory::{History, Memory};

#[derive(Debug, Default)]
pub struct Publication {
    pub writes: Vec<Write>,
    pub series_dropped: u64,
    /// Each service that has lost an entrance, with the counter to raise for it.
    pub lost_entrances: Vec<(&'static Metric, String)>,
    /// The keys of the services whose routes or clusters have changed.
    pub edited_services: Vec<u64>,
    /// A moment at which neither had happened yet.
    pub unchanged_at: Millis,
    pub warnings: Vec<String>,
    pub history_changed: bool,
    /// Present when it changed.
    pub listener_table: Option<ListenerTable>,
    /// The last moment at which the table is known to have been right.
    pub listeners_verified: Option<Millis>,
}

#[derive(Debug, Default)]
pub struct Publisher {
    pub warnings: Vec<String>,
    pub any_cluster_lost: bool,
    pub findings: Findings,
    fingerprints: Fingerprints,
    entrances: Entrances,
    edits: Edits,
    unchanged_at: Millis,
    listener_table: Option<ListenerTable>,
}

pub struct State<'a> {
    pub documents: &'a mut Documents,
    pub memory: &'a mut Memory,
    pub history: &'a mut History,
    pub channels: &'a Channels,
    pub identity: Option<&'a Identity>,
}

impl Publisher {
    /// The checks over costly documents run only at the end of a poll, and only after a change.
    pub fn publish(
        &mut self,
        state: State<'_>,
        end_of_poll: bool,
        settings: &Settings,
        now: Now,
    ) -> Publication {
        let State { documents, memory, history, channels, identity } = state;
        let config_changed = end_of_poll && std::mem::take(&mut documents.config_changed);
        let snapshot = &documents.snapshot;
        let mut publication = Publication::default();
        let mut report =
            Report { ledger: &mut history.ledger, warnings: &mut self.warnings, settings, now };

        status::identity(&mut report, snapshot);
        if let Some(identity) = identity {
            status::install(&mut report, identity);
        }
        status::channels(&mut report, channels);
        status::config(&mut report, documents, &mut memory.rejections);
        status::counts(&mut report, snapshot);
        status::unmatched_connections(&mut report, snapshot);
        status::sources(&mut report, documents);
        let with_costly = config_changed || (end_of_poll && self.findings.are_due(snapshot));
        let had_before = with_costly.then(|| history.had_endpoints.clone());
        let mut remembered = Remembered {
            warming_since: &mut memory.warming_since,
            logged: &mut memory.logged,
            had_endpoints: &mut history.had_endpoints,
        };
        self.findings.run(&mut report, snapshot, &mut remembered, with_costly);
        publication.history_changed = had_before.is_some_and(|had| had != history.had_endpoints);
        if config_changed {
            inventory::report(&mut report, snapshot);
            self.fingerprints.report(&mut report, snapshot);
            publication.lost_entrances = self.entrances.lost(snapshot);
            publication.edited_services = self.edits.since_last(snapshot);
        }
        if end_of_poll {
            let as_of = |source| documents.freshness(source).map(|held| held.as_of.steady);
            let oldest =
                as_of(Source::Listeners).min(as_of(Source::Routes)).min(as_of(Source::Clusters));
            publication.unchanged_at = self.unchanged_at;
            self.unchanged_at = oldest.unwrap_or(self.unchanged_at);
        }
        self.any_cluster_lost = history.ledger.shows_any(&CLUSTER_LOST_ENDPOINTS);

        if let Some(addresses) =
            documents.extras.listener_addresses.as_ref().filter(|_| end_of_poll)
        {
            if config_changed {
                let details = snapshot.static_listeners.iter().chain(&snapshot.listeners).flatten();
                let table = Some(ListenerTable::new(addresses, details));
                if table != self.listener_table {
                    publication.listener_table.clone_from(&table);
                    self.listener_table = table;
                }
            }
            publication.listeners_verified =
                documents.freshness(Source::ListenerAddresses).map(|held| held.as_of.steady);
        }
        (publication.writes, publication.series_dropped) = history.ledger.take_writes();
        publication.history_changed |= history.ledger.take_grew();
        publication.warnings = std::mem::take(&mut self.warnings);
        publication
    }
}
