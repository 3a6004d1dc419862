//! Protobuf's wire format, read in place with no schema.

/// An encoded message. A field that is absent, or that lies past a fault, reads as its default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Message<'a>(pub &'a [u8]);

/// One field. Of its two values, the one that its wire type does not have is the default.
struct Field<'a> {
    number: u64,
    integer: u64,
    bytes: &'a [u8],
}

impl<'a> Message<'a> {
    /// Whether the bytes are whole fields and nothing else. Nested messages are not looked into.
    pub fn is_well_formed(mut self) -> bool {
        while !self.0.is_empty() && self.take_field().is_some() {}
        self.0.is_empty()
    }

    pub fn integer(self, number: u64) -> u64 {
        self.find(number).map_or(0, |field| field.integer)
    }

    pub fn text(self, number: u64) -> String {
        String::from_utf8_lossy(self.message(number).0).into_owned()
    }

    pub fn message(self, number: u64) -> Self {
        self.optional_message(number).unwrap_or_default()
    }

    pub fn optional_message(self, number: u64) -> Option<Self> {
        Some(Self(self.find(number)?.bytes))
    }

    /// The value under `key` in a field of type `map<string, Message>`.
    pub fn map_value(mut self, number: u64, key: &str) -> Self {
        while let Some(field) = self.take_field() {
            let entry = Self(field.bytes);
            if field.number == number && entry.message(1).0 == key.as_bytes() {
                return entry.message(2);
            }
        }
        Self::default()
    }

    fn find(mut self, number: u64) -> Option<Field<'a>> {
        std::iter::from_fn(|| self.take_field()).find(|field| field.number == number)
    }

    /// Leaves the bytes as they are when they do not start with a whole field.
    fn take_field(&mut self) -> Option<Field<'a>> {
        let mut rest = self.0;
        let key = take_varint(&mut rest)?;
        let (integer, length) = match key & 0b111 {
            0 => (take_varint(&mut rest)?, 0),
            1 => (0, 8),
            2 => (0, usize::try_from(take_varint(&mut rest)?).ok()?),
            5 => (0, 4),
            _ => return None,
        };
        let (bytes, rest) = rest.split_at_checked(length)?;
        self.0 = rest;
        Some(Field { number: key >> 3, integer, bytes })
    }
}

fn take_varint(rest: &mut &[u8]) -> Option<u64> {
    let (mut value, mut shift) = (0, 0_u32);
    loop {
        let byte = rest.split_off_first()?;
        value |= u64::from(byte & 0x7f).checked_shl(shift)?;
        shift = shift.saturating_add(7);
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
}
