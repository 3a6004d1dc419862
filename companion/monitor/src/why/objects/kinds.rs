//! The kinds of object whose edit can fail traffic. Secrets are never listed.

#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    /// As a manifest spells it.
    pub title: &'static str,
    pub plural: &'static str,
    pub group: &'static str,
    /// Tried in this order.
    pub versions: &'static [&'static str],
    pub role: Role,
}

/// How an object of the kind comes to be on a request's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It names hosts or gateways, and may do so from any namespace.
    Routing,
    /// It selects proxies, in its own namespace or, from the root namespace, in all.
    Proxies,
    /// The same, but it only judges the requests that arrive.
    Receivers,
    /// It makes pods.
    Workload,
    /// It bears on the traffic of its own namespace.
    Local,
    /// The mesh's own settings.
    Mesh,
    /// It is evidence. Only a pod's labels are anybody's edit.
    State,
}

const NETWORKING: &str = "networking.istio.io";
const SECURITY: &str = "security.istio.io";
const EXTENSIONS: &str = "extensions.istio.io";
pub const GATEWAY_API: &str = "gateway.networking.k8s.io";
/// On the pods of a Gateway API gateway or waypoint.
pub const GATEWAY_LABEL: &str = "gateway.networking.k8s.io/gateway-name";
const STABLE: &[&str] = &["v1", "v1beta1"];
const ALPHA: &[&str] = &["v1", "v1alpha1"];

const fn kind(
    title: &'static str,
    plural: &'static str,
    group: &'static str,
    versions: &'static [&'static str],
    role: Role,
) -> Kind {
    Kind { title, plural, group, versions, role }
}

/// Only for naming one in a report.
pub static SECRET: Kind = kind("Secret", "secrets", "", &[], Role::Local);

pub static ALL: [Kind; 29] = [
    kind("Pod", "pods", "", &["v1"], Role::State),
    kind("EndpointSlice", "endpointslices", "discovery.k8s.io", &["v1"], Role::State),
    kind("Namespace", "namespaces", "", &["v1"], Role::Local),
    kind("Service", "services", "", &["v1"], Role::Local),
    kind("ConfigMap", "configmaps", "", &["v1"], Role::Mesh),
    kind("Deployment", "deployments", "apps", &["v1"], Role::Workload),
    kind("StatefulSet", "statefulsets", "apps", &["v1"], Role::Workload),
    kind("DaemonSet", "daemonsets", "apps", &["v1"], Role::Workload),
    kind("NetworkPolicy", "networkpolicies", "networking.k8s.io", &["v1"], Role::Local),
    kind("VirtualService", "virtualservices", NETWORKING, STABLE, Role::Routing),
    kind("DestinationRule", "destinationrules", NETWORKING, STABLE, Role::Routing),
    kind("ServiceEntry", "serviceentries", NETWORKING, STABLE, Role::Routing),
    kind("Gateway", "gateways", NETWORKING, STABLE, Role::Routing),
    kind("WorkloadEntry", "workloadentries", NETWORKING, STABLE, Role::Local),
    kind("Sidecar", "sidecars", NETWORKING, STABLE, Role::Proxies),
    kind("EnvoyFilter", "envoyfilters", NETWORKING, &["v1alpha3"], Role::Proxies),
    kind("AuthorizationPolicy", "authorizationpolicies", SECURITY, STABLE, Role::Receivers),
    kind("PeerAuthentication", "peerauthentications", SECURITY, STABLE, Role::Receivers),
    kind("RequestAuthentication", "requestauthentications", SECURITY, STABLE, Role::Receivers),
    kind("Telemetry", "telemetries", "telemetry.istio.io", ALPHA, Role::Proxies),
    kind("WasmPlugin", "wasmplugins", EXTENSIONS, &["v1alpha1"], Role::Proxies),
    kind("TrafficExtension", "trafficextensions", EXTENSIONS, &["v1alpha1"], Role::Proxies),
    kind("Gateway", "gateways", GATEWAY_API, STABLE, Role::Local),
    kind("HTTPRoute", "httproutes", GATEWAY_API, STABLE, Role::Routing),
    kind("GRPCRoute", "grpcroutes", GATEWAY_API, &["v1"], Role::Routing),
    kind("TCPRoute", "tcproutes", GATEWAY_API, &["v1", "v1alpha2"], Role::Routing),
    kind("TLSRoute", "tlsroutes", GATEWAY_API, &["v1", "v1alpha2"], Role::Routing),
    kind("ReferenceGrant", "referencegrants", GATEWAY_API, STABLE, Role::Local),
    kind("BackendTLSPolicy", "backendtlspolicies", GATEWAY_API, &["v1", "v1alpha3"], Role::Local),
];

impl Kind {
    /// The path of its list in one namespace, or in all for an empty one.
    pub fn path(&self, version: &str, namespace: &str) -> String {
        let group =
            if self.group.is_empty() { "api".into() } else { format!("apis/{}", self.group) };
        let is_everywhere = namespace.is_empty() || self.title == "Namespace";
        let place = if is_everywhere { "".into() } else { format!("/namespaces/{namespace}") };
        format!("/{group}/{version}{place}/{}", self.plural)
    }

    /// As kubectl must be given it, since other projects define a Gateway too.
    pub fn resource(&self) -> String {
        let name = self.title.to_ascii_lowercase();
        if self.title == "Gateway" { format!("{name}.{}", self.group) } else { name }
    }

    /// Whether only its labels can change traffic.
    pub fn is_only_labelled(&self) -> bool {
        ["Pod", "Namespace"].contains(&self.title)
    }

    /// The family whose edits have the same effects.
    pub fn acts_as(&self) -> &'static str {
        if self.title == "Pod" { "Workload" } else { self.family() }
    }

    /// One name for the kinds that act alike.
    pub fn family(&self) -> &'static str {
        match self.title {
            _ if self.role == Role::Workload => "Workload",
            "EnvoyFilter" | "WasmPlugin" | "TrafficExtension" => "Extension",
            title if title.ends_with("Route") => "Route",
            title => title,
        }
    }
}
