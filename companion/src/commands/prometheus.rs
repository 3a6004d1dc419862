use anyhow::{Result, ensure};
use xdscope_console::scope::{Scope, ScopeArgs};
use xdscope_console::{output, yaml};
use xdscope_monitor::operator::{self, ObjectArgs};
use xdscope_monitor::settings::{AlertArgs, LabelArgs};
use xdscope_monitor::{alertmanager, dashboard, labels, rules, stats_matcher, targets};

use super::exit::Status;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Alerts, as a rule file or a PrometheusRule
    Rules(RulesArgs),
    /// The Alertmanager grouping and inhibition that go with the alerts
    Alertmanager(LabelArgs),
    /// metric_relabel_configs that unpack the labels, as a YAML list
    Relabel,
    /// A PodMonitor that keeps only xdscope's series
    Podmonitor(PodMonitorArgs),
    /// A Grafana dashboard, as JSON
    Dashboard(LabelArgs),
    /// An optional proxyStatsMatcher that shows RDS, EDS, ECDS and SDS rejections
    StatsMatcher,
}

#[derive(clap::Args)]
struct RulesArgs {
    /// A plain rule file, or the Prometheus operator's object
    #[arg(long, value_enum, default_value = "file", ignore_case = true)]
    kind: Kind,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    settings: AlertArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
#[value(rename_all = "lower")]
enum Kind {
    File,
    PrometheusRule,
}

#[derive(clap::Args)]
struct PodMonitorArgs {
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    settings: LabelArgs,
}

pub fn run(args: Args) -> Result<Status> {
    output::print(match args.what {
        What::Rules(args) => render_rules(&args)?,
        What::Alertmanager(settings) => {
            let config = alertmanager::build(&settings.load()?.proxy());
            yaml::comment(alertmanager::EXPLANATION) + &yaml::render(&config)?
        }
        What::Relabel => yaml::render(&labels::relabel_rules().into())?,
        What::Podmonitor(args) => render_pod_monitor(&args)?,
        What::Dashboard(settings) => format!("{:#}\n", dashboard::build(&settings.load()?)),
        What::StatsMatcher => {
            yaml::comment(stats_matcher::EXPLANATION) + &yaml::render(&stats_matcher::build())?
        }
    })?;
    Ok(Status::Fine)
}

fn render_rules(args: &RulesArgs) -> Result<String> {
    ensure!(
        args.kind == Kind::PrometheusRule || !args.object.is_given(),
        "a rule file has no namespace or labels; add --kind prometheusrule, or leave out \
         --object-namespace and --object-label"
    );
    let scope = targets::resolve(&args.scope)?;
    let file = rules::build(&args.settings.load()?, scope.as_ref());
    output::note(explain_absence(scope.as_ref()));
    yaml::render(&match args.kind {
        Kind::File => file,
        Kind::PrometheusRule => operator::prometheus_rule(file, scope.as_ref(), &args.object),
    })
}

fn explain_absence(scope: Option<&Scope>) -> String {
    let Some(scope) = scope else {
        return "No scope was given, so XdscopeAbsent covers only namespaces where some proxy has \
                reported xdscope in the last hour; give the install's -n, -l or --mesh-wide to \
                catch one that never loads."
            .to_owned();
    };
    let needs = match targets::pod_label_matchers(scope) {
        Some(matchers) if matchers.is_empty() => String::new(),
        Some(matchers) => {
            format!(
                " It needs this scope's PodMonitor, or {} on Envoy's series.",
                matchers.join(",")
            )
        }
        None => {
            " It needs this scope's PodMonitor, as series cannot carry these labels.".to_owned()
        }
    };
    format!("XdscopeAbsent covers {scope}.{needs}")
}

fn render_pod_monitor(args: &PodMonitorArgs) -> Result<String> {
    let (scope, settings) = (targets::resolve(&args.scope)?, args.settings.load()?);
    output::note(match &scope {
        Some(scope) => format!("This scrapes {scope}."),
        None => "No scope was given, so this scrapes every proxy; narrow it with -n or -l.".into(),
    });
    yaml::render(&operator::pod_monitor(scope.as_ref(), &settings.proxy(), &args.object))
}
