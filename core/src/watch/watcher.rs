//! The order of the watcher's work. Each poll reads the light documents, probes the SDS servers and
//! publishes. The slices of the costly documents are read between polls, as each becomes due.

use super::documents::held::Documents;
use super::documents::source::Source;
use super::publishing::publisher::{Publication, Publisher, State};
use super::publishing::status::Identity;
use super::reading::answers::{Answer, Exchange};
use super::reading::request::Request;
use super::reading::schedule::Fetched;
use super::reading::turns::Reader;
use super::tracking::channels::Channels;
use super::tracking::memory::{History, Memory};
use crate::checks::channels::Channel;
use crate::hash;
use crate::settings::Settings;
use crate::snapshot::{Node, Snapshot};
use crate::time::{Millis, Now};

/// After a request that took at least the first of these, the watcher waits as long again, up to
/// the second. The main thread then gets to its other work, and two requests never form one stall.
const NOTICEABLE: Millis = 5;
const MAX_BREATHER: Millis = 50;

#[derive(Debug)]
pub enum Step {
    /// GET this admin path, then call [`Watcher::answer`].
    Get(String),
    /// Call an unknown gRPC method on this cluster, then call [`Watcher::probed`].
    Probe(String),
    Publish(Box<Publication>),
    /// Nothing is due for this long.
    Wait(Millis),
}

#[derive(Clone, Copy, Debug)]
enum Task {
    ReadLight(Source),
    PlanProbes,
    Probe(usize),
    JudgeChannels,
    Publish { end_of_poll: bool },
    ReadCostly,
}

#[derive(Debug)]
enum InFlight {
    Request(Request, Now),
    Probe(usize),
}

#[derive(Debug, Default)]
pub struct Watcher {
    pub memory: Memory,
    pub history: History,
    pub identity: Option<Identity>,
    documents: Documents,
    reader: Reader,
    publisher: Publisher,
    channels: Channels,
    /// What is left of the poll, with the next task last.
    tasks: Vec<Task>,
    in_flight: Option<InFlight>,
    next_poll: Millis,
    /// When the next slice of a costly document is due.
    next_slice: Millis,
    breather_ends: Millis,
}

impl Watcher {
    /// Begins a term as the poller, from what the last one stored.
    pub fn resume(&mut self, node: Option<Node>, memory: Memory, history: History) {
        (self.memory, self.history) = (memory, history);
        self.documents.snapshot.node = node;
        self.documents.doubt_all();
        for held in &mut self.documents.held {
            // The pause after a failure carries over, and the document is down until it ends.
            if self.memory.schedule.is_failing(held.source) {
                held.is_up.get_or_insert(false);
            }
        }
        self.publisher = Publisher::default();
        self.restart();
    }

    /// Drops the poll in progress and starts another, as after a change of settings.
    pub fn restart(&mut self) {
        self.tasks.clear();
        self.in_flight = None;
        self.next_poll = 0;
        self.documents.config_changed = true;
        // The limit on a document's size may have been raised.
        self.documents.held.iter_mut().for_each(|held| held.too_big_at = None);
    }

    /// Takes the list of clusters to which requests have failed, as [`super::reading::failing`] writes it.
    /// It is called at every tick, with an empty list too, so that old failures are forgotten.
    pub fn note_failures(&mut self, list: &[u8], now: Now) {
        let failing = &mut self.reader.failing;
        if failing.note(list, now) {
            self.documents.snapshot.failing_clusters = failing.names();
            self.documents.config_changed = true;
        }
    }

    /// The proxy's config, as far as it has been read.
    pub fn snapshot(&self) -> &Snapshot {
        &self.documents.snapshot
    }

    pub fn step(&mut self, settings: &Settings, on_worker: bool, now: Now) -> Step {
        if now.steady < self.breather_ends {
            return Step::Wait(self.breather_ends.saturating_sub(now.steady));
        }
        self.reader.set_limit(settings, on_worker);
        if self.tasks.is_empty() {
            self.plan(settings, now);
        }
        while let Some(task) = self.tasks.pop() {
            if let Some(step) = self.start(task, settings, now) {
                return step;
            }
        }
        Step::Wait(self.next_poll.min(self.next_slice).saturating_sub(now.steady).max(1))
    }

    fn plan(&mut self, settings: &Settings, now: Now) {
        if now.steady < self.next_poll {
            return self.tasks.push(Task::ReadCostly);
        }
        self.memory.schedule.review(self.reader.byte_limit, now);
        // The interval varies by up to a tenth either way, so that a fleet's polls drift apart.
        let tenth = settings.poll_interval / 10;
        let jitter = hash::stable(&now.steady.to_le_bytes()).checked_rem(tenth.saturating_mul(2));
        self.next_poll = now.after(
            settings.poll_interval.saturating_sub(tenth).saturating_add(jitter.unwrap_or(0)),
        );
        self.tasks.extend_from_slice(&Source::EACH_POLL.map(Task::ReadLight));
        self.tasks.extend_from_slice(&[
            Task::PlanProbes,
            Task::JudgeChannels,
            Task::Publish { end_of_poll: false },
            Task::ReadCostly,
            Task::Publish { end_of_poll: true },
        ]);
        self.tasks.reverse();
    }

    /// Returns `None` for a task that needs nothing of the host.
    fn start(&mut self, task: Task, settings: &Settings, now: Now) -> Option<Step> {
        match task {
            Task::ReadLight(source) => {
                let request = self.light_request(source, now)?;
                return Some(self.send(request, now));
            }
            Task::PlanProbes => self.tasks.extend(self.channels.sds_indices().map(Task::Probe)),
            Task::Probe(index) => {
                self.in_flight = Some(InFlight::Probe(index));
                return self.channels.probe(index, &mut self.memory).map(Step::Probe);
            }
            Task::JudgeChannels => self.channels.judge(&self.documents, &mut self.memory, now),
            Task::Publish { end_of_poll } => return Some(self.publish(end_of_poll, settings, now)),
            Task::ReadCostly => return self.read_costly(now),
        }
        None
    }

    fn light_request(&mut self, source: Source, now: Now) -> Option<Request> {
        let documents = &mut self.documents;
        let stats = documents.snapshot.stats.as_ref();
        match source {
            Source::WarmingClusters if stats?.count("cluster_manager.warming_clusters") == 0 => {
                let before = documents.snapshot.warming_clusters.replace(Vec::new());
                documents.config_changed |= before.is_some_and(|warming| !warming.is_empty());
                if documents.is_outdated(source) {
                    documents.accept(source, 0, now);
                }
                return None;
            }
            // Old counters would read as "nothing failed", so the whole poll waits for new ones.
            Source::Stats if now.steady < self.memory.schedule.not_before(source) => {
                self.tasks.clear();
                return None;
            }
            Source::Certs if stats.is_some() && documents.stamp(source).is_none() => {
                documents.snapshot.served_certificates = Some(Vec::new());
                documents.accept(source, 0, now);
                return None;
            }
            Source::ChannelHosts => {
                // Unfiltered, the answer grows with the endpoints, so those are counted first.
                let is_size_known = self.reader.scale.filters_clusters
                    || documents.freshness(Source::Endpoints).is_some();
                if !is_size_known || !self.channels.needs_hosts(&documents.snapshot) {
                    return None;
                }
            }
            _ => {}
        }
        self.reader.next_light(source, documents, &self.memory.schedule, now)
    }

    /// Asks for one slice after another, until none is due or it is time for the next poll.
    fn read_costly(&mut self, now: Now) -> Option<Step> {
        let next = match now.steady < self.next_poll {
            true => self.reader.next_costly(&mut self.documents, &self.memory.schedule, now),
            false => Err(now.steady),
        };
        match next {
            Ok(request) => {
                self.tasks.push(Task::ReadCostly);
                return Some(self.send(request, now));
            }
            Err(due) => self.next_slice = due,
        }
        // What a slice has shown between two polls is published at once.
        self.documents.update_coverage(now);
        if self.tasks.is_empty() && self.documents.config_changed {
            self.tasks.push(Task::Publish { end_of_poll: true });
        }
        None
    }

    fn send(&mut self, request: Request, now: Now) -> Step {
        let path = request.path(self.channels.list(), &self.documents);
        self.in_flight = Some(InFlight::Request(request, now));
        Step::Get(path)
    }

    fn publish(&mut self, end_of_poll: bool, settings: &Settings, now: Now) -> Step {
        self.documents.update_coverage(now);
        let endpoint_bytes =
            self.documents.get(Source::Endpoints).map_or(0, |it| it.slices.bytes());
        self.publisher.findings.head_start = self.reader.scale.head_start(endpoint_bytes);
        self.publisher.findings.one_moment = self.documents.one_moment();
        self.publisher.warnings.append(&mut self.reader.warnings);
        let state = State {
            documents: &mut self.documents,
            memory: &mut self.memory,
            history: &mut self.history,
            channels: &self.channels,
            identity: self.identity.as_ref(),
        };
        Step::Publish(Box::new(self.publisher.publish(state, end_of_poll, settings, now)))
    }

    /// Takes the answer to the last [`Step::Get`]. `clock` is read again once it is parsed.
    pub fn answer(&mut self, answer: Answer<'_>, clock: impl Fn() -> Now) {
        let Some(InFlight::Request(request, asked)) = self.in_flight.take() else { return };
        let exchange = Exchange {
            request: &request,
            asked,
            reader: &mut self.reader,
            documents: &mut self.documents,
            schedule: &mut self.memory.schedule,
        };
        if exchange.finish(answer, &clock) {
            self.follow_up(request.source, asked, clock());
        }
        let now = clock();
        let took = now.since(asked.steady);
        if took >= NOTICEABLE {
            self.breather_ends = now.after(took.min(MAX_BREATHER));
        }
    }

    /// Takes the result of the last [`Step::Probe`]; `None` if it could not be sent.
    pub fn probed(&mut self, answered: Option<bool>) {
        if let Some(InFlight::Probe(index)) = self.in_flight.take() {
            self.channels.probed(index, answered);
        }
    }

    /// Passes a document that has just been read to those who follow it over time.
    fn follow_up(&mut self, source: Source, asked: Now, now: Now) {
        match source {
            Source::Bootstrap | Source::Listeners => {
                self.channels.discover(&self.documents.snapshot)
            }
            Source::Stats => self.observe_stats(asked),
            // The answer lists the warming secrets too. They need a request of their own only
            // while the active ones are too many to read as often.
            Source::Secrets => {
                let warming = Source::WarmingSecrets;
                self.documents.accept(warming, 0, asked);
                let read = Fetched::Read { bytes: 0, is_first: false };
                self.memory.schedule.record(warming, read, 0, self.reader.scale, now);
                self.tasks.retain(|task| !matches!(task, Task::ReadLight(it) if *it == warming));
            }
            Source::ChannelHosts => {
                let clusters = self.documents.extras.channel_hosts.take().unwrap_or_default();
                let counters = |channel: &Channel| Some(clusters.get(&channel.name)?.counters);
                self.channels.observe_sds(counters, &mut self.memory, asked);
            }
            _ => {}
        }
    }

    fn observe_stats(&mut self, asked: Now) {
        let Documents { snapshot, pushes, .. } = &mut self.documents;
        let Some(stats) = &snapshot.stats else { return };
        pushes.observe(stats, self.channels.list(), self.publisher.any_cluster_lost, asked);
        self.reader.observe(stats, snapshot, asked);
        let counters = |channel: &Channel| Some(channel.counters(stats)?.hosts);
        self.channels.observe_sds(counters, &mut self.memory, asked);
        self.documents.confirm(asked);
    }
}
