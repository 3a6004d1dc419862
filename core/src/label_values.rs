//! The labels whose values come from a short list of our own. Each value's name is published.

macro_rules! label_values {
    ($($(#[$doc:meta])* $label:ident { $($value:ident = $name:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $label { $(#[serde(rename = $name)] $value),* }

        impl $label {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$value),*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$value => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|value| value.name() == name)
            }
        }

        impl std::fmt::Display for $label {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    )*};
}

label_values! {
    /// A type of config, by the name of the discovery service that carries it.
    ConfigType { Lds = "lds", Cds = "cds", Rds = "rds", Eds = "eds", Sds = "sds", Ecds = "ecds" }

    /// The part that a listener plays in an Istio proxy.
    ListenerKind {
        Virtual = "virtual",
        Inbound = "inbound",
        OutboundHttp = "outbound_http",
        OutboundTcp = "outbound_tcp",
        Gateway = "gateway",
        Internal = "internal",
        Other = "other",
    }

    /// The Istio objects that Envoy's config names as its origin.
    ObjectKind { VirtualService = "virtualservice", DestinationRule = "destinationrule" }

    ResourceType {
        Listener = "listener",
        Cluster = "cluster",
        Secret = "secret",
        RouteConfig = "route_config",
        VirtualHost = "virtual_host",
        Route = "route",
    }

    ResourceState { Active = "active", Warming = "warming", Draining = "draining" }
}
