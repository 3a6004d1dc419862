//! The command to run next, filled in for the proxy at hand.

use xdscope_console::output::printable;

use crate::fetch::Origin;
use crate::proxy::{Product, Proxy};

/// One shell word. Names come from dumps, and people paste these commands.
fn quoted(word: &str) -> String {
    shlex::try_quote(&printable(word)).map(Into::into).unwrap_or_default()
}

/// `NAME -n NAMESPACE`, as kubectl and istioctl both take it.
fn pod(proxy: &Proxy) -> String {
    let node = proxy.istio_node();
    let (name, namespace, context) = match &proxy.origin {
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

/// The proxy as a source for another of xdscope's commands.
pub fn source(proxy: &Proxy) -> String {
    match &proxy.origin {
        Origin::Admin(url) => quoted(url),
        Origin::Pod(own) if own.resource.starts_with("pod/") => format!("pod/{}", pod(proxy)),
        Origin::Pod(_) => pod(proxy),
        Origin::Saved => "FILES".to_owned(),
    }
}

/// The command that prints an admin document.
pub fn admin(proxy: &Proxy, path: &str) -> String {
    match &proxy.origin {
        Origin::Admin(url) => format!("curl -s {}", quoted(&format!("{url}/{path}"))),
        _ if proxy.is_istio() => format!(
            "kubectl exec {} -c istio-proxy -- pilot-agent request GET {}",
            pod(proxy),
            quoted(path)
        ),
        _ => format!("curl -s {}", quoted(&format!("http://ADMIN_ADDRESS/{path}"))),
    }
}

/// The command that prints how each proxy answered istiod's latest pushes.
pub const SAVE_SYNCZ: &str = "save this and give it as a source: kubectl exec ISTIOD_POD -n \
                              istio-system -- pilot-discovery request GET /debug/syncz";

/// The proxy's log, narrowed to the lines that match `pattern`.
pub fn log(proxy: &Proxy, pattern: &str) -> String {
    let grep = format!("grep -iE {}", quoted(pattern));
    let container = match &proxy.origin {
        Origin::Pod(pod) => pod.options.container.as_str(),
        _ if proxy.is_istio() => "istio-proxy",
        _ => return format!("{grep} ENVOY_LOG"),
    };
    format!("kubectl logs {} -c {container} | {grep}", pod(proxy))
}

/// `istioctl COMMAND POD`, or for another control plane's proxy the admin document `path`.
pub fn istioctl(proxy: &Proxy, command: &str, path: &str) -> String {
    match proxy.is_istio() {
        true => format!("istioctl {command} {}", pod(proxy)),
        false => admin(proxy, path),
    }
}

/// What checks the user's own config or, where no tool is known, the admin document `path`.
pub fn analyze(proxy: &Proxy, path: &str) -> String {
    match proxy.product() {
        Product::Istio => "istioctl analyze --all-namespaces".to_owned(),
        Product::EnvoyGateway => "egctl experimental status all --all-namespaces".to_owned(),
        Product::Cilium | Product::Other => admin(proxy, path),
    }
}

/// The lines of `/clusters` that match `pattern`.
pub fn hosts(proxy: &Proxy, pattern: &str) -> String {
    format!("{} | grep -E {}", admin(proxy, "clusters"), quoted(pattern))
}

pub fn resolve(host: &str) -> String {
    format!("where the proxy runs: getent hosts -- {}", quoted(host))
}
