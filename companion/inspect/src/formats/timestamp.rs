//! Times as documents and logs hold them.

use chrono::DateTime;
use xdscope_core::time::Millis;

/// RFC 3339 as Unix milliseconds. A time with no offset is taken to be UTC.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    match text.parse::<DateTime<chrono::FixedOffset>>() {
        Ok(time) => time.timestamp_millis().try_into().ok(),
        Err(_) => xdscope_core::time::parse_timestamp(text),
    }
}
