//! One change: make it, watch the requests and the pager, and undo it.

use std::collections::BTreeMap;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use fastrand::Rng;
use serde_json::Value;

use super::callers::Flow;
use super::explanations;
use super::mutator;
use super::score::{Page, Record, Truth};
use super::site::Site;

/// These are seconds on the rules' default timers.
const HISTORY: u64 = 600;
/// A change has had this long to take effect, or to settle, before its requests are judged.
const SETTLING: u64 = 60;
const WATCHED: u64 = 340;
const WATCHED_AFTER_REPAIR: u64 = 240;
/// One change in so many is undone within a minute.
const BRIEF_ONE_IN: u8 = 8;

/// `healthy_since` is when the namespace's traffic last began to succeed, and is kept up to date.
pub fn run(site: &mut Site<'_>, seed: u64, healthy_since: &mut Instant) -> Result<Record> {
    let (pace, rng) = (site.stage.pace, &mut Rng::with_seed(seed));
    site.run_until(*healthy_since + pace.seconds(HISTORY))?;
    let change = mutator::draw(rng, &site.objects, &site.style.additions(), pace, |object| {
        site.api.would_accept(object)
    })?;
    let undone_after = (rng.u8(..BRIEF_ONE_IN) == 0).then(|| rng.u64(5..50));
    let decoy = mutator::decoy(rng, &site.objects, &change.culprit())?;
    let began = Instant::now();
    if rng.bool() {
        site.make(&change.effect).and_then(|()| site.make(&decoy))?;
    } else {
        site.make(&decoy).and_then(|()| site.make(&change.effect))?;
    }
    if let Some(seconds) = undone_after {
        site.run_until(began + pace.seconds(seconds))?;
        site.undo(&change.effect)?;
    }
    site.run_until(began + pace.seconds(WATCHED))?;

    let judged = began + pace.seconds(SETTLING + undone_after.map_or(0, |_| SETTLING));
    let failing = failing_flows(site, judged);
    let is_clean = site.wanted_flows().all(|flow| share([flow], judged) < 0.03);
    let truth = match undone_after {
        _ if !failing.is_empty() => Truth::Outage,
        Some(_) if is_clean => Truth::Brief,
        None if is_clean => Truth::Harmless,
        _ => Truth::Partial,
    };
    let mut record = Record {
        seed,
        kind: change.kind.to_owned(),
        change: change.description.clone(),
        culprit: change.culprit(),
        namespace: site.namespace.clone(),
        truth,
        failing: failing.iter().map(|flow| (flow.name(), flow.service.to_owned())).collect(),
        shares: site.wanted_flows().map(|flow| (flow.name(), share([flow], judged))).collect(),
        pages: pages(site, began, began)?,
        explanations: None,
    };
    if site.stage.explains && undone_after.is_none() {
        record.explanations = Some(explanations::ask(site, &record, &failing, judged, rng)?);
    }

    if undone_after.is_none() {
        site.undo(&change.effect)?;
    }
    site.undo(&decoy)?;
    site.stage.ensure_istiod_pushes(seed)?;
    let repaired = site.await_health()?;
    if truth == Truth::Outage || truth == Truth::Partial || !record.pages.is_empty() {
        site.run_until(repaired + pace.seconds(WATCHED_AFTER_REPAIR))?;
        record.pages = pages(site, began, repaired)?;
    }
    // A flow that stopped or failed needs its history again.
    let expected = (repaired - began).div_duration_f64(pace.seconds(5));
    let succeeded = |flow: &Flow| {
        let (failed, sent) = flow.failed_since(began);
        (sent - failed) as f64
    };
    if !is_clean || site.wanted_flows().any(|flow| succeeded(flow) < 0.8 * expected) {
        *healthy_since = repaired;
    }
    Ok(record)
}

pub fn share<'a>(flows: impl IntoIterator<Item = &'a Flow>, since: Instant) -> f64 {
    let counts = flows.into_iter().map(|flow| flow.failed_since(since));
    let (failed, sent) = counts.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    failed as f64 / sent.max(1) as f64
}

/// The flows of which half or more failed. Half of a service's requests cannot fail without one.
fn failing_flows(site: &Site<'_>, since: Instant) -> Vec<Flow> {
    let fails = |flow: &&Flow| flow.failed_since(since).1 >= 5 && share([*flow], since) >= 0.5;
    site.wanted_flows().filter(fails).cloned().collect()
}

/// The namespace's traffic pages since `began`. One that stops and starts again counts twice.
fn pages(site: &Site<'_>, began: Instant, repaired: Instant) -> Result<Vec<Page>> {
    let (pace, now) = (site.stage.pace, SystemTime::UNIX_EPOCH.elapsed()?.as_secs_f64());
    let [began, repaired] = [began, repaired].map(|moment| now - moment.elapsed().as_secs_f64());
    let query = "ALERTS{alertstate='firing',severity='critical',alertname=~'.*(Traffic|Listener)'}";
    let step = pace.seconds(10).as_secs_f64();
    let path = format!("query_range?query={query}&start={began}&end={now}&step={step}");
    let mut pages = Vec::new();
    for series in site.stage.prometheus.api(&path)?["result"].as_array().into_iter().flatten() {
        let labels: BTreeMap<String, String> = serde_json::from_value(series["metric"].clone())?;
        if !labels.values().any(|value| value.split('.').any(|part| part == site.namespace)) {
            continue;
        }
        let samples = series["values"].as_array().into_iter().flatten();
        let times: Vec<f64> = samples.filter_map(|sample: &Value| sample[0].as_f64()).collect();
        for spell in times.chunk_by(|earlier, later| later - earlier < 1.5 * step) {
            pages.push(Page {
                labels: labels.clone(),
                began_after: (spell[0] - began) * pace.speed(),
                ended_after_repair: (spell[spell.len() - 1] - repaired) * pace.speed(),
            });
        }
    }
    Ok(pages)
}
