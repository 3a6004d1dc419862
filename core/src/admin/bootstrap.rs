//! The bootstrap.

use super::cluster::WireCluster;
use super::common::{ApiConfigSource, WireConfigSource};
use super::listener::WireListener;
use super::secret::WireSecret;
use super::shape::{Each, shape};
use crate::snapshot::{Bootstrap, Cluster, Listener, Node, Secret, Snapshot};

shape! {
    pub struct WireBootstrap {
        node: Option<Box<WireNode>>,
        static_resources: StaticResources,
        dynamic_resources: DynamicResources,
    }
    pub struct StaticResources {
        listeners: Each<WireListener, Listener>,
        clusters: Each<WireCluster, Cluster>,
        secrets: Each<WireSecret, Secret>,
    }
    pub struct DynamicResources {
        ads_config: Option<Box<ApiConfigSource>>,
        cds_config: Option<Box<WireConfigSource>>,
        lds_config: Option<Box<WireConfigSource>>,
    }
    pub struct WireNode {
        id: String,
        metadata: NodeMetadata,
        user_agent_build_version: BuildVersion,
        build_version: String,
    }
    pub struct NodeMetadata {
        istio_version = "ISTIO_VERSION": String,
    }
    pub struct BuildVersion { version: Option<Box<SemanticVersion>> }
    pub struct SemanticVersion { major_number: u64, minor_number: u64, patch: u64 }
}

impl From<WireNode> for Node {
    fn from(wire: WireNode) -> Self {
        let envoy_version = wire.user_agent_build_version.version.map_or(wire.build_version, |v| {
            format!("{}.{}.{}", v.major_number, v.minor_number, v.patch)
        });
        Self { id: wire.id, istio_version: wire.metadata.istio_version, envoy_version }
    }
}

impl WireBootstrap {
    pub fn apply_to(self, snapshot: &mut Snapshot) {
        if let Some(node) = self.node {
            snapshot.node = Some((*node).into());
        }
        let sources = self.dynamic_resources;
        snapshot.bootstrap = Some(Bootstrap {
            ads: sources.ads_config.map(|source| (*source).into()),
            cds: sources.cds_config.map(|source| (*source).into()),
            lds: sources.lds_config.map(|source| (*source).into()),
        });
        // A dump's own sections come first: a trimmed dump may have these lists only there.
        snapshot.static_listeners.get_or_insert(self.static_resources.listeners.items);
        snapshot.static_clusters.get_or_insert(self.static_resources.clusters.items);
        snapshot.static_secrets.get_or_insert(self.static_resources.secrets.items);
    }
}
