//! Durations and shares, as Envoy's config writes them.

use std::time::Duration;

use crate::formats::json::Json;

/// `None` where it is absent. Envoy mostly takes zero to mean no limit.
pub fn duration(text: Json<'_>) -> Option<Duration> {
    Duration::try_from_secs_f64(text.text().strip_suffix('s')?.parse().ok()?).ok()
}

pub fn words(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

/// A `FractionalPercent`, from 0 to 1.
pub fn share(fraction: Json<'_>) -> f64 {
    let whole = match fraction.get("denominator").text().as_ref() {
        "MILLION" => 1e6,
        "TEN_THOUSAND" => 1e4,
        _ => 1e2,
    };
    (f64::from(fraction.get("numerator").number::<u32>().unwrap_or_default()) / whole).min(1.0)
}
