//! The rejections that a stock proxy keeps no count of, which are those of route tables and of
//! endpoints. Only istiod knows of them, so without its word a proxy is not known to be healthy.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use xdscope_core::checks::config_rejected::known_as;
use xdscope_core::label_values::{ConfigType, ObjectKind};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHECK_KNOWN, CONFIG_LAST_UPDATE, LAST_POLL, OBJECT_CHANGED};
use xdscope_inspect::fetch::istiod::Istiods;

use super::report::{DIAGNOSE, Row};
use crate::api::{Prometheus, ProxyName};
use crate::promql::{ProxyLabels, Selection, extract, istiod_rejections};
use crate::rules::rollup::{CHECK_UNKNOWN, HEALTHY, ISTIOD_REJECTED, Rank};

const HIDDEN_TYPES: [ConfigType; 2] = [ConfigType::Rds, ConfigType::Eds];
const MAKE_IT_SEEN: &str = "scrape istiod's port 15014, or let kubectl port-forward to istiod";
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// Seconds after which a proxy must show in istiod's count of connections.
const COUNTED_AFTER: f64 = 120.0;
/// Each distinct time of an accepted update takes a query.
const MAX_UPDATE_TIMES: usize = 20;

/// Where to find istiod.
pub struct IstiodPlace<'a> {
    pub context: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rejection {
    None,
    Stands,
    /// istiod has counted one, and its counters never fall.
    MayStand,
    Unseen,
}

struct Counters<'a> {
    prometheus: &'a Prometheus,
    labels: &'a ProxyLabels,
    now: f64,
}

/// Corrects the roll-up's rows by what istiod's counters and its `syncz` say.
pub fn correct(
    rows: &mut Vec<Row>,
    prometheus: &Prometheus,
    labels: &ProxyLabels,
    now: f64,
    istiod: Option<IstiodPlace<'_>>,
) -> Result<()> {
    let counters = Counters { prometheus, labels, now };
    let having = |is_wanted: fn(&str) -> bool| -> BTreeSet<ProxyName> {
        rows.iter().filter(|row| is_wanted(&row.problem)).map(|row| row.proxy.clone()).collect()
    };
    let healthy = having(|problem| problem == HEALTHY);
    let in_doubt = having(|problem| [HEALTHY, ISTIOD_REJECTED].contains(&problem));
    let covered = counters.clusters_with_istiod_scraped(&healthy)?;
    let mut found = Vec::new();
    for config_type in HIDDEN_TYPES {
        let known = Selection::of(&CHECK_KNOWN).with(Label::Check, &known_as(config_type.name()));
        let seeing = counters.proxies(&labels.each(&[], &known.that_are("> 0")), now)?;
        let (named, cleared) = counters.named_and_cleared(config_type)?;
        for proxy in in_doubt.iter().filter(|proxy| !seeing.contains_key(proxy)) {
            let rejection = if named.contains(proxy) && !cleared.contains(proxy) {
                Rejection::MayStand
            } else if covered.contains(&proxy.cluster) {
                Rejection::None
            } else {
                Rejection::Unseen
            };
            found.push((proxy.clone(), config_type, rejection));
        }
    }
    if let Some(place) = istiod.filter(|_| found.iter().any(|(.., one)| *one != Rejection::None)) {
        ask_syncz(&place, &mut found);
    }
    apply(rows, found, now);
    Ok(())
}

/// istiod sends all of a proxy's route tables in each push, so its last error is the present one.
/// Where it cannot be asked, the rows say how to let it be.
fn ask_syncz(place: &IstiodPlace<'_>, found: &mut [(ProxyName, ConfigType, Rejection)]) {
    let Ok(istiods) = Istiods::find(place.context, place.namespace, ANSWER_WITHIN) else { return };
    let roll = istiods.roll(None);
    let mut clusters = BTreeMap::<String, BTreeSet<String>>::new();
    for (proxy, ..) in found.iter() {
        clusters.entry(proxy.id()).or_default().insert(proxy.cluster.clone());
    }
    // Of two proxies with one name, nothing tells which is in kubectl's cluster.
    for (proxy, config_type, rejection) in
        found.iter_mut().filter(|(proxy, ..)| clusters[&proxy.id()].len() == 1)
    {
        // An istiod before 1.24 lists no pushes, and no errors either.
        if let Some(status) = roll.find(&proxy.id()).ok().filter(|status| !status.pushes.is_empty())
        {
            *rejection = status.error(*config_type).map_or(Rejection::None, |_| Rejection::Stands);
        }
    }
}

fn apply(rows: &mut Vec<Row>, found: Vec<(ProxyName, ConfigType, Rejection)>, now: f64) {
    let is_warning = |row: &Row| row.problem == ISTIOD_REJECTED;
    let mut warnings: BTreeMap<_, _> = (rows.extract_if(.., |row| is_warning(row)))
        .map(|row| ((row.proxy.clone(), row.resource.clone()), row))
        .collect();
    let mut unseen = BTreeSet::new();
    for (proxy, config_type, rejection) in found {
        let warning = warnings.remove(&(proxy.clone(), config_type.to_string()));
        let row = |problem: &str, resource: &str, rank, next| Row {
            proxy: proxy.clone(),
            problem: problem.to_owned(),
            resource: resource.to_owned(),
            rank,
            since: now,
            next,
        };
        rows.push(match (rejection, warning) {
            (Rejection::Stands | Rejection::MayStand | Rejection::Unseen, Some(warning)) => warning,
            (Rejection::Stands, None) => {
                row(ISTIOD_REJECTED, config_type.name(), Rank::Warning, None)
            }
            (Rejection::MayStand, None) => {
                row(ISTIOD_REJECTED, config_type.name(), Rank::Unseen, Some(DIAGNOSE))
            }
            (Rejection::Unseen, None) if unseen.insert(proxy.clone()) => {
                row(CHECK_UNKNOWN, &known_as(config_type.name()), Rank::Unseen, Some(MAKE_IT_SEEN))
            }
            _ => row(HEALTHY, "", Rank::Warning, None),
        });
    }
    rows.extend(warnings.into_values());
}

impl Counters<'_> {
    fn proxies(&self, query: &str, time: f64) -> Result<BTreeMap<ProxyName, f64>> {
        let samples = self.prometheus.query(query, time)?.into_iter();
        Ok(samples.map(|sample| (sample.proxy(self.labels), sample.value)).collect())
    }

    /// A replica or a revision that is not scraped shows as connections that no counter accounts for.
    fn clusters_with_istiod_scraped(
        &self,
        healthy: &BTreeSet<ProxyName>,
    ) -> Result<BTreeSet<String>> {
        let settled =
            self.proxies(&self.labels.each(&[], LAST_POLL.name), self.now - COUNTED_AFTER)?;
        let connections = format!("sum by ({}) (pilot_xds)", self.labels.cluster);
        let accounts_for_all = |(istiods, connections): &(ProxyName, f64)| {
            let own = healthy.iter().filter(|proxy| proxy.cluster == istiods.cluster);
            *connections >= own.filter(|proxy| settled.contains_key(proxy)).count() as f64
        };
        let by_cluster = self.proxies(&connections, self.now)?.into_iter();
        Ok(by_cluster.filter(accounts_for_all).map(|(istiods, _)| istiods.cluster).collect())
    }

    /// The proxies that istiod's counters name, and those of them that have since taken their route
    /// tables with no further rejection.
    fn named_and_cleared(
        &self,
        config_type: ConfigType,
    ) -> Result<(BTreeSet<ProxyName>, BTreeSet<ProxyName>)> {
        let counter = istiod_rejections::named(config_type.name());
        let naming = |series: &str| {
            // Prometheus renames istiod's label where the target has a `node` of its own.
            let series = extract(series, "node", "exported_node", "(.+)");
            let found = self.proxies(&self.labels.of_istiod_node(&series, &[]), self.now)?;
            anyhow::Ok(found.into_keys().collect::<BTreeSet<_>>())
        };
        let (named, mut cleared) = (naming(&format!("{counter} > 0"))?, BTreeSet::new());
        if named.is_empty() || config_type != ConfigType::Rds {
            return Ok((named, cleared));
        }
        let changes = Selection::of(&OBJECT_CHANGED)
            .with(Label::Kind, ObjectKind::VirtualService.name())
            .all();
        // istiod sends every route table again with a push of clusters.
        let pushes =
            Selection::of(&CONFIG_LAST_UPDATE).with(Label::Type, ConfigType::Cds.name()).all();
        let changes = format!("{changes} or {pushes}");
        let mut by_time = BTreeMap::<u64, BTreeSet<ProxyName>>::new();
        for (proxy, at) in self.proxies(&self.labels.each(&[], &changes), self.now)? {
            if named.contains(&proxy) && at > 0.0 && at < self.now {
                by_time.entry(at as u64).or_default().insert(proxy);
            }
        }
        for (at, proxies) in by_time.into_iter().rev().take(MAX_UPDATE_TIMES) {
            // One push can have a table taken and another rejected, so the counter must be the same
            // in a scrape from before that update and in one from after it.
            let span = format!("{}s", self.now as u64 - at + 2);
            let unmoved = istiod_rejections::unmoved(config_type.name(), &span);
            let unmoved = format!("{unmoved} and timestamp({counter}) > {}", at + 2);
            cleared.extend(
                proxies.difference(&naming(&format!("{counter} > 0 unless ({unmoved})"))?).cloned(),
            );
        }
        Ok((named, cleared))
    }
}
