//! The events of one proxy's log. A failure that repeats is kept once, with its cause.

use std::collections::BTreeMap;

use xdscope_core::admin::without_key_material;
use xdscope_core::label_values::ConfigType;
use xdscope_core::time::Millis;

use super::classify::Meaning;
use super::event::{Detail, Entry, Event};
use crate::redact;

/// Subjects kept for one kind of event. Past that, a new one takes the place of the oldest.
const MAX_SUBJECTS: usize = 100;
/// Envoy retries a stream at least twice a minute and logs each failure, but logs no success.
/// So a failure is over once the log has gone on for this long without it.
const SILENCE_THAT_ENDS_A_FAILURE: Millis = 5 * 60_000;
/// Causes are wrapped in different words by each layer, so they are compared by their ends.
const LETTERS_COMPARED: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct AgentLog {
    /// The latest run of each subject, oldest first.
    pub(super) runs: BTreeMap<Event, Vec<Entry>>,
    pub(super) entries: usize,
    /// The time of the last entry.
    pub ends: Option<Millis>,
    pub(super) is_istio: bool,
    pub(super) xds_cluster: Option<String>,
}

impl AgentLog {
    /// Whether it is in Istio's format, or shows Istio's name for the xDS cluster.
    pub fn is_istio(&self) -> bool {
        self.is_istio || self.xds_cluster() == Some("xds-grpc")
    }

    /// The cluster that a failed xDS stream went to.
    pub fn xds_cluster(&self) -> Option<&str> {
        self.xds_cluster.as_deref()
    }

    /// The latest for each subject, oldest first. A secret's failure or a fetch's timeout is
    /// left out once the log shows it ended.
    pub fn all(&self, event: Event) -> &[Entry] {
        self.runs.get(&event).map_or(&[], Vec::as_slice)
    }

    pub fn latest(&self, event: Event) -> Option<&Entry> {
        self.all(event).last()
    }

    /// The latest `event`, unless one of `remedies` came after it.
    pub fn standing(&self, event: Event, remedies: &[Event]) -> Option<&Entry> {
        let mut remedies = remedies.iter().filter_map(|remedy| self.latest(*remedy));
        self.latest(event).filter(|entry| remedies.all(|remedy| remedy.last < entry.last))
    }

    /// For a proxy whose log ends with it not ready: the earliest failure that has not ended.
    /// The readiness probe's own lines only say that something is wrong.
    pub fn first_cause(&self) -> Option<(Event, &Entry)> {
        self.standing(Event::NotReady, &[Event::Ready])?;
        let causes = self.runs.keys().filter(|event| {
            use Event::*;
            matches!(
                event,
                Exited
                    | XdsSocketFailed
                    | XdsFailed
                    | CertificateFailed
                    | SecretFailed
                    | Rejected(_)
            )
        });
        let causes =
            causes.filter_map(|event| Some((*event, self.standing(*event, &[Event::Ready])?)));
        causes
            .filter(|(event, entry)| !self.has_ended(*event, entry))
            .min_by_key(|(_, entry)| entry.first)
    }

    pub(super) fn has_events(&self) -> bool {
        !self.runs.is_empty()
    }

    pub(super) fn add(&mut self, at: Option<Millis>, meaning: Meaning) {
        self.entries += 1;
        self.draw_conclusions(at, &meaning);
        let Meaning { event, subject, text, detail } = meaning;
        let subject = without_key_material(&subject);
        let text = redact::error(&without_key_material(&text), &subject);
        let runs = self.runs.entry(event).or_default();
        let known = runs.iter().position(|run| run.subject == subject);
        let replaced =
            known.or((runs.len() >= MAX_SUBJECTS).then_some(0)).map(|at| runs.remove(at));
        let repeats = matches!(
            event,
            Event::Exited
                | Event::XdsSocketFailed
                | Event::XdsFailed
                | Event::CertificateFailed
                | Event::SecretFailed
        );
        let run = replaced.filter(|run| repeats && known.is_some() && !self.has_ended(event, run));
        let (first, last) = (self.entries, self.entries);
        let entry =
            Entry { at, since: at, subject, first_cause: text.clone(), text, detail, first, last };
        let entry = match run {
            Some(run) => continued(run, entry),
            None => entry,
        };
        self.runs.entry(event).or_default().push(entry);
    }

    /// What an event shows beyond itself.
    fn draw_conclusions(&mut self, at: Option<Millis>, meaning: &Meaning) {
        let implied = |event| Meaning {
            event,
            subject: String::new(),
            text: meaning.text.clone(),
            detail: Detail::Cause,
        };
        match meaning.event {
            Event::Accepted(config_type) | Event::Rejected(config_type) => {
                self.runs.remove(&Event::FetchTimedOut(config_type));
                // Secrets mostly come over a stream of their own.
                if config_type != ConfigType::Sds {
                    self.add(at, implied(Event::XdsConnected));
                }
            }
            Event::SecretSent | Event::CertificateIssued => {
                self.runs.remove(&Event::FetchTimedOut(ConfigType::Sds));
                if let Some(failures) = self.runs.get_mut(&Event::SecretFailed) {
                    failures
                        .retain(|run| !run.subject.is_empty() && run.subject != meaning.subject);
                }
            }
            // The agent's probe passes only once clusters and listeners have come.
            Event::Ready if meaning.text.starts_with("Envoy proxy is ready") => {
                self.runs.remove(&Event::FetchTimedOut(ConfigType::Cds));
                self.runs.remove(&Event::FetchTimedOut(ConfigType::Lds));
                // Envoy often tries its first SDS stream before the agent listens.
                if let Some(failures) = self.runs.get_mut(&Event::SecretFailed) {
                    failures.retain(|run| !run.subject.is_empty());
                }
            }
            // The agent logs "connected" at every try, even at one that istiod then refuses.
            Event::NotReady if meaning.text.contains("config not received") => {
                let failures = self.runs.get_mut(&Event::XdsFailed).into_iter().flatten();
                failures.for_each(|run| run.last = self.entries);
            }
            _ => {}
        }
    }

    fn has_ended(&self, event: Event, run: &Entry) -> bool {
        let remedies = self.runs.iter().filter(|(later, _)| event.is_ended_by(**later));
        remedies.flat_map(|(_, entries)| entries.last()).any(|remedy| remedy.last > run.last)
    }

    /// Drops the failures of streams that Envoy has long stopped logging.
    pub(super) fn finish(&mut self) {
        let horizon = self.ends.map(|end| end.saturating_sub(SILENCE_THAT_ENDS_A_FAILURE));
        let is_down = self.standing(Event::NotReady, &[Event::Ready]).is_some();
        for (event, runs) in &mut self.runs {
            let lapses = match event {
                // Istio's agent logs each connection that it makes.
                Event::XdsSocketFailed | Event::XdsFailed => !self.is_istio,
                Event::SecretFailed => !is_down,
                _ => false,
            };
            runs.retain(|run| !lapses || run.at.is_none() || run.at >= horizon);
        }
    }
}

/// The run with one more entry. A line that says less than an earlier one changes only the time.
fn continued(run: Entry, next: Entry) -> Entry {
    let (at, last) = (next.at.or(run.at), next.last);
    if next.detail > run.detail {
        return Entry { at, since: run.since, first: run.first, ..next };
    }
    let ending = |text: &str| -> Vec<char> {
        text.chars().rev().filter(|c| c.is_alphabetic()).take(LETTERS_COMPARED).collect()
    };
    let text = if next.detail < run.detail {
        run.text.clone()
    } else if next.detail < Detail::Cause || ending(&next.text) == ending(&run.first_cause) {
        next.text
    } else {
        format!("{}; later: {}", run.first_cause, next.text)
    };
    Entry { at, last, text, ..run }
}
