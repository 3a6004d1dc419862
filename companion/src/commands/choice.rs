//! Picks one proxy out of a source that holds several.

use anyhow::{Result, bail};
use xdscope_console::output;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;

/// The one proxy that `wanted` fits. A pod's whole name goes before a part of another's.
/// `rule` opens the error, and says why there must be only one.
pub fn choose<'a>(proxies: &'a [Proxy], wanted: &str, rule: &str) -> Result<&'a Proxy> {
    let name = |proxy: &'a Proxy| proxy.node_name().unwrap_or(&proxy.label);
    let mut fitting: Vec<&Proxy> = proxies
        .iter()
        .filter(|proxy| name(proxy).contains(wanted) || proxy.label.contains(wanted))
        .collect();
    let preferences: [&dyn Fn(&Proxy) -> bool; 2] = [
        &|proxy| proxy.istio_node().map(|node| node.name).or(proxy.node_name()) == Some(wanted),
        &|proxy| proxy.lists(ResourceKind::Listener),
    ];
    for is_preferred in preferences {
        if fitting.iter().any(|proxy| is_preferred(proxy)) {
            fitting.retain(|proxy| is_preferred(proxy));
        }
    }
    let [only] = fitting.as_slice() else {
        let names = proxies.iter().take(20).map(name).collect::<Vec<_>>().join(", ");
        bail!(
            "{rule}, and {} fit; choose with --proxy among {}",
            fitting.len(),
            output::printable(&names)
        );
    };
    Ok(only)
}
