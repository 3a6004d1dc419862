//! The short name of a type of config, such as `rds`, as it is read back from a snapshot.

use serde::de::{Deserialize as _, Deserializer, Error as _};
use xdscope_core::label_values;

/// Under this name serde does not try to borrow the text from its input.
pub type ConfigType = &'static str;

pub fn named(name: &str) -> Option<ConfigType> {
    label_values::ConfigType::named(name).map(label_values::ConfigType::name)
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<ConfigType, D::Error> {
    named(&String::deserialize(input)?).ok_or_else(|| D::Error::custom("an unknown type of config"))
}

pub fn deserialize_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ConfigType>, D::Error> {
    Ok(Vec::<String>::deserialize(input)?.iter().filter_map(|name| named(name)).collect())
}
