//! `xdscope diff`

use anyhow::{Result, ensure};
use xdscope_console::output::{self, Format};
use xdscope_inspect::diff::{self, report};
use xdscope_inspect::fetch::{self, Need, Origin, SourceOptions};
use xdscope_inspect::redact::ShowValues;
use xdscope_inspect::wording::style::Style;

use super::choice::choose;
use super::exit::Status;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope diff web-1.shop web-2.shop
  xdscope diff an-hour-ago.json pod/web-1 -n shop
  xdscope diff bug-report.tar.gz bug-report.tar.gz --proxy web-1 --proxy web-2

Exit status: 0 no difference, 1 they differ, 2 they could not be compared.")]
pub struct Args {
    /// An admin URL, pod/NAME, NAME.NAMESPACE, deploy/NAME, a file, a folder, an archive, or - for
    /// stdin
    a: String,
    /// Any of the same
    b: String,
    /// Of several proxies in a source, take the one with this text in its node id or its path;
    /// give it twice for one text for A and another for B
    #[arg(long, value_name = "TEXT")]
    proxy: Vec<String>,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    values: ShowValues,
    /// Show every resource and field that differs
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    source: SourceOptions,
}

pub fn run(args: Args) -> Result<Status> {
    args.values.apply();
    ensure!(args.a != "-" || args.b != "-", "stdin can be read only once; save A or B to a file");
    ensure!(args.proxy.len() <= 2, "give --proxy once for both sources, or once for each");
    let [a, b] = [args.a, args.b].map(|one| fetch::gather(&[one], &args.source, Need::Trace));
    output::note_errors(&a.errors);
    output::note_errors(&b.errors);
    if a.proxies.is_empty() || b.proxies.is_empty() {
        return Ok(Status::CouldNotRun);
    }
    let wanted = [args.proxy.first(), args.proxy.last()].map(|text| text.map_or("", |text| text));
    let first = choose(&a.proxies, wanted[0], "A must be one proxy")?;
    let second = choose(&b.proxies, wanted[1], "B must be one proxy")?;
    let mut comparison = diff::compare(first, second);
    let pod = if matches!(first.origin, Origin::Pod(_)) { first } else { second };
    let owners = comparison.changes.iter().flat_map(|change| &change.edit.objects);
    let authors = fetch::authors::read(pod, owners, args.source.timeout);
    for owner in comparison.changes.iter_mut().flat_map(|change| &mut change.edit.objects) {
        *owner = authors.behind(owner);
    }
    let [label_a, label_b] = &comparison.sources;
    ensure!(
        comparison.has_judged(),
        "{label_a} and {label_b} show no resources of the same kind, so nothing can be compared; \
         give each proxy's /config_dump"
    );
    output::print(match args.output {
        Format::Text => report::text(&comparison, Style::for_stdout(args.verbose)),
        Format::Json => report::json(&comparison),
    })?;
    Ok(if !a.errors.is_empty() || !b.errors.is_empty() {
        Status::CouldNotRun
    } else if comparison.changes.is_empty() {
        Status::Fine
    } else {
        Status::CheckFailed
    })
}
