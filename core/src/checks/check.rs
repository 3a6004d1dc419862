//! The shape of a check.

use super::judging::Judging;
use crate::coverage::{Coverage, Document, Extent};
use crate::metrics::Metric;
use crate::snapshot::Snapshot;

/// The names under which a check is published. Code refers to a check by its static, so these
/// are spelled only here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CheckId {
    /// The id in `diagnose`'s output.
    pub name: &'static str,
    /// The `check` label of `check_known`.
    pub known_as: &'static str,
}

impl CheckId {
    pub const fn new(name: &'static str) -> Self {
        Self { name, known_as: name }
    }
}

pub struct Check {
    pub id: CheckId,
    /// Documents that must be whole, because the check concludes something from what they lack.
    pub needs: &'static [Document],
    /// Documents of which a part can show a fault, though only the whole can rule one out.
    pub searches: &'static [Document],
    /// `None` for a check that only `diagnose` runs.
    pub export: Option<Export>,
}

/// How the filter reports a check.
pub struct Export {
    pub metrics: &'static [&'static Metric],
    pub judge: Judge,
}

pub type Judgement = fn(&mut Judging<'_>);

/// When the filter judges a check, and with what.
#[derive(Clone, Copy)]
pub enum Judge {
    /// At every poll, because the answer changes with time alone.
    EachPoll(Judgement),
    /// Only after a document has changed, because the work grows with the mesh.
    OnChange(Judgement),
    /// The same, for a check that compares documents. They are read at different moments, so a
    /// push between two readings can look like a fault. A finding is therefore reported only when
    /// it still stands after every document has been read again, or shown to be unchanged.
    Confirmed(Judgement),
    /// Confirmed in the same way, for documents so small that it is judged at every poll.
    ConfirmedEachPoll(Judgement),
    /// Its series are no list of findings, so code in `watch` keeps them from poll to poll.
    Tracked,
}

impl Check {
    /// What the check can tell from this snapshot: nothing, only that there is a fault, or also
    /// that there is none. The time is that of its oldest document.
    pub fn coverage(&self, snapshot: &Snapshot) -> Coverage {
        let of = |document: &Document| snapshot.coverage(*document);
        let searched = || self.searches.iter().map(|document| of(document).extent);
        let extent = if !self.needs.iter().all(|document| of(document).is_whole()) {
            Extent::Unseen
        } else if searched().all(|extent| extent == Extent::Whole) {
            Extent::Whole
        } else {
            searched().max().unwrap_or_default().min(Extent::Partial)
        };
        let times = self.documents().filter_map(|document| of(&document).as_of);
        Coverage { extent, as_of: times.min_by_key(|time| time.steady) }
    }

    pub fn documents(&self) -> impl Iterator<Item = Document> {
        self.needs.iter().chain(self.searches).copied()
    }
}
