//! The `alerts:` section of the settings file, and the flags that override it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use clap::{Arg, ArgMatches, Command};
use serde_json::{Map, Value};
use xdscope_console::settings::{self, ALERTS_SECTION, SettingsArgs};
use xdscope_core::metrics::catalog;

use crate::promql::{ProxyLabels, Seconds, is_label_name};

pub struct Key {
    pub name: &'static str,
    flag: &'static str,
    value_name: &'static str,
    pub default: &'static str,
    help: &'static str,
}

macro_rules! keys {
    ($($name:literal $flag:literal $value_name:ident $default:literal $help:literal;)*) => {
        &[$(Key { name: $name, flag: $flag, value_name: stringify!($value_name), default: $default, help: $help }),*]
    };
}

/// The first [`LABEL_KEYS`] are all that the PodMonitor and the dashboard need.
pub const KEYS: &[Key] = keys! {
    "namespace_label" "namespace-label" NAME "namespace" "The target label that holds a proxy's namespace";
    "pod_label" "pod-label" NAME "pod" "The target label that holds a proxy's pod";
    "runbook_url" "runbook-url" URL "docs/runbook.md" "Where your copy of the runbook is";
    "fleet_proxies" "fleet-proxies" N "5" "From this many proxies, one fleet alert replaces theirs";
    "for" "for" DURATION "2m" "How long a condition holds before its alert fires";
    "unknown_for" "unknown-for" DURATION "10m" "The same, for a check that cannot see";
    "stale_after" "stale-after" DURATION "2m" "The age of a stale heartbeat; at least three poll intervals";
    "channel_down" "channel-down" DURATION "1m" "The length of an outage that counts";
    "warming" "warming" DURATION "1m" "How long a resource may warm";
    "failure_window" "failure-window" DURATION "5m" "How long a failed request, CSR or download counts";
    "failed_requests" "failed-requests" N "1" "Failed requests and connections in that window that make a page";
    "rejection_memory" "rejection-memory" DURATION "1h" "How long a rejected CDS or EDS update is warned of";
    "expiry_warning" "expiry-warning" DURATION "14d" "Time left on a root or server certificate that warns";
    "expiry_page" "expiry-page" DURATION "2h" "Time left on one that pages";
    "shrink_ratio" "shrink-ratio" RATIO "0.5" "Virtual hosts below this share of their peak have shrunk";
    "shrink_minimum" "shrink-minimum" N "10" "The smallest peak that can shrink";
    "shrink_window" "shrink-window" DURATION "1h" "How long a peak is remembered";
    "churn_changes" "churn-changes" N "10" "Scrapes that show listeners replaced, in the churn window, that warn";
    "churn_window" "churn-window" DURATION "15m" "How far back listener churn is counted";
};
pub const LABEL_KEYS: usize = 2;
pub const ALL_KEYS: usize = KEYS.len();

#[derive(Clone, Debug)]
pub struct AlertSettings {
    pub proxy: ProxyLabels,
    pub runbook_url: String,
    pub fleet_proxies: u32,
    pub hold: Seconds,
    pub unknown_hold: Seconds,
    pub stale_after: Seconds,
    pub channel_down: Seconds,
    pub warming: Seconds,
    pub failure_window: Seconds,
    pub failed_requests: u32,
    pub rejection_memory: Seconds,
    pub expiry_warning: Seconds,
    pub expiry_page: Seconds,
    pub shrink_ratio: f64,
    pub shrink_minimum: u32,
    pub shrink_window: Seconds,
    pub churn_changes: u32,
    pub churn_window: Seconds,
}

/// `--config`, and a flag for each of the first `FLAGS` keys.
#[derive(Clone, Debug, Default)]
pub struct AlertArgs<const FLAGS: usize> {
    config: Option<PathBuf>,
    flags: Map<String, Value>,
}

impl<const FLAGS: usize> clap::Args for AlertArgs<FLAGS> {
    fn augment_args(command: Command) -> Command {
        let config = (Arg::new("config").long("config").value_name("FILE"))
            .value_parser(clap::value_parser!(PathBuf))
            .help("A settings file, with these keys under `alerts:`; flags override it");
        let flags = KEYS[..FLAGS].iter().map(|key| {
            (Arg::new(key.name).long(key.flag).value_name(key.value_name))
                .allow_negative_numbers(true)
                .help(format!("{} [default: {}]", key.help, key.default))
        });
        command.next_help_heading("Settings").arg(config).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const FLAGS: usize> clap::FromArgMatches for AlertArgs<FLAGS> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |key: &Key| {
            Some((key.name.to_owned(), matches.get_one::<String>(key.name)?.as_str().into()))
        };
        let flags = KEYS[..FLAGS].iter().filter_map(given).collect();
        Ok(Self { config: matches.get_one("config").cloned(), flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|args| *self = args)
    }
}

impl<const FLAGS: usize> AlertArgs<FLAGS> {
    pub fn load(&self) -> Result<AlertSettings> {
        let mut module = SettingsArgs::default();
        module.config.clone_from(&self.config);
        let three_polls = Seconds(module.load()?.settings.poll_interval.div_ceil(1_000) * 3);
        let path = self.config.as_deref();
        let file = path.map(read_section).transpose()?.unwrap_or_default();
        let given = Given { flags: &self.flags, file: &file, path };
        let mut loaded = given.parse()?;
        if given.find("stale_after").is_none() {
            loaded.stale_after = loaded.stale_after.max(three_polls);
        }
        ensure!(
            loaded.stale_after >= three_polls,
            "stale_after is {}, so a healthy proxy would look stale between polls; use {three_polls} \
             or more, or give --config the file that has your poll_interval",
            loaded.stale_after
        );
        loaded.check_together().map(|()| loaded)
    }
}

fn read_section(path: &Path) -> Result<Map<String, Value>> {
    let name = path.display();
    let section = match settings::read_file(path)?.remove(ALERTS_SECTION) {
        None | Some(Value::Null) => Map::new(),
        Some(Value::Object(keys)) => {
            settings::in_snake_case(keys).with_context(|| name.to_string())?
        }
        Some(_) => bail!(
            "{name}: {ALERTS_SECTION} is not a mapping; indent lines such as `for: 2m` under it"
        ),
    };
    let known: Vec<&str> = KEYS.iter().map(|key| key.name).collect();
    if let Some(key) = section.keys().find(|key| !known.contains(&key.as_str())) {
        bail!("{name}: {key:?} is not a setting of {ALERTS_SECTION}; use {}", known.join(", "));
    }
    Ok(section)
}

struct Given<'a> {
    flags: &'a Map<String, Value>,
    file: &'a Map<String, Value>,
    path: Option<&'a Path>,
}

type Parsed<T> = Result<T, &'static str>;

impl Given<'_> {
    /// A value, and the words for where it was given.
    fn find(&self, key: &str) -> Option<(&Value, String)> {
        let in_file = || {
            Some((self.file.get(key)?, format!("{}: {ALERTS_SECTION}.{key}", self.path?.display())))
        };
        self.flags
            .get(key)
            .map(|value| (value, format!("--{}", key.replace('_', "-"))))
            .or_else(in_file)
    }

    fn get<T>(&self, key: &str, parse: fn(&str) -> Parsed<T>) -> Result<T> {
        let default = KEYS.iter().find(|known| known.name == key).map(|key| key.default).into();
        let (value, place) = self.find(key).unwrap_or((&default, key.to_owned()));
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        };
        parse(&text).map_err(|fix| anyhow!("{place} cannot be {value}; {fix}"))
    }

    fn parse(&self) -> Result<AlertSettings> {
        Ok(AlertSettings {
            proxy: ProxyLabels {
                namespace: self.get("namespace_label", label_name)?,
                pod: self.get("pod_label", label_name)?,
            },
            runbook_url: self.get("runbook_url", url)?,
            fleet_proxies: self.get("fleet_proxies", count)?,
            hold: self.get("for", hold)?,
            unknown_hold: self.get("unknown_for", hold)?,
            stale_after: self.get("stale_after", duration)?,
            channel_down: self.get("channel_down", duration)?,
            warming: self.get("warming", duration)?,
            failure_window: self.get("failure_window", duration)?,
            failed_requests: self.get("failed_requests", count)?,
            rejection_memory: self.get("rejection_memory", duration)?,
            expiry_warning: self.get("expiry_warning", duration)?,
            expiry_page: self.get("expiry_page", duration)?,
            shrink_ratio: self.get("shrink_ratio", ratio)?,
            shrink_minimum: self.get("shrink_minimum", count)?,
            shrink_window: self.get("shrink_window", duration)?,
            churn_changes: self.get("churn_changes", count)?,
            churn_window: self.get("churn_window", duration)?,
        })
    }
}

impl AlertSettings {
    fn check_together(&self) -> Result<()> {
        ensure!(
            self.proxy.namespace != self.proxy.pod,
            "namespace_label and pod_label are both {:?}; name two labels, such as job and instance",
            self.proxy.pod
        );
        for (key, window) in [
            ("failure_window", self.failure_window),
            ("rejection_memory", self.rejection_memory),
            ("shrink_window", self.shrink_window),
        ] {
            ensure!(
                window > self.hold,
                "{key} ({window}) is no longer than `for` ({}), so an event would be forgotten \
                 before its alert fires; raise {key}",
                self.hold
            );
        }
        ensure!(
            self.expiry_page <= self.expiry_warning,
            "expiry_page ({}) would page before expiry_warning ({}) warns; lower expiry_page",
            self.expiry_page,
            self.expiry_warning
        );
        Ok(())
    }
}

fn hold(text: &str) -> Parsed<Seconds> {
    (humantime::parse_duration(text).ok())
        .filter(|time| time.subsec_nanos() == 0 && time.as_secs() <= 3_650 * 86_400)
        .map(|time| Seconds(time.as_secs()))
        .ok_or("use whole seconds up to 3650d, with a unit, such as 90s, 5m or 14d")
}

fn duration(text: &str) -> Parsed<Seconds> {
    Some(hold(text)?).filter(|time| time.0 > 0).ok_or("use 1s or more")
}

fn count(text: &str) -> Parsed<u32> {
    let within = |count: &u32| (1..=1_000_000).contains(count);
    text.parse().ok().filter(within).ok_or("use a whole number from 1 to 1000000")
}

fn ratio(text: &str) -> Parsed<f64> {
    let within = |ratio: &f64| *ratio > 0.0 && *ratio < 1.0;
    text.parse().ok().filter(within).ok_or("use a number between 0 and 1, such as 0.5")
}

fn label_name(text: &str) -> Parsed<String> {
    let of_alerts = ["tag", "service", "severity", "alertname", "alertstate", "result"];
    if !is_label_name(text) {
        Err("use a Prometheus label name: letters, digits and underscores, and no PromQL keyword")
    } else if of_alerts.contains(&text) || catalog::labels().contains(&text) {
        Err("the metrics or alerts have a label of that name; use a target label that they lack")
    } else {
        Ok(text.to_owned())
    }
}

/// Annotations are templates, so braces stay out.
fn url(text: &str) -> Parsed<String> {
    let unfit = |c: char| c.is_whitespace() || c.is_control() || "{}#".contains(c);
    (!text.is_empty() && !text.contains(unfit))
        .then(|| text.to_owned())
        .ok_or("use a URL with no spaces, braces or #fragment")
}
