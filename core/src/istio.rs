//! Istio's naming conventions.

pub use xdscope_recorder::BLACK_HOLE_ROUTE;

pub const VIRTUAL_INBOUND: &str = "virtualInbound";
pub const VIRTUAL_OUTBOUND: &str = "virtualOutbound";
pub const BLACK_HOLE_CLUSTER: &str = "BlackHoleCluster";

/// A node id taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId<'a> {
    pub node_type: &'a str,
    pub ip: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub domain: &'a str,
}

impl<'a> NodeId<'a> {
    /// Reads `type~ip~pod.ns~domain`, or the oldest form `ip|id|domain`, which only sidecars had.
    pub fn parse(id: &'a str) -> Option<Self> {
        let separator = if id.contains('~') { '~' } else { '|' };
        let parts: Vec<&str> = id.splitn(5, separator).collect();
        let (node_type, ip, workload, domain) = match (separator, parts.as_slice()) {
            ('~', &[node_type, ip, workload, domain]) => (node_type, ip, workload, domain),
            ('|', &[ip, workload, domain]) => ("sidecar", ip, workload, domain),
            _ => return None,
        };
        // A pod's name may hold dots; a namespace may not.
        let (name, namespace) = workload
            .rsplit_once('.')
            .unwrap_or((workload, domain.split_once(".svc").map_or("", |parts| parts.0)));
        Some(Self { node_type, ip, name, namespace, domain })
    }

    pub fn is_gateway(&self) -> bool {
        matches!(self.node_type, "router" | "ingress" | "egress")
    }
}

/// A service cluster's name taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClusterName<'a> {
    pub inbound: bool,
    pub port: &'a str,
    pub subset: &'a str,
    pub host: &'a str,
}

impl<'a> ClusterName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        if let Some(port) = name.strip_prefix("in.") {
            return Some(Self { inbound: true, port, subset: "", host: "" });
        }
        let separator = if name.contains('|') { "|" } else { "_." };
        let mut parts = name.splitn(4, separator);
        let (direction, port) = (parts.next()?, parts.next()?);
        let (subset, host) = (parts.next()?, parts.next()?);
        let (inbound, subset) = match direction {
            "outbound" => (false, subset),
            "inbound" => (true, subset),
            "inbound-vip" => (true, subset.split_once('/').map_or("", |parts| parts.1)),
            _ => return None,
        };
        Some(Self { inbound, port, subset, host })
    }
}

pub fn is_passthrough(cluster: &str) -> bool {
    cluster == "PassthroughCluster" || cluster.starts_with("InboundPassthroughCluster")
}

/// Whether a cluster carries HBONE tunnels: those that end at this proxy, or those that it opens.
pub fn carries_tunnels(cluster: &str) -> bool {
    matches!(
        cluster,
        "main_internal"
            | "connect_originate"
            | "inner_connect_originate"
            | "outer_connect_originate"
    )
}

/// The namespace in `<service>.<namespace>.svc.<domain>`.
pub fn namespace_of_host(host: &str) -> Option<&str> {
    let (before, _) = host.split_once(".svc.")?;
    Some(before.rsplit_once('.')?.1)
}

/// The VirtualService in a `filter_metadata.istio.config` path, or an empty string.
pub fn virtual_service(config_path: &str) -> String {
    config_name(config_path, "virtual-service").unwrap_or_default()
}

/// The DestinationRule in a `filter_metadata.istio.config` path, or an empty string.
pub fn destination_rule(config_path: &str) -> String {
    config_name(config_path, "destination-rule").unwrap_or_default()
}

/// `name.namespace`, as `istioctl proxy-config` prints it.
fn config_name(path: &str, wanted_kind: &str) -> Option<String> {
    let (_, rest) = path.split_once("/namespaces/")?;
    let mut parts = rest.splitn(3, '/');
    let (namespace, kind, name) = (parts.next()?, parts.next()?, parts.next()?);
    (kind == wanted_kind).then(|| [name, namespace].join("."))
}

/// Whether a secret that holds roots is the mesh's own bundle, as Istio and SPIRE name it.
pub fn is_mesh_trust_bundle(name: &str) -> bool {
    matches!(name, "ROOTCA" | "ALL") || name.starts_with("spiffe://")
}

/// Whether a secret is the proxy's own identity, which its agent should keep renewing.
pub fn is_workload_secret(name: &str) -> bool {
    name == "default" || name.starts_with("spiffe://")
}
