//! The report for people. Every line that holds outside text goes through `printable`.

use std::cmp::Reverse;

use xdscope_console::output::printable;

use super::checks::Heading;
use super::conclusion::conclusion;
use super::report::{Judged, Report};
use crate::proxy::{Proxy, counts};
use crate::wording::style::Style;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

const FINDINGS_SHOWN: usize = 5;
const SUBJECTS_SHOWN: usize = 3;
/// Of each verdict, and in detail.
const PROXIES_SHOWN: usize = 10;
/// The admin pages that a check can lack.
const DOCUMENTS: [&str; 5] = ["config_dump", "stats", "clusters", "certs", "server_info"];

/// One proxy's report or, for several, a line each and then the reports of those that fail.
pub fn render(reports: &[Report<'_>], style: Style) -> String {
    let mut lines = Vec::new();
    match reports {
        [only] => one(&mut lines, only, style),
        _ => several(&mut lines, reports, style),
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn several(lines: &mut Vec<String>, reports: &[Report<'_>], style: Style) {
    let mut reports: Vec<_> = reports.iter().collect();
    reports.sort_by_key(|report| Reverse(report.verdict()));
    let limit = if style.verbose { usize::MAX } else { PROXIES_SHOWN };
    for alike in reports.chunk_by(|a, b| a.verdict() == b.verdict()) {
        // Each proxy that needs attention is named, however many there are.
        let verdict = alike[0].verdict();
        let limit = if verdict >= Verdict::Warn { usize::MAX } else { limit };
        lines.extend(alike.iter().take(limit).map(|report| summary(report, style)));
        if alike.len() > limit {
            let more = alike.len() - limit;
            lines.push(format!("{} and {more} more (-v shows them)", style.mark(verdict)));
        }
    }
    reports.retain(|report| style.verbose || report.verdict() == Verdict::Fail);
    for report in reports.iter().take(limit) {
        lines.push(String::new());
        one(lines, report, style);
    }
    if reports.len() > limit {
        lines.push(format!("\n{} more fail (-v shows their reports)", reports.len() - limit));
    }
}

fn istio_name(proxy: &Proxy) -> Option<String> {
    proxy.istio_node().map(|id| format!("{}/{} ({})", id.namespace, id.name, id.node_type))
}

fn summary(report: &Report<'_>, style: Style) -> String {
    let name = istio_name(report.proxy).unwrap_or_else(|| report.proxy.label.clone());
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

fn one(lines: &mut Vec<String>, report: &Report<'_>, style: Style) {
    lines.push(format!("{} {}", style.mark(report.verdict()), conclusion(report).1));
    lines.push(format!("    {}", printable(&origin(report.proxy))));
    if style.verbose {
        return every_check(lines, report, style);
    }
    for judged in report.with_verdict(Verdict::Fail).chain(report.with_verdict(Verdict::Warn)) {
        add_check(lines, judged, style);
    }
    lines.extend(passed(report).map(|text| format!("{} {text}", style.mark(Verdict::Pass))));
    let mark = style.mark(Verdict::Unknown);
    lines.extend(unknowns(report).iter().map(|text| format!("{mark} {}", printable(text))));
}

fn origin(proxy: &Proxy) -> String {
    let name = istio_name(proxy).map(|name| format!("{name}, from ")).unwrap_or_default();
    let when = match (proxy.taken, proxy.latest_mention) {
        (Some(taken), _) => format!(", as of {}", time(taken)),
        (None, Some(latest)) => format!(", as of {} (the latest time in it)", time(latest)),
        (None, None) => String::new(),
    };
    format!("{name}{}{when}", proxy.label)
}

fn passed(report: &Report<'_>) -> Option<String> {
    let passed = || report.with_verdict(Verdict::Pass);
    let mut text = match passed().count() {
        0 => return None,
        1 => "1 check passed (-v shows it)".to_owned(),
        count => format!("{count} checks passed (-v shows them)"),
    };
    text.extend(passed().filter_map(|it| Some(format!("; {}", it.answer.aside.as_ref()?))));
    Some(text)
}

/// One line for each step that would let some checks see.
fn unknowns(report: &Report<'_>) -> Vec<String> {
    let mut by_step: Vec<(&str, Vec<&Judged>)> = Vec::new();
    for judged in report.with_verdict(Verdict::Unknown) {
        let step = judged.answer.next.as_deref().unwrap_or_default();
        match by_step.iter_mut().find(|(known, _)| *known == step) {
            Some((_, checks)) => checks.push(judged),
            None => by_step.push((step, vec![judged])),
        }
    }
    by_step.sort_by_key(|(_, checks)| Reverse(checks.len()));
    let mut lines = Vec::new();
    for (step, checks) in by_step {
        match DOCUMENTS.iter().find(|page| hints::admin(report.proxy, page) == step) {
            Some(page) if checks.len() > 1 => {
                lines.push(format!("{} checks need /{page}; next: {step}", checks.len()));
            }
            _ => lines.extend(checks.iter().map(|Judged { check, answer }| {
                format!("{} [{}]; next: {step}", answer.message(), check.id())
            })),
        }
    }
    lines
}

fn every_check(lines: &mut Vec<String>, report: &Report<'_>, style: Style) {
    for alike in report.checks.chunk_by(|a, b| a.check.heading == b.check.heading) {
        let heading = alike[0].check.heading;
        let name = heading.name();
        lines.extend([String::new(), name.to_owned(), "-".repeat(name.len())]);
        lines.extend(inventory(report).filter(|_| heading == Heading::Config));
        alike.iter().for_each(|judged| add_check(lines, judged, style));
    }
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
    let title = if answer.verdict >= Verdict::Warn { check.fault } else { check.title };
    lines.push(format!("{} {title} [{}]", style.mark(answer.verdict), check.id()));
    let mut findings: Vec<_> = answer.findings.iter().collect();
    findings.retain(|finding| style.verbose || finding.verdict >= Verdict::Warn);
    findings.sort_by_key(|finding| Reverse(finding.verdict));
    let limit = if style.verbose { usize::MAX } else { FINDINGS_SHOWN };
    lines.extend(findings.iter().take(limit).map(|f| format!("    {}", printable(&f.message))));
    if findings.len() > limit {
        lines.push(format!("    and {} more (-v shows them)", findings.len() - limit));
    }
    lines.extend(answer.next.iter().map(|next| format!("    next: {}", printable(next))));
}
