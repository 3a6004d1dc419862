//! Fills structs from a JSON stream and hashes each value on the way, for the fingerprints.

use std::io::Read;

use super::error::Error;
use super::shape::{self, Input, MAX_DEPTH, Shape};
use crate::hash;
use crate::wire::json::{self, Reader, Token};

/// Fields in which replicas with the same config differ: they hold the pod's own address, or
/// endpoints ranked by their distance from it.
const OF_THE_POD: [&str; 2] = ["load_assignment", "source_address"];

/// An answer straight from admin, whose resources get digests. Any other input leaves them zero,
/// because it is much quicker to skip a field than to hash it.
pub struct WithDigests<'a>(pub &'a mut dyn Read);

/// A shape together with the hash of the whole JSON value that filled it.
#[derive(Default)]
pub struct Digested<T> {
    pub inner: T,
    pub digest: u64,
}

impl<T: Shape> Shape for Digested<T> {
    fn begin_object(&mut self) {
        self.inner.begin_object();
    }
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        self.inner.field(key)
    }
    fn digest(&mut self, digest: u64) {
        self.digest = digest;
    }
}

/// The place for a value that no struct keeps.
struct Unkept;

impl Shape for Unkept {}

impl Input for WithDigests<'_> {
    fn fill(self, shape: &mut dyn Shape) -> Result<(), Error> {
        let mut reader = Reader::new(self.0);
        fill_value(&mut reader, shape, MAX_DEPTH).and_then(|_| reader.end()).map_err(Error::Json)
    }
}

/// Returns the value's digest. The order of an array counts, and that of an object's keys does not,
/// because Envoy prints a map in any order.
fn fill_value(reader: &mut Reader<'_>, shape: &mut dyn Shape, depth: u32) -> json::Result<u64> {
    let Some(depth) = depth.checked_sub(1) else { return reader.skip_value().map(|()| 0) };
    let token = reader.value()?;
    shape::take_token(shape, token);
    let mut digest = match token {
        Token::Text(text) => hash::stable(text.as_bytes()),
        Token::Number(number) => hash::pair(0, number.to_bits()),
        Token::Flag(flag) => flag.into(),
        Token::Null => 2,
        Token::Array => 3,
        Token::Object => 4,
    };
    let (is_array, is_object) = (matches!(token, Token::Array), matches!(token, Token::Object));
    while is_array && reader.has_item()? {
        let item = fill_value(reader, shape.item().unwrap_or(&mut Unkept), depth)?;
        digest = hash::pair(digest, item);
        shape.end_item();
    }
    while is_object && let Some(key) = reader.next_key()? {
        let name = (!OF_THE_POD.contains(&key)).then(|| hash::stable(key.as_bytes()));
        let field = shape.field(key);
        let value = fill_value(reader, field.unwrap_or(&mut Unkept), depth)?;
        digest = digest.wrapping_add(name.map_or(0, |name| hash::pair(name, value)));
    }
    shape.digest(digest);
    Ok(digest)
}
