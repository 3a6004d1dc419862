//! Config in the JSON that Envoy's admin prints, so that what is sent can be compared with what runs.
//!
//! A control plane and its proxies may know more fields and types than these descriptors do. Of
//! those only the number is kept, under [`UNKNOWN_FIELDS`], whichever side they come from.

use std::collections::BTreeSet;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use prost_reflect::{
    DynamicMessage, FieldDescriptor, Kind as FieldType, MessageDescriptor, ReflectMessage as _,
    Value as Field,
};
use prost_types::Any;
use serde_json::{Map, Value, json};

use crate::transcode::descriptor;

pub const UNKNOWN_FIELDS: &str = "unknown_fields";
const TYPE: &str = "@type";
const ANY: &str = "google.protobuf.Any";
/// It has no fields, so it stands for a type of which none is known.
const EMPTY: &str = "google.protobuf.Empty";

type Members = Map<String, Value>;

/// From protobuf.
pub fn print(any: &Any) -> Result<Value> {
    // istiod gives a plugin with no settings an empty one, which Envoy prints with no type.
    let named = Some(&any.type_url).filter(|url| !url.is_empty());
    let mut members = Members::from_iter(named.map(|url| (TYPE.to_owned(), url.as_str().into())));
    let known = descriptor(&any.type_url).ok();
    let is_wrapped = known.as_ref().is_some_and(has_own_notation);
    let message = DynamicMessage::decode(known.map_or(descriptor(EMPTY), Ok)?, &*any.value)?;
    match is_wrapped {
        true => drop(members.insert("value".to_owned(), print_message(&message)?)),
        false => members.extend(print_fields(&message)?),
    }
    Ok(members.into())
}

/// From a resource's JSON in any spelling, as Envoy or istiod wrote it.
pub fn reprint(type_url: &str, resource: &Value) -> Value {
    descriptor(type_url).map_or(resource.clone(), |known| reprint_fields(&known, resource).into())
}

/// Protobuf's own types are written as a duration, a number or plain JSON, and not field by field.
fn has_own_notation(message: &MessageDescriptor) -> bool {
    message.package_name() == "google.protobuf" && message.full_name() != EMPTY
}

fn print_message(message: &DynamicMessage) -> Result<Value> {
    match message.descriptor() {
        any if any.full_name() == ANY => print(&message.transcode_to()?),
        own if has_own_notation(&own) => Ok(serde_json::to_value(message)?),
        _ => Ok(print_fields(message)?.into()),
    }
}

fn print_fields(message: &DynamicMessage) -> Result<Members> {
    let mut members = Members::new();
    for (field, value) in message.fields() {
        members.insert(field.name().to_owned(), print_value(&field.kind(), value)?);
    }
    let unknown: BTreeSet<u32> = message.unknown_fields().map(|field| field.number()).collect();
    Ok(finish(&message.descriptor(), members, unknown.len() as u64))
}

fn print_value(field_type: &FieldType, value: &Field) -> Result<Value> {
    Ok(match value {
        Field::Message(message) => print_message(message)?,
        Field::List(items) => {
            items.iter().map(|item| print_value(field_type, item)).collect::<Result<_>>()?
        }
        Field::Map(entries) => {
            let value_type = map_value_type(field_type);
            let mut members = Members::new();
            for (key, value) in entries {
                let key = print_value(&FieldType::String, &key.clone().into())?;
                let key = key.as_str().map_or(key.to_string(), str::to_owned);
                members.insert(key, print_value(&value_type, value)?);
            }
            members.into()
        }
        Field::EnumNumber(number) => {
            let named = field_type.as_enum().and_then(|values| values.get_value(*number));
            named.map_or(json!(number), |value| json!(value.name()))
        }
        Field::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        Field::String(text) => json!(text),
        Field::Bool(flag) => json!(flag),
        Field::I32(number) => json!(number),
        Field::U32(number) => json!(number),
        Field::I64(number) => json!(number.to_string()),
        Field::U64(number) => json!(number.to_string()),
        // Widening 0.1 directly would give 0.10000000149011612.
        Field::F32(number) => json!(number.to_string().parse::<f64>()?),
        Field::F64(number) => json!(number),
    })
}

fn map_value_type(entry: &FieldType) -> FieldType {
    entry.as_message().map_or(FieldType::String, |entry| entry.map_entry_value_field().kind())
}

/// A `TypedStruct` holds JSON as its author wrote it. Envoy prints that as it would the type that
/// it stands for, which drops default values and respells the rest.
fn finish(message: &MessageDescriptor, mut members: Members, unknown: u64) -> Members {
    if message.name() == "TypedStruct"
        && let Some(mut written) = members.shift_remove("value")
    {
        match descriptor(members.get("type_url").and_then(Value::as_str).unwrap_or_default()) {
            Ok(known) if !has_own_notation(&known) => {
                written = reprint_fields(&known, &written).into();
            }
            _ => drop_defaults(&mut written),
        }
        if written != json!({}) {
            members.insert("value".to_owned(), written);
        }
    }
    if unknown > 0 {
        members.insert(UNKNOWN_FIELDS.to_owned(), unknown.into());
    }
    members
}

/// For a type that only the proxy knows, these are the defaults that can be told without it.
fn drop_defaults(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(drop_defaults);
    if let Some(members) = value.as_object_mut() {
        let defaults = [json!(null), json!(false), json!(0), json!(0.0), json!(""), json!([])];
        members.retain(|_, member| !defaults.contains(member));
        members.values_mut().for_each(drop_defaults);
    }
}

fn reprint_fields(message: &MessageDescriptor, json: &Value) -> Members {
    let (mut members, mut unknown) = (Members::new(), 0);
    for (key, value) in json.as_object().into_iter().flatten() {
        match message.get_field_by_name(key).or_else(|| message.get_field_by_json_name(key)) {
            Some(field) => {
                members.extend(reprint_field(&field, value).map(|new| (field.name().into(), new)));
            }
            None if key == TYPE => drop(members.insert(key.clone(), value.clone())),
            None if key == UNKNOWN_FIELDS => unknown += value.as_u64().unwrap_or_default(),
            None => unknown += 1,
        }
    }
    finish(message, members, unknown)
}

/// `None` where the field has its default value.
fn reprint_field(field: &FieldDescriptor, value: &Value) -> Option<Value> {
    let item_type = if field.is_map() { map_value_type(&field.kind()) } else { field.kind() };
    let nested = item_type.as_message().filter(|m| m.full_name() == ANY || !has_own_notation(m));
    let Some(nested) = nested else { return reprint_plain_field(field, value) };
    let one = |item: &Value| reprint_message(nested, item);
    match value {
        Value::Null => None,
        Value::Array(items) => (!items.is_empty()).then(|| items.iter().map(one).collect()),
        Value::Object(entries) if field.is_map() => (!entries.is_empty())
            .then(|| entries.iter().map(|(key, item)| (key.clone(), one(item))).collect()),
        _ => Some(one(value)),
    }
}

fn reprint_message(message: &MessageDescriptor, json: &Value) -> Value {
    let actual = match message.full_name() {
        ANY => descriptor(json[TYPE].as_str().unwrap_or_default()).or_else(|_| descriptor(EMPTY)),
        _ => Ok(message.clone()),
    };
    match actual {
        Ok(actual) if json.is_object() && !has_own_notation(&actual) => {
            reprint_fields(&actual, json).into()
        }
        _ => json.clone(),
    }
}

/// The library knows every way to write a number or a duration, so the field makes a round trip
/// through it. A value that it refuses, such as one that a snapshot has hidden, stays as it is.
fn reprint_plain_field(field: &FieldDescriptor, value: &Value) -> Option<Value> {
    let read = |value: &Value| {
        DynamicMessage::deserialize(field.parent_message().clone(), json!({field.name(): value}))
    };
    // Envoy takes an enum's name in lower case too.
    let alone = read(value).or_else(|error| match (field.kind(), value.as_str()) {
        (FieldType::Enum(_), Some(name)) => read(&name.to_uppercase().into()),
        _ => Err(error),
    });
    let Ok(alone) = alone else { return Some(value.clone()) };
    let (_, parsed) = alone.fields().next()?;
    Some(print_value(&field.kind(), parsed).unwrap_or_else(|_| value.clone()))
}
