//! `xdscope status`

use anyhow::Result;
use xdscope_console::names;
use xdscope_console::output::{self, Format};
use xdscope_monitor::api::{Prometheus, PrometheusArgs};
use xdscope_monitor::settings::LabelArgs;
use xdscope_monitor::status::{self, Filter, IstiodPlace};

use super::exit::Status;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope status --prometheus http://localhost:9090
  xdscope status -n shop --prometheus https://mimir.example.com/prometheus --tenant mesh --token-file token

It needs the rules that `xdscope prometheus rules` prints.

Exit status: 0 every proxy is healthy, 1 some proxy is not known to be, 2 could not ask.")]
pub struct Args {
    /// Only the proxies in this namespace [default: all]
    #[arg(short, long, value_name = "NS", value_parser = names::namespace)]
    namespace: Option<String>,
    /// Only the proxies with this value of the cluster label [default: all]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// The kubeconfig context in which to ask istiod about rejections [default: kubectl's]
    #[arg(long)]
    context: Option<String>,
    /// The namespace of istiod [default: search for it]
    #[arg(long, value_name = "NS", value_parser = names::namespace)]
    istio_namespace: Option<String>,
    /// Go by Prometheus alone, and do not ask istiod
    #[arg(long, conflicts_with = "istio_namespace")]
    no_istiod: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    prometheus: PrometheusArgs,
    #[command(flatten)]
    settings: LabelArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let labels = args.settings.load()?.proxy();
    let filter = Filter { namespace: args.namespace.as_deref(), cluster: args.cluster.as_deref() };
    let (context, namespace) = (args.context.as_deref(), args.istio_namespace.as_deref());
    let istiod = (!args.no_istiod).then_some(IstiodPlace { context, namespace });
    let report = status::ask(&Prometheus::new(&args.prometheus)?, &labels, &filter, istiod)?;
    output::print(match args.output {
        Format::Text => status::text(&report),
        Format::Json => status::json(&report),
    })?;
    Ok(if report.is_all_well() { Status::Fine } else { Status::CheckFailed })
}
