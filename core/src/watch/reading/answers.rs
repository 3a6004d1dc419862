//! Takes admin's answers into the documents, and decides what follows from one that fails.

use std::io::Read;

use super::request::{Part, Request};
use super::schedule::{Fetched, Schedule};
use super::turns::{Reader, too_big};
use crate::admin::Error;
use crate::snapshot::Snapshot;
use crate::time::Now;
use crate::watch::documents::held::{Documents, find_mut};
use crate::watch::documents::name_range::NameRange;
use crate::watch::documents::resources;
use crate::watch::documents::slices::{Known, Size, Slice};
use crate::watch::documents::source::Source;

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

/// A request, with all that its answer can change.
pub struct Exchange<'a> {
    pub request: &'a Request,
    pub asked: Now,
    pub reader: &'a mut Reader,
    pub documents: &'a mut Documents,
    pub schedule: &'a mut Schedule,
}

impl Exchange<'_> {
    /// Returns whether the answer was read. `clock` is read once that is done.
    pub fn finish(mut self, answer: Answer<'_>, clock: &dyn Fn() -> Now) -> bool {
        let Request { source, part, .. } = *self.request;
        let is_first = self.slice().is_some_and(|slice| slice.reading.is_none());
        let (is_read, failure) = match answer {
            Answer::Ok { bytes, .. } if self.is_too_big(bytes) => (false, self.take_too_big(bytes)),
            Answer::Ok { bytes, body } => match self.read(body, bytes) {
                Ok(()) => (true, None),
                Err(error) => (false, Some(self.fail(&error.to_string()))),
            },
            Answer::Refused => (false, self.take_refusal()),
            Answer::None => (false, Some(self.take_silence())),
        };
        let now = clock();
        let took = now.since(self.asked.steady);
        if part.is_budgeted(source) {
            self.schedule.charge(took, now);
        }
        if part == Part::OneCluster {
            self.reader.failing.pause_after(took, now);
        }
        if part.slice_index().is_some() {
            let bytes = self.documents.get(source).map_or(0, |held| held.slices.bytes());
            if let Some(fetched) = failure.or(is_read.then_some(Fetched::Read { bytes, is_first }))
            {
                self.schedule.record(source, fetched, took, self.reader.scale, now);
            }
        }
        is_read
    }

    /// A slice of the clusters can be cut only where their names are known, and nothing else lists
    /// those. So its first answer, which admin has rendered by now, is read whatever its size.
    fn is_too_big(&self, bytes: u64) -> bool {
        let source = self.request.source;
        let gives_first_names = source == Source::Clusters
            && self.reader.slice_bytes(source).is_some()
            && self.slice().is_some_and(|slice| slice.size.bytes == 0);
        bytes > self.reader.byte_limit && !gives_first_names
    }

    fn read(&mut self, body: &mut dyn Read, bytes: u64) -> Result<(), Error> {
        let source = self.request.source;
        let Documents { snapshot, extras, .. } = self.documents;
        if source.is_sliced() {
            let mut answer = Snapshot::default();
            source.read(body, &mut answer, extras)?;
            self.take_part(&mut answer, bytes);
        } else {
            source.read(body, snapshot, extras)?;
            self.documents.config_changed |= source.feeds_costly_checks();
            self.change_slice(0, &|slice| slice.size.bytes = bytes);
            self.documents.accept(source, 0, self.asked);
        }
        Ok(())
    }

    fn take_part(&mut self, answer: &mut Snapshot, bytes: u64) {
        let Request { source, part, ref range } = *self.request;
        let fingerprint = resources::fingerprint(source, answer, &NameRange::default());
        let is_same = fingerprint.is_some()
            && fingerprint == resources::fingerprint(source, &self.documents.snapshot, range);
        let was_whole = self.documents.freshness(source).is_some();
        match part {
            Part::Sample => return self.cut_by_sample(answer),
            Part::UpdateTimes(index) if is_same => {
                return self.documents.accept(source, index, self.asked);
            }
            Part::UpdateTimes(index) => {
                return self.change_slice(index, &|slice| slice.has_changed = true);
            }
            Part::Content(index) => {
                let size = Size { bytes, names: resources::count(source, answer) };
                self.change_slice(index, &|slice| slice.size = size);
                self.documents.accept(source, index, self.asked);
            }
            Part::OneCluster => {}
        }
        resources::replace(source, &mut self.documents.snapshot, answer, range);
        // The checks run when a first reading is complete, rather than after each of its slices.
        let is_whole = self.documents.freshness(source).is_some();
        self.documents.config_changed |= is_whole && !(was_whole && is_same);
    }

    fn cut_by_sample(&mut self, sample: &Snapshot) {
        let source = self.request.source;
        let known = Known { source, snapshot: sample, extras: &self.documents.extras };
        let names = known.names_in(&NameRange::default());
        let bytes = self.reader.cluster_bytes(self.schedule);
        let count = self.reader.slice_bytes(source).and_then(|each| bytes.checked_div(each));
        let slices = self.reader.slicing.by_sample(&names, count.unwrap_or(0).saturating_add(1));
        if let Some(held) = find_mut(&mut self.documents.held, source).filter(|_| !names.is_empty())
        {
            held.slices = slices;
        }
    }

    fn change_slice(&mut self, index: usize, change: &dyn Fn(&mut Slice)) {
        let held = self.documents.get_mut(self.request.source);
        held.and_then(|held| held.slices.get_mut(index)).map(change);
    }

    fn slice(&self) -> Option<&Slice> {
        self.documents.get(self.request.source)?.slices.all().get(self.request.part.slice_index()?)
    }

    fn fail(&mut self, why: &str) -> Fetched {
        if let Some(index) = self.request.part.slice_index() {
            self.reader.give_up(self.documents, self.request.source, index, why);
        }
        Fetched::Failed
    }

    /// Returns `None` if the slice is to be asked for again at once, with a smaller regex.
    fn take_refusal(&mut self) -> Option<Fetched> {
        let index = self.request.part.slice_index()?;
        let slices = &mut self.documents.get_mut(self.request.source)?.slices;
        if self.request.source.is_sliced() && self.reader.slicing.shorten_bounds(slices, index) {
            return None;
        }
        Some(self.fail("admin answered with an error"))
    }

    /// Returns `None` if the slice could be cut, and its parts are to be asked for at once.
    fn take_too_big(&mut self, bytes: u64) -> Option<Fetched> {
        let source = self.request.source;
        if self.cut(bytes) {
            return None;
        }
        self.fail(&too_big(source, "is", bytes));
        let stamp =
            self.documents.stamp(source).filter(|_| self.request.part.slice_index().is_some());
        self.documents.get_mut(source)?.too_big_at = stamp;
        Some(Fetched::TooBig { limit: self.reader.byte_limit })
    }

    fn take_silence(&mut self) -> Fetched {
        let source = self.request.source;
        if source.is_vital() {
            return self.fail("admin did not answer; check admin_cluster");
        }
        // The counters came by the same way a moment ago, so `admin_cluster` is right. In case the
        // size was the reason, the next attempt asks for a part of the slice.
        let known = self.slice().map(|slice| slice.size.bytes);
        self.cut(known.max(self.reader.slice_bytes(source)).unwrap_or(0).saturating_mul(4));
        self.fail("admin gives its counters, but this answer was too slow or too big to arrive")
    }

    /// Cuts the slice on the evidence that it has this many bytes. Returns whether it could.
    fn cut(&mut self, bytes: u64) -> bool {
        let source = self.request.source;
        let Some((index, target)) =
            self.request.part.slice_index().zip(self.reader.slice_bytes(source))
        else {
            return false;
        };
        let Documents { snapshot, extras, held, .. } = self.documents;
        let Some(held) = find_mut(held, source) else { return false };
        let known = Known { source, snapshot, extras };
        let names = known.names_in(&self.request.range).len() as u64;
        if let Some(slice) = held.slices.get_mut(index) {
            slice.size = Size { bytes, names };
        }
        self.reader.slicing.cut_to_size(&mut held.slices, index, known, target);
        held.slices.range(index) != self.request.range
    }
}
