//! Times as documents and logs hold them.

use chrono::DateTime;
use xdscope_core::time::Millis;

/// RFC 3339 as Unix milliseconds. A time with no offset is taken to be UTC.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    // The added `Z` is left over where the text has an offset of its own.
    let zoned = [text, "Z"].concat();
    let (time, rest) = DateTime::parse_and_remainder(&zoned, "%+").ok()?;
    time.timestamp_millis().try_into().ok().filter(|_| matches!(rest, "" | "Z"))
}
