//! What a server offers, by type and name.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use bytes::Bytes;
use prost::Message as _;
use prost_types::Any;
use serde_json::Value;
use xdscope_core::hash;

use crate::api::envoy::service::discovery::v3::{self, DeltaDiscoveryResponse, DiscoveryResponse};
use crate::transcode;

/// In the order that a push must follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Cluster,
    Endpoints,
    Listener,
    Routes,
    Secret,
    Extension,
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::Cluster,
        Self::Endpoints,
        Self::Listener,
        Self::Routes,
        Self::Secret,
        Self::Extension,
    ];

    pub fn type_url(self) -> &'static str {
        match self {
            Self::Cluster => "type.googleapis.com/envoy.config.cluster.v3.Cluster",
            Self::Endpoints => "type.googleapis.com/envoy.config.endpoint.v3.ClusterLoadAssignment",
            Self::Listener => "type.googleapis.com/envoy.config.listener.v3.Listener",
            Self::Routes => "type.googleapis.com/envoy.config.route.v3.RouteConfiguration",
            Self::Secret => "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.Secret",
            Self::Extension => "type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig",
        }
    }

    pub fn of(type_url: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.type_url() == type_url)
    }

    /// Whether a client asks for all of them, and takes a missing one as removed.
    pub fn is_wildcard(self) -> bool {
        matches!(self, Self::Cluster | Self::Listener)
    }

    pub fn name_of(self, json: &Value) -> Result<&str> {
        let key = if self == Self::Endpoints { "cluster_name" } else { "name" };
        json[key].as_str().with_context(|| format!("a {self:?} resource has no {key}"))
    }
}

#[derive(Debug)]
pub struct Resource {
    pub version: u64,
    pub(crate) body: Body,
}

/// A resource, encoded once as a response of each variant that holds nothing else. Protobuf
/// merges messages that are joined, so these bytes can be part of any client's response.
#[derive(Debug)]
pub(crate) struct Body {
    pub state_of_the_world: Bytes,
    pub delta: Bytes,
}

impl Body {
    fn new(name: &str, version: u64, resource: Any) -> Self {
        let whole = DiscoveryResponse { resources: vec![resource.clone()], ..Default::default() };
        let named = v3::Resource {
            name: name.to_owned(),
            version: version_text(version),
            resource: Some(resource),
            ..Default::default()
        };
        let delta = DeltaDiscoveryResponse { resources: vec![named], ..Default::default() };
        Self {
            state_of_the_world: whole.encode_to_vec().into(),
            delta: delta.encode_to_vec().into(),
        }
    }
}

pub(crate) fn version_text(version: u64) -> String {
    format!("{version:016x}")
}

#[derive(Clone, Debug, Default)]
pub struct Resources(BTreeMap<Kind, BTreeMap<String, Arc<Resource>>>);

impl Resources {
    pub fn of_kind(&self, kind: Kind) -> &BTreeMap<String, Arc<Resource>> {
        static NONE: BTreeMap<String, Arc<Resource>> = BTreeMap::new();
        self.0.get(&kind).unwrap_or(&NONE)
    }

    /// Adds or replaces one resource.
    pub fn put(&mut self, kind: Kind, json: &Value) -> Result<()> {
        let name = kind.name_of(json)?;
        let version = hash::stable(json.to_string().as_bytes());
        if self.of_kind(kind).get(name).is_none_or(|held| held.version != version) {
            let value = transcode::to_protobuf(kind.type_url(), json)?;
            let body =
                Body::new(name, version, Any { type_url: kind.type_url().to_owned(), value });
            self.0
                .entry(kind)
                .or_default()
                .insert(name.to_owned(), Arc::new(Resource { version, body }));
        }
        Ok(())
    }

    /// Makes these the only resources of their kind.
    pub fn set(&mut self, kind: Kind, all: &[Value]) -> Result<()> {
        let names = all
            .iter()
            .map(|json| kind.name_of(json))
            .collect::<Result<std::collections::BTreeSet<_>>>()?;
        self.0.entry(kind).or_default().retain(|name, _| names.contains(name.as_str()));
        all.iter().try_for_each(|json| self.put(kind, json))
    }
}
