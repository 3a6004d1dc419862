//! A hash of a JSON value that ignores layout, and the order and spelling of keys.
//!
//! It takes one pass and builds no tree, so the many values that are equal are dismissed quickly.
//! Values whose digests differ may still be equal by the finer rules in `fields`.

use std::fmt;
use std::hash::{BuildHasher as _, Hash};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::formats::json::{Json, camel_case};

pub fn digest(value: Json<'_>) -> u64 {
    let mut reader = serde_json::Deserializer::from_str(value.cursor().rest());
    // A value that is absent, or that nests past the parser's limit, goes by its text.
    Digest::Value.deserialize(&mut reader).unwrap_or_else(|_| hash(("text", value.source())))
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

#[derive(Clone, Copy)]
enum Digest {
    Key,
    Value,
}

impl<'de> DeserializeSeed<'de> for Digest {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<u64, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Digest {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<u64, E> {
        Ok(hash(("null", ())))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<u64, E> {
        Ok(hash(("flag", flag)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<u64, E> {
        Ok(hash(("unsigned", number)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<u64, E> {
        Ok(hash(("signed", number)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<u64, E> {
        Ok(hash(("float", number.to_bits())))
    }

    fn visit_str<E>(self, text: &str) -> Result<u64, E> {
        Ok(match self {
            Self::Key => hash(camel_case(text)),
            Self::Value => hash(text),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<u64, A::Error> {
        let mut whole = hash(("list", ()));
        while let Some(item) = items.next_element_seed(Self::Value)? {
            whole = hash((whole, item));
        }
        Ok(whole)
    }

    /// A sum is the same in any order.
    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<u64, A::Error> {
        let mut sum = 0_u64;
        while let Some(member) = members.next_entry_seed(Self::Key, Self::Value)? {
            sum = sum.wrapping_add(hash(member));
        }
        Ok(hash(("object", sum)))
    }
}
