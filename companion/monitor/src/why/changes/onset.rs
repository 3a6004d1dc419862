//! When the failure began, out of what the rules, the log and the counters say.

use crate::why::traffic::LastSuccess;

/// The rules notice a failure at most this long after it began.
const RULES_LAG: f64 = 180.0;
const USUAL_RULES_LAG: f64 = 45.0;
/// Old connections can go on working for this long after new ones have begun to fail.
const DRAIN: f64 = 60.0;

/// All are Unix seconds.
#[derive(Clone, Copy, Default)]
pub struct Onset {
    /// When the rules saw the flow begin to fail, in any way.
    pub recorded: Option<f64>,
    /// The first sample of this kind of failure. The log dates it more exactly than the rules, but
    /// may have joined it to an earlier one, or have lost its start.
    pub logged: Option<f64>,
    pub last_success: Option<LastSuccess>,
    /// Whether the flow has no successes now.
    pub is_total: bool,
    /// Whether the flow has lately failed in another way too.
    pub follows_another: bool,
}

impl Onset {
    fn end_of_successes(&self) -> Option<LastSuccess> {
        self.last_success.filter(|last| self.is_total || Some(last.by) < self.recorded)
    }

    /// When its successes stopped, if that may be what the rules went on to notice.
    pub fn stopped(&self) -> Option<f64> {
        let stopped = self.end_of_successes()?.by + 1.0;
        self.noticed()
            .is_some_and(|at| at - RULES_LAG < stopped && !self.follows_another)
            .then_some(stopped)
    }

    /// A time by which this failure had begun, as far as Prometheus knows of it.
    pub fn noticed(&self) -> Option<f64> {
        let stopped = self.end_of_successes().map(|last| last.by);
        let anew = self.logged.filter(|_| self.follows_another);
        let later = stopped.into_iter().chain(anew).map(|time| time + 1.0);
        later.chain(self.recorded).reduce(f64::max)
    }

    /// The log's time, if that is of the failure that was noticed.
    pub fn exact(&self) -> Option<f64> {
        let noticed = self.noticed();
        self.logged
            .filter(|first| noticed.is_none_or(|at| (at - RULES_LAG..at + 2.0).contains(first)))
    }

    /// The times at which it may have begun. The first is the one to go by.
    pub fn candidates(&self) -> Vec<f64> {
        let earlier = self.exact().or(self.noticed().map(|at| at - USUAL_RULES_LAG));
        let later = self.logged.filter(|first| Some(*first) > self.noticed());
        [self.noticed(), earlier, later, self.stopped()].into_iter().flatten().collect()
    }

    /// A time until which the traffic is known to have been well.
    pub fn worked_until(&self) -> Option<f64> {
        match self.end_of_successes() {
            Some(LastSuccess { after, .. }) => Some(
                self.logged.filter(|first| (after - DRAIN..after).contains(first)).unwrap_or(after),
            ),
            None => self.last_success.and(self.exact()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successes_between_two_outages_date_the_second() {
        let last_success = Some(LastSuccess { after: 1_290.0, by: 1_300.0 });
        let partial = Onset { recorded: Some(1_000.0), last_success, ..Onset::default() };
        assert_eq!((partial.noticed(), partial.worked_until()), (Some(1_000.0), None));
        let total = Onset { is_total: true, ..partial };
        assert_eq!((total.noticed(), total.worked_until()), (Some(1_301.0), Some(1_290.0)));
    }

    #[test]
    fn the_end_of_successes_dates_a_failure_that_the_rules_noticed_late() {
        let last_success = Some(LastSuccess { after: 910.0, by: 919.0 });
        let late = Onset { recorded: Some(1_000.0), last_success, ..Onset::default() };
        assert!(late.candidates().contains(&920.0));
        assert_eq!(Onset { recorded: Some(2_000.0), ..late }.stopped(), None, "it had only paused");
    }

    #[test]
    fn a_log_that_begins_late_moves_the_onset_only_after_another_failure() {
        let new_pod = Onset { recorded: Some(1_000.0), logged: Some(1_500.0), ..Onset::default() };
        assert_eq!(new_pod.exact(), None);
        assert_eq!(Onset { follows_another: true, ..new_pod }.exact(), Some(1_500.0));
    }
}
