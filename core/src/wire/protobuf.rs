//! The protobuf messages among Envoy's attributes, with only the fields that xdscope reads.
//!
//! A map is declared as the list of entries that it is on the wire, which keeps B-trees out of the
//! module.

use prost::Message;

#[derive(Message)]
pub struct Node {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(message, required, tag = "3")]
    pub metadata: Struct,
    #[prost(message, required, tag = "8")]
    pub user_agent_build_version: BuildVersion,
}

#[derive(Message)]
pub struct BuildVersion {
    #[prost(message, optional, tag = "1")]
    pub version: Option<SemanticVersion>,
}

#[derive(Message)]
pub struct SemanticVersion {
    #[prost(uint32, tag = "1")]
    pub major: u32,
    #[prost(uint32, tag = "2")]
    pub minor: u32,
    #[prost(uint32, tag = "3")]
    pub patch: u32,
}

/// Also stands for Envoy's `Metadata`, whose first field is a map by name as well.
#[derive(Message)]
pub struct Struct {
    #[prost(message, repeated, tag = "1")]
    fields: Vec<Field>,
}

#[derive(Message)]
struct Field {
    #[prost(string, tag = "1")]
    key: String,
    /// Left encoded, because only one field of many is wanted.
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "3")]
    string_value: String,
}

impl Struct {
    /// The message under `key`; empty when it is absent or malformed.
    pub fn get<M: Message + Default>(&self, key: &str) -> M {
        let field = self.fields.iter().find(|field| field.key == key);
        field.and_then(|field| M::decode(field.value.as_slice()).ok()).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> String {
        self.get::<Value>(key).string_value
    }
}
