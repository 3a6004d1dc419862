//! Whether one istiod replica has taken in the edits, so that its answers hold them.
//!
//! That takes two steps. It must have seen each object's version, and it must then have finished
//! the push that it holds back while it waits for more changes. An edit that changes nothing makes
//! no push, so a long enough quiet counts too.

use std::time::{Duration, Instant};

use anyhow::Result;
use xdscope_inspect::fetch::istiod::{Debouncing, Replica};

use crate::wait::edit::Edit;
use crate::wait::standing::Standing;

/// Covers the way from istiod's store to its debouncing, and a push that is slow to prepare.
const MARGIN: Duration = Duration::from_secs(3);

#[derive(Default)]
pub enum Intake {
    #[default]
    Unseen,
    Debouncing(Watch),
    Done,
}

/// What the replica has done since it was seen to have every object.
pub struct Watch {
    /// The count of pushes at the first reading that was taken [`MARGIN`] or more after that.
    pushes: Option<u64>,
    seen_at: Instant,
    changes: u64,
    quiet_since: Instant,
}

impl Intake {
    /// Takes one more reading. Until it is done, it returns where that leaves the replica's proxies.
    pub fn advance(&mut self, replica: &Replica, edits: &[Edit]) -> Result<Option<Standing>> {
        let istiod = replica.name();
        if let Self::Unseen = self {
            let names: Vec<_> = edits.iter().map(|edit| edit.object.for_istiod()).collect();
            let versions = replica.versions(&Vec::from_iter(&names))?;
            for (Edit { object, resource_version, .. }, version) in edits.iter().zip(versions) {
                match version {
                    Some(version) if version >= *resource_version => {}
                    Some(_) => {
                        let reason = format!("its istiod, {istiod}, has an older {object}");
                        return Ok(Some(Standing::Straggler(reason)));
                    }
                    None => {
                        return Ok(Some(Standing::Unknown(format!(
                            "its istiod, {istiod}, does not have {object}; if that lasts, check the \
                             object's label istio.io/rev and the mesh's discoverySelectors"
                        ))));
                    }
                }
            }
            let (changes, now) = (replica.debouncing()?.changes, Instant::now());
            *self =
                Self::Debouncing(Watch { pushes: None, seen_at: now, changes, quiet_since: now });
        } else if let Self::Debouncing(watch) = self {
            let asked_at = Instant::now();
            if watch.is_over(replica.debouncing()?, asked_at, Instant::now()) {
                *self = Self::Done;
            }
        }
        let reason = || format!("its istiod, {istiod}, may still be holding the edit back");
        Ok(matches!(self, Self::Debouncing(_)).then(|| Standing::Straggler(reason())))
    }
}

impl Watch {
    /// The reading was taken at some moment between the two times.
    fn is_over(&mut self, reading: Debouncing, asked_at: Instant, answered_at: Instant) -> bool {
        if reading.changes != self.changes {
            (self.changes, self.quiet_since) = (reading.changes, answered_at);
        }
        if asked_at >= self.seen_at + MARGIN {
            self.pushes.get_or_insert(reading.pushes);
        }
        // The next push to end may have begun before the edit, and the one after it cannot have.
        self.pushes.is_some_and(|pushes| reading.pushes >= pushes + 2)
            || asked_at >= self.quiet_since + reading.mean_delay + MARGIN
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which the watch ends, given the counts of changes and pushes at each.
    fn ends_at(mean_delay: u64, counts: impl Fn(u64) -> (u64, u64)) -> Option<u64> {
        let (start, mean_delay) = (Instant::now(), Duration::from_secs(mean_delay));
        let mut watch = Watch { pushes: None, seen_at: start, changes: 0, quiet_since: start };
        (1..100).find(|second| {
            let ((changes, pushes), at) = (counts(*second), start + Duration::from_secs(*second));
            watch.is_over(Debouncing { changes, pushes, mean_delay }, at, at)
        })
    }

    #[test]
    fn a_quiet_replica_is_given_as_long_as_its_pushes_have_taken() {
        assert_eq!(ends_at(0, |_| (0, 0)), Some(3));
        assert_eq!(ends_at(30, |_| (0, 0)), Some(33));
    }

    #[test]
    fn a_busy_replica_must_end_two_pushes() {
        assert_eq!(ends_at(0, |second| (second, second / 10)), Some(20));
        assert_eq!(ends_at(0, |second| (second, u64::from(second > 5))), None);
    }
}
