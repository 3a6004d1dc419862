//! Whether the wait is over, and how that is told.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use xdscope_console::output::{json_text, printable};

use super::edit::Edit;
use super::object::Object;
use super::standing::{BlindSpot, Round, Standing};
use crate::api::ProxyName;
use crate::wording::{a_few, moment, proxies};

const NAMES_SHOWN: usize = 10;

pub struct Outcome<'a> {
    /// There is at least one.
    pub edits: &'a [Edit],
    pub round: Round,
    pub allow_unknown: bool,
}

/// The number of proxies with each standing.
#[derive(Default, Serialize)]
struct Counts {
    current: usize,
    removed: usize,
    straggler: usize,
    unknown: usize,
    unaffected: usize,
    unwatched: usize,
}

/// One proxy in the JSON report.
#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    name: &'a ProxyName,
    #[serde(flatten)]
    standing: &'a Standing,
}

impl Outcome<'_> {
    /// Some proxy must have the new version, so that no data never passes.
    pub fn has_arrived(&self) -> bool {
        let Counts { current, straggler, unknown, .. } = self.counts();
        current > 0
            && straggler == 0
            && self.round.refusals.is_empty()
            && (self.allow_unknown || unknown == 0 && self.round.blind_spots.is_empty())
    }

    fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for standing in self.round.standings.values() {
            *match standing {
                Standing::Straggler(_) => &mut counts.straggler,
                Standing::Unknown(_) => &mut counts.unknown,
                Standing::Current => &mut counts.current,
                Standing::Removed => &mut counts.removed,
                Standing::Unaffected => &mut counts.unaffected,
                Standing::Unwatched => &mut counts.unwatched,
            } += 1;
        }
        counts
    }

    /// One line that says how far the edit has come, and what it waits for.
    pub fn progress(&self) -> String {
        if let Some(refusal) = self.round.refusals.first() {
            return refusal.clone();
        }
        let reason = self.round.standings.iter().min_by_key(|(_, standing)| *standing);
        match reason {
            Some((name, Standing::Straggler(reason) | Standing::Unknown(reason))) => {
                format!("{}; {name}: {reason}", self.headline())
            }
            _ => match self.round.blind_spots.first() {
                Some(spot) => format!("{}. {spot}", self.headline()),
                None => self.headline(),
            },
        }
    }

    fn headline(&self) -> String {
        let Counts { current, removed, straggler, unknown, .. } = self.counts();
        let subject = match self.edits {
            [only] => format!("{} is", only.object),
            all => format!("{} objects are", all.len()),
        };
        let mut line = match current + straggler {
            0 => format!("{subject} seen on no proxy"),
            running => format!("{subject} current on {current} of {}", proxies(running)),
        };
        for (count, words) in [(removed, "removed from"), (unknown, "unknown on")] {
            if count > 0 {
                line += &format!(", {words} {count}");
            }
        }
        line
    }

    fn edited(&self) -> String {
        moment(self.edits.iter().map(|edit| edit.time).fold(0.0, f64::max))
    }

    pub fn text(&self) -> String {
        let Round { standings, istiod_failure, blind_spots, refusals, unchecked } = &self.round;
        let mut alike: BTreeMap<&Standing, Vec<&ProxyName>> = BTreeMap::new();
        for (name, standing) in standings {
            alike.entry(standing).or_default().push(name);
        }
        let mut lines = refusals.clone();
        if lines.is_empty() {
            lines.push(format!("{} (edited {})", self.headline(), self.edited()));
        }
        for (standing, names) in alike {
            let names = a_few(names, NAMES_SHOWN);
            lines.push(match standing {
                Standing::Straggler(reason) => format!("  waiting for {names}: {reason}"),
                Standing::Unknown(reason) => format!("  cannot vouch for {names}: {reason}"),
                Standing::Unwatched => {
                    format!("  not waited for {names}: runs no Envoy with xdscope")
                }
                Standing::Removed => format!("  removed from {names}"),
                Standing::Current | Standing::Unaffected => continue,
            });
        }
        lines.extend(istiod_failure.iter().map(|why| format!("Could not ask istiod: {why}")));
        lines.extend(blind_spots.iter().map(BlindSpot::to_string));
        lines.extend(unchecked.iter().map(|what| format!("Not checked: {what}")));
        lines.extend((!self.has_arrived()).then(|| self.advice()));
        lines.iter().map(|line| format!("{}\n", printable(line))).collect()
    }

    fn advice(&self) -> String {
        let standings = &self.round.standings;
        let straggler = standings.iter().find(|(_, its)| matches!(its, Standing::Straggler(_)));
        let analyze = format!("Next: istioctl analyze -n {}", self.edits[0].object.namespace);
        let is_by_series = !self.round.unchecked.is_empty();
        match (straggler, self.counts()) {
            _ if !self.round.refusals.is_empty() => analyze,
            (Some((ProxyName { pod, namespace, .. }, _)), _) => {
                let words = ["xdscope", "diagnose", &format!("pod/{pod}"), "-n", namespace];
                format!("Next: {}", shlex::try_join(words).unwrap_or_default())
            }
            (None, Counts { current: 1.., unknown: 0, .. }) => {
                "Next: get what is lacking, or add --allow-unknown to pass without that check"
                    .into()
            }
            (None, Counts { current: 1.., .. }) => {
                "Next: xdscope status, or add --allow-unknown to pass without those proxies".into()
            }
            (None, Counts { removed: 1.., .. }) => format!("No proxy runs it any more. {analyze}"),
            (None, _) if !is_by_series && self.round.istiod_failure.is_some() => {
                "Next: mend that, or go by Prometheus alone with --no-istiod".into()
            }
            (None, Counts { unknown: 1.., .. }) if !is_by_series => {
                "Next: mend what is listed above".into()
            }
            (None, _) if !is_by_series => format!("The object applies to no proxy. {analyze}"),
            (None, _) if standings.is_empty() => {
                "Prometheus knows no proxy. Next: check --prometheus, --tenant and --cluster".into()
            }
            (None, _) => format!(
                "Either the edit was rejected, or it changes nothing, or the object applies to no \
                 proxy that runs xdscope. {analyze}"
            ),
        }
    }

    pub fn json(&self) -> String {
        let concerned =
            self.round.standings.iter().filter(|(_, its)| **its != Standing::Unaffected);
        let entries: Vec<_> = concerned.map(|(name, standing)| Entry { name, standing }).collect();
        let describe = |Object { kind, name, namespace }: &Object| json!({"kind": kind.name(), "name": name, "namespace": namespace});
        let objects: Vec<_> = self.edits.iter().map(|edit| describe(&edit.object)).collect();
        let blind_spots = self.round.blind_spots.iter().map(|spot| spot.what.as_str());
        json_text(&json!({
            "version": 1,
            "object": objects[0],
            "objects": objects,
            "edited": self.edited(),
            "arrived": self.has_arrived(),
            "counts": self.counts(),
            "proxies": entries,
            "refusals": self.round.refusals,
            "istiod_error": self.round.istiod_failure,
            "unchecked": self.round.unchecked.iter().copied().chain(blind_spots).collect::<Vec<_>>(),
        }))
    }
}
