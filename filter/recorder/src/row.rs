//! The format in which rows are kept and handed over.
//!
//! A row is a count of eight bytes, the length of its key, the length of all its fields, and the
//! fields, of which the key's come first. A field is a tag, a length and a value. Lengths take two
//! bytes, numbers are little-endian, and a field that is empty or zero is left out.

use crate::field::Field;

pub(crate) const HEADER_BYTES: usize = 12;

/// Some number of exchanges that have the same key. The other fields are those of the first.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub count: u64,
    pub key: &'a [u8],
    fields: &'a [u8],
}

impl<'a> Row<'a> {
    /// The rows of a batch, up to the first that is damaged.
    pub fn all_in(mut batch: &'a [u8]) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let (count, rest) = batch.split_first_chunk()?;
            let (key_length, rest) = rest.split_first_chunk()?;
            let fields;
            (fields, batch) = split_value(rest)?;
            let key = fields.get(..u16::from_le_bytes(*key_length).into())?;
            Some(Self { count: u64::from_le_bytes(*count), key, fields })
        })
    }

    /// Empty when the row lacks the field.
    pub fn bytes(self, field: Field) -> &'a [u8] {
        let mut fields = self.fields;
        while let Some((tag, rest)) = fields.split_first()
            && let Some((value, rest)) = split_value(rest)
        {
            if *tag == field as u8 {
                return value;
            }
            fields = rest;
        }
        &[]
    }

    pub fn number(self, field: Field) -> u64 {
        number(self.bytes(field))
    }

    pub fn has(self, field: Field) -> bool {
        !self.bytes(field).is_empty()
    }
}

/// Splits off a value that follows its length.
fn split_value(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u16::from_le_bytes(*length).into())
}

/// An integer attribute, which is 0 when absent.
pub(crate) fn number(bytes: &[u8]) -> u64 {
    bytes.try_into().map_or(0, u64::from_le_bytes)
}
