//! The report in at most 30 lines.

use xdscope_console::output::printable;
use xdscope_inspect::redact::MARK;
use xdscope_inspect::wording::style::Style;
use xdscope_inspect::wording::{listing, time, verdict};

use super::callers::{Caller, rate};
use super::{Changed, Report, Verdict};
use crate::why::changes::Action;

// With the lines that every report has, these add up to 30.
const CALLERS: usize = 4;
const CHANGES: usize = 3;
const FIELDS: usize = 2;
const STATUSES: usize = 2;
const UNSEEN: usize = 2;
const MAX_LINE_CHARACTERS: usize = 400;

impl Report {
    pub fn text(&self, style: Style) -> String {
        let mark = style.mark(match self.verdict {
            Verdict::Failing => verdict::Verdict::Fail,
            Verdict::Fine => verdict::Verdict::Pass,
            Verdict::Unknown => verdict::Verdict::Unknown,
        });
        let failing = self.callers.iter().filter(|caller| !caller.result.is_empty());
        let cause = self.cause.iter().flat_map(|cause| {
            let objects = cause.link.iter().map(|link| &link.objects).filter(|all| !all.is_empty());
            let behind = objects.map(|all| format!("made from {}", listing::first(all, 3)));
            cause.through.iter().chain([&cause.summary]).cloned().chain(behind)
        });
        let changes = self.changes.iter().take(CHANGES).flat_map(Changed::lines);
        let statuses = self
            .statuses
            .iter()
            .map(|one| format!("{} {}.{}: {}", one.kind, one.name, one.namespace, one.message));
        let hides =
            self.changes.iter().flat_map(|one| &one.fields).any(|field| field.contains(MARK));
        let hint = if hides { "; --show-values shows what is hidden" } else { "" };
        let read = (!self.read.is_empty()).then(|| listing::first(&self.read, 6) + hint);
        let sections: [(&str, Vec<String>); 8] = [
            ("failing", at_most(failing.map(Caller::line).collect(), CALLERS)),
            ("such as", self.cause.iter().filter_map(|cause| cause.request.clone()).collect()),
            ("cause", cause.collect()),
            ("status", at_most(statuses.collect(), STATUSES)),
            ("changed", changes.chain(self.no_change.clone()).collect()),
            ("next", self.next.iter().cloned().collect()),
            ("read", read.into_iter().collect()),
            ("unseen", at_most(self.unseen.clone(), UNSEEN)),
        ];
        let mut text = format!("{mark} {}\n\n", printable(&self.summary));
        for (heading, lines) in sections {
            for (position, line) in lines.iter().enumerate() {
                let heading = if position == 0 { heading } else { "" };
                let cut = line
                    .char_indices()
                    .nth(MAX_LINE_CHARACTERS)
                    .map(|(at, _)| format!("{}...", &line[..at]));
                text += &format!("  {heading:8} {}\n", printable(cut.as_ref().unwrap_or(line)));
            }
        }
        format!("{}\n", text.trim_end())
    }
}

fn at_most(mut lines: Vec<String>, count: usize) -> Vec<String> {
    if lines.len() > count + 1 {
        let more = lines.split_off(count).len();
        lines.push(format!("and {more} more, which -o json lists"));
    }
    lines
}

impl Caller {
    fn line(&self) -> String {
        let or = |name: &str, other: &str| if name.is_empty() { other } else { name }.to_owned();
        let figures = [
            self.share.map(|share| format!("{:.0}% of calls", share * 100.0)),
            self.failures_per_second.filter(|n| *n > 0.0).map(|n| format!("{} a second", rate(n))),
            self.failures.map(|count| format!("{count} seen")),
            Some(self.result.clone()),
        ];
        let figures = figures.into_iter().flatten().collect::<Vec<_>>().join(", ");
        format!(
            "{} → {}: {figures}",
            or(&self.caller, "its callers"),
            or(&self.service, "no known service")
        )
    }
}

impl Changed {
    fn lines(&self) -> Vec<String> {
        let action = match self.action {
            Action::Created => "created",
            Action::Edited => "edited",
            Action::Deleted => "deleted",
        };
        let when = match (self.seconds_before, &self.time, &self.between) {
            (Some(-2..=0), ..) => "at that moment".to_owned(),
            (Some(seconds @ 1..), ..) => format!("{} earlier", time::span(seconds.unsigned_abs())),
            (Some(seconds), ..) => format!("{} later", time::span(seconds.unsigned_abs())),
            (None, Some(time), _) => format!("at {time}"),
            (None, None, Some([from, to])) => format!("between {from} and {to}"),
            (None, None, None) => "at an unknown time".to_owned(),
        };
        let by = self.by.as_ref().map(|manager| format!(", by {manager}")).unwrap_or_default();
        let doubt = if self.likely { "" } else { " (a weak fit)" };
        let first = format!(
            "{} {}, {action} {when}{by}{doubt}",
            self.kind,
            [&*self.name, &self.namespace].join(".").trim_end_matches('.')
        );
        let mut fields: Vec<String> =
            self.fields.iter().take(FIELDS).map(|field| format!("  {field}")).collect();
        if let Some((last, more @ 1..)) =
            fields.last_mut().zip(self.fields.len().checked_sub(FIELDS))
        {
            *last += &format!(", and {more} more fields");
        }
        [vec![first], fields].concat()
    }
}
