//! `xdscope trace`

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail};
use xdscope_console::output::{self, Format};
use xdscope_inspect::fetch::{self, Gathered, Need, Origin, SourceOptions};
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::redact::ShowValues;
use xdscope_inspect::trace::{self, Chain, Outcome, Request, RequestOptions, report};
use xdscope_inspect::wording::style::Style;

use super::choice::choose;
use super::exit::Status;

/// Long enough for a caller that sends one request a second to fail twice.
const BETWEEN_READINGS: Duration = Duration::from_millis(2_500);
/// Enough for a gateway, a waypoint and a sidecar behind the first proxy.
const MAX_HOPS: usize = 3;
/// A route may share its traffic among any number of clusters.
const MAX_PODS_PER_HOP: usize = 6;

#[derive(clap::Args)]
#[command(override_usage = "xdscope trace [OPTIONS] <SOURCE>... <TARGET>")]
#[command(after_help = "Examples:
  xdscope trace pod/web-1 -n shop http://checkout:8080/cart -H 'x-user: test'
  xdscope trace config_dump.json clusters.txt tcp://10.96.0.12:5432
  xdscope trace pod/web-1 -n shop --inbound http://web:8080/ --source-identity shop/cart
  xdscope trace pod/web-1 pod/pay-1 -n shop --proxy web-1 http://pay/orders

From a pod, it also reads the pods that the request reaches. Nothing is sent to the target.
Exit status: 0 no link is broken, 1 one is, 2 the request could not be followed.")]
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
    let Gathered { mut proxies, errors, .. } = fetch::gather(sources, &args.source, Need::Trace);
    output::note_errors(&errors);
    if proxies.is_empty() {
        return Ok(Status::CouldNotRun);
    }
    let first = choose(&proxies, &args.proxy.unwrap_or_default(), "a trace starts at one proxy")?;
    let start = proxies.iter().position(|proxy| std::ptr::eq(proxy, first)).unwrap_or_default();
    let mut chain = follow_into_servers(&mut proxies, start, &request, &args.source);
    let origins: Vec<Origin> = proxies.iter().map(|proxy| proxy.origin.clone()).collect();
    let is_live = origins.iter().all(|origin| !matches!(origin, Origin::Saved));
    if chain.wants_second_reading && chain.outcome != Outcome::Broken && is_live {
        let need = Need::Snapshot { interval: BETWEEN_READINGS };
        let again = fetch::gather_origins(&origins, &args.source, need);
        // A source that has gone meanwhile leaves the first answer standing.
        if again.proxies.len() == proxies.len() && again.errors.is_empty() {
            chain = trace::trace(&again.proxies[start], &again.proxies, &request);
        }
    }
    let owners = chain.owners();
    let owners = owners.iter().map(|(_, owner)| owner);
    chain.name_authors(&fetch::authors::read(&proxies[start], owners, args.source.timeout));
    output::print(match args.output {
        Format::Text => report::text(&chain, Style::for_stdout(args.verbose)),
        Format::Json => report::json(&chain),
    })?;
    Ok(match chain.outcome {
        _ if !errors.is_empty() => Status::CouldNotRun,
        Outcome::Complete => Status::Fine,
        Outcome::Broken => Status::CheckFailed,
        Outcome::Undecided => Status::CouldNotRun,
    })
}

/// Adds the pods that the request reaches to `proxies`. Only a trace that starts at a pod does so,
/// because other sources need not be of the cluster that kubectl points at.
fn follow_into_servers(
    proxies: &mut Vec<Proxy>,
    start: usize,
    request: &Request,
    options: &SourceOptions,
) -> Chain {
    let hops = if matches!(proxies[start].origin, Origin::Pod(_)) { MAX_HOPS } else { 0 };
    let (mut chain, mut tried) = (trace::trace(&proxies[start], proxies, request), BTreeSet::new());
    for _ in 0..hops {
        let unseen = chain.links.iter().flat_map(|link| link.unseen_pods.iter().flatten());
        let new = unseen.filter(|pod| tried.insert((*pod).clone())).take(MAX_PODS_PER_HOP);
        let servers = fetch::servers::gather(new.cloned().collect(), options);
        // The server's link says that it was not seen, so this does not change the exit status.
        output::note_errors(&servers.errors[..servers.errors.len().min(1)]);
        if servers.proxies.is_empty() {
            break;
        }
        proxies.extend(servers.proxies);
        chain = trace::trace(&proxies[start], proxies, request);
    }
    chain
}
