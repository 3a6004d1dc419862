//! Envoy's config from JSON to protobuf.

use std::sync::OnceLock;

use anyhow::{Context as _, Result};
use prost::Message as _;
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::{
    DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage as _, Value as Field,
};
use serde_json::Value;

pub static DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/envoy.descriptors"));

pub(crate) fn descriptor(type_url: &str) -> Result<MessageDescriptor> {
    static POOL: OnceLock<Option<DescriptorPool>> = OnceLock::new();
    let pool = POOL.get_or_init(|| DescriptorPool::decode(DESCRIPTORS).ok());
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let found = pool.as_ref().and_then(|pool| pool.get_message_by_name(name));
    found.with_context(|| format!("{name} is not an Envoy message"))
}

/// Equal JSON gives equal bytes, so that an unchanged resource keeps its version.
pub fn to_protobuf(type_url: &str, json: &Value) -> Result<Vec<u8>> {
    let message = DynamicMessage::deserialize(descriptor(type_url)?, json)
        .with_context(|| format!("not a valid {type_url}"))?;
    in_stable_order(message)
}

/// The library keeps maps in hash order. A message's fields can be encoded apart and joined,
/// which lets each map's entries be sorted.
fn in_stable_order(mut message: DynamicMessage) -> Result<Vec<u8>> {
    if message.descriptor().full_name() == "google.protobuf.Any" {
        let mut any: prost_types::Any = message.transcode_to()?;
        any.value =
            in_stable_order(DynamicMessage::decode(descriptor(&any.type_url)?, &*any.value)?)?;
        return Ok(any.encode_to_vec());
    }
    let empty = DynamicMessage::new(message.descriptor());
    let mut bytes = Vec::new();
    for (field, value) in message.take_fields() {
        let nested: Vec<DynamicMessage> = match (value, field.kind().as_message()) {
            (Field::Message(one), _) => vec![one],
            (Field::List(list), Some(_)) => {
                list.iter().filter_map(Field::as_message).cloned().collect()
            }
            (Field::Map(map), Some(entry_type)) => {
                let sorted: std::collections::BTreeMap<_, _> = map.into_iter().collect();
                let entries = sorted.into_iter().map(|(key, value)| {
                    let mut entry = DynamicMessage::new(entry_type.clone());
                    entry.set_field_by_number(1, key.into());
                    entry.set_field_by_number(2, value);
                    entry
                });
                entries.collect()
            }
            (scalars, _) => {
                let mut alone = empty.clone();
                alone.set_field(&field, scalars);
                bytes.extend(alone.encode_to_vec());
                continue;
            }
        };
        for message in nested {
            let encoded = in_stable_order(message)?;
            encode_key(field.number(), WireType::LengthDelimited, &mut bytes);
            encode_varint(encoded.len() as u64, &mut bytes);
            bytes.extend(encoded);
        }
    }
    Ok(bytes)
}
