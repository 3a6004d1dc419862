//! The name of every label that xdscope exports.

/// Declares each label as a variant of [`Label`], and as the field that holds its value in the
/// catalog's structs.
macro_rules! labels {
    ($($variant:ident = $name:literal as $field:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Label { $($variant,)* }

        impl Label {
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        macro_rules! label_of_field { $(($field) => { Label::$variant };)* }
        pub(super) use label_of_field;
    };
}

labels! {
    Address = "address" as address,
    Channel = "channel" as channel,
    Check = "check" as check,
    ClusterName = "cluster_name" as cluster_name,
    DestinationRule = "destination_rule" as destination_rule,
    Direction = "direction" as direction,
    Discovery = "discovery" as discovery,
    EnvoyVersion = "envoy_version" as envoy_version,
    Install = "install" as install,
    IstioVersion = "istio_version" as istio_version,
    Kind = "kind" as kind,
    Listener = "listener" as listener,
    Module = "module" as module,
    Name = "name" as name,
    NodeName = "node_name" as node_name,
    NodeNamespace = "node_namespace" as node_namespace,
    NodeType = "node_type" as node_type,
    Outcome = "outcome" as outcome,
    Protocol = "protocol" as protocol,
    Reason = "reason" as reason,
    Root = "root" as root,
    Route = "route" as route,
    RouteConfig = "route_config" as route_config,
    RouteObject = "route_object" as route_object,
    Secret = "secret" as secret,
    Source = "source" as source,
    State = "state" as state,
    Subset = "subset" as subset,
    Traffic = "traffic" as traffic,
    Type = "type" as r#type,
    Version = "version" as version,
    VirtualHost = "virtual_host" as virtual_host,
    VirtualService = "virtual_service" as virtual_service,
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
