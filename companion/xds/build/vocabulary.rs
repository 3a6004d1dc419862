//! Lists the words of Envoy's API. They are public, so none of them can be a secret.

use std::collections::{BTreeMap, BTreeSet};

use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};

/// The packages that config and admin's answers are made of.
const PACKAGES: [&str; 5] =
    ["envoy.admin", "envoy.config", "envoy.extensions", "envoy.type", "xds."];

/// The words of each list, by the name of its constant.
#[derive(Default)]
struct Lists(BTreeMap<&'static str, BTreeSet<String>>);

/// Rust source with one constant for each list. `set` must still have its comments.
pub fn source(set: &FileDescriptorSet) -> String {
    let mut lists = Lists::default();
    for file in &set.file {
        if PACKAGES.iter().any(|package| file.package().starts_with(package)) {
            file.message_type.iter().for_each(|message| lists.add_message(file.package(), message));
            lists.add_enums(&file.enum_type);
        }
        for location in file.source_code_info.iter().flat_map(|info| &info.location) {
            let words = location.leading_comments().split(|c: char| !c.is_ascii_alphanumeric());
            words.for_each(|word| lists.add("PROSE", &word.to_ascii_lowercase()));
        }
    }
    let constants = lists.0.into_iter().map(|(name, words)| {
        format!("pub static {name}: &str = {:?};\n", Vec::from_iter(words).join(" ").trim())
    });
    constants.collect()
}

impl Lists {
    fn add(&mut self, list: &'static str, word: &str) {
        self.0.entry(list).or_default().insert(word.to_owned());
    }

    fn add_enums(&mut self, enums: &[EnumDescriptorProto]) {
        let values = enums.iter().flat_map(|one| &one.value);
        values.for_each(|value| self.add("ENUM_VALUES", value.name()));
    }

    fn add_message(&mut self, scope: &str, message: &DescriptorProto) {
        let name = format!("{scope}.{}", message.name());
        self.add("MESSAGES", &name);
        self.add_enums(&message.enum_type);
        let (maps, nested): (Vec<_>, Vec<_>) = (message.nested_type.iter())
            .partition(|nested| nested.options.as_ref().is_some_and(|it| it.map_entry()));
        nested.into_iter().for_each(|nested| self.add_message(&name, nested));
        for field in &message.field {
            let is_map =
                maps.iter().any(|map| field.type_name() == format!(".{name}.{}", map.name()));
            let list = match (field.r#type(), field.type_name().strip_prefix(".google.protobuf.")) {
                _ if is_map => "OPEN_FIELDS",
                (_, Some("Struct" | "Value" | "ListValue")) => "OPEN_FIELDS",
                (Type::String | Type::Bytes, _) => "TEXT_FIELDS",
                (_, Some("StringValue" | "BytesValue" | "FieldMask")) => "TEXT_FIELDS",
                (Type::Message, None | Some("Any" | "Empty")) => "MESSAGE_FIELDS",
                _ => "SCALAR_FIELDS",
            };
            self.add(list, field.name());
        }
    }
}
