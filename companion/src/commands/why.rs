//! `xdscope why`

use anyhow::Result;
use xdscope_console::names;
use xdscope_console::output::{self, Format};
use xdscope_inspect::fetch::SourceOptions;
use xdscope_inspect::redact::ShowValues;
use xdscope_inspect::wording::style::Style;
use xdscope_monitor::api::{Prometheus, PrometheusArgs};
use xdscope_monitor::settings::LabelArgs;
use xdscope_monitor::wait::Scraped;
use xdscope_monitor::why::{self, Question, Target, Verdict};

use super::exit::Status;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope why svc/pay -n bank --prometheus http://localhost:9090
  xdscope why deploy/istio-ingressgateway -n istio-system
  xdscope why svc/pay -n bank --from web-1.shop
  xdscope why pay.bank.svc.cluster.local --from config_dump.json --from proxy.log

Exit status: 0 nothing fails, 1 traffic fails, 2 cannot tell.")]
#[command(mut_arg("prometheus", |url| url.required(false)))]
#[command(mut_arg("namespace", |name| name.help("The target's namespace [default: kubectl's]")))]
#[command(mut_arg("timeout", |wait| wait.default_value("10s")))]
pub struct Args {
    /// svc/NAME; deploy/NAME for any workload or gateway; a host; or the service that a page names
    #[arg(value_name = "TARGET", value_parser = Target::parse)]
    target: Target,
    /// Also read this proxy: a caller's pod, or any other source that `diagnose` takes; may be
    /// repeated
    #[arg(long, value_name = "SOURCE")]
    from: Vec<String>,
    /// Only the callers with this value of the cluster label [default: all]
    #[arg(long, value_name = "NAME", requires = "prometheus")]
    cluster: Option<String>,
    /// The mesh's root namespace, whose policies apply in all others
    #[arg(long, value_name = "NS", default_value = "istio-system", value_parser = names::namespace)]
    istio_namespace: String,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    values: ShowValues,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    prometheus: PrometheusArgs,
    #[command(flatten)]
    settings: LabelArgs,
}

pub fn run(args: Args) -> Result<Status> {
    args.values.apply();
    let (labels, cluster) = (args.settings.load()?.proxy(), args.cluster.as_deref());
    let prometheus =
        args.prometheus.is_given().then(|| Prometheus::new(&args.prometheus)).transpose()?;
    let report = why::explain(Question {
        target: args.target,
        from: &args.from,
        options: &args.source,
        scraped: prometheus.as_ref().map(|prometheus| Scraped { prometheus, labels, cluster }),
        root_namespace: &args.istio_namespace,
    })?;
    output::print(match args.output {
        Format::Text => report.text(Style::for_stdout(false)),
        Format::Json => report.json(),
    })?;
    Ok(match report.verdict {
        Verdict::Fine => Status::Fine,
        Verdict::Failing => Status::CheckFailed,
        Verdict::Unknown => Status::CouldNotRun,
    })
}
