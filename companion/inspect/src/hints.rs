//! The command to run next, filled in for the proxy at hand.

use xdscope_console::output::printable;
use xdscope_core::istio::ClusterName;

use crate::source::{Evidence, Origin};

/// One shell word. Names come from dumps, and people paste these commands.
fn quoted(word: &str) -> String {
    shlex::try_quote(&printable(word)).map(Into::into).unwrap_or_default()
}

/// Whether Istio's tools apply. Where nothing says who the proxy is, its clusters may.
pub fn is_istio(evidence: &Evidence) -> bool {
    let snapshot = &evidence.snapshot;
    match evidence.node_name() {
        Some(_) => snapshot.node_id().is_some(),
        None => {
            evidence.log.is_some()
                || evidence.stat("cluster.xds-grpc.upstream_cx_total").is_some()
                || snapshot.hosts.as_ref().is_some_and(|hosts| hosts.contains_key("xds-grpc"))
                || snapshot.clusters.iter().flatten().any(|c| ClusterName::parse(&c.name).is_some())
                || snapshot.secrets.iter().flatten().any(|secret| secret.name == "ROOTCA")
        }
    }
}

/// `NAME -n NAMESPACE`, as kubectl and istioctl both take it.
fn pod(evidence: &Evidence) -> String {
    let node = evidence.snapshot.node_id();
    let (name, namespace, context) = match &evidence.origin {
        Origin::Pod(pod) => (
            Some(pod.resource.trim_start_matches("pod/")),
            pod.options.namespace.as_deref().or(node.map(|node| node.namespace)),
            pod.options.context.as_deref(),
        ),
        _ => (node.map(|node| node.name), node.map(|node| node.namespace), None),
    };
    let usable = |word: &&str| !word.is_empty() && !word.starts_with('-');
    let mut words = name.filter(usable).map_or("POD".to_owned(), quoted);
    words.extend(namespace.filter(usable).map(|namespace| format!(" -n {}", quoted(namespace))));
    words.extend(context.map(|context| format!(" --context {}", quoted(context))));
    words
}

/// The command that prints an admin document.
pub fn admin(evidence: &Evidence, path: &str) -> String {
    match &evidence.origin {
        Origin::Admin(url) => format!("curl -s {}", quoted(&format!("{url}/{path}"))),
        _ if is_istio(evidence) => format!(
            "kubectl exec {} -c istio-proxy -- pilot-agent request GET {}",
            pod(evidence),
            quoted(path)
        ),
        _ => format!("curl -s {}", quoted(&format!("http://ADMIN_ADDRESS/{path}"))),
    }
}

/// The proxy's log, narrowed to the lines that match `pattern`.
pub fn log(evidence: &Evidence, pattern: &str) -> String {
    let grep = format!("grep -iE {}", quoted(pattern));
    let container = match &evidence.origin {
        Origin::Pod(pod) => pod.options.container.as_str(),
        _ if is_istio(evidence) => "istio-proxy",
        _ => return format!("{grep} ENVOY_LOG"),
    };
    format!("kubectl logs {} -c {container} | {grep}", pod(evidence))
}

/// `istioctl COMMAND POD`, or for another control plane's proxy the admin document `path`.
pub fn istioctl(evidence: &Evidence, command: &str, path: &str) -> String {
    match is_istio(evidence) {
        true => format!("istioctl {command} {}", pod(evidence)),
        false => admin(evidence, path),
    }
}

/// What checks the user's own config.
pub fn analyze(evidence: &Evidence, path: &str) -> String {
    match is_istio(evidence) {
        true => "istioctl analyze --all-namespaces".to_owned(),
        false => admin(evidence, path),
    }
}
