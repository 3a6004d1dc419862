//! Text as people save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Converts text that starts with a byte order mark to UTF-8 without one. Other bytes are returned
/// as they are, without a copy.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => {
            encoding.decode(bytes).0.into_owned().into_bytes().into()
        }
        marked => bytes[marked.map_or(0, |(_, length)| length)..].into(),
    }
}
