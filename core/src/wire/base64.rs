//! Base64 in the standard alphabet.

/// Whitespace is skipped, as PEM breaks its lines. Any other stray byte gives `None`.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut bits, mut bit_count) = (Vec::new(), 0_u32, 0_u32);
    let mut padded = false;
    for symbol in text.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
        let value = match symbol {
            b'=' => {
                padded = true;
                continue;
            }
            _ if padded => return None,
            b'A'..=b'Z' => symbol.wrapping_sub(b'A'),
            b'a'..=b'z' => symbol.wrapping_sub(b'a').wrapping_add(26),
            b'0'..=b'9' => symbol.wrapping_sub(b'0').wrapping_add(52),
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        bits = bits << 6 | u32::from(value);
        bit_count = bit_count.wrapping_add(6);
        if let Some(spare) = bit_count.checked_sub(8) {
            bytes.push((bits >> spare) as u8);
            bit_count = spare;
        }
    }
    Some(bytes)
}
