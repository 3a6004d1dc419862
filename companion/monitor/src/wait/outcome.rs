//! Whether the wait is over, and how that is told.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use xdscope_console::output::{json_text, printable};

use super::edit::Edit;
use super::standing::{Reason, Standing, Standings};
use crate::api::ProxyName;
use crate::wording::{a_few, moment, proxies};

const NAMES_SHOWN: usize = 10;

pub struct Outcome<'a> {
    pub edit: &'a Edit,
    pub standings: Standings,
    pub allow_unknown: bool,
    /// Why istiod could not be asked, about some proxies or all.
    pub istiod_failure: Option<String>,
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
        current > 0 && straggler == 0 && (self.allow_unknown || unknown == 0)
    }

    fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for standing in self.standings.values() {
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

    /// One line that says how far the edit has come.
    pub fn progress(&self) -> String {
        let (object, Counts { current, removed, straggler, unknown, .. }) =
            (&self.edit.object, self.counts());
        let mut line = match current + straggler {
            0 => format!("{object} shows on no proxy"),
            running => format!("{object} is current on {current} of {}", proxies(running)),
        };
        for (count, words) in [(removed, "removed from"), (unknown, "unknown on")] {
            if count > 0 {
                line += &format!(", {words} {count}");
            }
        }
        line
    }

    pub fn text(&self) -> String {
        let mut alike: BTreeMap<&Standing, Vec<&ProxyName>> = BTreeMap::new();
        for (name, standing) in &self.standings {
            alike.entry(standing).or_default().push(name);
        }
        let mut lines = vec![format!("{} (edited {})", self.progress(), moment(self.edit.time))];
        for (standing, names) in alike {
            let names = a_few(names, NAMES_SHOWN);
            lines.push(match standing {
                Standing::Straggler(reason) => format!("  waiting for {names}: {reason}"),
                Standing::Unknown(reason) => format!("  cannot vouch for {names}: {reason}"),
                Standing::Unwatched => format!("  not waited for {names}: {}", Reason::Absent),
                Standing::Removed => format!("  removed from {names}"),
                Standing::Current | Standing::Unaffected => continue,
            });
        }
        if !self.has_arrived() {
            lines.extend(
                self.istiod_failure.iter().map(|why| format!("Could not ask istiod: {why}")),
            );
            lines.push(self.advice());
        }
        lines.iter().map(|line| format!("{}\n", printable(line))).collect()
    }

    fn advice(&self) -> String {
        let straggler =
            self.standings.iter().find(|(_, its)| matches!(its, Standing::Straggler(_)));
        let analyze = format!("Next: istioctl analyze -n {}", self.edit.object.namespace);
        match (straggler, self.counts()) {
            (Some((ProxyName { pod, namespace, .. }, _)), _) => {
                let words = ["xdscope", "diagnose", &format!("pod/{pod}"), "-n", namespace];
                format!("Next: {}", shlex::try_join(words).unwrap_or_default())
            }
            (None, Counts { current: 1.., .. }) => {
                "Next: xdscope status, or add --allow-unknown to pass without those proxies".into()
            }
            (None, Counts { removed: 1.., .. }) => format!("No proxy runs it any more. {analyze}"),
            (None, _) if self.standings.is_empty() => {
                "Prometheus knows no proxy. Next: check --prometheus, --tenant and --cluster".into()
            }
            (None, _) => format!(
                "Either the edit was rejected, or it changes nothing, or the object applies to no \
                 proxy that runs xdscope. {analyze}"
            ),
        }
    }

    pub fn json(&self) -> String {
        let concerned = self.standings.iter().filter(|(_, its)| **its != Standing::Unaffected);
        let entries: Vec<_> = concerned.map(|(name, standing)| Entry { name, standing }).collect();
        let object = &self.edit.object;
        json_text(&json!({
            "version": 1,
            "object": {"kind": object.kind.name(), "name": object.name, "namespace": object.namespace},
            "edited": moment(self.edit.time),
            "arrived": self.has_arrived(),
            "counts": self.counts(),
            "proxies": entries,
            "istiod_error": self.istiod_failure,
        }))
    }
}
