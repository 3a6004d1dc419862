//! What Prometheus knows of each proxy that bears on an edit.

use std::collections::BTreeMap;

use anyhow::Result;
use xdscope_core::checks::fingerprints;
use xdscope_core::metrics::catalog::*;
use xdscope_core::metrics::encoding::unescape;
use xdscope_core::metrics::{Label, Metric};

use crate::api::{ProxyName, Sample};
use crate::promql::{Selection, istiod_rejections, unpack_into};
use crate::rules::rollup::{ABSENT, PROBLEM, RESOURCE, SERIES};
use crate::wait::kinds::Role;
use crate::wait::object::Object;
use crate::wait::scraped::Scraped;

const TYPE: &str = Label::Type.name();
const KIND: &str = Label::Kind.name();

/// All times are Unix seconds.
pub struct Evidence {
    pub now: f64,
    pub proxies: BTreeMap<ProxyName, Seen>,
    /// When istiod's own counters were last scraped, if they are.
    pub istiod_scraped_at: Option<f64>,
}

#[derive(Default)]
pub struct Seen {
    /// The watcher's latest heartbeat.
    pub heard_at: Option<f64>,
    pub was_watched_at_edit: bool,
    pub scrape_fails: bool,
    /// The rules say that it should run xdscope, and does not.
    pub is_absent: bool,
    pub fingerprints_known: bool,
    /// The object's fingerprint, which is 0 once the object has gone from the proxy.
    pub fingerprint: Option<u64>,
    pub fingerprint_at_edit: Option<u64>,
    pub changed_at: Option<f64>,
    /// Why the edit may be missing, or only in part, or of no use, whatever the fingerprint says.
    pub obstacle: Option<String>,
}

struct Gathering<'a> {
    scraped: &'a Scraped<'a>,
    object: &'a Object,
    edited_at: f64,
    evidence: Evidence,
}

/// Every query is for the same instant, so that a scrape between two cannot mix two states.
pub fn gather(scraped: &Scraped<'_>, object: &Object, edited_at: f64) -> Result<Evidence> {
    let now = scraped.now()?;
    let istiod = scraped.prometheus.query("max(timestamp(pilot_xds))", now)?;
    let proxies = scraped.proxies(now)?.into_iter().map(|name| (name, Seen::default())).collect();
    let evidence = Evidence { now, proxies, istiod_scraped_at: istiod.first().map(|at| at.value) };
    let mut gathering = Gathering { scraped, object, edited_at, evidence };
    gathering.watchers()?;
    gathering.object()?;
    gathering.obstacles()?;
    Ok(gathering.evidence)
}

impl Gathering<'_> {
    fn watchers(&mut self) -> Result<()> {
        let (now, heartbeat) = (self.evidence.now, LAST_POLL.name);
        self.note(&[], &self.scraped.unreachable(), now, |seen, _| seen.scrape_fails = true)?;
        self.note(&[], &format!(r#"{SERIES}{{{PROBLEM}="{ABSENT}"}}"#), now, |seen, _| {
            seen.is_absent = true
        })?;
        self.note(&[], heartbeat, now, |seen, at| seen.heard_at = Some(at.value))?;
        self.note(&[], heartbeat, self.edited_at, |seen, _| seen.was_watched_at_edit = true)?;
        let known = Selection::of(&CHECK_KNOWN).with(Label::Check, fingerprints::CHECK.id.known_as);
        self.note(&[], &known.that_are("> 0"), now, |seen, _| seen.fingerprints_known = true)
    }

    fn object(&mut self) -> Result<()> {
        let now = self.evidence.now;
        self.note_object(&OBJECT_FINGERPRINT, now, |seen, value| {
            seen.fingerprint = Some(value as u64);
        })?;
        self.note_object(&OBJECT_FINGERPRINT, self.edited_at, |seen, value| {
            seen.fingerprint_at_edit = Some(value as u64);
        })?;
        self.note_object(&OBJECT_CHANGED, now, |seen, value| seen.changed_at = Some(value))
    }

    /// The first that is found for a proxy stands.
    fn obstacles(&mut self) -> Result<()> {
        let labels = &self.scraped.labels;
        let is_routing = self.object.kind.role == Role::Routing;
        let config_types: &[&str] = if is_routing { &["rds", "lds"] } else { &["cds"] };
        let above_zero = |metric, label: Label| {
            labels.each(&[label.name()], &Selection::of(metric).that_are("> 0"))
        };
        if is_routing {
            self.obstruct(
                &above_zero(&ROUTE_CONFIG_MISSING, Label::RouteConfig),
                Label::RouteConfig.name(),
                |table| format!("has no route table {table}, which was rejected or never came"),
            )?;
        }

        let rejected = |config_type: &str| {
            format!("rejected an update of {config_type}, which may hold the edit")
        };
        let of_its_types =
            |metric| Selection::of(metric).with(Label::Type, &config_types.join("|"));
        let since = of_its_types(&CONFIG_LAST_REJECTED).that_are(&format!(">= {}", self.edited_at));
        for series in [since, of_its_types(&CONFIG_REJECTED).that_are("> 0")] {
            self.obstruct(&labels.each(&[TYPE], &series), Label::Type.name(), rejected)?;
        }
        for config_type in config_types {
            self.obstruct(&self.rejected_at_istiod(config_type), Label::Type.name(), |_| {
                rejected(config_type)
            })?;
        }

        let down = labels.each(&[Label::Channel.name()], &format!("{} == 0", CHANNEL_UP.name));
        let down =
            format!("{down} unless {}", above_zero(&CHANNEL_CARRIES_SECRETS, Label::Channel));
        self.obstruct(&down, Label::Channel.name(), |channel| {
            format!("gets no updates, as its channel {channel} is down")
        })?;

        let missing = ROUTE_MISSING_CLUSTER.name;
        let new = format!("{missing} > 0 unless {missing} offset {}ms > 0", self.age_millis());
        // The label that names the proxy's own cluster may be `cluster_name` too.
        let named = unpack_into(&new, Label::ClusterName.name(), RESOURCE);
        self.obstruct(&format!("group by ({labels}, {RESOURCE}) ({named})"), RESOURCE, |cluster| {
            format!("has a route that leads nowhere, as {cluster} does not exist")
        })
    }

    /// The proxies whose rejections istiod has counted since the edit. A stock proxy counts none of
    /// its route tables.
    fn rejected_at_istiod(&self, config_type: &str) -> String {
        let named = istiod_rejections::named(config_type);
        let unmoved = istiod_rejections::unmoved(config_type, &format!("{}ms", self.age_millis()));
        self.scraped.labels.of_istiod_node(&format!("{named} > 0 unless {unmoved}"), &[])
    }

    fn age_millis(&self) -> u64 {
        ((self.evidence.now - self.edited_at) * 1_000.0).max(1.0) as u64
    }

    /// `say` is given each sample's value of `label`.
    fn obstruct(&mut self, query: &str, label: &str, say: impl Fn(&str) -> String) -> Result<()> {
        for (name, sample) in self.scraped.by_proxy(query, self.evidence.now)? {
            if let Some(seen) = self.evidence.proxies.get_mut(&name) {
                seen.obstacle.get_or_insert_with(|| say(&unescape(sample.label(label))));
            }
        }
        Ok(())
    }

    /// The kind is compared here and not in the query, because a scrape may rename either label.
    fn note_object(&mut self, metric: &Metric, time: f64, note: fn(&mut Seen, f64)) -> Result<()> {
        // Its dots may still be escaped. Kubernetes allows nothing else that a regex would act on.
        let id = self.object.id().replace('.', "(?:[.]|%2E)");
        let (named, kind) = (Selection::of(metric).with(Label::Name, &id), self.object.kind.name());
        self.note(&[KIND], &named.all(), time, |seen, sample| {
            if sample.label(KIND) == kind {
                note(seen, sample.value);
            }
        })
    }

    fn note(
        &mut self,
        own_labels: &[&str],
        series: &str,
        time: f64,
        note: impl Fn(&mut Seen, &Sample),
    ) -> Result<()> {
        for (name, sample) in self.scraped.each(own_labels, series, time)? {
            self.evidence.proxies.entry(name).and_modify(|seen| note(seen, &sample));
        }
        Ok(())
    }
}
