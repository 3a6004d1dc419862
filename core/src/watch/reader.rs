//! Chooses the next request to admin. [`answers`](super::answers) takes in what comes back.

use super::documents::{Documents, find_mut, is_current};
use super::failing::FailingClusters;
use super::request::{Part, Request};
use super::scale::Scale;
use super::schedule::{PAUSE_AFTER_TOO_BIG, Schedule};
use super::slices::Slice;
use super::slicing::{Known, Slicing};
use super::source::Source;
use crate::settings::Settings;
use crate::time::{Millis, Now};

/// The most that a VM on a worker thread reads of a document: a few milliseconds of parsing.
const MAX_WORKER_BYTES: u64 = 256 * 1024;
/// Where `/clusters` ignores its filter, SDS streams are followed only up to this size.
const MAX_CHANNEL_HOSTS_BYTES: u64 = 2 * 1024 * 1024;
/// A document bigger than this waits until the proxy has been up for [`SETTLE`].
const START_UP_BYTES: u64 = 512 * 1024;
const SETTLE: Millis = 10_000;
/// A smaller slice costs about as much to check for changes as to read again.
const WORTH_CHECKING_BYTES: u64 = 16 * 1024;

#[derive(Debug, Default)]
pub struct Reader {
    pub scale: Scale,
    pub slicing: Slicing,
    pub failing: FailingClusters,
    pub workers_started: Option<Millis>,
    /// The number of clusters when their names were last sampled.
    pub sampled_at: u64,
    /// The most bytes in one answer.
    pub byte_limit: u64,
    /// Lines for Envoy's log.
    pub warnings: Vec<String>,
    on_worker: bool,
}

/// The slice of a document that is next in turn.
struct Turn {
    source: Source,
    index: usize,
    /// When it was last read, or 0 if it is unread.
    fetched: Millis,
    due: Millis,
}

impl Reader {
    pub fn set_limit(&mut self, settings: &Settings, on_worker: bool) {
        let setting = settings.max_fetch_kib.saturating_mul(1024);
        self.byte_limit = if on_worker { setting.min(MAX_WORKER_BYTES) } else { setting };
        self.on_worker = on_worker;
    }

    /// The size that a slice should have; `None` for a document that is read whole. A worker cuts
    /// no slices, because the checks over a large document would hold up its traffic.
    pub fn slice_bytes(&self, source: Source) -> Option<u64> {
        let bytes = source.slice_bytes().filter(|_| !self.on_worker)?;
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
        let turn = self.turn(source, documents, schedule, now)?;
        (turn.due <= now.steady).then(|| self.request(&turn, documents, schedule, now))?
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
        for source in Source::COSTLY {
            let Some(turn) = self.turn(source, documents, schedule, now) else { continue };
            if turn.due > now.steady {
                next_due = next_due.min(turn.due);
            // The slice that has waited longest goes first, so that a tight budget starves none.
            } else if chosen.as_ref().is_none_or(|chosen| turn.fetched < chosen.fetched) {
                chosen = Some(turn);
            }
        }
        let turn = chosen.ok_or(next_due)?;
        self.request(&turn, documents, schedule, now).ok_or(now.steady)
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
            self.sampled_at = 0;
        }
    }

    /// Finds the outdated slice that has waited longest, and works out when it may be read.
    fn turn(
        &self,
        source: Source,
        documents: &mut Documents,
        schedule: &Schedule,
        now: Now,
    ) -> Option<Turn> {
        let mut due = schedule.not_before(source);
        if due > now.steady && schedule.is_failing(source) {
            // The attempt may have been that of the VM which polled before.
            documents.get_mut(source)?.is_up.get_or_insert(false);
        }
        let (held, stamp) = (documents.get(source)?, documents.stamp(source));
        let waits = source.prerequisite().is_some_and(|it| documents.freshness(it).is_none());
        let is_still_too_big = stamp.is_some() && held.too_big_at == stamp;
        if waits || is_still_too_big || !documents.is_outdated(source) {
            return None;
        }
        let fetched = |slice: &Slice| slice.reading.map_or(0, |reading| reading.fetched.steady);
        let slices = held.slices.all().iter().enumerate();
        let (index, slice) = slices
            .filter(|(_, slice)| slice.reading.is_none_or(|it| !is_current(&it, stamp)))
            .min_by_key(|(_, slice)| fetched(slice))?;

        let predicted = schedule.predicted_bytes(source, self.scale);
        if predicted > START_UP_BYTES && source != Source::ChannelHosts {
            due = due.max(self.workers_started?.saturating_add(SETTLE));
        }
        if let Some(since) = held.guessed_too_big.filter(|_| predicted > self.byte_limit) {
            due = due.max(since.saturating_add(PAUSE_AFTER_TOO_BIG));
        }
        // A first reading is paid for once, so it waits neither for a rest nor for the budget.
        if slice.reading.is_some() && Source::COSTLY.contains(&source) {
            let rest = self.scale.rest(source, held.slices.bytes());
            due = due.max(fetched(slice).saturating_add(rest));
            if source.shares_budget() {
                due = due.max(schedule.affordable_from());
            }
        }
        Some(Turn { source, index, fetched: fetched(slice), due })
    }

    /// Decides what to ask of a slice whose turn it is. Gives up if it is expected to be too big.
    fn request(
        &mut self,
        &Turn { source, index, .. }: &Turn,
        documents: &mut Documents,
        schedule: &Schedule,
        now: Now,
    ) -> Option<Request> {
        let predicted = schedule.predicted_bytes(source, self.scale);
        let Documents { snapshot, extras, held, .. } = documents;
        let held = find_mut(held, source)?;
        let slice = held.slices.all().get(index)?;
        let is_worth_checking = source.has_update_times()
            && slice.size.bytes > WORTH_CHECKING_BYTES
            && slice.reading.is_some()
            && !slice.has_changed;
        if let Some(target) = self.slice_bytes(source) {
            let known = snapshot.clusters.as_ref().map_or(0, Vec::len) as u64;
            let has_doubled = self.scale.clusters / 2 >= known.max(self.sampled_at);
            if source == Source::Clusters && has_doubled && predicted > target {
                self.sampled_at = self.scale.clusters;
                return Some(Request { part: Part::Sample, ..Request::whole(source) });
            }
            if !is_worth_checking {
                let known = Known { source, snapshot, extras };
                self.slicing.resize(&mut held.slices, index, known, target);
            }
        }
        let part = if is_worth_checking { Part::UpdateTimes(index) } else { Part::Content(index) };
        let request = Request { source, part, range: held.slices.range(index) };

        // A guess may be wrong, so after a pause the document is asked for all the same. That does
        // not go for `/clusters`, whose size follows from counts that are known.
        let is_too_big = match source {
            Source::ChannelHosts => predicted > self.byte_limit.min(MAX_CHANNEL_HOSTS_BYTES),
            _ if held.guessed_too_big.is_some() || schedule.is_failing(source) => false,
            _ => predicted > self.byte_limit && held.slices.all().len() == 1,
        };
        if is_too_big {
            held.guessed_too_big = Some(now.steady).filter(|_| source != Source::ChannelHosts);
            self.give_up(documents, source, index, &too_big(source, "would be about", predicted));
            return None;
        }
        Some(request)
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
