//! A resource that a proxy does not run as istiod would send it now.

use crate::index::Kind;
use crate::routes::owner::Owner;

/// Each kind that istiod sends, with its xDS type.
const TYPES: [(Kind, &str); 6] = [
    (Kind::Listener, "lds"),
    (Kind::RouteConfig, "rds"),
    (Kind::Cluster, "cds"),
    (Kind::Endpoints, "eds"),
    (Kind::Secret, "sds"),
    (Kind::Extension, "ecds"),
];

#[derive(Clone, Debug)]
pub struct Unapplied {
    pub kind: Kind,
    /// Empty where only an error that names no resource is known.
    pub name: String,
    /// What the parts that differ were made from.
    pub objects: Vec<Owner>,
    /// Envoy's, where anyone still has it.
    pub reason: Option<String>,
    /// The path of the first field that differs, if the proxy has some version of the resource.
    pub field: Option<String>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The proxy did not take it, and a restarted one would be sent it again.
    Refused,
    /// The config needs this secret, and istiod has none to send.
    Gone,
    /// Nothing was rejected, so istiod has not sent it, or has not withdrawn it.
    Undelivered,
    /// A push of it is under way.
    InFlight,
}

impl Unapplied {
    pub(super) fn new(kind: Kind, name: &str, standing: Standing) -> Self {
        let name = name.to_owned();
        Self { kind, name, objects: Vec::new(), reason: None, field: None, standing }
    }

    /// As `Answers::confirmed` lists it.
    pub(super) fn key(&self) -> (&'static str, String) {
        (config_type(self.kind), self.name.clone())
    }
}

pub fn config_type(kind: Kind) -> &'static str {
    TYPES.iter().find(|(known, _)| *known == kind).map_or("", |(_, name)| name)
}

pub fn kind_of(config_type: &str) -> Option<Kind> {
    TYPES.iter().find(|(_, known)| *known == config_type).map(|(kind, _)| *kind)
}
