//! Faults that are injected on purpose.

use std::time::Duration;

use crate::formats::json::Object;
use crate::judge::failing_share::SHARE;
use crate::judge::matchers::all;
use crate::trace::quantity::{duration, share, words};
use crate::trace::request::Request;
use crate::trace::route_match::header_matches;
use crate::wording::verdict::Verdict;

/// A caller's own deadline is in no config. Few wait this long.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn judge(settings: &Object<'_>, request: &Request) -> Option<(Verdict, String)> {
    let by_each_value = request.release.routes_by_each_value();
    let headers = settings.get("headers").items();
    let applies = all(headers.map(|rule| header_matches(&rule.object(), request, by_each_value)));
    let is_certain =
        applies.is_ok() && !settings.has("upstream_cluster") && !settings.has("downstream_nodes");
    let (share, fails, effect) = [abort(settings, request), delay(settings, request)]
        .into_iter()
        .flatten()
        .filter(|(share, ..)| *share > 0.0 && applies != Ok(false))
        .min_by_key(|(share, fails, _)| !(*fails && *share >= SHARE))?;
    let verdict = if fails && is_certain && share >= SHARE { Verdict::Fail } else { Verdict::Warn };
    let percent = (share * 1e6).round() / 1e4;
    Some((verdict, format!("a fault is injected, so {percent}% of requests {effect}")))
}

/// The share of requests that it meets, whether they fail, and what happens to them.
type Effect = (f64, bool, String);

fn abort(settings: &Object<'_>, request: &Request) -> Option<Effect> {
    let abort = settings.get("abort");
    let asked = |name| request.header(name).filter(|_| abort.get("header_abort").exists());
    let http = abort.get("http_status").number::<u16>();
    let http = http.or_else(|| asked("x-envoy-fault-abort-request")?.parse().ok());
    let (fails, effect) = match (http, abort.get("grpc_status").number::<u16>()) {
        (Some(status), _) => (status >= 400, format!("get {status}")),
        (None, status) => (status? != 0, format!("get gRPC status {}", status?)),
    };
    Some((share(abort.get("percentage")), fails, effect))
}

/// A route's timeout starts after the delay, so only that of an earlier proxy can run out.
fn delay(settings: &Object<'_>, request: &Request) -> Option<Effect> {
    let delay = settings.get("delay");
    let held = duration(delay.get("fixed_delay"))?;
    let (fails, beyond) = match request.deadline.filter(|deadline| held >= *deadline) {
        Some(deadline) => (true, format!(", past the caller's timeout of {}", words(deadline))),
        None if held >= PATIENCE => (true, ", longer than most callers wait".to_owned()),
        None => (false, String::new()),
    };
    Some((share(delay.get("percentage")), fails, format!("are held for {}{beyond}", words(held))))
}
