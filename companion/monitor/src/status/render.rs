//! The report as a table, and as JSON.

use serde_json::{Value, json};
use xdscope_console::output::{json_text, printable};
use xdscope_inspect::wording::time::span;

use super::report::{Counts, Finding, Report};
use crate::wording::{a_few, moment, proxies};

const HEADINGS: [&str; 7] = ["RANK", "PROBLEM", "RESOURCE", "PROXIES", "FOR", "SUCH AS", "NEXT"];
/// A longer cell pushes its own line to the right, and not the whole table.
const WIDEST_COLUMN: usize = 60;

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
    format!("{}\n{counts}", align(&rows))
}

fn cells(finding: &Finding, now: f64) -> [String; 7] {
    [
        finding.rank.name(),
        &finding.problem,
        if finding.resource.is_empty() { "-" } else { &finding.resource },
        &finding.proxies.len().to_string(),
        &span((now - finding.since) as u64),
        &a_few(&finding.proxies, 3),
        &finding.next,
    ]
    .map(|cell| printable(cell).into_owned())
}

fn align(rows: &[[String; 7]]) -> String {
    let width = |column: usize| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths.max().unwrap_or_default().min(WIDEST_COLUMN)
    };
    let widths: [usize; 7] = std::array::from_fn(width);
    let line = |row: &[String; 7]| {
        let padded = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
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
