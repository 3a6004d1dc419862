//! Every pod with a proxy in a namespace, or with some labels.

use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow, ensure};

use super::kubectl::Kubectl;
use super::origin::{Pod, PodOptions};
use super::pod_list::{self, ListedPod};
use crate::wording::listing;

const NAMES_SHOWN: usize = 5;

/// `selectors` are kubectl's, and must all fit. Pods that cannot be read yet go to `passed_over`.
pub fn pods(
    selectors: &[String],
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
    let listed = pod_list::list(&kubectl, flag.as_deref().as_slice());
    let listed = listed.context("cannot list the pods")?;
    let (count, container) = (listed.len(), &options.container);
    // A ztunnel's container has the name of a sidecar's, and holds no Envoy.
    let has_proxy = |pod: &ListedPod| {
        pod.containers.contains(container) && !pod.is_ending && pod.app != "ztunnel"
    };
    let (unstarted, started): (Vec<_>, Vec<_>) =
        listed.into_iter().filter(has_proxy).partition(|pod| pod.unstarted.contains(container));
    if !unstarted.is_empty() {
        let names: Vec<&str> = unstarted.iter().map(|pod| pod.name.as_str()).collect();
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
