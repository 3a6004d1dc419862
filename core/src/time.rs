//! Time, always in milliseconds.

use crate::wire::calendar::take_unix_seconds;
use crate::wire::number;

pub type Millis = u64;

/// One instant on both clocks. Durations use `steady`, so a wall clock that jumps harms nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    pub steady: Millis,
    pub unix: Millis,
}

impl Now {
    pub fn since(self, steady: Millis) -> Millis {
        self.steady.saturating_sub(steady)
    }

    pub fn after(self, delay: Millis) -> Millis {
        self.steady.saturating_add(delay)
    }
}

/// Reads a protobuf JSON timestamp, such as `2026-01-31T12:00:00.250Z`, as Unix milliseconds.
pub fn parse_timestamp(text: &str) -> Option<Millis> {
    let mut rest =
        text.strip_suffix('Z').or(text.strip_suffix("+00:00")).unwrap_or(text).as_bytes();
    let year = number::take_digits(&mut rest, 4).filter(|year| *year >= 1970)?;
    let seconds = take_unix_seconds(year, &mut rest, true)?;
    let fraction = if rest.is_empty() { rest } else { rest.strip_prefix(b".")? };
    let mut millis = *b"000";
    millis.iter_mut().zip(fraction).for_each(|(place, digit)| *place = *digit);
    let millis = number::take_digits(&mut &millis[..], 3)
        .filter(|_| fraction.iter().all(u8::is_ascii_digit))?;
    seconds.checked_mul(1_000)?.checked_add(millis.into())
}

/// Every spelling of each unit, and its length in nanoseconds.
const UNITS: [(&str, f64); 10] = [
    ("ns nsec nanos", 1.0),
    ("us µs usec", 1e3),
    ("ms msec millis", 1e6),
    ("s sec secs second seconds", 1e9),
    ("m min mins minute minutes", 60e9),
    ("h hr hrs hour hours", 3_600e9),
    ("d day days", 86_400e9),
    ("w wk wks week weeks", 604_800e9),
    ("M month months", 2_630_016e9),
    ("y yr yrs year years", 31_557_600e9),
];

/// Reads a duration such as `5s`, `1.5 min` or `1m 30s`, as the `humantime` crate does.
pub fn parse_duration(text: &str) -> Option<Millis> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let runs = text.as_bytes().chunk_by(|left, right| is_numeric(left) == is_numeric(right));
    let mut words = runs.map(<[u8]>::trim_ascii).filter(|word| !word.is_empty());
    let mut nanos = None;
    while let Some(amount) = words.next() {
        let unit = words.next()?;
        let is_unit = |spellings: &str| spellings.split(' ').any(|name| name.as_bytes() == unit);
        let (_, length) = UNITS.iter().find(|(spellings, _)| is_unit(spellings))?;
        *nanos.get_or_insert(0.0) += number::parse(str::from_utf8(amount).ok()?)? * length;
    }
    // Half a nanosecond makes up for a decimal fraction that floating point holds a little low.
    Some(((nanos? + 0.5) / 1e6) as Millis)
}
