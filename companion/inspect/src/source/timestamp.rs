//! Times in saved files. Envoy writes UTC, but a tool that rewrites JSON may add an offset.

use xdscope_core::time::{self, Millis};

/// RFC 3339 as Unix milliseconds; the offset may lack its colon.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    const DATE_BYTES: usize = "2026-01-31".len();
    let Some(sign) = text.rfind(['+', '-']).filter(|at| *at > DATE_BYTES) else {
        return time::parse_timestamp(text);
    };
    let (local, offset) = text.split_at(sign);
    let offset: i16 = offset.replace(':', "").parse().ok().filter(|_| offset.len() >= 5)?;
    let minutes = i64::from(offset / 100 * 60 + offset % 100);
    time::parse_timestamp(local)?.checked_add_signed(-minutes * 60_000)
}
