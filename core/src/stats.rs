//! `/stats` as text or in Prometheus's format.
//!
//! Which part of a name becomes a label depends on the bootstrap, so both forms are reduced to
//! one spelling: `cluster.xds-grpc;.upstream_rq_total` and
//! `envoy_cluster_upstream_rq_total{cluster_name="xds-grpc"}` are both
//! `cluster_xds_grpc_upstream_rq_total`.

use std::io::BufRead;

use crate::collections::Map;
use crate::label_values::ConfigType;
use crate::wire::lines::for_each_line;
use crate::wire::number;

const NO_FILTER_CHAIN: &str = "_no_filter_chain_match";

#[derive(Clone, Debug, Default)]
pub struct Stats(Map<String, u64>);

/// The counters of one xDS subscription.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subscription {
    pub accepted: u64,
    pub rejected: u64,
    /// Streams that ended or never began.
    pub failed: u64,
    /// Unix milliseconds of the last accepted update; 0 for never.
    pub accepted_at: u64,
}

impl Stats {
    /// Lines that are not a counter or a gauge are skipped.
    pub fn parse(input: &mut dyn BufRead) -> Self {
        Self::parse_and_visit(input, &mut |_| {})
    }

    /// Also shows each stat to `visit`, with the name and labels that reducing it loses.
    pub fn parse_and_visit(input: &mut dyn BufRead, visit: &mut dyn FnMut(Line<'_>)) -> Self {
        let mut stats = Map::new();
        for_each_line(input, &mut |line| {
            if let Some(line) = Line::parse(&String::from_utf8_lossy(line)) {
                stats.insert(line.reduced_name(), line.value);
                visit(line);
            }
        });
        Self(stats)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the stats that are not here yet.
    pub fn fill_from(&mut self, other: Self) {
        for (name, value) in other.0 {
            self.0.entry(name).or_insert(value);
        }
    }

    /// Takes a name in Envoy's dotted spelling, or already reduced.
    pub fn get(&self, name: &str) -> Option<u64> {
        self.0.get(&reduce(name)).copied()
    }

    /// For a stat known to exist: `usedonly` hides those still at zero.
    pub fn count(&self, name: &str) -> u64 {
        self.get(name).unwrap_or_default()
    }

    /// Stats whose reduced name starts with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, u64)> {
        let from = self.0.range(prefix.to_owned()..).map(|(name, value)| (name.as_str(), *value));
        from.take_while(move |(name, _)| name.starts_with(prefix))
    }

    /// How many connections matched no filter chain, with a name that holds the listener's address.
    pub fn unmatched_connections(&self) -> impl Iterator<Item = (&str, u64)> {
        self.starting_with("listener_").filter(|(name, _)| name.ends_with(NO_FILTER_CHAIN))
    }

    /// The subscription whose stats are under `scope`, such as `cluster_manager.cds`.
    pub fn subscription(&self, scope: &str) -> Option<Subscription> {
        let [accepted, rejected, failed, accepted_at, attempts] =
            ["success", "rejected", "failure", "time", "attempt"]
                .map(|stat| self.get(&[scope, stat].join(".update_")));
        accepted.or(rejected).or(failed).or(accepted_at).or(attempts)?;
        Some(Subscription {
            accepted: accepted.unwrap_or_default(),
            rejected: rejected.unwrap_or_default(),
            failed: failed.unwrap_or_default(),
            accepted_at: accepted_at.unwrap_or_default(),
        })
    }

    /// Every visible subscription of a type, by scope.
    pub fn subscriptions(&self, config_type: ConfigType) -> Map<&str, Subscription> {
        let (prefix, infix) = match config_type {
            ConfigType::Lds => ("listener_manager_lds_", ""),
            ConfigType::Cds => ("cluster_manager_cds_", ""),
            ConfigType::Rds => ("http_", "_rds"),
            ConfigType::Eds => ("cluster_", ""),
            ConfigType::Sds => ("sds_", ""),
            ConfigType::Ecds => ("extension_config_discovery_", ""),
        };
        let mut subscriptions = Map::new();
        for (name, _) in self.starting_with(prefix) {
            // Clusters with no subscription have `update_success` and `update_attempt` as well.
            let scope = name.strip_suffix("_update_time").or(name.strip_suffix("_update_rejected"));
            let scope = scope.filter(|scope| {
                scope.contains(infix)
                    && (config_type != ConfigType::Eds || *scope != "cluster_manager_cds")
            });
            subscriptions.extend(scope.and_then(|scope| Some((scope, self.subscription(scope)?))));
        }
        subscriptions
    }
}

/// Keeps letters and digits, with one underscore for each run of anything else.
fn reduce(name: &str) -> String {
    let mut reduced = String::with_capacity(name.len());
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !reduced.is_empty() {
            reduced.push('_');
        }
        reduced.push_str(word);
    }
    reduced
}

/// One stat as admin wrote it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub name: &'a str,
    /// What follows the opening brace. `None` in admin's own text format.
    labels: Option<&'a str>,
    pub value: u64,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (series, value) = line.rsplit_once(' ').filter(|_| !line.starts_with('#'))?;
        if let Some(name) = series.strip_suffix(':') {
            return Some(Self { name, labels: None, value: value.parse().ok()? });
        }
        let value = value.parse().ok().or_else(|| Some(number::parse(value)? as u64))?;
        let (name, labels) = series.split_once('{').unwrap_or((series, ""));
        Some(Self {
            name: name.strip_prefix("envoy_").unwrap_or(name),
            labels: Some(labels),
            value,
        })
    }

    pub fn labels(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut is_escaped = false;
        let mut parts = self.labels.unwrap_or_default().split(move |letter| {
            let is_quote = letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_quote
        });
        std::iter::from_fn(move || Some((parts.next()?.trim_matches([',', '=']), parts.next()?)))
    }

    fn reduced_name(self) -> String {
        let Self { name, labels: Some(labels), .. } = self else { return reduce(self.name) };
        // Fixed tags from the bootstrap are on every stat, so only labels that name an owner count.
        let owners = self.labels().filter_map(|(key, owner)| {
            OWNER_LABELS.contains(&key.strip_prefix("envoy_").unwrap_or(key)).then_some(owner)
        });
        let owners: Vec<&str> = owners.collect();
        let family = ["extension_config_discovery", "cluster", "http", "sds"]
            .into_iter()
            .find_map(|family| Some((family, name.strip_prefix(family)?)))
            .filter(|_| !name.starts_with("cluster_manager_"));
        reduce(&match family {
            Some((family, rest)) => [family, &owners.join("_"), rest].join("_"),
            None if name.starts_with("istio_agent") => [name, &owners.join("_")].join("_"),
            None if name.ends_with(NO_FILTER_CHAIN) => ["listener", labels, name].join("_"),
            None => name.to_owned(),
        })
    }
}

const OWNER_LABELS: [&str; 10] = [
    "cluster_name",
    "http_conn_manager_prefix",
    "rds_route_config",
    "xds_resource_name",
    "response_code",
    "response_code_class",
    "request_type",
    "resource_name",
    "result",
    "type",
];
