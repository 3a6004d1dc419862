//! An install's scope, as Prometheus sees it.

use anyhow::{Result, ensure};
use xdscope_console::scope::{Scope, ScopeArgs};

use crate::promql::{ProxyLabels, equals, is_label_name};

/// `None` when no scope was given.
pub fn resolve(args: &ScopeArgs) -> Result<Option<Scope>> {
    ensure!(
        args.target_ref.is_none(),
        "Prometheus finds pods by their labels, and cannot follow --target-ref; use \
         -l gateway.networking.k8s.io/gateway-name=NAME"
    );
    args.is_given().then(|| args.resolve()).transpose()
}

/// The `job` of the PodMonitor for this scope.
pub fn job(scope: Option<&Scope>) -> String {
    format!("xdscope/{}", scope.map_or("all".to_owned(), |scope| scope.install().scope))
}

/// Matchers for the scope's pod labels, spelled as a `labelmap` copies them onto series.
/// `None` if one cannot be told from its absence there.
pub fn pod_label_matchers(scope: &Scope) -> Option<Vec<String>> {
    let matcher = |(key, value): (&String, &String)| {
        let label = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        (is_label_name(&label) && !value.is_empty()).then(|| equals(&label, value))
    };
    scope.labels.iter().map(matcher).collect()
}

/// An expression for the [`witnesses`] that say that their proxy is running.
pub fn live_witnesses(scope: Option<&Scope>, proxy: &ProxyLabels) -> String {
    let live = witnesses(scope, proxy).into_iter().map(|witness| format!("{witness} > 0"));
    live.collect::<Vec<_>>().join(" or ")
}

/// Selectors of series that show a proxy in the scope, with xdscope or without.
pub fn witnesses(scope: Option<&Scope>, proxy: &ProxyLabels) -> Vec<String> {
    let namespaced = scope.filter(|scope| !scope.mesh_wide);
    let namespace = namespaced.map(|scope| equals(&proxy.namespace, &scope.namespace));
    let selector = |name: &str, own: &str, more: &[String]| {
        let own = Some(own).filter(|own| !own.is_empty());
        let matchers = own.into_iter().chain(namespace.iter().chain(more).map(String::as_str));
        format!("{name}{{{}}}", matchers.collect::<Vec<_>>().join(", "))
    };
    // The PodMonitor drops Envoy's own series, but has itself selected by pod label.
    let pod_monitor = match scope.filter(|scope| !scope.labels.is_empty()) {
        Some(scope) => equals("job", &job(Some(scope))),
        None => r#"job=~"xdscope/.*""#.to_owned(),
    };
    let mut witnesses = vec![selector("up", &pod_monitor, &[])];
    if let Some(labels) = scope.map_or(Some(Vec::new()), pod_label_matchers) {
        // Google's managed Prometheus refuses a regex on a metric's name, so each has its own.
        witnesses.extend(
            ["envoy_server_live", "envoy_server_uptime"].map(|name| selector(name, "", &labels)),
        );
        witnesses.push(selector("istio_build", r#"component="proxy""#, &labels));
    }
    witnesses
}
