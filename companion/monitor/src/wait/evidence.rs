//! What Prometheus knows of each proxy that bears on an edit. It works without the rules.

use std::collections::BTreeMap;

use anyhow::Result;
use xdscope_core::checks::fingerprints;
use xdscope_core::metrics::catalog::*;
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::metrics::{Label, Metric, OVERFLOW};

use super::edit::Edit;
use super::object::Kind;
use crate::api::{Prometheus, ProxyName, Sample};
use crate::promql::{ProxyLabels, Selection};
use crate::{rules, targets};

const TYPE: &str = Label::Type.name();
const KIND: &str = Label::Kind.name();

/// All times are Unix seconds.
pub struct Evidence {
    pub now: f64,
    pub proxies: BTreeMap<ProxyName, Seen>,
    /// When istiod's own counters were last scraped, if they are.
    pub istiod_scraped_at: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Seen {
    /// The watcher's latest heartbeat.
    pub heard_at: Option<f64>,
    pub was_watched_at_edit: bool,
    pub scrape_fails: bool,
    /// The rules say that it should run xdscope, and does not.
    pub is_absent: bool,
    pub istio_version: String,
    pub fingerprints_known: bool,
    pub config_fingerprint: Option<u64>,
    /// The object's fingerprint, which is 0 once the object has gone from the proxy.
    pub fingerprint: Option<u64>,
    pub fingerprint_at_edit: Option<u64>,
    pub changed_at: Option<f64>,
    /// Some object has no series of its own, because of the cap.
    pub overflowed: bool,
    /// Its inventory or its traffic names the object.
    pub uses_object: bool,
    pub channel_down: Option<String>,
    pub missing_table: Option<String>,
    /// The type of an update that it has rejected since the edit.
    pub rejected_since_edit: Option<String>,
    /// The type whose latest update it rejected, at any time.
    pub rejecting: Option<String>,
}

struct Gathering<'a> {
    prometheus: &'a Prometheus,
    labels: &'a ProxyLabels,
    edit: &'a Edit,
    evidence: Evidence,
}

/// Every query is for the same instant, so that a scrape between two cannot mix two states.
pub fn gather(prometheus: &Prometheus, labels: &ProxyLabels, edit: &Edit) -> Result<Evidence> {
    // Samples are dated at the start of their scrape, so the latest second is still being written.
    let now = prometheus.now()? - 1.0;
    let scraped = prometheus.query("max(timestamp(pilot_xds))", now)?;
    let istiod_scraped_at = scraped.first().map(|sample| sample.value);
    let evidence = Evidence { now, proxies: BTreeMap::new(), istiod_scraped_at };
    let mut gathering = Gathering { prometheus, labels, edit, evidence };
    gathering.proxies()?;
    gathering.watchers()?;
    gathering.object()?;
    gathering.obstacles()?;
    Ok(gathering.evidence)
}

impl Gathering<'_> {
    /// Finds every proxy, with xdscope or without. The other steps only add to those found here.
    fn proxies(&mut self) -> Result<()> {
        let (labels, heartbeat, now) = (self.labels, LAST_POLL.name, self.evidence.now);
        let unreachable = format!(
            "up == 0 and on ({labels}) last_over_time({heartbeat}[1h]) unless on ({labels}) {heartbeat}"
        );
        let mut signs = targets::witnesses(None, labels);
        signs.extend([heartbeat.to_owned(), unreachable.clone()]);
        let all: Vec<_> =
            signs.iter().map(|sign| format!("group by ({labels}) ({sign})")).collect();
        for sample in self.prometheus.query(&all.join(" or "), now)? {
            self.evidence.proxies.entry(sample.proxy(labels)).or_default();
        }
        self.note(&[], &unreachable, now, |seen, _| seen.scrape_fails = true)?;
        self.note(&[], &rules::absent_proxies(), now, |seen, _| seen.is_absent = true)
    }

    fn watchers(&mut self) -> Result<()> {
        let (now, heartbeat) = (self.evidence.now, LAST_POLL.name);
        self.note(&[], heartbeat, now, |seen, at| seen.heard_at = Some(at.value))?;
        self.note(&[], heartbeat, self.edit.time, |seen, _| seen.was_watched_at_edit = true)?;
        let known = Selection::of(&CHECK_KNOWN).with(Label::Check, fingerprints::CHECK.id.known_as);
        self.note(&[], &known.that_are("> 0"), now, |seen, _| seen.fingerprints_known = true)?;
        let version = Label::IstioVersion.name();
        self.note(&[version], &Selection::of(&PROXY_INFO).that_are("> 0"), now, |seen, info| {
            seen.istio_version = info.label(version).to_owned();
        })?;
        let config_type = self.edit.object.kind.config_types()[0];
        let config = Selection::of(&CONFIG_FINGERPRINT).with(Label::Type, config_type);
        self.note(&[], &config.all(), now, |seen, sample| {
            seen.config_fingerprint = Some(sample.value as u64);
        })
    }

    fn object(&mut self) -> Result<()> {
        let (now, id) = (self.evidence.now, self.edit.object.id_regex());
        self.note_object(&OBJECT_FINGERPRINT, now, |seen, value| {
            seen.fingerprint = Some(value as u64);
        })?;
        self.note_object(&OBJECT_FINGERPRINT, self.edit.time, |seen, value| {
            seen.fingerprint_at_edit = Some(value as u64);
        })?;
        self.note_object(&OBJECT_CHANGED, now, |seen, value| seen.changed_at = Some(value))?;
        let overflow = Selection::of(&OBJECT_FINGERPRINT).with(Label::Name, OVERFLOW);
        self.note(&[], &overflow.all(), now, |seen, _| seen.overflowed = true)?;

        let (inventory, label) = self.edit.object.kind.inventory();
        for metric in [inventory, &REQUESTS, &CONNECTIONS] {
            let naming_it = Selection::of(metric).with(label, &id).that_are("> 0");
            self.note(&[], &naming_it, now, |seen, _| seen.uses_object = true)?;
        }
        Ok(())
    }

    fn obstacles(&mut self) -> Result<()> {
        let (labels, now, kind) = (self.labels, self.evidence.now, self.edit.object.kind);
        let text = |sample: &Sample, label| Some(unescape(sample.label(label)));
        let channel = Label::Channel.name();
        let down = labels.each(&[channel], &format!("{} == 0", CHANNEL_UP.name));
        let of_secrets = labels.each(&[channel], &format!("{} > 0", CHANNEL_CARRIES_SECRETS.name));
        self.note_as_is(&format!("{down} unless {of_secrets}"), now, |seen, sample| {
            seen.channel_down = text(sample, channel);
        })?;
        if kind == Kind::VirtualService {
            let table = Label::RouteConfig.name();
            let missing = Selection::of(&ROUTE_CONFIG_MISSING).that_are("> 0");
            self.note(&[table], &missing, now, |seen, sample| {
                seen.missing_table = text(sample, table)
            })?;
        }

        let types = kind.config_types().join("|");
        let of_its_types = |metric| Selection::of(metric).with(Label::Type, &types);
        self.note(
            &[TYPE],
            &of_its_types(&CONFIG_REJECTED).that_are("> 0"),
            now,
            |seen, sample| {
                seen.rejecting = text(sample, TYPE);
            },
        )?;
        let since = of_its_types(&CONFIG_LAST_REJECTED).that_are(&format!(">= {}", self.edit.time));
        self.note(&[TYPE], &since, now, |seen, sample| {
            seen.rejected_since_edit = text(sample, TYPE)
        })?;
        for config_type in kind.config_types() {
            self.note_as_is(&self.rejected_at_istiod(config_type), now, |seen, _| {
                seen.rejected_since_edit = Some((*config_type).to_owned());
            })?;
        }
        Ok(())
    }

    /// The proxies whose rejections istiod has counted since the edit. A stock proxy counts none of
    /// its route tables.
    fn rejected_at_istiod(&self, config_type: &str) -> String {
        let labels = self.labels;
        let counter = format!("pilot_xds_{config_type}_reject");
        let age = ((self.evidence.now - self.edit.time) * 1_000.0).max(1.0) as u64;
        let risen = format!("{counter} > 0 unless {counter} == {counter} offset {age}ms");
        labels.of_istiod_node(&risen, &[])
    }

    /// The kind is compared here and not in the query, because a scrape may rename either label.
    fn note_object(&mut self, metric: &Metric, time: f64, note: fn(&mut Seen, f64)) -> Result<()> {
        let object = &self.edit.object;
        let named = Selection::of(metric).with(Label::Name, &object.id_regex());
        self.note(&[KIND], &named.all(), time, |seen, sample| {
            if sample.label(KIND) == object.kind.name() {
                note(seen, sample.value);
            }
        })
    }

    /// Calls `note` for each proxy and value of `own_labels` that the series have at `time`.
    fn note(
        &mut self,
        own_labels: &[&str],
        series: &str,
        time: f64,
        note: impl Fn(&mut Seen, &Sample),
    ) -> Result<()> {
        self.note_as_is(&self.labels.each(own_labels, series), time, note)
    }

    fn note_as_is(
        &mut self,
        query: &str,
        time: f64,
        note: impl Fn(&mut Seen, &Sample),
    ) -> Result<()> {
        for sample in self.prometheus.query(query, time)? {
            if let Some(seen) = self.evidence.proxies.get_mut(&sample.proxy(self.labels)) {
                note(seen, &sample);
            }
        }
        Ok(())
    }
}
