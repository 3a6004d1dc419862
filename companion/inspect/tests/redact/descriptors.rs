//! Plants a secret in every string field of Envoy's descriptors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use crate::stored;

const KEPT_FIELDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/redact/kept_fields.txt");
const HEADING: &str = "\
# The only places in Envoy's API where a snapshot or a report may keep a string that a user chose.
# A name is kept whole, and a path loses its query and each segment that could be a token.
# `{}` is a map's key, and `.*` a member of a Struct. `in` lists the fields that the message must be in.
";

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(xdscope_xds::transcode::DESCRIPTORS).unwrap());

/// Makes documents, in either of protobuf's spellings.
struct Planter(fastrand::Rng);

fn message_of(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    let message = field.kind().as_message()?.clone();
    match field.is_map() {
        true => message_of(&message.map_entry_value_field()),
        false => Some(message),
    }
}

/// The message in a field, unless JSON has a form of its own for it.
fn nested(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    message_of(field).filter(|message| message.package_name() != "google.protobuf")
}

fn messages() -> impl Iterator<Item = MessageDescriptor> {
    POOL.all_messages().filter(|it| !it.is_map_entry() && it.package_name() != "google.protobuf")
}

fn typed(message: &MessageDescriptor, mut body: Value) -> Value {
    body["@type"] = format!("type.googleapis.com/{}", message.full_name()).into();
    body
}

impl Planter {
    /// It looks like any name, so only its place can give it away.
    fn word(&mut self) -> String {
        let letters = ["bdgkvxz", "aeiou"].repeat(4).into_iter();
        letters.filter_map(|among| self.0.choice(Vec::from_iter(among.chars()))).collect()
    }

    fn member(&mut self, field: &FieldDescriptor, value: Value) -> Value {
        let value = match field {
            _ if field.is_map() => json!({"entry": value}),
            _ if field.is_list() => json!([value]),
            _ => value,
        };
        json!({if self.0.bool() { field.name() } else { field.json_name() }: value})
    }

    /// Each way in which a message can hold `secret` itself, with the name of that place.
    fn plant(&mut self, message: &MessageDescriptor, secret: &str) -> Vec<(String, Value)> {
        let mut planted = Vec::new();
        for field in message.fields() {
            let mut kind = field.kind();
            if let Some(entry) = kind.as_message().filter(|_| field.is_map()) {
                planted.push((
                    format!("{}{{}}", field.full_name()),
                    json!({field.name(): {secret: {}}}),
                ));
                kind = entry.map_entry_value_field().kind();
            }
            let wrapper = message_of(&field).map(|message| message.full_name().to_owned());
            let (suffix, value) =
                match wrapper.as_ref().and_then(|it| it.strip_prefix("google.protobuf.")) {
                    Some("StringValue" | "BytesValue" | "FieldMask") => ("", json!(secret)),
                    Some("Struct" | "Value" | "ListValue") => {
                        (".*", json!({"name": secret, "path": secret, "value": secret, secret: 1}))
                    }
                    Some("Any") => {
                        (".*", json!({"@type": "type.googleapis.com/acme.Own", "name": secret}))
                    }
                    None if matches!(kind, Kind::String | Kind::Bytes) => ("", json!(secret)),
                    _ => continue,
                };
            planted.push((format!("{}{suffix}", field.full_name()), self.member(&field, value)));
        }
        planted
    }

    /// The same, down through at most `depth` more fields. Their names come second.
    fn plant_below(
        &mut self,
        message: &MessageDescriptor,
        secret: &str,
        depth: usize,
    ) -> Vec<(String, Vec<String>, Value)> {
        let own = self.plant(message, secret).into_iter();
        let mut all: Vec<_> = own.map(|(place, body)| (place, Vec::new(), body)).collect();
        for field in message.fields().filter(|_| depth > 0) {
            let planted = nested(&field).map(|inner| self.plant_below(&inner, secret, depth - 1));
            for (place, mut way, body) in planted.unwrap_or_default() {
                way.insert(0, field.name().to_owned());
                all.push((place, way, self.member(&field, body)));
            }
        }
        all
    }

    /// For each place that keeps `sought`, the ways to it by which it does.
    fn survivors(&mut self, secret: &str, sought: &str) -> BTreeMap<String, BTreeSet<Vec<String>>> {
        let mut kept = BTreeMap::<_, BTreeSet<_>>::new();
        for message in messages() {
            for (place, way, body) in self.plant_below(&message, secret, 2) {
                if stored(&typed(&message, body)).contains(sought) {
                    kept.entry(place).or_default().insert(way);
                }
            }
        }
        kept
    }
}

#[test]
fn only_the_listed_fields_keep_a_string() {
    let mut planter = Planter(fastrand::Rng::with_seed(1));
    let word = planter.word();
    let token = format!("{word}4f9a1c77e02b");
    let names = planter.survivors(&format!("/{token}"), &token);
    let lines = planter.survivors(&word, &word).into_iter().map(|(place, ways)| {
        let kind = if names.contains_key(&place) { "name" } else { "path" };
        let shortest =
            ways.iter().filter(|way| !(1..=way.len()).any(|at| ways.contains(&way[at..])));
        match Vec::from_iter(shortest.map(|way| way.join("."))).join(" ").as_str() {
            "" => format!("{kind} {place}\n"),
            ways => format!("{kind} {place} in {ways}\n"),
        }
    });
    let found = HEADING.to_owned() + &lines.collect::<String>();
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(KEPT_FIELDS, &found).unwrap();
    }
    let listed = std::fs::read_to_string(KEPT_FIELDS).unwrap();
    let [found, listed] = [&found, &listed].map(|text| BTreeSet::from_iter(text.lines()));
    let differing: Vec<_> = found.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "is each safe? Then run `make generate`: {differing:#?}");
}

#[test]
fn no_field_keeps_the_user_or_the_query_of_a_url() {
    let mut planter = Planter(fastrand::Rng::with_seed(2));
    let word = planter.word();
    let kept = planter.survivors(&format!("redis://:{word}@host/0?api_key={word}"), &word);
    assert!(kept.is_empty(), "{kept:#?}");
}

#[test]
fn no_deeper_way_to_a_field_keeps_what_the_list_does_not_allow() {
    let listed = include_str!("kept_fields.txt");
    let listed: BTreeSet<&str> = listed.lines().filter_map(|line| line.split(' ').nth(1)).collect();
    let all: Vec<_> = messages().collect();
    let mut planter = Planter(fastrand::Rng::with_seed(3));
    let mut leaks = BTreeMap::new();
    for _ in 0..20_000 {
        let top = planter.0.choice(&all).unwrap();
        let (mut way, mut message) = (Vec::new(), top.clone());
        for _ in 0..planter.0.usize(2..8) {
            let onward = message.fields().filter_map(|field| Some((nested(&field)?, field)));
            let Some((inner, field)) = planter.0.choice(Vec::from_iter(onward)) else { break };
            way.push(field);
            message = inner;
        }
        let word = planter.word();
        for (place, body) in planter.plant(&message, &word) {
            let document =
                typed(top, way.iter().rfold(body, |body, field| planter.member(field, body)));
            if !listed.contains(place.as_str()) && stored(&document).contains(&word) {
                leaks.insert(place, document.to_string());
            }
        }
    }
    assert!(leaks.is_empty(), "{leaks:#?}");
}
