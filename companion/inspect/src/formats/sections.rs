//! The lists that a config dump has, and the envelope that makes a dump of any one of them.

use xdscope_core::snapshot::Snapshot;

use super::resource::ResourceKind::{
    self, Bootstrap, Cluster, Endpoints, Extension, Listener, RouteConfig, Secret,
};
use super::resource::ResourceState::{self, Active, Draining, Rejected, Static, Warming};

/// A key in a dump, and the entries that lie under it.
#[derive(Clone, Copy)]
pub struct List {
    pub key: &'static str,
    pub kind: ResourceKind,
    pub state: ResourceState,
    /// The type that its entries have in the answer to `?resource=`.
    pub entry_type: &'static str,
}

const fn list(
    key: &'static str,
    kind: ResourceKind,
    state: ResourceState,
    entry_type: &'static str,
) -> List {
    List { key, kind, state, entry_type }
}

/// It holds one entry, and is no array.
pub const BOOTSTRAP: List = list("bootstrap", Bootstrap, Static, "");
/// Each of its entries holds the [`LISTENER_VERSIONS`] of one listener.
pub const DYNAMIC_LISTENERS: List = list("dynamic_listeners", Listener, Active, "DynamicListener");

/// The first active list of a kind is the one in which a bare resource of that kind belongs.
pub const LISTS: [List; 17] = [
    BOOTSTRAP,
    list("static_listeners", Listener, Static, "StaticListener"),
    list("dynamic_active_listeners", Listener, Active, ""),
    list("dynamic_warming_listeners", Listener, Warming, ""),
    list("dynamic_draining_listeners", Listener, Draining, ""),
    DYNAMIC_LISTENERS,
    list("static_route_configs", RouteConfig, Static, "StaticRouteConfig"),
    list("dynamic_route_configs", RouteConfig, Active, "DynamicRouteConfig"),
    list("static_clusters", Cluster, Static, "StaticCluster"),
    list("dynamic_active_clusters", Cluster, Active, "DynamicCluster"),
    list("dynamic_warming_clusters", Cluster, Warming, "DynamicCluster"),
    list("static_endpoint_configs", Endpoints, Static, "StaticEndpointConfig"),
    list("dynamic_endpoint_configs", Endpoints, Active, "DynamicEndpointConfig"),
    list("static_secrets", Secret, Static, ""),
    list("dynamic_active_secrets", Secret, Active, "DynamicSecret"),
    list("dynamic_warming_secrets", Secret, Warming, "DynamicSecret"),
    list("ecds_filters", Extension, Active, "EcdsFilterConfig"),
];

pub const LISTENER_VERSIONS: [List; 4] = [
    list("active_state", Listener, Active, ""),
    list("warming_state", Listener, Warming, ""),
    list("draining_state", Listener, Draining, ""),
    list("error_state", Listener, Rejected, ""),
];

/// A part of a dump, put back in a dump's envelope.
pub struct Fragment {
    pub dump: String,
    /// The lists that it speaks of. Empty where it is made of whole sections.
    pub lists: Vec<List>,
}

impl List {
    /// The name of its section, and the member of an entry that holds the resource.
    pub fn place(self) -> (&'static str, &'static str) {
        match self.kind {
            Bootstrap => ("BootstrapConfigDump", "bootstrap"),
            Listener if self.state == Rejected => ("ListenersConfigDump", "failed_configuration"),
            Listener => ("ListenersConfigDump", "listener"),
            RouteConfig => ("RoutesConfigDump", "route_config"),
            Cluster => ("ClustersConfigDump", "cluster"),
            Endpoints => ("EndpointsConfigDump", "endpoint_config"),
            Secret => ("SecretsConfigDump", "secret"),
            Extension => ("EcdsConfigDump", "ecds_filter"),
        }
    }

    pub fn of(kind: ResourceKind, state: ResourceState) -> Option<Self> {
        LISTS.into_iter().find(|list| (list.kind, list.state) == (kind, state))
    }
}

impl Fragment {
    pub fn of_entries(list: List, entries: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut dump = format!(r#"{{"configs":[{{"@type":"{}","{}":["#, list.place().0, list.key);
        for (position, entry) in entries.enumerate() {
            dump.extend([if position == 0 { "" } else { "," }, entry.as_ref()]);
        }
        Self { dump: dump + "]}]}", lists: vec![list] }
    }

    pub fn of_resources(
        kind: ResourceKind,
        resources: impl Iterator<Item = impl AsRef<str>>,
    ) -> Option<Self> {
        let list = List::of(kind, Active)?;
        let entry = |resource: &str| format!(r#"{{"{}":{resource}}}"#, list.place().1);
        Some(Self::of_entries(list, resources.map(|resource| entry(resource.as_ref()))))
    }
}

/// The parser takes a section's absent lists to be empty. This drops all but `lists` again, since
/// a fragment says nothing about them.
pub fn keep_only(lists: &[List], snapshot: &mut Snapshot) {
    macro_rules! keep {
        ($($field:ident: $list:pat,)*) => {$(
            if !lists.iter().any(|list| matches!((list.kind, list.state, list.key), $list)) {
                snapshot.$field = None;
            }
        )*};
    }
    keep! {
        static_listeners: (Listener, Static, _),
        listeners: (Listener, Active, _),
        listener_states: (_, _, "dynamic_listeners"),
        static_clusters: (Cluster, Static, _),
        clusters: (Cluster, Active, _),
        warming_clusters: (Cluster, Warming, _),
        static_route_configs: (RouteConfig, Static, _),
        static_secrets: (Secret, Static, _),
        secrets: (Secret, Active, _),
        warming_secrets: (Secret, Warming, _),
    }
}
