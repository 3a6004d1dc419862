//! The report as a table, and as JSON.

use serde_json::{Value, json};
use xdscope_console::output::{json_text, printable};
use xdscope_inspect::wording::time::span;

use super::report::{Counts, Finding, Report};
use crate::wording::{a_few, moment, proxies};

const HEADINGS: [&str; 5] = ["RANK", "PROBLEM", "PROXIES", "FOR", "RESOURCE"];
const WIDTH: usize = 120;

pub fn text(report: &Report) -> String {
    let Counts { total, healthy, sick, absent, stale, unknown } = report.counts;
    let counts = format!(
        "{}: {healthy} healthy, {sick} sick, {absent} absent, {stale} stale, {unknown} unknown\n",
        proxies(total)
    );
    if report.problems.is_empty() {
        return counts;
    }
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    rows.extend(report.problems.iter().map(|finding| cells(finding, report.time)));
    let widths: [usize; 5] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for (row, finding) in
        rows.iter().zip([None].into_iter().chain(report.problems.iter().map(Some)))
    {
        let padded = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        text += &fitted(padded.collect::<String>().trim_end());
        if let Some(finding) = finding {
            text += &fitted(&format!("  such as {}", printable(&a_few(&finding.proxies, 3))));
            // A command that is cut short would not run.
            text += &format!("  next: {}\n", printable(&finding.next));
        }
    }
    format!("{text}\n{counts}")
}

fn cells(finding: &Finding, now: f64) -> [String; 5] {
    [
        finding.rank.name(),
        &finding.problem,
        &finding.proxies.len().to_string(),
        &span((now - finding.since) as u64),
        if finding.resource.is_empty() { "-" } else { &finding.resource },
    ]
    .map(|cell| printable(cell).into_owned())
}

fn fitted(line: &str) -> String {
    match line.chars().count() {
        ..=WIDTH => format!("{line}\n"),
        _ => line.chars().take(WIDTH - 3).chain("...\n".chars()).collect(),
    }
}

pub fn json(report: &Report) -> String {
    let problem = |finding: &Finding| {
        json!({
            "problem": finding.problem,
            "rank": finding.rank.name(),
            "resource": finding.resource,
            "since": moment(finding.since),
            "count": finding.proxies.len(),
            "proxies": finding.proxies,
            "next": finding.next,
        })
    };
    let problems: Vec<Value> = report.problems.iter().map(problem).collect();
    json_text(
        &json!({"version": 1, "time": moment(report.time), "proxies": report.counts, "problems": problems}),
    )
}
