//! A resource that a proxy does not run as istiod would send it now.

use xdscope_core::label_values::ConfigType;

use crate::judge::routes::owner::Owner;
use crate::proxy::index::ResourceKind;

/// Each kind that istiod sends, with its xDS type.
const TYPES: [(ResourceKind, ConfigType); 6] = [
    (ResourceKind::Listener, ConfigType::Lds),
    (ResourceKind::RouteConfig, ConfigType::Rds),
    (ResourceKind::Cluster, ConfigType::Cds),
    (ResourceKind::Endpoints, ConfigType::Eds),
    (ResourceKind::Secret, ConfigType::Sds),
    (ResourceKind::Extension, ConfigType::Ecds),
];

#[derive(Clone, Debug)]
pub struct Unapplied {
    pub kind: ResourceKind,
    /// Empty where only an error that names no resource is known.
    pub name: String,
    /// What the parts that differ were made from.
    pub objects: Vec<Owner>,
    /// Envoy's, where anyone still has it.
    pub reason: Option<String>,
    /// The path of the first field that differs, if the proxy has some version of the resource.
    pub field: Option<String>,
    pub standing: UnappliedState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnappliedState {
    /// The proxy did not take it, and a restarted one would be sent it again.
    Refused,
    /// The config needs this secret, and istiod has none to send.
    Gone,
    /// Nothing was rejected, so istiod has not sent it, or has not withdrawn it.
    Undelivered,
    /// A push of it is under way.
    InFlight,
    /// The proxy has taken it, and does not use it until what it refers to has come.
    Warming,
}

impl Unapplied {
    pub(crate) fn new(kind: ResourceKind, name: &str, standing: UnappliedState) -> Self {
        let name = name.to_owned();
        Self { kind, name, objects: Vec::new(), reason: None, field: None, standing }
    }

    /// As `Answers::confirmed` lists it.
    pub(super) fn key(&self) -> (ConfigType, String) {
        (config_type(self.kind), self.name.clone())
    }
}

pub fn config_type(kind: ResourceKind) -> ConfigType {
    TYPES.iter().find(|(known, _)| *known == kind).map_or(ConfigType::Lds, |(_, name)| *name)
}

pub fn kind_of(config_type: ConfigType) -> Option<ResourceKind> {
    TYPES.iter().find(|(_, known)| *known == config_type).map(|(kind, _)| *kind)
}
