//! The report for people. Every line that holds outside text goes through `printable`.

use xdscope_console::output::printable;

use super::checks::Heading;
use super::conclusion::conclusion;
use super::report::{Judged, Report};
use crate::proxy::counts;
use crate::wording::listing;
use crate::wording::style::Style;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

const FINDINGS_SHOWN: usize = 10;
const SUBJECTS_SHOWN: usize = 3;

/// One proxy in full; several as a line each, then the sick ones in detail.
pub fn render(reports: &[Report<'_>], style: Style) -> String {
    let mut lines = Vec::new();
    if let [only] = reports {
        detail(&mut lines, only, style, true);
    } else {
        lines.extend(reports.iter().map(|report| summary(report, style)));
        for report in reports.iter().filter(|r| style.verbose || r.verdict() == Verdict::Fail) {
            lines.push(String::new());
            detail(&mut lines, report, style, style.verbose);
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn summary(report: &Report<'_>, style: Style) -> String {
    let proxy = report.proxy;
    let name = match proxy.istio_node() {
        Some(id) => format!("{}/{} ({})", id.namespace, id.name, id.node_type),
        None => proxy.label.clone(),
    };
    let verdicts =
        [(Verdict::Fail, "fail"), (Verdict::Warn, "warn"), (Verdict::Unknown, "unknown")];
    let states = verdicts.into_iter().filter_map(|(verdict, word)| {
        let ids: Vec<_> = report.with_verdict(verdict).map(brief).collect();
        match (verdict, ids.len()) {
            (_, 0) => None,
            (Verdict::Unknown, count) => Some(format!("{word}: {count}")),
            _ => Some(format!("{word}: {}", ids.join(", "))),
        }
    });
    let states = states.reduce(|all, state| format!("{all}; {state}"));
    let states = states.as_deref().unwrap_or("every check passes");
    format!("{} {}  {}", style.mark(report.verdict()), printable(&name), printable(states))
}

/// A failure's detail follows the summary. A warning's does not, so its subjects stand here.
fn brief(Judged { check, answer }: &Judged) -> String {
    match answer.subjects() {
        subjects if answer.verdict == Verdict::Warn && !subjects.is_empty() => {
            format!("{} ({})", check.id(), listing::first(&subjects, SUBJECTS_SHOWN))
        }
        _ => check.id().to_owned(),
    }
}

fn detail(lines: &mut Vec<String>, report: &Report<'_>, style: Style, with_passes: bool) {
    let proxy = report.proxy;
    let when = match (proxy.taken, proxy.latest_mention) {
        (Some(taken), _) => format!(", as of {}", time(taken)),
        (None, Some(latest)) => format!(", as of {} (the latest time in it)", time(latest)),
        (None, None) => String::new(),
    };
    lines.push(format!("{}{when}", printable(&proxy.label)));
    let mut above = None;
    for judged in report.checks.iter().filter(|c| with_passes || c.answer.verdict != Verdict::Pass)
    {
        let heading = judged.check.heading;
        if above.replace(heading) != Some(heading) {
            let name = heading.name();
            lines.extend([String::new(), name.to_owned(), "-".repeat(name.len())]);
            lines.extend(inventory(report).filter(|_| heading == Heading::Config));
        }
        add_check(lines, judged, style);
    }
    lines.push(String::new());
    lines.push(format!("{} {}", style.mark(report.verdict()), conclusion(report).1));
}

fn inventory(report: &Report<'_>) -> Option<String> {
    let kinds = counts::by_type(report.proxy).into_iter().filter_map(|(kind, counts)| {
        let mut text = format!("{}s {}", kind.replace('_', " "), counts.first()?.1?);
        for (state, count) in &counts[1..] {
            text.extend(count.filter(|count| *count > 0).map(|n| format!(" (+{n} {state})")));
        }
        Some(text)
    });
    kinds.reduce(|all, kind| format!("{all}, {kind}")).map(|all| format!("  active: {all}"))
}

fn add_check(lines: &mut Vec<String>, Judged { check, answer }: &Judged, style: Style) {
    lines.push(format!("{} {} [{}]", style.mark(answer.verdict), check.title, check.id()));
    let mut findings: Vec<_> = answer.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
    let limit = if style.verbose { usize::MAX } else { FINDINGS_SHOWN };
    lines.extend(findings.iter().take(limit).map(|f| format!("    {}", printable(&f.message))));
    if findings.len() > limit {
        lines.push(format!("    and {} more (--verbose shows them)", findings.len() - limit));
    }
    lines.extend(answer.next.iter().map(|next| format!("    next: {}", printable(next))));
}
