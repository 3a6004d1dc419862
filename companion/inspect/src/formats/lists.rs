//! The lists of a config dump, and the envelope that makes a dump of any one of them.

use xdscope_core::snapshot::Snapshot;

pub struct Fragment {
    pub dump: String,
    /// The parser takes a section's absent lists to be empty. This drops them again, since a
    /// fragment says nothing about them.
    pub keep: Option<fn(Snapshot) -> Snapshot>,
}

/// One list in a dump.
pub struct List {
    section: &'static str,
    name: &'static str,
    /// The member of an entry that holds the resource; empty where the items are entries.
    member: &'static str,
    keep: fn(Snapshot) -> Snapshot,
}

macro_rules! lists {
    ($($constant:ident = $section:literal, $name:literal, $member:literal, [$($field:ident),*];)*) => {$(
        pub const $constant: List = List {
            section: $section,
            name: $name,
            member: $member,
            keep: |read| Snapshot { $($field: read.$field,)* ..Snapshot::default() },
        };
    )*};
}

lists! {
    LISTENERS = "Listeners", "dynamic_active_listeners", "listener", [listeners];
    CLUSTERS = "Clusters", "dynamic_active_clusters", "cluster", [clusters];
    EVERY_CLUSTER = "Clusters", "dynamic_active_clusters", "cluster", [static_clusters, clusters];
    ROUTES = "Routes", "dynamic_route_configs", "route_config", [route_configs];
    ENDPOINTS = "Endpoints", "dynamic_endpoint_configs", "endpoint_config", [endpoint_configs];
    LISTENER_ENTRIES = "Listeners", "dynamic_listeners", "", [listeners, listener_states];
    STATIC_LISTENER_ENTRIES = "Listeners", "static_listeners", "", [static_listeners];
    CLUSTER_ENTRIES = "Clusters", "dynamic_active_clusters", "", [clusters];
    WARMING_CLUSTER_ENTRIES = "Clusters", "dynamic_warming_clusters", "", [warming_clusters];
    STATIC_CLUSTER_ENTRIES = "Clusters", "static_clusters", "", [static_clusters];
    ROUTE_ENTRIES = "Routes", "dynamic_route_configs", "", [route_configs];
    SECRET_ENTRIES = "Secrets", "dynamic_active_secrets", "", [secrets];
    WARMING_SECRET_ENTRIES = "Secrets", "dynamic_warming_secrets", "", [warming_secrets];
    ENDPOINT_ENTRIES = "Endpoints", "dynamic_endpoint_configs", "", [endpoint_configs];
    ECDS_ENTRIES = "Ecds", "ecds_filters", "", [extensions];
}

impl List {
    pub fn of(&self, items: impl Iterator<Item = impl AsRef<str>>) -> Fragment {
        let Self { section, name, member, keep } = self;
        let mut dump = format!(r#"{{"configs":[{{"@type":"{section}ConfigDump","{name}":["#);
        for (index, item) in items.enumerate() {
            dump.push_str(if index == 0 { "" } else { "," });
            match *member {
                "" => dump.push_str(item.as_ref()),
                _ => dump.extend(["{\"", member, "\":", item.as_ref(), "}"]),
            }
        }
        Fragment { dump: dump + "]}]}", keep: Some(*keep) }
    }
}
