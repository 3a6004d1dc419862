//! `xdscope wait`

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use xdscope_console::names;
use xdscope_console::output::{self, Format};
use xdscope_monitor::api::{Prometheus, PrometheusArgs};
use xdscope_monitor::settings::LabelArgs;
use xdscope_monitor::wait::{Edit, IstiodInCluster, Named, Since, Wait};

use super::exit::Status;

const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3_600);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope wait virtualservice/checkout -n shop --prometheus http://localhost:9090
  xdscope wait destinationrule/checkout -n shop --since 5m --prometheus http://localhost:9090

Exit status: 0 every proxy that runs the object has the new version, 1 that was not seen in time,
2 could not ask.")]
pub struct Args {
    /// virtualservice/NAME or destinationrule/NAME
    #[arg(value_name = "KIND/NAME", value_parser = Named::parse)]
    object: Named,
    /// The object's namespace [default: kubectl's]
    #[arg(short, long, value_name = "NS", value_parser = names::namespace)]
    namespace: Option<String>,
    /// When it was edited: a time, Unix seconds, or an age such as 5m [default: ask the API server]
    #[arg(long, value_name = "TIME", value_parser = Since::parse, requires = "namespace")]
    since: Option<Since>,
    /// How long to wait; 0s looks once
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = parse_timeout)]
    timeout: Duration,
    /// Pass even if it cannot be told whether some proxies run the object
    #[arg(long)]
    allow_unknown: bool,
    /// Only the proxies with this value of the cluster label [default: all]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// The kubeconfig context [default: kubectl's]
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

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let timeout = humantime::parse_duration(text).ok().filter(|time| *time <= LONGEST_TIMEOUT);
    timeout.ok_or("give a duration of up to 24h, such as 2m")
}

pub fn run(args: Args) -> Result<Status> {
    let deadline = Instant::now() + args.timeout;
    let (settings, prometheus) = (args.settings.load()?, Prometheus::new(&args.prometheus)?);
    let (namespace, context) = (args.namespace.as_deref(), args.context.as_deref());
    let now = prometheus.now()?;
    let edit = match args.since.zip(namespace) {
        Some((since, namespace)) => Edit::given(args.object, namespace, since, now)?,
        None => Edit::look_up(args.object, namespace, context, now)?,
    };
    let istiod = if args.no_istiod {
        Err(anyhow!("--no-istiod was given"))
    } else {
        IstiodInCluster::find(&edit.object, context, args.istio_namespace.as_deref())
    };
    let wait = Wait {
        prometheus: &prometheus,
        settings: &settings,
        edit: &edit,
        cluster: args.cluster.as_deref(),
        allow_unknown: args.allow_unknown,
        deadline,
    };
    let outcome = wait.run(istiod)?;
    output::print(match args.output {
        Format::Text => outcome.text(),
        Format::Json => outcome.json(),
    })?;
    Ok(if outcome.has_arrived() { Status::Fine } else { Status::CheckFailed })
}
