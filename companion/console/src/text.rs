//! Text as people save it.

use std::borrow::Cow;

/// Converts UTF-16 (with or without its mark) to UTF-8, and drops a UTF-8 byte order mark.
/// Other bytes are returned as they are, without a copy.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = match (encoding_rs::Encoding::for_bom(bytes), bytes) {
        (Some(marked), _) => marked,
        (None, [1..=127, 0, 1..=127, 0, ..]) => (encoding_rs::UTF_16LE, 0),
        (None, [0, 1..=127, 0, 1..=127, ..]) => (encoding_rs::UTF_16BE, 0),
        (None, _) => (encoding_rs::UTF_8, 0),
    };
    if encoding == encoding_rs::UTF_8 {
        return bytes[mark..].into();
    }
    encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned().into_bytes().into()
}
