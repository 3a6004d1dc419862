//! Chooses the next request to admin. [`answers`](super::answers) takes in what comes back.

use super::failing::FailingClusters;
use super::request::{Part, Request};
use super::schedule::{PAUSE_AFTER_TOO_BIG, Scale, Schedule};
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::stats::Stats;
use crate::time::{Millis, Now};
use crate::watch::documents::held::{Documents, Held, find_mut};
use crate::watch::documents::name_range::NameRange;
use crate::watch::documents::slices::{Known, Reading, Slice, Slicing};
use crate::watch::documents::source::Source;

/// The most that a VM on a worker thread reads of a document: a few milliseconds of parsing.
const MAX_WORKER_BYTES: u64 = 256 * 1024;
/// Where `/clusters` ignores its filter, SDS streams are followed only up to this size.
const MAX_CHANNEL_HOSTS_BYTES: u64 = 2 * 1024 * 1024;
/// A document bigger than this waits until the proxy has been up for [`SETTLE`].
const START_UP_BYTES: u64 = 512 * 1024;
const SETTLE: Millis = 10_000;
const MAX_WAIT_FOR_BUDGET: Millis = 45_000;
/// A smaller slice costs about as much to check for changes as to read again.
const WORTH_CHECKING_BYTES: u64 = 16 * 1024;

#[derive(Debug, Default)]
pub struct Reader {
    pub scale: Scale,
    pub slicing: Slicing,
    pub failing: FailingClusters,
    workers_started: Option<Millis>,
    /// The number of clusters when their names were last sampled, or the lowest since then.
    sampled_at: u64,
    /// The most bytes in one answer.
    pub byte_limit: u64,
    /// Lines for Envoy's log.
    pub warnings: Vec<String>,
    on_worker: bool,
}

/// What is next in turn of one document.
struct Turn {
    source: Source,
    part: Part,
    /// When its slice was last read, or 0 if it is unread.
    fetched: Millis,
    due: Millis,
}

impl Reader {
    pub fn set_limit(&mut self, settings: &Settings, on_worker: bool) {
        let setting = settings.max_fetch_kib.saturating_mul(1024);
        self.byte_limit = if on_worker { setting.min(MAX_WORKER_BYTES) } else { setting };
        self.on_worker = on_worker;
    }

    /// Takes the size of the proxy from counters that were asked for at `asked`.
    pub fn observe(&mut self, stats: &Stats, snapshot: &Snapshot, asked: Now) {
        self.scale = Scale::new(stats, snapshot);
        self.sampled_at = self.sampled_at.min(self.scale.clusters);
        if stats.count("listener_manager.workers_started") > 0 {
            self.workers_started.get_or_insert(asked.steady);
        }
    }

    /// The size that a slice should have; `None` for a document that is read whole. A worker cuts
    /// no slices, because the checks over a large document would hold up its traffic.
    pub fn slice_bytes(&self, source: Source) -> Option<u64> {
        let bytes = self.scale.slice_bytes(source).filter(|_| !self.on_worker)?;
        Some(bytes.min(self.byte_limit / 2))
    }

    /// The request for a light document, if it is due.
    pub fn next_light(
        &mut self,
        source: Source,
        documents: &mut Documents,
        schedule: &Schedule,
        now: Now,
    ) -> Option<Request> {
        let turn = self.turn(source, documents, schedule)?;
        (turn.due <= now.steady).then(|| self.request(turn, documents, schedule, now))?
    }

    /// The next request for a costly document, or else the moment at which one will be due.
    pub fn next_costly(
        &mut self,
        documents: &mut Documents,
        schedule: &Schedule,
        now: Now,
    ) -> Result<Request, Millis> {
        let hosts_have_changed = documents.is_outdated(Source::Endpoints);
        if let Some(range) = self.failing.next(&documents.snapshot, hosts_have_changed, now) {
            return Ok(Request { source: Source::Endpoints, part: Part::OneCluster, range });
        }
        let (mut chosen, mut next_due) = (None::<Turn>, Millis::MAX);
        for source in Source::AFTER_A_PUSH {
            let Some(turn) = self.turn(source, documents, schedule) else { continue };
            if turn.due > now.steady {
                next_due = next_due.min(turn.due);
            // The slice that has waited longest goes first, so that a tight budget starves none.
            } else if chosen.as_ref().is_none_or(|chosen| turn.fetched < chosen.fetched) {
                chosen = Some(turn);
            }
        }
        let turn = chosen.ok_or(next_due)?;
        self.request(turn, documents, schedule, now).ok_or(now.steady)
    }

    /// Makes a document unknown, and logs why unless it was unknown already.
    pub fn give_up(&mut self, documents: &mut Documents, source: Source, index: usize, why: &str) {
        if !documents.has_failed(source) {
            self.warnings.push(["source ", source.name(), " is unknown: ", why].concat());
        }
        documents.fail(source, index);
        // Without the counters, nothing shows whether the other documents are still right.
        if source.is_vital() {
            documents.lose_all_but_bootstrap();
        }
        // The names that the clusters are cut at may have been lost, or never have come.
        if source.is_vital() || source == Source::Clusters {
            self.sampled_at = 0;
        }
    }

    /// The expected size of all clusters. A stored size may be of a reading that was cut short, or
    /// of an earlier release's masked one, so the first guess is the least that is assumed.
    pub fn cluster_bytes(&self, schedule: &Schedule) -> u64 {
        let (units, guess) = self.scale.units(Source::Clusters);
        schedule.predicted_bytes(Source::Clusters, self.scale).max(units.saturating_mul(guess))
    }

    /// Whether there are so many more clusters than are known that their slices must be cut anew.
    fn needs_sample(&self, snapshot: &Snapshot, schedule: &Schedule) -> bool {
        let known = snapshot.clusters.as_ref().map_or(0, Vec::len) as u64;
        let predicted = self.cluster_bytes(schedule);
        self.scale.clusters / 2 >= known.max(self.sampled_at)
            && self.slice_bytes(Source::Clusters).is_some_and(|target| predicted > target)
    }

    /// Finds the outdated slice that has waited longest, and what to ask of it.
    fn turn(&self, source: Source, documents: &Documents, schedule: &Schedule) -> Option<Turn> {
        let (held, stamp) = (documents.get(source)?, documents.stamp(source));
        let needs_sample = self.needs_sample(&documents.snapshot, schedule);
        let waits = source.prerequisite().is_some_and(|it| documents.freshness(it).is_none())
            || (source == Source::Endpoints && needs_sample);
        let is_still_too_big = stamp.is_some() && held.too_big_at == stamp;
        if waits || is_still_too_big {
            return None;
        }
        let fetched = |slice: &Slice| slice.reading.map_or(0, |reading| reading.fetched.steady);
        let slices = held.slices.all().iter().enumerate();
        let (index, slice) = slices
            .filter(|(_, slice)| slice.reading.is_none_or(|it| !it.is_current(stamp)))
            .min_by_key(|(_, slice)| fetched(slice))?;
        let may_be_unchanged = slice.reading.is_some() && !slice.has_changed;
        let is_large = source.has_update_times() && slice.size.bytes > WORTH_CHECKING_BYTES;
        let part = match source {
            Source::Clusters if needs_sample => Part::Sample,
            _ if may_be_unchanged && is_large => Part::UpdateTimes(index),
            _ => Part::Content(index),
        };

        let mut due = self.earliest(held, schedule)?;
        // A first reading is paid for once, so it waits neither for a rest nor for the budget.
        if let Some(reading) = slice.reading.filter(|_| part != Part::Sample) {
            due = due.max(self.rested_and_affordable(held, part, reading, schedule));
        }
        Some(Turn { source, part, fetched: fetched(slice), due })
    }

    /// When a slice that has been read before may be asked for again.
    fn rested_and_affordable(
        &self,
        held: &Held,
        part: Part,
        last: Reading,
        schedule: &Schedule,
    ) -> Millis {
        let rested = last.fetched.after(self.scale.rest(held.source, held.slices.bytes()));
        if !part.is_budgeted(held.source) {
            return rested;
        }
        // An edit can change every slice of a large document, which the budget alone would take
        // minutes to allow. The pause after each slice still bounds what they cost.
        let is_in_slices = held.slices.all().len() > 1;
        let overdue = last.outdated_since.filter(|_| is_in_slices).unwrap_or(Millis::MAX);
        rested.max(schedule.affordable_from().min(overdue.saturating_add(MAX_WAIT_FOR_BUDGET)))
    }

    /// When any part of a document may be asked for; `None` until the proxy has started.
    fn earliest(&self, held: &Held, schedule: &Schedule) -> Option<Millis> {
        let mut earliest = schedule.not_before(held.source);
        let predicted = schedule.predicted_bytes(held.source, self.scale);
        if predicted > START_UP_BYTES {
            earliest = earliest.max(self.workers_started?.saturating_add(SETTLE));
        }
        if let Some(since) = held.guessed_too_big.filter(|_| predicted > self.byte_limit) {
            earliest = earliest.max(since.saturating_add(PAUSE_AFTER_TOO_BIG));
        }
        Some(earliest)
    }

    /// Makes the request whose turn it is, or gives up because its answer would be too big.
    fn request(
        &mut self,
        Turn { source, part, .. }: Turn,
        documents: &mut Documents,
        schedule: &Schedule,
        now: Now,
    ) -> Option<Request> {
        let Some(index) = part.slice_index() else {
            self.sampled_at = self.scale.clusters;
            return Some(Request { source, part, range: NameRange::default() });
        };
        let Documents { snapshot, extras, held, .. } = documents;
        let held = find_mut(held, source)?;
        if let Some(target) = self.slice_bytes(source) {
            held.slices.join_up_to(index, target);
            if part == Part::Content(index) {
                let known = Known { source, snapshot, extras };
                self.slicing.cut_to_size(&mut held.slices, index, known, target);
            }
        }
        // A guess may be wrong, so after a pause the document is asked for all the same. That does
        // not go for `/clusters`, whose size follows from counts that are known.
        let predicted = schedule.predicted_bytes(source, self.scale);
        let is_too_big = match source {
            Source::ChannelHosts => predicted > self.byte_limit.min(MAX_CHANNEL_HOSTS_BYTES),
            _ if held.guessed_too_big.is_some() || schedule.is_failing(source) => false,
            _ => predicted > self.byte_limit && held.slices.all().len() == 1,
        };
        if !is_too_big {
            return Some(Request { source, part, range: held.slices.range(index) });
        }
        held.guessed_too_big = Some(now.steady).filter(|_| source != Source::ChannelHosts);
        self.give_up(documents, source, index, &too_big(source, "would be about", predicted));
        None
    }
}

/// Says that a document is too big, and what can be done about it.
pub fn too_big(source: Source, verb: &str, bytes: u64) -> String {
    let remedy = match source {
        Source::ChannelHosts => {
            "use Envoy 1.38 or later, or add the SDS cluster to the stats matcher"
        }
        _ => "narrow the proxy's config, or raise max_fetch_kib",
    };
    ["it ", verb, " ", &(bytes / 1024).to_string(), " KiB, past the limit; ", remedy].concat()
}
