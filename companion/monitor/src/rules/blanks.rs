//! The blanks in the rules' YAML, which are written `<name>` or `<name argument>`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use xdscope_console::scope::Scope;
use xdscope_core::metrics::catalog::{BUILD_INFO, LAST_POLL};
use xdscope_core::traffic::calls::PASSTHROUGH;
use xdscope_core::traffic::failure::{Class, Reason};

use super::limits;
use super::rollup::SETTLED;
use crate::promql::{PACKED, REPLICA_NAME, Seconds, WORKLOAD_OF_POD, exported};
use crate::settings::{AlertSettings, KEYS, ServiceLimit};
use crate::targets;

/// The labels that can name what a fault is about. Of two in one series, the later one does.
const RESOURCE_LABELS: [&str; 9] = [
    "channel",
    "check",
    "cluster_name",
    "listener",
    "name",
    "root",
    "route_config",
    "secret",
    "type",
];

/// Out of a host such as `pay.bank.svc.cluster.local`, or a name such as `inbound:pay.bank`.
const NAMESPACE_OF_SERVICE: &str = ".+[.]([^.]+)[.]svc[.].+|[a-z]+:.*[.]([^.]+)";

/// Names one proxy with the alert's problem. A label would do it too, but a new example would then
/// be a new alert. The first alert defines it, and the others refer to it.
const EXAMPLE: &str = "&example '{{ with printf \"xdscope:fault{problem=%q,<cluster>=%q,<namespace>=~%q}\" \
    $labels.problem $labels.<cluster> (or $labels.<namespace> `.*`) | query | sortByLabel \"<pod>\" }}{{ with (first .).Labels }}\
    For example {{ .<pod> }}{{ with .resource }}, with {{ . }}{{ end }}. \
    Run: xdscope diagnose pod/{{ .<pod> }} -n {{ .<namespace> }}{{ end }}{{ else }}Run: xdscope status{{ end }}'";

static BLANK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<([a-z_]+)(?: ([^<>\n]+))?>").expect("a valid regex"));
/// These two take the rest of their line, which may hold other blanks.
static NOTICE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?m)<(warning|page) (.+)>$").expect("a valid regex"));

pub fn fill(template: &str, settings: &AlertSettings, scope: Option<&Scope>) -> String {
    let mut descriptions = [EXAMPLE].into_iter();
    let describe = |found: &Captures<'_>| notice(found, descriptions.next().unwrap_or("*example"));
    let template = NOTICE.replace_all(template, describe);
    let (mut alert, mut text) = (String::new(), String::new());
    for line in template.lines() {
        if let Some((_, name)) = line.split_once("- alert: ") {
            alert = name.to_lowercase();
        }
        let blank = |found: &Captures<'_>| {
            let argument = found.get(2).map_or("", |argument| argument.as_str());
            labels(&found[1], argument, settings)
                .or_else(|| setting(&found[1], settings))
                .unwrap_or_else(|| piece(&found[1], argument, settings, scope))
        };
        text += &match (line.strip_suffix("<runbook>"), settings.runbook_url.as_str()) {
            (None, _) => format!("{}\n", BLANK.replace_all(line, blank)),
            (Some(_), "") => String::new(),
            (Some(indent), url) => {
                format!("{indent}runbook_url: {}\n", Value::from(format!("{url}#{alert}")))
            }
        };
    }
    text
}

/// The labels and annotations of a warning, or of a fleet's page.
fn notice(found: &Captures<'_>, description: &str) -> String {
    let (severity, opening) = match &found[1] {
        "page" => ("critical", ""),
        _ => {
            ("warning", "{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.<namespace> }} ")
        }
    };
    format!(
        "labels: {{severity: {severity}}}\n    annotations:\n      summary: '{opening}{}'\n      \
         description: {description}\n      <runbook>",
        &found[2]
    )
}

/// Lists of labels, and matchers that work however a label was scraped.
fn labels(name: &str, argument: &str, settings: &AlertSettings) -> Option<String> {
    let proxy = settings.proxy();
    let [cluster, namespace, pod] =
        [&proxy.cluster, &proxy.namespace, &proxy.pod].map(String::as_str);
    if let Some(name) = name.strip_suffix("_and_kept") {
        let own = if name == "namespace" {
            format!("{cluster}, {namespace}")
        } else {
            labels(name, "", settings)?
        };
        return Some([&[own], proxy.kept.as_slice()].concat().join(", "));
    }
    let list: &[&str] = match name {
        "cluster" => &[cluster],
        "namespace" => &[namespace],
        "pod" => &[pod],
        "kept" => return Some(proxy.kept.join(", ")),
        "proxy" => &[cluster, namespace, pod],
        "workload" => &[cluster, namespace, "workload"],
        "service" => &[cluster, "service"],
        "flow" => &[cluster, namespace, "workload", "service"],
        "siblings" => &[cluster, namespace, "replicas", "resource"],
        "holders" => &[PACKED, &exported(PACKED), argument, &exported(argument)],
        "resource_names" => return Some(RESOURCE_LABELS.join("|")),
        "resource_labels" => {
            let plain =
                RESOURCE_LABELS.into_iter().chain(["result"]).filter(|label| !proxy.has(label));
            let all = RESOURCE_LABELS.map(exported).into_iter().chain(plain.map(str::to_owned));
            return Some(all.map(|label| format!("{label:?}")).collect::<Vec<_>>().join(","));
        }
        "not" => {
            let (label, values) = argument.split_once(' ')?;
            let packed = format!(".*{label}=({values})(,.*)?");
            let forms = [(PACKED, packed.as_str()), (label, values)];
            let both =
                |(label, regex)| format!(r#"{label}!~"{regex}", {}!~"{regex}""#, exported(label));
            return Some(forms.map(both).join(", "));
        }
        _ => return None,
    };
    Some(list.join(", "))
}

/// A setting by its name, or a time that follows from the settings. `_seconds` makes it a number.
fn setting(name: &str, settings: &AlertSettings) -> Option<String> {
    if let Some(name) = name.strip_suffix("_seconds") {
        return Some(
            humantime::parse_duration(&setting(name, settings)?).ok()?.as_secs().to_string(),
        );
    }
    let short_window = (settings.failure_window.0 * 2).div_ceil(5);
    let seconds = match name {
        "short_window" => short_window,
        "history" => 3 * short_window,
        "history_and_short_window" => 4 * short_window,
        "twice_stale_after" => 2 * settings.stale_after.0,
        "half_drift_for" => settings.drift_for.0.div_ceil(2),
        // A certificate is recorded only from `expiry_warning` on.
        "expiry_known_for" => {
            let (warning, page) = (settings.expiry_warning.0, settings.expiry_page.0);
            page.min(warning.saturating_sub(page)).max(1)
        }
        _ => return KEYS.iter().find(|key| key.name == name).map(|key| (key.get)(settings)),
    };
    Some(Seconds(seconds).to_string())
}

fn piece(name: &str, argument: &str, settings: &AlertSettings, scope: Option<&Scope>) -> String {
    let (proxy, stale_after) = (settings.proxy(), settings.stale_after);
    let reasons = |class| Reason::of_class(class).map(Reason::name).collect::<Vec<_>>().join("|");
    match (name, ServiceLimit::named(argument)) {
        ("heartbeat", _) => format!("last_over_time({}[{stale_after}])", LAST_POLL.name),
        ("workload_of_pod", _) => WORKLOAD_OF_POD.to_owned(),
        ("replica_name", _) => REPLICA_NAME.to_owned(),
        ("service_namespace", _) => format!(
            r#""service_namespace", "$1", "{}", "(.*)"), "service_namespace", "$1$2", "service", "{NAMESPACE_OF_SERVICE}""#,
            proxy.namespace
        ),
        ("settled", _) => SETTLED.to_string(),
        ("outage", _) => reasons(Class::Outage),
        ("routing", _) => format!("{}|{PASSTHROUGH}", reasons(Class::Unrouted)),
        ("limit", Some(limit)) => limits::operand(limit, settings),
        ("witnesses", _) => targets::live_witnesses(scope, &proxy),
        ("where_xdscope_has_run", _) if scope.is_some() => String::new(),
        ("where_xdscope_has_run", _) => format!(
            "\n      and on ({}, {}) (max_over_time({}[1h]) or {})",
            proxy.cluster, proxy.namespace, BUILD_INFO.name, LAST_POLL.name
        ),
        _ => unreachable!("the rules have no blank <{name}>"),
    }
}
