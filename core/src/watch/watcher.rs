//! One poll after another: light documents, SDS probes, then what the budget allows.

use std::collections::VecDeque;
use std::io::Read;

use super::channels::Channels;
use super::documents::Documents;
use super::memory::{History, Memory};
use super::publish::{Publication, Publisher, State};
use super::schedule::{Fetched, Scale};
use super::source::Source;
use crate::hash;
use crate::settings::Settings;
use crate::snapshot::Node;
use crate::time::{Millis, Now};

/// The most that a VM on a worker thread reads at once: a few milliseconds of parsing.
const MAX_WORKER_BYTES: u64 = 256 * 1024;
/// Where `/clusters` ignores its filter, SDS streams are followed only up to this size.
const MAX_CHANNEL_HOSTS_BYTES: u64 = 2 * 1024 * 1024;
/// A document bigger than this waits until the proxy has been up for [`SETTLE`].
const START_UP_BYTES: u64 = 512 * 1024;
const SETTLE: Millis = 10_000;
/// A callout that fails after this long, while admin works, was rendered and then refused.
const FAILED_AFTER_RENDERING: Millis = 200;

#[derive(Debug)]
pub enum Step {
    /// GET this admin path, then call [`Watcher::answer`].
    Get(String),
    /// Call an unknown gRPC method on this cluster, then call [`Watcher::probed`].
    Probe(String),
    Publish(Publication),
    /// Nothing is due for this long.
    Wait(Millis),
}

pub enum Answer<'a> {
    Ok {
        bytes: u64,
        body: &'a mut dyn Read,
    },
    /// Admin answered with an error status.
    Refused,
    /// No response arrived: no connection, a timeout, or a body past Envoy's limit.
    None,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    Fetch(Source),
    Probe(usize),
    PlanProbes,
    JudgeChannels,
    Publish { end_of_poll: bool },
}

#[derive(Debug, Default)]
pub struct Watcher {
    pub memory: Memory,
    pub history: History,
    documents: Documents,
    publisher: Publisher,
    channels: Channels,
    tasks: VecDeque<Task>,
    in_flight: Option<(Task, Now)>,
    next_poll: Millis,
    workers_started: Option<Millis>,
    scale: Scale,
    byte_limit: u64,
}

impl Watcher {
    /// Begins a term as the poller, from what the last one stored.
    pub fn resume(&mut self, node: Option<Node>, memory: Memory, history: History) {
        (self.memory, self.history) = (memory, history);
        self.documents.snapshot.node = node;
        self.publisher = Publisher::default();
        self.restart();
    }

    /// Drops the poll in progress and starts another, as after a change of settings.
    pub fn restart(&mut self) {
        self.tasks.clear();
        self.in_flight = None;
        self.next_poll = 0;
        self.documents.config_changed = true;
    }

    pub fn step(&mut self, settings: &Settings, on_worker: bool, now: Now) -> Step {
        let setting = settings.max_fetch_kib.saturating_mul(1024);
        self.byte_limit = if on_worker { setting.min(MAX_WORKER_BYTES) } else { setting };
        if self.tasks.is_empty() && now.steady >= self.next_poll {
            self.plan_poll(settings, now);
        }
        while let Some(task) = self.tasks.pop_front() {
            if let Some(step) = self.start(task, settings, now) {
                self.in_flight = Some((task, now));
                return step;
            }
        }
        Step::Wait(self.next_poll.saturating_sub(now.steady))
    }

    fn plan_poll(&mut self, settings: &Settings, now: Now) {
        self.memory.schedule.raise_limit_to(self.byte_limit);
        // Up to a tenth either way, so that a fleet's polls drift apart.
        let tenth = settings.poll_interval / 10;
        let jitter = hash::stable(&now.steady.to_le_bytes()).checked_rem(tenth.saturating_mul(2));
        self.next_poll = now.after(
            settings.poll_interval.saturating_sub(tenth).saturating_add(jitter.unwrap_or(0)),
        );

        self.tasks.extend(Source::LIGHT.map(Task::Fetch));
        self.tasks.extend([
            Task::PlanProbes,
            Task::JudgeChannels,
            Task::Publish { end_of_poll: false },
        ]);
        // The one that has waited longest goes first, so that a tight budget starves none.
        let mut costly = Source::COSTLY;
        costly.sort_unstable_by_key(|source| {
            (self.documents.freshness(*source).map(|held| held.fetched.steady), *source)
        });
        self.tasks.extend(costly.map(Task::Fetch));
        self.tasks.push_back(Task::Publish { end_of_poll: true });
    }

    fn start(&mut self, task: Task, settings: &Settings, now: Now) -> Option<Step> {
        match task {
            Task::Fetch(source) => {
                return self
                    .should_fetch(source, now)
                    .then(|| Step::Get(source.path(self.channels.list())));
            }
            Task::PlanProbes => {
                self.channels
                    .sds_indices()
                    .for_each(|index| self.tasks.push_front(Task::Probe(index)));
            }
            Task::Probe(index) => {
                return self.channels.probe(index, &mut self.memory).map(Step::Probe);
            }
            Task::JudgeChannels => {
                self.channels.judge(&self.documents.snapshot, &mut self.memory, now)
            }
            Task::Publish { end_of_poll } => {
                let state = State {
                    documents: &mut self.documents,
                    memory: &mut self.memory,
                    history: &mut self.history,
                    channels: &self.channels,
                };
                return Some(Step::Publish(self.publisher.publish(
                    state,
                    end_of_poll,
                    settings,
                    now,
                )));
            }
        }
        None
    }

    fn should_fetch(&mut self, source: Source, now: Now) -> bool {
        let snapshot = &mut self.documents.snapshot;
        match (source, &snapshot.bootstrap, &snapshot.stats) {
            (Source::Bootstrap, ..) | (Source::Stats, Some(_), _) => {}
            (_, _, None) => return false,
            (Source::WarmingClusters, _, Some(stats))
                if stats.count("cluster_manager.warming_clusters") == 0 =>
            {
                snapshot.warming_clusters = Some(Vec::new());
                if self.documents.is_outdated(source) {
                    self.documents.accept(source, now);
                }
                return false;
            }
            (Source::ChannelHosts, ..) if !self.channels.needs_hosts(snapshot) => return false,
            _ => {}
        }
        if !self.documents.is_outdated(source) {
            return false;
        }
        let schedule = &self.memory.schedule;
        if !schedule.allows(source, now) {
            if schedule.is_failing(source) {
                self.documents.lose(source);
            } else if source == Source::Stats {
                // Old counters would read as "nothing failed", so the whole poll waits.
                self.tasks.clear();
            }
            return false;
        }
        let predicted = schedule.predicted_bytes(source, self.scale);
        if predicted > self.limit_for(source) {
            self.lose(
                source,
                &format!("it would be about {} KiB, past the limit", predicted / 1024),
            );
            return false;
        }
        let settled = self.workers_started.is_some_and(|started| now.since(started) >= SETTLE);
        settled || predicted <= START_UP_BYTES
    }

    fn limit_for(&self, source: Source) -> u64 {
        match source {
            Source::ChannelHosts => self.byte_limit.min(MAX_CHANNEL_HOSTS_BYTES),
            _ => self.byte_limit,
        }
    }

    /// Takes the answer to the last [`Step::Get`]. `clock` is read again once it is parsed.
    pub fn answer(&mut self, answer: Answer<'_>, clock: impl Fn() -> Now) {
        let Some((Task::Fetch(source), asked)) = self.in_flight.take() else { return };
        let Documents { snapshot, extras, .. } = &mut self.documents;
        let (limit, schedule) = (self.byte_limit, &self.memory.schedule);
        // One lost answer that should have been small is more likely a busy main thread.
        let suspect = Source::COSTLY.contains(&source)
            && (schedule.is_failing(source)
                || schedule.predicted_bytes(source, self.scale) > START_UP_BYTES);
        let result = match answer {
            Answer::Ok { bytes, .. } if bytes > limit => Err((
                Fetched::TooBig { limit },
                format!("it is {} KiB, past the limit", bytes / 1024),
            )),
            Answer::Ok { bytes, body } => match source.read(body, snapshot, extras) {
                Ok(()) => Ok(Fetched::Read { bytes }),
                Err(error) => Err((Fetched::Failed, error.to_string())),
            },
            Answer::Refused => Err((Fetched::Failed, "admin answered with an error".to_owned())),
            Answer::None if suspect && clock().since(asked.steady) >= FAILED_AFTER_RENDERING => {
                Err((Fetched::TooBig { limit }, "it was too big or too slow to arrive".to_owned()))
            }
            Answer::None => {
                Err((Fetched::Failed, "admin did not answer; check admin_cluster".to_owned()))
            }
        };
        let now = clock();
        let fetched = match result {
            Ok(fetched) => {
                self.absorb(source, asked);
                fetched
            }
            Err((fetched, why)) => {
                self.lose(source, &why);
                // The health of the channels is never given up on for long.
                if matches!(source, Source::Bootstrap | Source::Stats) {
                    Fetched::Failed
                } else {
                    fetched
                }
            }
        };
        self.memory.schedule.record(source, fetched, now.since(asked.steady), self.scale, now);
    }

    /// Takes the result of the last [`Step::Probe`]; `None` if it could not be sent.
    pub fn probed(&mut self, answered: Option<bool>) {
        if let Some((Task::Probe(index), _)) = self.in_flight.take() {
            self.channels.probed(index, answered);
        }
    }

    fn absorb(&mut self, source: Source, asked: Now) {
        let Documents { snapshot, pushes, extras, .. } = &mut self.documents;
        match (source, &snapshot.stats) {
            (Source::Bootstrap | Source::Listeners, _) => self.channels.discover(snapshot),
            (Source::Stats, Some(stats)) => {
                pushes.observe(stats, self.channels.list(), self.publisher.any_cluster_lost, asked);
                self.scale = Scale::new(
                    stats,
                    snapshot.node.as_ref().map_or("", |node| &node.envoy_version),
                );
                if stats.count("listener_manager.workers_started") > 0 {
                    self.workers_started.get_or_insert(asked.steady);
                }
                self.channels.observe_sds(
                    |c| Some(c.counters(stats)?.hosts),
                    &mut self.memory,
                    asked,
                );
                self.documents.confirm(asked);
            }
            (Source::ChannelHosts, _) => {
                let clusters = extras.channel_hosts.take().unwrap_or_default();
                self.channels.observe_sds(
                    |c| Some(clusters.get(&c.name)?.counters),
                    &mut self.memory,
                    asked,
                );
            }
            _ => {}
        }
        self.documents.accept(source, asked);
    }

    fn lose(&mut self, source: Source, why: &str) {
        if self.documents.outcomes.get(&source) != Some(&false) {
            self.publisher.warnings.push(format!("source {} is unknown: {why}", source.name()));
        }
        self.documents.lose(source);
        // Without the counters, nothing shows whether the other documents are still right.
        if matches!(source, Source::Bootstrap | Source::Stats) {
            self.documents.lose_all_but_bootstrap();
        }
    }
}
