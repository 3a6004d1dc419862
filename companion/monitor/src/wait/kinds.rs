//! The kinds of object that istiod turns into a running proxy's config.

use xdscope_inspect::fetch::istiod::Extras;

const NETWORKING: &str = "networking.istio.io";
const SECURITY: &str = "security.istio.io";
const EXTENSIONS: &str = "extensions.istio.io";
pub const GATEWAY_API: &str = "gateway.networking.k8s.io";

#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    /// As a manifest spells it.
    pub title: &'static str,
    pub group: &'static str,
    /// kubectl's abbreviation, if there is one.
    short: &'static str,
    pub role: Role,
}

/// What an object of the kind can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Where requests are sent.
    Routing,
    /// Which clusters there are, and their endpoints.
    Destination,
    /// Which of those the proxies of its namespace see.
    Visibility,
    /// The filters of the proxies of its namespace.
    Policy,
    /// Anything in the proxies of its namespace, including what each pod downloads for itself.
    Extension,
}

const fn kind(title: &'static str, group: &'static str, short: &'static str, role: Role) -> Kind {
    Kind { title, group, short, role }
}

pub static ALL: [Kind; 21] = [
    kind("VirtualService", NETWORKING, "vs", Role::Routing),
    kind("Gateway", NETWORKING, "gw", Role::Routing),
    kind("DestinationRule", NETWORKING, "dr", Role::Destination),
    kind("ServiceEntry", NETWORKING, "se", Role::Destination),
    kind("WorkloadEntry", NETWORKING, "we", Role::Destination),
    kind("Sidecar", NETWORKING, "", Role::Visibility),
    kind("EnvoyFilter", NETWORKING, "", Role::Extension),
    kind("AuthorizationPolicy", SECURITY, "ap", Role::Policy),
    kind("RequestAuthentication", SECURITY, "ra", Role::Policy),
    // Its callers' endpoints say whether to use mutual TLS.
    kind("PeerAuthentication", SECURITY, "pa", Role::Destination),
    kind("Telemetry", "telemetry.istio.io", "", Role::Policy),
    kind("WasmPlugin", EXTENSIONS, "", Role::Extension),
    kind("TrafficExtension", EXTENSIONS, "", Role::Extension),
    kind("Service", "", "svc", Role::Destination),
    kind("Gateway", GATEWAY_API, "gtw", Role::Routing),
    kind("HTTPRoute", GATEWAY_API, "", Role::Routing),
    kind("GRPCRoute", GATEWAY_API, "", Role::Routing),
    kind("TCPRoute", GATEWAY_API, "", Role::Routing),
    kind("TLSRoute", GATEWAY_API, "", Role::Routing),
    kind("ReferenceGrant", GATEWAY_API, "refgrant", Role::Routing),
    kind("BackendTLSPolicy", GATEWAY_API, "btlspolicy", Role::Destination),
];

impl Kind {
    /// As the command line and the `kind` label spell it.
    pub fn name(&self) -> String {
        self.title.to_ascii_lowercase()
    }

    pub fn plural(&self) -> String {
        let name = self.name();
        let stem = name.strip_suffix("y").filter(|stem| !stem.ends_with('a'));
        stem.map_or(format!("{name}s"), |stem| format!("{stem}ies"))
    }

    /// As kubectl must be given it, since other projects define a VirtualService or a Gateway too.
    pub fn resource(&self) -> String {
        format!("{}.{}", self.name(), self.group).trim_end_matches('.').to_owned()
    }

    /// Takes kubectl's spellings: singular, plural or short, with or without the group.
    pub fn is_spelled(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let (word, group) = text.split_once('.').unwrap_or((&text, self.group));
        let (name, plural) = (self.name(), self.plural());
        group == self.group && !word.is_empty() && [&name, &plural, self.short].contains(&word)
    }
}

impl Role {
    /// Whether only the proxies of the object's namespace are concerned, unless that is the root.
    pub fn stays_in_its_namespace(self) -> bool {
        matches!(self, Self::Visibility | Self::Policy | Self::Extension)
    }

    /// What must be compared beside listeners, route tables and clusters.
    pub fn extras(roles: impl Iterator<Item = Self> + Clone) -> Extras {
        let has = |wanted| roles.clone().any(|role| role == wanted);
        Extras { endpoints: has(Self::Destination), extensions: has(Self::Extension) }
    }
}
