use anyhow::{Result, ensure};
use xdscope_console::scope::{Scope, ScopeArgs};
use xdscope_console::{output, yaml};
use xdscope_monitor::operator::{self, ObjectArgs};
use xdscope_monitor::settings::{AlertArgs, LabelArgs};
use xdscope_monitor::{alertmanager, dashboard, labels, rules, stats_matcher, targets};

use super::exit::Status;

/// The `--kind` that is no Kubernetes object.
const FILE: &str = "file";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
    /// Escape the output's braces, so that it can be a file in a Helm chart's templates/
    #[arg(long, global = true, help_heading = "Options")]
    escape_for_helm: bool,
}

#[derive(clap::Subcommand)]
enum What {
    /// Alerts, as a rule file or a PrometheusRule
    Rules(RulesArgs),
    /// The Alertmanager grouping and inhibition that go with the alerts
    Alertmanager(AlertmanagerArgs),
    /// metric_relabel_configs that unpack the labels, as a YAML list
    Relabel(LabelArgs),
    /// A PodMonitor that keeps only xdscope's series
    Podmonitor(PodMonitorArgs),
    /// A Grafana dashboard, as JSON or a ConfigMap
    Dashboard(DashboardArgs),
    /// An optional proxyStatsMatcher that shows RDS, EDS, ECDS and SDS rejections
    StatsMatcher,
}

#[derive(clap::Args)]
struct RulesArgs {
    /// A plain rule file, or the Prometheus operator's object
    #[arg(long, default_value = FILE, value_parser = [FILE, "prometheusrule"], ignore_case = true)]
    kind: String,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    settings: AlertArgs,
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

#[derive(clap::Args)]
struct AlertmanagerArgs {
    /// Alertmanager's own config, or the inhibit rules as the Prometheus operator's object
    #[arg(long, default_value = FILE, value_parser = [FILE, "alertmanagerconfig"], ignore_case = true)]
    kind: String,
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    settings: LabelArgs,
}

#[derive(clap::Args)]
struct DashboardArgs {
    /// Plain JSON, or a ConfigMap for Grafana's sidecar
    #[arg(long, default_value = FILE, value_parser = [FILE, "configmap"], ignore_case = true)]
    kind: String,
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    settings: LabelArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let text = match args.what {
        What::Rules(args) => render_rules(&args)?,
        What::Alertmanager(args) => render_alertmanager(&args)?,
        What::Relabel(args) => yaml::render(&labels::relabel_rules(&args.load()?.proxy()).into())?,
        What::Podmonitor(args) => render_pod_monitor(&args)?,
        What::Dashboard(args) => render_dashboard(&args)?,
        What::StatsMatcher => {
            yaml::comment(stats_matcher::EXPLANATION) + &yaml::render(&stats_matcher::build())?
        }
    };
    output::print(if args.escape_for_helm { text.replace("{{", "{{`{{`}}") } else { text })?;
    Ok(Status::Fine)
}

/// Whether `--kind` asks for a Kubernetes object, whose kind would be `object_kind`.
fn wants_object(kind: &str, object: &ObjectArgs, object_kind: &str) -> Result<bool> {
    let wants_object = !kind.eq_ignore_ascii_case(FILE);
    ensure!(
        wants_object || !object.is_given(),
        "a plain file has no namespace or labels; add --kind {object_kind}, or leave out \
         --object-namespace and --object-label"
    );
    Ok(wants_object)
}

fn render_alertmanager(args: &AlertmanagerArgs) -> Result<String> {
    let proxy = args.settings.load()?.proxy();
    if wants_object(&args.kind, &args.object, "alertmanagerconfig")? {
        return yaml::render(&operator::alertmanager_config(&proxy, &args.object));
    }
    Ok(yaml::comment(alertmanager::EXPLANATION) + &yaml::render(&alertmanager::build(&proxy))?)
}

fn render_dashboard(args: &DashboardArgs) -> Result<String> {
    let dashboard = dashboard::build(&args.settings.load()?);
    if wants_object(&args.kind, &args.object, "configmap")? {
        return yaml::render(&operator::dashboard_config_map(&dashboard, &args.object));
    }
    Ok(format!("{dashboard:#}\n"))
}

fn render_rules(args: &RulesArgs) -> Result<String> {
    let wants_object = wants_object(&args.kind, &args.object, "prometheusrule")?;
    let scope = targets::resolve(&args.scope)?;
    let settings = args.settings.load()?;
    output::note(explain_absence(scope.as_ref()));
    if !wants_object {
        return Ok(rules::text(&settings, scope.as_ref()));
    }
    if !args.object.has_labels() {
        output::note(
            "kube-prometheus-stack ignores a PrometheusRule that lacks its label; for that, add \
             --object-label release=<the name of its Helm release>.",
        );
    }
    let file = rules::build(&settings, scope.as_ref())?;
    yaml::render(&operator::prometheus_rule(file, scope.as_ref(), &args.object))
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
