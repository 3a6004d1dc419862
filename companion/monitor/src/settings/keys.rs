//! Every alert setting, declared once. Its flag, its key in the file and its help are
//! derived from its field.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use heck::ToKebabCase as _;
use xdscope_core::checks::secret_expiry::NOTICE_SECONDS;
use xdscope_inspect::judge::failing_share;
use xdscope_inspect::proxy::watcher::STALE_SECONDS;

use super::form::{
    COUNT, DURATION, GROUPS, LABEL, LABELS, LabelList, RATE, RATIO, SERVICES, SOURCE,
    TrafficSource, URL, WAIT,
};
use super::services::ServiceLimits;
use crate::promql::{ProxyLabels, Seconds};

/// One setting, as users meet it.
pub struct Key {
    pub name: &'static str,
    pub flag: String,
    pub value_name: &'static str,
    pub default: String,
    pub help: &'static str,
    pub get: fn(&AlertSettings) -> String,
    /// Stores a value, or says what to give instead.
    pub(super) set: fn(&mut AlertSettings, &str) -> Result<(), &'static str>,
}

/// Each field is written `name: Type = default => FORM`, under one line of help.
macro_rules! alert_settings {
    ($(#[doc = $help:literal] $field:ident: $type:ty = $default:expr => $form:ident,)*) => {
        #[derive(Clone, Debug)]
        pub struct AlertSettings { $(#[doc = $help] pub $field: $type,)* }

        impl Default for AlertSettings {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
            let defaults = AlertSettings::default();
            vec![$({
                let name = stringify!($field).trim_start_matches("r#");
                Key {
                    name,
                    flag: name.to_kebab_case(),
                    value_name: $form.value_name,
                    default: defaults.$field.to_string(),
                    help: $help.trim(),
                    get: |settings| settings.$field.to_string(),
                    set: |settings, text| ($form.parse)(text).map(|value| settings.$field = value),
                }
            }),*]
        });
    };
}

alert_settings! {
    /// The target label that holds a proxy's namespace
    namespace_label: String = "namespace".into() => LABEL,
    /// The target label that holds a proxy's pod
    pod_label: String = "pod".into() => LABEL,
    /// The target label that holds a proxy's cluster, if there is one; fleets are counted within it
    cluster_label: String = "cluster".into() => LABEL,
    /// Further target labels that alerts carry, such as a team, with commas between them
    keep_labels: LabelList = LabelList::default() => LABELS,
    /// Where your copy of the runbook is; without one, alerts have no link
    runbook_url: String = String::new() => URL,
    /// The groups of rules to print, with commas between them
    groups: LabelList = LabelList(crate::rules::GROUPS.map(|(name, _)| name.into()).into()) => GROUPS,
    /// Whose counters the traffic pages read: xdscope or istio
    traffic_source: TrafficSource = TrafficSource::Xdscope => SOURCE,
    /// Other thresholds for some services, such as HOST=off,HOST/failed_share=0.5,HOST/for=10m
    services: ServiceLimits = ServiceLimits::default() => SERVICES,
    /// From this many proxies with one fault, it pages
    fleet_proxies: u32 = 5 => COUNT,
    /// How long a condition holds before its alert fires
    r#for: Seconds = Seconds::minutes(2) => WAIT,
    /// The same, for a check that cannot see
    unknown_for: Seconds = Seconds::minutes(10) => WAIT,
    /// The same, for a replica whose config differs; at least six scrape intervals
    drift_for: Seconds = Seconds::minutes(5) => DURATION,
    /// The age of a stale heartbeat; at least three poll intervals
    stale_after: Seconds = Seconds(STALE_SECONDS) => DURATION,
    /// The length of an outage that counts
    channel_down: Seconds = Seconds::minutes(1) => DURATION,
    /// How long a resource may warm
    warming: Seconds = Seconds::minutes(1) => DURATION,
    /// How long a failed request, CSR or download counts; shares are of its last two fifths
    failure_window: Seconds = Seconds::minutes(5) => DURATION,
    /// Failed requests and connections in that window that a page needs
    failed_requests: u32 = 3 => COUNT,
    /// The share of a service's calls that they must also make up
    failed_share: f64 = failing_share::SHARE => RATIO,
    /// Sustained failures a second that page where there is no share, as under --traffic failures
    failure_rate: f64 = 0.2 => RATE,
    /// How long a CDS update that a fleet rejected pages, though later ones were accepted
    rejection_page: Seconds = Seconds::minutes(15) => DURATION,
    /// How long a rejected CDS or EDS update is warned of
    rejection_memory: Seconds = Seconds::minutes(60) => DURATION,
    /// Time left on a root or server certificate that warns
    expiry_warning: Seconds = Seconds(NOTICE_SECONDS) => DURATION,
    /// Time left on one that pages
    expiry_page: Seconds = Seconds::minutes(120) => DURATION,
    /// Virtual hosts below this share of their peak have shrunk
    shrink_ratio: f64 = 0.5 => RATIO,
    /// The smallest peak that can shrink
    shrink_minimum: u32 = 10 => COUNT,
    /// How long a peak is remembered, and a lost listener pages
    shrink_window: Seconds = Seconds::minutes(60) => DURATION,
    /// Scrapes that show listeners replaced, in the churn window, that warn
    churn_changes: u32 = 10 => COUNT,
    /// How far back listener churn is counted
    churn_window: Seconds = Seconds::minutes(15) => DURATION,
}

impl Key {
    /// Whether it names target labels, which is all that the commands other than `rules` need.
    pub(super) fn names_labels(&self) -> bool {
        [LABEL.value_name, LABELS.value_name].contains(&self.value_name)
    }
}

impl AlertSettings {
    pub fn proxy(&self) -> ProxyLabels {
        let identifying = [&self.namespace_label, &self.pod_label, &self.cluster_label];
        let kept = self.keep_labels.0.iter().filter(|label| !identifying.contains(label));
        let kept = kept.cloned().collect();
        let [namespace, pod, cluster] = identifying.map(String::clone);
        ProxyLabels { namespace, pod, cluster, kept }
    }

    /// Refuses settings that are each valid, but do not work together.
    pub(super) fn check_together(&self) -> Result<()> {
        ensure!(
            self.namespace_label != self.pod_label,
            "namespace_label and pod_label are both {:?}; name two labels, such as job and instance",
            self.pod_label
        );
        ensure!(
            self.cluster_label != self.pod_label,
            "cluster_label and pod_label are both {:?}, so no two proxies would make a fleet; name \
             another cluster_label",
            self.pod_label
        );
        for (key, window) in [
            ("failure_window", self.failure_window),
            ("rejection_memory", self.rejection_memory),
            ("rejection_page", self.rejection_page),
            ("shrink_window", self.shrink_window),
        ] {
            ensure!(
                window > self.r#for,
                "{key} ({window}) is no longer than `for` ({}), so an event would be forgotten \
                 before its alert fires; raise {key}",
                self.r#for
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
