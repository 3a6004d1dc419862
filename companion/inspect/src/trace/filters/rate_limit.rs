//! Local rate limits. No config shows how many tokens are left, so a limit breaks the chain only
//! where it is too low for any steady traffic.

use crate::formats::json::Object;
use crate::proxy::Proxy;
use crate::trace::quantity::{duration, share, words};
use crate::wording::verdict::Verdict;

/// A bucket that holds and gains no more than this in a minute is as good as empty.
const STARVED_PER_MINUTE: f64 = 10.0;
/// Below this, one busy caller reaches the limit.
const TIGHT_PER_MINUTE: f64 = 600.0;

pub fn judge(proxy: &Proxy, settings: &Object<'_>, is_http: bool) -> Option<(Verdict, String)> {
    let is_on = |key| share(settings.get(key).get("default_value")) > 0.0;
    let is_enforced = match is_http {
        true => is_on("filter_enabled") && is_on("filter_enforced"),
        false => settings.get("runtime_enabled").get("default_value").flag() != Some(false),
    };
    let bucket = Some(settings.get("token_bucket")).filter(|it| it.exists() && is_enforced)?;
    let most: u32 = bucket.get("max_tokens").number().unwrap_or_default();
    let gained = bucket.get("tokens_per_fill").number().unwrap_or(1_u32);
    let interval = duration(bucket.get("fill_interval")).unwrap_or_default();
    let per_minute = f64::from(gained) * 60.0 / interval.as_secs_f64();
    let (things, refusal) =
        if is_http { ("requests", "get 429") } else { ("connections", "are closed") };
    let prefix = settings.get("stat_prefix").text();
    let has_refused = proxy.stat(&format!("{prefix}.http_local_rate_limit.enforced")) != Some(0);
    // A descriptor gives some requests a bucket of their own.
    let is_alone = !settings.has("descriptors")
        || settings.get("always_consume_default_token_bucket").flag() != Some(false);
    let is_starved = f64::from(most).max(per_minute) <= STARVED_PER_MINUTE && has_refused;
    let verdict = match most {
        _ if is_alone && (most == 0 || is_starved) => Verdict::Fail,
        _ if most == 0 || per_minute < TIGHT_PER_MINUTE => Verdict::Warn,
        _ => Verdict::Pass,
    };
    let detail = match most {
        0 => format!("its local rate limit has no tokens, so all {things} {refusal}"),
        _ => format!(
            "its local rate limit lets {gained} {things} through every {}, and {most} at once; \
             the rest {refusal}",
            words(interval)
        ),
    };
    Some((verdict, detail))
}
