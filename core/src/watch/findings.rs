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
    /// When each finding that stands was first made, by a hash of its series. There is one map
    /// for each check, in the order of the list.
    first_seen: Vec<Map<u64, Millis>>,
    /// Whether a finding is waiting to be reported, so that its check must run again.
    pub pending: bool,
}

impl Findings {
    /// Runs the checks that are due: all of them if `with_costly`, else those that cost little.
    pub fn run(
        &mut self,
        report: &mut Report<'_>,
        snapshot: &Snapshot,
        remembered: &mut Remembered<'_>,
        with_costly: bool,
    ) {
        self.first_seen.resize_with(checks::ALL.len(), Map::new);
        self.pending &= !with_costly;
        for (check, first_seen) in checks::ALL.iter().zip(&mut self.first_seen) {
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
            let result = Judged { export, coverage, samples, whole_scopes };
            self.pending |= result.write(report, first_seen);
        }
    }
}

/// What one run of a check found.
struct Judged {
    export: &'static Export,
    coverage: Coverage,
    samples: Vec<Sample>,
    whole_scopes: Vec<&'static str>,
}

impl Judged {
    /// Returns whether any finding still waits to be confirmed, or to have lasted.
    fn write(&self, report: &mut Report<'_>, first_seen: &mut Map<u64, Millis>) -> bool {
        let (now, before) = (report.now, std::mem::take(first_seen));
        let poll = report.settings.poll_interval.min(LONGEST_POLL_COUNTED);
        let needs_confirming =
            matches!(self.export.judge, Judge::Confirmed(_) | Judge::ConfirmedEachPoll(_));
        let mut pending = false;
        for metric in self.export.metrics {
            let mut family = report.family(metric);
            if !self.coverage.is_whole() {
                family.keep_outside(&self.whole_scopes);
            }
            for sample in self.samples.iter().filter(|sample| sample.metric.name == metric.name) {
                let labels: Vec<&str> = sample.labels.iter().map(String::as_str).collect();
                let key = hash::stable(metric.series(&labels).as_bytes());
                let since = before.get(&key).copied().unwrap_or(now.steady);
                // Two listeners may lack one table, for example, and that is one finding.
                if first_seen.insert(key, since).is_some() {
                    continue;
                }
                let read_since = self.coverage.as_of.is_some_and(|as_of| as_of.steady > since);
                let polls = now.since(since).checked_div(poll).unwrap_or_default();
                match sample.value.filter(|_| read_since || !needs_confirming) {
                    Some(value) => pending |= !family.offer(&labels, value, sample.priority, polls),
                    None => {
                        family.keep(&labels);
                        pending |= sample.value.is_some();
                    }
                }
            }
            family.finish();
        }
        pending
    }
}
