//! `xdscope diagnose`

use std::time::Duration;

use anyhow::Result;
use xdscope_console::output::{self, Format};
use xdscope_core::settings::Settings;
use xdscope_core::time::Millis;
use xdscope_inspect::diagnose::{self, Report};
use xdscope_inspect::fetch::{self, Need, Selection, SourceOptions};
use xdscope_inspect::formats::parse_timestamp;
use xdscope_inspect::judge::restart::{self, IstiodOptions};
use xdscope_inspect::redact::ShowValues;
use xdscope_inspect::wording::style::Style;
use xdscope_inspect::wording::verdict::Verdict;

use super::exit::Status;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope diagnose web-1.shop
  xdscope diagnose -n shop -l app=web
  xdscope diagnose http://localhost:15000
  xdscope diagnose config_dump.json clusters.txt stats.txt
  xdscope diagnose envoy.yaml access.log
  xdscope diagnose bug-report.tar.gz

Exit status: 0 no check failed, 1 a check failed, 2 a source could not be read.")]
pub struct Args {
    /// An admin URL, pod/NAME, NAME.NAMESPACE, deploy/NAME, a file, a folder, an archive, or - for
    /// stdin [default: every pod with a proxy that -n, -A and -l select]
    #[arg(required_unless_present_any = ["namespace", "selector", "all_namespaces"], value_name = "SOURCE")]
    sources: Vec<String>,
    /// Check every pod with this label; takes any selector of kubectl's, and may be repeated
    #[arg(short = 'l', long, conflicts_with = "sources", value_name = "KEY=VALUE")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    selector: Vec<String>,
    /// Check the pods of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["sources", "namespace"])]
    all_namespaces: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    values: ShowValues,
    /// Count warn and unknown as fail
    #[arg(long)]
    strict: bool,
    /// Show every check, proxy and finding, and not only what is wrong
    #[arg(short, long)]
    verbose: bool,
    /// Time between the samples of a live proxy
    #[arg(long, default_value = "2s", value_parser = fetch::parse_wait, value_name = "DURATION")]
    interval: Duration,
    /// When saved files were taken, as 2026-01-31T09:00:00Z [default: told from the files]
    #[arg(long, value_parser = parse_time, value_name = "TIME")]
    at: Option<Millis>,
    /// The share of its life after which the workload's certificate is overdue
    #[arg(long, value_parser = parse_ratio, value_name = "RATIO")]
    #[arg(default_value_t = Settings::default().rotation_overdue_ratio)]
    rotation_overdue_ratio: f64,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    istiod: IstiodOptions,
}

fn parse_time(text: &str) -> Result<Millis, &'static str> {
    parse_timestamp(text).ok_or("give a time such as 2026-01-31T09:00:00Z")
}

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|ratio| *ratio > 0.0 && *ratio <= 1.0);
    ratio.ok_or("give a number above 0 and at most 1, such as 0.75")
}

pub fn run(args: Args) -> Result<Status> {
    args.values.apply();
    let need = Need::Checks { interval: args.interval };
    let selection = Selection { selectors: &args.selector, all_namespaces: args.all_namespaces };
    let mut gathered = match args.sources.as_slice() {
        [] => fetch::gather_pods(selection, &args.source, need),
        sources => fetch::gather(sources, &args.source, need),
    };
    restart::ask_about_pods(&mut gathered.proxies, &args.istiod, &args.source);
    for proxy in gathered.proxies.iter_mut().filter(|p| matches!(p.origin, fetch::Origin::Saved)) {
        proxy.taken = args.at.or(proxy.taken);
    }
    let reports: Vec<Report<'_>> = (gathered.proxies.iter_mut())
        .map(|proxy| diagnose::diagnose(proxy, args.rotation_overdue_ratio))
        .collect();
    output::print(match args.output {
        Format::Text => diagnose::text::render(&reports, Style::for_stdout(args.verbose)),
        Format::Json => diagnose::json::render(&reports, &gathered.errors),
    })?;
    output::note_errors(&gathered.passed_over);
    output::note_errors(&gathered.errors);
    let failing = if args.strict { Verdict::Unknown } else { Verdict::Fail };
    Ok(if !gathered.errors.is_empty() {
        Status::CouldNotRun
    } else if reports.iter().any(|report| report.verdict() >= failing) {
        Status::CheckFailed
    } else {
        Status::Fine
    })
}
