//! One listener, cluster or other resource of a dump.

use crate::formats::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ResourceKind {
    Bootstrap,
    Listener,
    RouteConfig,
    Cluster,
    /// A `ClusterLoadAssignment`, named by its EDS service.
    Endpoints,
    Secret,
    /// A filter that came over ECDS.
    Extension,
}

impl ResourceKind {
    /// Its name in JSON output.
    pub fn id(self) -> &'static str {
        self.names()[0]
    }

    pub fn noun(self) -> &'static str {
        self.names()[1]
    }

    pub fn plural(self) -> &'static str {
        self.names()[2]
    }

    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Bootstrap => ["bootstrap", "bootstrap", "bootstraps"],
            Self::Listener => ["listener", "listener", "listeners"],
            Self::RouteConfig => ["route_config", "route table", "route tables"],
            Self::Cluster => ["cluster", "cluster", "clusters"],
            Self::Endpoints => ["endpoints", "endpoint list", "endpoint lists"],
            Self::Secret => ["secret", "secret", "secrets"],
            Self::Extension => ["extension", "extension", "extensions"],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ResourceState {
    /// From the bootstrap or, for a route table, inline in a listener.
    Static,
    Active,
    Warming,
    Draining,
    /// An update of a listener that Envoy refused.
    Rejected,
}

impl ResourceState {
    pub fn serves(self) -> bool {
        matches!(self, Self::Static | Self::Active)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    pub name: &'a str,
    pub state: ResourceState,
    /// The resource as it was configured.
    pub body: Json<'a>,
    /// What the dump wraps it in, which has `version_info` and `last_updated`.
    pub entry: Json<'a>,
}

impl Resource<'_> {
    /// As [`Json::mentions`], and quicker still, since the entry's end is known.
    pub fn mentions(&self, literal: &str) -> bool {
        self.entry.mentions(literal)
    }
}
