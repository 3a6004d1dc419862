//! The report for people. Every line that holds outside text goes through `printable`.

use xdscope_console::output::printable;

use super::{Check, Report, resources};
use crate::style::Style;
use crate::time::time;
use crate::verdict::Verdict;

const FINDINGS_SHOWN: usize = 10;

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
    let evidence = report.evidence;
    let name = match evidence.snapshot.node_id() {
        Some(id) => format!("{}/{} ({})", id.namespace, id.name, id.node_type),
        None => evidence.label.clone(),
    };
    let verdicts =
        [(Verdict::Fail, "fail"), (Verdict::Warn, "warn"), (Verdict::Unknown, "unknown")];
    let states = verdicts.into_iter().filter_map(|(verdict, word)| {
        let ids: Vec<_> = report.checks().filter(|c| c.verdict == verdict).map(|c| c.id).collect();
        match (verdict, ids.len()) {
            (_, 0) => None,
            (Verdict::Unknown, count) => Some(format!("{word}: {count}")),
            _ => Some(format!("{word}: {}", ids.join(", "))),
        }
    });
    let states = states.reduce(|all, state| format!("{all}; {state}"));
    let states = states.as_deref().unwrap_or("every check passes");
    format!("{} {}  {states}", style.mark(report.verdict()), printable(&name))
}

fn detail(lines: &mut Vec<String>, report: &Report<'_>, style: Style, with_passes: bool) {
    let evidence = report.evidence;
    let when = match (evidence.taken, evidence.latest_mention) {
        (Some(taken), _) => format!(", as of {}", time(taken)),
        (None, Some(latest)) => format!(", as of {} (the latest time in it)", time(latest)),
        (None, None) => String::new(),
    };
    lines.push(format!("{}{when}", printable(&evidence.label)));
    for (heading, checks) in &report.groups {
        let mut shown =
            checks.iter().filter(|c| with_passes || c.verdict != Verdict::Pass).peekable();
        if shown.peek().is_some() {
            lines.extend([String::new(), (*heading).to_owned(), "-".repeat(heading.len())]);
            lines.extend(inventory(report).filter(|_| *heading == "config"));
        }
        shown.for_each(|check| add_check(lines, check, style));
    }
    lines.push(String::new());
    lines.push(format!("{} {}", style.mark(report.verdict()), report.conclusion().1));
}

fn inventory(report: &Report<'_>) -> Option<String> {
    let kinds = resources::by_type(report.evidence).into_iter().filter_map(|(kind, counts)| {
        let mut text = format!("{}s {}", kind.replace('_', " "), counts.first()?.1?);
        for (state, count) in &counts[1..] {
            text.extend(count.filter(|count| *count > 0).map(|n| format!(" (+{n} {state})")));
        }
        Some(text)
    });
    kinds.reduce(|all, kind| format!("{all}, {kind}")).map(|all| format!("  active: {all}"))
}

fn add_check(lines: &mut Vec<String>, check: &Check, style: Style) {
    lines.push(format!("{} {} [{}]", style.mark(check.verdict), check.title, check.id));
    let mut findings: Vec<_> = check.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
    let limit = if style.verbose { usize::MAX } else { FINDINGS_SHOWN };
    lines.extend(findings.iter().take(limit).map(|f| format!("    {}", printable(&f.message))));
    if findings.len() > limit {
        lines.push(format!("    and {} more (--verbose shows them)", findings.len() - limit));
    }
    lines.extend(check.next.iter().map(|next| format!("    next: {}", printable(next))));
}
