//! `xdscope trace`

use std::time::Duration;

use anyhow::{Result, bail};
use xdscope_console::output::{self, Format};
use xdscope_inspect::fetch::{self, Need, Origin, SourceOptions};
use xdscope_inspect::redact::ShowValues;
use xdscope_inspect::trace::{self, Outcome, Request, RequestOptions, report};
use xdscope_inspect::wording::style::Style;

use super::choice::choose;
use super::exit::Status;

/// Long enough for a caller that sends one request a second to fail twice.
const BETWEEN_READINGS: Duration = Duration::from_millis(2_500);

#[derive(clap::Args)]
#[command(override_usage = "xdscope trace [OPTIONS] <SOURCE>... <TARGET>")]
#[command(after_help = "Examples:
  xdscope trace pod/web-1 -n shop http://checkout:8080/cart -H 'x-user: test'
  xdscope trace config_dump.json clusters.txt tcp://10.96.0.12:5432
  xdscope trace pod/web-1 -n shop --inbound http://web:8080/ --source-identity shop/cart
  xdscope trace pod/web-1 pod/pay-1 -n shop --proxy web-1 http://pay/orders

Nothing is sent to the target.
Exit status: 0 the chain is whole, 1 it is broken, 2 it could not be followed.")]
pub struct Args {
    /// One proxy (an admin URL, pod/NAME, NAME.NAMESPACE, deploy/NAME, files, a folder, an archive,
    /// or - for stdin), and last the TARGET: http://host:port/path, https://host or tcp://ip:port
    // One list, because clap allows no flag between a list and a positional that follows it.
    #[arg(required = true, value_name = "SOURCE")]
    operands: Vec<String>,
    #[command(flatten)]
    request: RequestOptions,
    /// Of several proxies, start at the one with this text in its node id or its path; the
    /// request is followed into any other that is one of its endpoints
    #[arg(long, value_name = "TEXT")]
    proxy: Option<String>,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    values: ShowValues,
    /// Show every endpoint
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    source: SourceOptions,
}

pub fn run(args: Args) -> Result<Status> {
    args.values.apply();
    let Some((target, sources @ [_, ..])) = args.operands.split_last() else {
        bail!("trace needs a source and then a target, as in: pod/web-1 http://cart:8080/");
    };
    let request = Request::new(target, args.request)?;
    let gathered = fetch::gather(sources, &args.source, Need::Trace);
    output::note_errors(&gathered.errors);
    if gathered.proxies.is_empty() {
        return Ok(Status::CouldNotRun);
    }
    let wanted = args.proxy.unwrap_or_default();
    let proxy = choose(&gathered.proxies, &wanted, "a trace starts at one proxy")?;
    let mut chain = trace::trace(proxy, &gathered.proxies, &request);
    let is_live = gathered.proxies.iter().all(|proxy| !matches!(proxy.origin, Origin::Saved));
    if chain.wants_second_reading && chain.outcome != Outcome::Broken && is_live {
        let need = Need::Snapshot { interval: BETWEEN_READINGS };
        let again = fetch::gather(sources, &args.source, need);
        // A source that has gone meanwhile leaves the first answer standing.
        if again.proxies.len() == gathered.proxies.len()
            && let Ok(proxy) = choose(&again.proxies, &wanted, "")
        {
            chain = trace::trace(proxy, &again.proxies, &request);
        }
    }
    let owners = chain.owners();
    let owners = owners.iter().map(|(_, owner)| owner);
    chain.name_authors(&fetch::authors::read(proxy, owners, args.source.timeout));
    output::print(match args.output {
        Format::Text => report::text(&chain, Style::for_stdout(args.verbose)),
        Format::Json => report::json(&chain),
    })?;
    Ok(match chain.outcome {
        _ if !gathered.errors.is_empty() => Status::CouldNotRun,
        Outcome::Complete => Status::Fine,
        Outcome::Broken => Status::CheckFailed,
        Outcome::Undecided => Status::CouldNotRun,
    })
}
