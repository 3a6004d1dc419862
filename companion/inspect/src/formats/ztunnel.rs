//! ztunnel, the node proxy of Istio's ambient mode. It serves a `/config_dump` and is no Envoy.

use super::json::Object;

/// The error for a document of a ztunnel's.
#[derive(Debug)]
pub struct IsZtunnel;

impl std::fmt::Display for IsZtunnel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(
            "it is from a ztunnel, which is not an Envoy, so none of the checks apply; read it \
             with `istioctl ztunnel-config all --file FILE`, or name a sidecar, waypoint or gateway",
        )
    }
}

impl std::error::Error for IsZtunnel {}

/// Takes a document that is an object, and the first item of one that is a list. Those lists are
/// what `istioctl ztunnel-config` prints.
pub fn recognises(document: &Object<'_>, first_item: &Object<'_>) -> bool {
    let is_certificate = |item: &Object<'_>| item.has("identity") && item.has("cert_chain");
    let first_certificate = document.get("certificates").items().next().unwrap_or_default();
    (document.has("workloads")
        && ["services", "policies", "certificates"].iter().any(|key| document.has(key)))
        || is_certificate(&first_certificate.object())
        || is_certificate(first_item)
        || first_item.has("workload_ips")
        || (first_item.has("vips") && first_item.has("hostname"))
}
