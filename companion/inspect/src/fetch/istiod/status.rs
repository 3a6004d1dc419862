//! istiod's `/debug/syncz`, which says how each connected proxy answered its latest pushes.

use serde::{Deserialize, Serialize};
use xdscope_core::time::Millis;

use crate::formats::config_type::{self, ConfigType};
use crate::formats::json::{Json, Object};
use crate::formats::{parse_timestamp, refusal};

/// The last part of each type URL, and the type's short name.
const TYPES: [(&str, &str); 6] = [
    ("Listener", "lds"),
    ("RouteConfiguration", "rds"),
    ("Cluster", "cds"),
    ("ClusterLoadAssignment", "eds"),
    ("Secret", "sds"),
    ("TypedExtensionConfig", "ecds"),
];

/// Snapshots store this, with its fields under these names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProxyStatus {
    /// `POD.NAMESPACE`
    pub proxy: String,
    /// The Kubernetes cluster that it runs in.
    pub cluster: String,
    pub errors: Vec<LastError>,
    /// The types whose latest push it has neither accepted nor rejected yet.
    #[serde(deserialize_with = "config_type::deserialize_list")]
    pub in_flight: Vec<ConfigType>,
    pub last_push: Option<Millis>,
}

/// Why a proxy rejected the latest push of one type. Any later push that it accepts clears this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastError {
    /// Such as `rds`.
    #[serde(deserialize_with = "config_type::deserialize")]
    pub config_type: ConfigType,
    /// Empty where Envoy does not name it.
    pub resource: String,
    /// On one short line, and with no key material.
    pub reason: String,
}

impl ProxyStatus {
    pub fn error(&self, config_type: &str) -> Option<&LastError> {
        self.errors.iter().find(|error| error.config_type == config_type)
    }
}

/// `None` where the JSON is something else.
pub fn statuses(syncz: Json<'_>) -> Option<Vec<ProxyStatus>> {
    let entries = syncz.items().map(|entry| read(&entry.object()));
    syncz.is_array().then(|| entries.collect())?
}

fn read(entry: &Object<'_>) -> Option<ProxyStatus> {
    let has_own_key = ["istio_version", "cluster_sent", "resources"].iter().any(|k| entry.has(k));
    if !entry.get("proxy").is_string() || !has_own_key {
        return None;
    }
    let [proxy, cluster] = ["proxy", "cluster_id"].map(|key| entry.get(key).text().into_owned());
    let mut status = ProxyStatus { proxy, cluster, ..ProxyStatus::default() };
    for (url, push) in entry.get("resources").object().members() {
        let known = TYPES.iter().find(|(name, _)| url.rsplit('.').next() == Some(name));
        let Some(&(_, config_type)) = known else { continue };
        let push = push.object();
        let [sent, acked, error, time] =
            ["sent", "acked", "last_error", "sent_time"].map(|key| push.get(key).text());
        status.last_push = status.last_push.max(parse_timestamp(&time));
        if !error.is_empty() {
            let refusal::Refusal { resource, text } = refusal::summarise(&error);
            status.errors.push(LastError { config_type, resource, reason: text });
        } else if sent != acked {
            status.in_flight.push(config_type);
        }
    }
    Some(status)
}
