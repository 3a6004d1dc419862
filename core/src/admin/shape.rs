//! Fills structs from a JSON stream, keeping only the fields they name.
//!
//! Derived deserializers would fail a whole dump over one extension that reuses a field name
//! with another type, would need an alias for each camelCase key, and would triple the module.

use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Error;

/// A place for a JSON value. A value of another type leaves it as it was.
pub trait Shape {
    fn text(&mut self, _: &str) {}
    fn number(&mut self, _: u64) {}
    fn flag(&mut self, _: bool) {}
    fn begin_object(&mut self) {}
    /// Where a member goes; the key is in snake case.
    fn field(&mut self, _: &str) -> Option<&mut dyn Shape> {
        None
    }
    /// Where the next array element would go. `end_item` follows if there was one.
    fn item(&mut self) -> Option<&mut dyn Shape> {
        None
    }
    fn end_item(&mut self) {}
}

/// Declares a struct whose fields are read from the JSON members of the same name.
macro_rules! shape {
    ($($visibility:vis struct $name:ident { $($field:ident $(= $key:literal)?: $type:ty),* $(,)? })*) => {$(
        #[derive(Default)]
        $visibility struct $name { $(pub $field: $type),* }

        impl $crate::admin::shape::Shape for $name {
            fn field(&mut self, key: &str) -> Option<&mut dyn $crate::admin::shape::Shape> {
                $(if key == shape!(@key $field $($key)?) {
                    return Some(&mut self.$field);
                })*
                None
            }
        }
    )*};
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
}
pub(crate) use shape;

impl Shape for String {
    fn text(&mut self, text: &str) {
        text.clone_into(self);
    }
}

impl Shape for u64 {
    // Protobuf's JSON writes 64-bit numbers as strings.
    fn text(&mut self, text: &str) {
        *self = text.parse().unwrap_or_default();
    }
    fn number(&mut self, number: u64) {
        *self = number;
    }
}

impl Shape for bool {
    fn flag(&mut self, flag: bool) {
        *self = flag;
    }
}

/// Whether an object was there at all.
#[derive(Default)]
pub struct Present(pub bool);

impl Shape for Present {
    fn begin_object(&mut self) {
        self.0 = true;
    }
}

impl<T: Shape + Default> Shape for Option<Box<T>> {
    fn begin_object(&mut self) {
        self.get_or_insert_default();
    }
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        self.as_mut()?.field(key)
    }
}

/// An array, each element of which is reduced to an `Out` as soon as it is complete.
pub struct Each<Wire, Out = Wire> {
    pending: Wire,
    pub items: Vec<Out>,
}

impl<Wire: Default, Out> Default for Each<Wire, Out> {
    fn default() -> Self {
        Self { pending: Wire::default(), items: Vec::new() }
    }
}

impl<Wire: Shape + Default + Into<Out>, Out> Shape for Each<Wire, Out> {
    fn item(&mut self) -> Option<&mut dyn Shape> {
        Some(&mut self.pending)
    }
    fn end_item(&mut self) {
        // Most arrays hold one element, and a Vec's first growth is to four.
        if self.items.is_empty() {
            self.items.reserve_exact(1);
        }
        self.items.push(std::mem::take(&mut self.pending).into());
    }
}

/// Where JSON comes from: a byte slice is fastest, a reader needs no memory for the document.
pub trait Input {
    #[doc(hidden)]
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error>;
}

impl Input for &[u8] {
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error> {
        fill(serde_json::Deserializer::from_slice(self), shape)
    }
}

impl Input for BufReader<&mut dyn Read> {
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error> {
        fill(serde_json::Deserializer::from_reader(self), shape)
    }
}

fn fill<'de, R: serde_json::de::Read<'de>>(
    mut json: serde_json::Deserializer<R>,
    shape: &mut dyn Shape,
) -> Result<(), Error> {
    let seed = Fill { shape: Some(shape), key: &mut String::new() };
    seed.deserialize(&mut json).and_then(|()| json.end()).map_err(Error::Json)
}

struct Fill<'a> {
    shape: Option<&'a mut dyn Shape>,
    /// One buffer serves every key in the document.
    key: &'a mut String,
}

impl<'de> DeserializeSeed<'de> for Fill<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.shape {
            Some(shape) => json.deserialize_any(Filling { shape, key: self.key }),
            None => json.deserialize_ignored_any(IgnoredAny).map(drop),
        }
    }
}

struct Filling<'a> {
    shape: &'a mut dyn Shape,
    key: &'a mut String,
}

impl<'de> Visitor<'de> for Filling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }
    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        // A port that passed through a protobuf Struct, or a script, reads `80.0`.
        self.shape.number(number as u64);
        Ok(())
    }
    fn visit_bool<E>(self, flag: bool) -> Result<(), E> {
        self.shape.flag(flag);
        Ok(())
    }
    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.shape.number(number);
        Ok(())
    }
    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.shape.text(text);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while array.next_element_seed(Fill { shape: self.shape.item(), key: self.key })?.is_some() {
            self.shape.end_item();
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        self.shape.begin_object();
        while object.next_key_seed(SnakeCase(self.key))?.is_some() {
            object.next_value_seed(Fill { shape: self.shape.field(self.key), key: self.key })?;
        }
        Ok(())
    }
}

struct SnakeCase<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for SnakeCase<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for SnakeCase<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<(), E> {
        self.0.clear();
        // Keys of maps, such as type names and Istio's node metadata, are not field names.
        let camel_case = key.starts_with(|first: char| first.is_ascii_lowercase())
            && key.bytes().any(|byte| byte.is_ascii_uppercase())
            && !key.contains('.');
        if !camel_case {
            self.0.push_str(key);
            return Ok(());
        }
        for character in key.chars() {
            if character.is_ascii_uppercase() {
                self.0.push('_');
            }
            self.0.push(character.to_ascii_lowercase());
        }
        Ok(())
    }
}
