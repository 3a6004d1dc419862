//! The parts of a resource that every reader has to unwrap.

use std::borrow::Cow;

use crate::formats::json::{Json, Object};

/// A listener, network or HTTP filter, a transport socket or another extension.
#[derive(Clone, Debug, Default)]
pub struct Filter<'a> {
    pub name: Cow<'a, str>,
    /// Its type URL or, in dumps from before typed config, its name.
    pub kind: Cow<'a, str>,
    /// Taken out of `typed_config`, and out of a `TypedStruct`.
    pub settings: Object<'a>,
    /// Whether its settings come over ECDS, and so are not here.
    pub is_reference: bool,
}

impl<'a> Filter<'a> {
    pub fn new(filter: Json<'a>) -> Self {
        let filter = filter.object();
        let outer = filter.get("typed_config").or(filter.get("config")).object();
        Self {
            name: filter.get("name").text(),
            kind: outer.get("type_url").or(outer.get("@type")).or(filter.get("name")).text(),
            settings: if outer.has("value") { outer.get("value").object() } else { outer },
            is_reference: filter.has("config_discovery"),
        }
    }

    /// Takes the last part of a type, such as `TcpProxy`. That also fits the old name `tcp_proxy`.
    pub fn is(&self, type_name: &str) -> bool {
        let last = self.kind.rsplit(['.', '/']).next().unwrap_or_default();
        let letters = last.bytes().filter(|byte| *byte != b'_');
        letters.map(|byte| byte.to_ascii_lowercase()).eq(type_name.to_ascii_lowercase().bytes())
    }
}

/// A listener's filter chains, the default one last.
pub fn filter_chains(listener: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let listener = listener.object();
    let default = Some(listener.get("default_filter_chain")).filter(|chain| chain.exists());
    listener.get("filter_chains").items().chain(default)
}

/// The path in `filter_metadata.istio.config`, which names a VirtualService or DestinationRule.
pub fn istio_source<'a>(resource: &Object<'a>) -> Cow<'a, str> {
    resource.get("metadata").get("filter_metadata").get("istio").get("config").text()
}
