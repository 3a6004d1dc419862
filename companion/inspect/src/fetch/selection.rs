//! Every pod with a proxy in a namespace or in all of them, or with some labels.

use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow, ensure};

use super::kubectl::Kubectl;
use super::origin::{Pod, PodOptions};
use super::pod_list::{self, ListedPod};
use crate::wording::listing;

const NAMES_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// They are kubectl's, and must all fit.
    pub selectors: &'a [String],
    pub all_namespaces: bool,
}

/// Pods that cannot be read yet go to `passed_over`.
pub fn pods(
    Selection { selectors, all_namespaces }: Selection<'_>,
    options: &PodOptions,
    timeout: Duration,
    passed_over: &mut Vec<Error>,
) -> Result<Vec<Pod>> {
    let kubectl = Kubectl {
        namespace: options.namespace.as_deref(),
        context: options.context.as_deref(),
        timeout,
        advice: "check -n, -l and --context, and that you may list pods",
    };
    let flag = (!selectors.is_empty()).then(|| format!("--selector={}", selectors.join(",")));
    let flags = flag.as_deref().into_iter().chain(all_namespaces.then_some("--all-namespaces"));
    let listed = pod_list::list(&kubectl, &flags.collect::<Vec<_>>());
    let listed = listed.context("cannot list the pods")?;
    let (count, container) = (listed.len(), &options.container);
    // A ztunnel's container has the name of a sidecar's, and holds no Envoy.
    let has_proxy = |pod: &ListedPod| {
        pod.containers.contains(container) && !pod.is_ending && pod.app != "ztunnel"
    };
    let (unstarted, started): (Vec<_>, Vec<_>) =
        listed.into_iter().filter(has_proxy).partition(|pod| pod.unstarted.contains(container));
    if !unstarted.is_empty() {
        let name = |pod: &ListedPod| match all_namespaces {
            true => format!("{}.{}", pod.name, pod.namespace),
            false => pod.name.clone(),
        };
        let names: Vec<String> = unstarted.iter().map(name).collect();
        passed_over.push(anyhow!(
            "passed over {}: the proxy has not started; `kubectl describe pod` says why",
            listing::first(&names, NAMES_SHOWN)
        ));
    }
    ensure!(count > 0, "no pod fits; check -n, -l and --context");
    ensure!(
        !started.is_empty(),
        "none of the {count} pods that fit runs Envoy in a container {container}; check -n and \
         -l, or name the proxy's container with -c"
    );
    let pods = started.into_iter().map(|pod| Pod {
        resource: format!("pod/{}", pod.name),
        options: PodOptions { namespace: Some(pod.namespace), ..options.clone() },
    });
    Ok(pods.collect())
}
