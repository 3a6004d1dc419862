//! Runs every check in the list, and turns what each finds into series.

use super::report::Report;
use crate::checks::{self, Export, Judge, Judging, Remembered, Sample};
use crate::collections::Map;
use crate::coverage::{Coverage, Extent};
use crate::hash;
use crate::snapshot::Snapshot;
use crate::time::Millis;

/// A finding's age is counted in polls, but a long `poll_interval` must not stretch its wait.
const LONGEST_POLL_COUNTED: Millis = 5_000;

#[derive(Debug, Default)]
pub struct Findings {
    /// The findings that stand, by a hash of their series. There is one map for each check, in the
    /// order of the list.
    standing: Vec<Map<u64, Finding>>,
    /// Whether a finding must last longer to be shown.
    is_any_too_young: bool,
    /// How long a finding counts as having lasted when it is first made.
    pub head_start: Millis,
    /// When the counters were read, unless a slice has been read since. Documents that are as new
    /// as this show the proxy at one moment.
    pub one_moment: Option<Millis>,
}

#[derive(Clone, Copy, Debug)]
struct Finding {
    since: Millis,
    /// Every document must be read or confirmed after this moment. `None` once that is done.
    awaits_reading_after: Option<Millis>,
    is_second_round: bool,
}

impl Finding {
    /// Moves a finding on if its documents, the oldest of which is of `as_of`, are new enough.
    ///
    /// One round of readings is enough if they show one moment. Otherwise a service that comes and
    /// goes can be in two readings of the routes and in neither of two readings of the clusters. A
    /// second round puts a reading of the routes after one of the clusters that lacked it.
    fn confirm(&mut self, as_of: Option<Millis>, one_moment: Option<Millis>, now: Millis) {
        if self.awaits_reading_after.is_some_and(|after| as_of > Some(after)) {
            let is_confirmed =
                self.is_second_round || (one_moment.is_some() && as_of >= one_moment);
            self.awaits_reading_after = Some(now).filter(|_| !is_confirmed);
            self.is_second_round = true;
        }
    }
}

fn steady(coverage: Coverage) -> Option<Millis> {
    coverage.as_of.map(|as_of| as_of.steady)
}

impl Findings {
    /// Whether a finding that waits to be reported can get any further, so that the costly checks
    /// must run although no document has changed.
    pub fn are_due(&self, snapshot: &Snapshot) -> bool {
        self.is_any_too_young
            || checks::ALL.iter().zip(&self.standing).any(|(check, standing)| {
                let as_of = steady(check.coverage(snapshot));
                let mut awaited = standing.values().filter_map(|it| it.awaits_reading_after);
                awaited.any(|after| as_of > Some(after))
            })
    }

    /// Runs the checks that are due: all of them if `with_costly`, else those that cost little.
    pub fn run(
        &mut self,
        report: &mut Report<'_>,
        snapshot: &Snapshot,
        remembered: &mut Remembered<'_>,
        with_costly: bool,
    ) {
        self.standing.resize_with(checks::ALL.len(), Map::new);
        self.is_any_too_young &= !with_costly;
        for (check, standing) in checks::ALL.iter().zip(&mut self.standing) {
            let Some(export) = &check.export else { continue };
            let judgement = match export.judge {
                Judge::EachPoll(judgement) | Judge::ConfirmedEachPoll(judgement) => judgement,
                Judge::OnChange(judgement) | Judge::Confirmed(judgement) if with_costly => {
                    judgement
                }
                _ => continue,
            };
            let coverage = check.coverage(snapshot);
            report.known(check.id.known_as, coverage.is_whole());
            if coverage.extent == Extent::Unseen {
                continue;
            }
            let mut judging = Judging {
                snapshot,
                settings: report.settings,
                now: report.now,
                remembered: remembered.reborrow(),
                warnings: report.warnings,
                samples: Vec::new(),
                whole_scopes: Vec::new(),
            };
            judgement(&mut judging);
            let Judging { samples, whole_scopes, .. } = judging;
            let one_moment = self.one_moment;
            let result = Judged { export, coverage, one_moment, samples, whole_scopes };
            self.is_any_too_young |= result.write(report, standing, self.head_start);
        }
    }
}

/// What one run of a check found.
struct Judged {
    export: &'static Export,
    coverage: Coverage,
    one_moment: Option<Millis>,
    samples: Vec<Sample>,
    whole_scopes: Vec<&'static str>,
}

impl Judged {
    /// Returns whether any finding must last longer to be shown.
    fn write(
        &self,
        report: &mut Report<'_>,
        standing: &mut Map<u64, Finding>,
        head_start: Millis,
    ) -> bool {
        let (now, before) = (report.now, std::mem::take(standing));
        let poll = report.settings.poll_interval.min(LONGEST_POLL_COUNTED);
        let needs_confirming =
            matches!(self.export.judge, Judge::Confirmed(_) | Judge::ConfirmedEachPoll(_));
        let new = Finding {
            since: now.steady.saturating_sub(head_start),
            awaits_reading_after: Some(now.steady).filter(|_| needs_confirming),
            is_second_round: false,
        };
        let mut is_any_too_young = false;
        for metric in self.export.metrics {
            let mut family = report.family(metric);
            if !self.coverage.is_whole() {
                family.keep_outside(&self.whole_scopes);
            }
            for sample in self.samples.iter().filter(|sample| sample.metric.name == metric.name) {
                let labels: Vec<&str> = sample.labels.iter().map(String::as_str).collect();
                let key = hash::stable(metric.series(&labels).as_bytes());
                let mut finding = before.get(&key).copied().unwrap_or(new);
                finding.confirm(steady(self.coverage), self.one_moment, now.steady);
                // Two listeners may lack one table, for example, and that is one finding.
                if standing.insert(key, finding).is_some() {
                    continue;
                }
                // Polls vary in length, so their number is rounded to the nearest.
                let age = now.since(finding.since).saturating_add(poll / 2);
                let polls = age.checked_div(poll).unwrap_or_default();
                match sample.value.filter(|_| finding.awaits_reading_after.is_none()) {
                    Some(value) => {
                        is_any_too_young |= !family.offer(&labels, value, sample.priority, polls)
                    }
                    None => family.keep(&labels),
                }
            }
            family.finish();
        }
        is_any_too_young
    }
}
