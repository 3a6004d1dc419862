//! Reads a running proxy. These few GETs are all that is ever sent.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context as _, Error, Result};
use xdscope_core::checks::channels;
use xdscope_core::metrics::catalog::FAILURES;
use xdscope_core::snapshot::SecretContent;

use super::need::Need;
use crate::formats::document;
use crate::proxy::Proxy;

/// The traffic filter writes its counters this often, so closer samples would show no change.
const COUNTERS_WRITTEN_EVERY: Duration = Duration::from_secs(1);

pub type Get<'a> = &'a mut dyn FnMut(&'static str) -> Result<Vec<u8>>;

/// Fails only when admin does not answer at all. A later document that fails goes to `errors`.
pub fn read(get: Get<'_>, label: &str, need: Need, errors: &mut Vec<Error>) -> Result<Proxy> {
    let mut fetch = |path: &'static str| -> Result<Option<Proxy>> {
        let documents = get(path).and_then(|bytes| document::read("", bytes));
        Ok(documents.with_context(|| format!("cannot read {path} of {label}"))?.pop())
    };
    // An endpoint's metadata picks its transport socket, and so the secrets that it needs.
    let dump = if need.follows_requests() { "/config_dump?include_eds" } else { "/config_dump" };
    let mut proxy = fetch(dump)?.with_context(|| {
        format!(
            "cannot read {label}: its /config_dump is not Envoy's; check that this is the admin \
             port (15000 in Istio)"
        )
    })?;
    label.clone_into(&mut proxy.label);
    // The dump's resources are judged by when it was made, not by when the sampling ends.
    proxy.taken = Some(unix_now());
    // Only /certs shows a certificate that Envoy refused. The check says so if it is missing.
    if !hides_certificates(&proxy)
        && let Ok(Some(certs)) = fetch("/certs")
    {
        proxy.absorb(certs);
    }
    let mut failed = Vec::new();
    let mut add = |proxy: &mut Proxy, path| {
        if !failed.contains(&path) {
            match fetch(path) {
                Ok(part) => part.into_iter().for_each(|part| proxy.absorb(part)),
                Err(error) => {
                    errors.push(error);
                    failed.push(path);
                }
            }
        }
    };
    if hides_certificates(&proxy) {
        add(&mut proxy, "/certs");
    }
    if need.follows_requests() {
        add(&mut proxy, "/listeners");
    }
    let Some(interval) = need.interval() else {
        if need == Need::Trace {
            add(&mut proxy, "/stats");
            add(&mut proxy, "/clusters");
        }
        return Ok(proxy);
    };
    add(&mut proxy, "/server_info");
    loop {
        let began = Instant::now();
        add(&mut proxy, "/stats");
        add(&mut proxy, "/clusters");
        // One more sample tells a routine reconnect from an outage, and catches slow traffic.
        let has_failures = !proxy.own_series.of(&FAILURES).is_empty();
        let wanted = if streams_changed(&proxy) || has_failures { 2 } else { 1 };
        if proxy.earlier.len() >= wanted {
            return Ok(proxy);
        }
        proxy.begin_sample();
        let pause = if has_failures { interval.max(COUNTERS_WRITTEN_EVERY) } else { interval };
        std::thread::sleep(pause.saturating_sub(began.elapsed()));
    }
}

fn unix_now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// Whether only `/certs` can give the dates of some certificate.
fn hides_certificates(proxy: &Proxy) -> bool {
    let mut secrets = proxy.snapshot.active_secrets().into_iter().flatten().peekable();
    secrets.peek().is_none() || secrets.any(|s| matches!(s.content, SecretContent::Unreadable))
}

fn streams_changed(proxy: &Proxy) -> bool {
    let Some(before) = proxy.earlier.last() else { return false };
    channels::discover(&proxy.snapshot).into_iter().flatten().any(|channel| {
        let [before, now] = [&before.clusters, &proxy.clusters]
            .map(|all| Some(all.get(&channel.name)?.hosts().counters));
        before != now
    })
}
