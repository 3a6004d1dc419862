//! A hash that is the same in every VM and every release, because it is stored and shown.

/// The hash of several names taken together.
pub fn of_parts(parts: &[&str]) -> u64 {
    stable(parts.join("\0").as_bytes())
}

/// The hash of two hashes in this order. Its bits are well mixed, so that a sum of such hashes
/// stands for a set of things in no order.
pub fn pair(first: u64, second: u64) -> u64 {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(!first) ^ second))
}

/// 64-bit FNV-1a.
pub fn stable(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
