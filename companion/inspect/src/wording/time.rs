//! Times as reports write them.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat};
use xdscope_core::time::Millis;

/// A time as RFC 3339, to the second.
pub fn time(unix: Millis) -> String {
    const END_OF_YEAR_9999: u64 = 253_402_300_799;
    let seconds = (unix / 1_000).min(END_OF_YEAR_9999).cast_signed();
    let time = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// A length of time in its two largest units.
pub fn span(seconds: u64) -> String {
    let exact = humantime::format_duration(Duration::from_secs(seconds)).to_string();
    exact.split(' ').take(2).collect::<Vec<_>>().join(" ")
}
