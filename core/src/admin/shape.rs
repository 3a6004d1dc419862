//! Fills structs from a JSON stream, keeping only the fields they name.
//!
//! Derived deserializers would fail a whole dump over one extension that reuses a field name
//! with another type, would need an alias for each camelCase key, and would triple the module.

use std::io::Read;

use super::error::Error;
use crate::wire::json::{self, Reader, Token};

/// Only shapes that hold themselves nest this deep, and each level takes a stack frame.
pub const MAX_DEPTH: u32 = 128;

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
    /// The hash of the whole value, once it has been read from an input that computes one.
    fn digest(&mut self, _: u64) {}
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
    /// Boxed, so that the struct around it is small and takes little code to make and to move.
    pending: Option<Box<Wire>>,
    pub items: Vec<Out>,
}

impl<Wire, Out> Default for Each<Wire, Out> {
    fn default() -> Self {
        Self { pending: None, items: Vec::new() }
    }
}

impl<Wire: Shape + Default + Into<Out>, Out> Shape for Each<Wire, Out> {
    fn item(&mut self) -> Option<&mut dyn Shape> {
        Some(&mut **self.pending.get_or_insert_default())
    }
    fn end_item(&mut self) {
        let Some(wire) = self.pending.take() else { return };
        // Most arrays hold one element, and a Vec's first growth is to four.
        if self.items.is_empty() {
            self.items.reserve_exact(1);
        }
        self.items.push((*wire).into());
    }
}

/// Where JSON comes from: a byte slice, or a reader that needs no memory for the whole document.
pub trait Input {
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error>;
}

impl Input for &[u8] {
    fn fill(mut self, shape: &mut dyn Shape) -> Result<(), Error> {
        fill(&mut self, shape)
    }
}

impl Input for &mut dyn Read {
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error> {
        fill(self, shape)
    }
}

fn fill(source: &mut dyn Read, shape: &mut dyn Shape) -> Result<(), Error> {
    let mut reader = Reader::new(source);
    fill_value(&mut reader, Some(shape), MAX_DEPTH).and_then(|()| reader.end()).map_err(Error::Json)
}

fn fill_value(
    reader: &mut Reader<'_>,
    shape: Option<&mut dyn Shape>,
    depth_left: u32,
) -> json::Result<()> {
    let Some(shape) = shape else { return reader.skip_value() };
    let depth_left = depth_left.checked_sub(1).ok_or("it is nested too deeply")?;
    let token = reader.value()?;
    take_token(shape, token);
    match token {
        Token::Array => {
            while reader.has_item()? {
                fill_value(reader, shape.item(), depth_left)?;
                shape.end_item();
            }
        }
        Token::Object => {
            while let Some(key) = reader.next_key()? {
                let field = shape.field(from_camel_case(key).as_deref().unwrap_or(key));
                fill_value(reader, field, depth_left)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Gives a shape a whole value, or tells it that an object begins.
pub fn take_token(shape: &mut dyn Shape, token: Token<'_>) {
    match token {
        Token::Text(text) => shape.text(text),
        Token::Number(number) => shape.number(number as u64),
        Token::Flag(flag) => shape.flag(flag),
        Token::Object => shape.begin_object(),
        Token::Null | Token::Array => {}
    }
}

/// The snake-case spelling of a field name in camel case. Keys of maps, such as type names and
/// Istio's node metadata, are not field names, and give `None`.
fn from_camel_case(key: &str) -> Option<String> {
    let bytes = key.as_bytes();
    let is_camel_case = bytes.first()?.is_ascii_lowercase()
        && bytes.iter().any(u8::is_ascii_uppercase)
        && !bytes.contains(&b'.');
    is_camel_case.then(|| {
        let mut snake_case = String::with_capacity(key.len().saturating_mul(2));
        for character in key.chars() {
            if character.is_ascii_uppercase() {
                snake_case.push('_');
            }
            snake_case.push(character.to_ascii_lowercase());
        }
        snake_case
    })
}
