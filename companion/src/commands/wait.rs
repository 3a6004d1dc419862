//! `xdscope wait`

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use xdscope_console::names;
use xdscope_console::output::{self, Format};
use xdscope_inspect::fetch::parallel;
use xdscope_inspect::redact::ShowValues;
use xdscope_monitor::api::{Prometheus, PrometheusArgs};
use xdscope_monitor::settings::LabelArgs;
use xdscope_monitor::wait::{self, ByIstiod, BySeries, Edit, Named, Scraped, Since};

use super::exit::Status;

const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3_600);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope wait virtualservice/checkout -n shop
  kubectl apply -f mesh.yaml && xdscope wait -f mesh.yaml --prometheus http://localhost:9090
  xdscope wait destinationrule/checkout -n shop --no-istiod --since 5m --prometheus http://localhost:9090

Exit status: 0 every proxy is shown to have the edit, 1 that was not seen in time or the edit leaves
a route leading nowhere, 2 the object or Prometheus could not be read.")]
#[command(mut_arg("prometheus", |url| url.required(false).required_if_eq("no_istiod", "true")))]
pub struct Args {
    /// Any object that istiod turns into config, such as virtualservice/NAME or service/NAME
    #[arg(value_name = "KIND/NAME", value_parser = Named::parse)]
    #[arg(required_unless_present = "filename")]
    objects: Vec<Named>,
    /// Follow every such object in this manifest, or in stdin for -; may be repeated
    #[arg(short, long, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The namespace of an object that names none [default: kubectl's]
    #[arg(short, long, value_name = "NS", value_parser = names::namespace)]
    namespace: Option<String>,
    /// When it was edited: a time, Unix seconds, or an age such as 5m [default: ask the API server]
    #[arg(long, value_name = "TIME", value_parser = Since::parse, requires = "namespace")]
    since: Option<Since>,
    /// How long to wait; 0s looks once
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = parse_timeout)]
    timeout: Duration,
    /// Pass even if nothing shows whether some proxies have the edit
    #[arg(long)]
    allow_unknown: bool,
    /// Only the proxies with this value of the cluster label [default: all]
    #[arg(long, value_name = "NAME", requires = "prometheus")]
    cluster: Option<String>,
    /// The kubeconfig context [default: kubectl's]
    #[arg(long)]
    context: Option<String>,
    /// The namespace of istiod [default: search for it]
    #[arg(long, value_name = "NS", value_parser = names::namespace)]
    istio_namespace: Option<String>,
    /// Go by the fingerprints in Prometheus alone, and do not ask istiod
    #[arg(long, conflicts_with = "istio_namespace")]
    no_istiod: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    values: ShowValues,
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
    args.values.apply();
    let deadline = Instant::now() + args.timeout;
    let settings = args.settings.load()?;
    let prometheus =
        args.prometheus.is_given().then(|| Prometheus::new(&args.prometheus)).transpose()?;
    let now = match &prometheus {
        Some(prometheus) => prometheus.now()?,
        None => SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64(),
    };
    let edits = edits(&args, args.since.map(|since| since.resolve(now)).transpose()?)?;
    let (labels, cluster) = (settings.proxy(), args.cluster.as_deref());
    let scraped = prometheus.as_ref().map(|prometheus| Scraped { prometheus, labels, cluster });
    let outcome = match scraped.as_ref().filter(|_| args.no_istiod) {
        Some(scraped) => {
            let series = BySeries::new(scraped, &edits, settings.stale_after.0 as f64)?;
            wait::until_arrived(&edits, args.allow_unknown, deadline, || series.look())
        }
        None => {
            let (context, namespace) = (args.context.as_deref(), args.istio_namespace.as_deref());
            let mut istiod = ByIstiod::new(&edits, context, namespace, scraped.as_ref())?;
            wait::until_arrived(&edits, args.allow_unknown, deadline, || istiod.look())
        }
    }?;
    output::print(match args.output {
        Format::Text => outcome.text(),
        Format::Json => outcome.json(),
    })?;
    Ok(if outcome.has_arrived() { Status::Fine } else { Status::CheckFailed })
}

fn edits(args: &Args, since: Option<f64>) -> Result<Vec<Edit>> {
    let mut objects = args.objects.clone();
    for path in &args.filename {
        objects.extend(Named::in_file(path)?);
    }
    ensure!(
        !objects.is_empty(),
        "the files hold no object that istiod turns into config; check that they are the ones that \
         were applied"
    );
    let edits = parallel::map(objects, "reading objects", parallel::AT_ONCE, |mut named| {
        named.namespace = named.namespace.or(args.namespace.clone());
        match (since.filter(|_| args.no_istiod), &named.namespace) {
            (Some(time), Some(namespace)) => Ok(vec![Edit::given(&named, namespace, time)]),
            _ => Edit::look_up(&named, args.context.as_deref()),
        }
    });
    let mut edits: Vec<Edit> =
        edits.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if let Some(time) = since {
        edits.iter_mut().for_each(|edit| (edit.time, edit.may_be_later) = (time, false));
    }
    Ok(edits)
}
