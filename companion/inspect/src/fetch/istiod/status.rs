//! istiod's `/debug/syncz`, which says how each connected proxy answered its latest pushes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xdscope_core::label_values::ConfigType;
use xdscope_core::time::Millis;

use crate::formats::json::{Json, Object};
use crate::formats::{parse_timestamp, refusal};

/// The last part of each type URL, and the type's short name.
const TYPES: [(&str, ConfigType); 6] = [
    ("Listener", ConfigType::Lds),
    ("RouteConfiguration", ConfigType::Rds),
    ("Cluster", ConfigType::Cds),
    ("ClusterLoadAssignment", ConfigType::Eds),
    ("Secret", ConfigType::Sds),
    ("TypedExtensionConfig", ConfigType::Ecds),
];

/// A nonce is the version of its push, and then a UUID of this length.
const UUID_LENGTH: usize = 36;

/// Snapshots store this, with its fields under these names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProxyStatus {
    /// `POD.NAMESPACE`
    pub proxy: String,
    /// The Kubernetes cluster that it runs in.
    pub cluster: String,
    pub errors: Vec<LastError>,
    /// The types whose latest push it has neither accepted nor rejected yet.
    pub in_flight: Vec<ConfigType>,
    pub last_push: Option<Millis>,
    /// Such as `sidecar` or `ztunnel`.
    #[serde(skip)]
    pub role: String,
    #[serde(skip)]
    pub istio_version: String,
    #[serde(skip)]
    pub pushes: BTreeMap<ConfigType, Pushes>,
    /// Whether it has accepted or rejected anything on this connection.
    #[serde(skip)]
    pub has_answered: bool,
    /// The position of the replica that listed it.
    #[serde(skip)]
    pub(super) replica: usize,
}

/// The latest pushes of one type to one proxy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pushes {
    pub accepted: Option<PushVersion>,
    pub sent: Option<PushVersion>,
    pub sent_at: Option<Millis>,
}

/// Orders the pushes of one replica.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PushVersion {
    /// Rounded down to the second.
    pub began: Millis,
    pub number: u64,
}

impl PushVersion {
    fn of_nonce(nonce: &str) -> Option<Self> {
        let (time, number) = nonce.get(..nonce.len().checked_sub(UUID_LENGTH)?)?.split_once('/')?;
        Some(Self { began: parse_timestamp(time)?, number: number.parse().ok()? })
    }
}

/// Why a proxy rejected the latest push of one type. Any later push that it accepts clears this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastError {
    /// Such as `rds`.
    pub config_type: ConfigType,
    /// Empty where Envoy does not name it.
    pub resource: String,
    /// On one short line, and with no key material.
    pub reason: String,
}

impl ProxyStatus {
    pub fn error(&self, config_type: ConfigType) -> Option<&LastError> {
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
    let [proxy, cluster, role, istio_version] =
        ["proxy", "cluster_id", "proxy_type", "istio_version"]
            .map(|key| entry.get(key).text().into_owned());
    // An istiod before 1.24 has no `resources`, and tells only this much.
    let has_answered = entry.has("cluster_acked") || entry.has("listener_acked");
    let mut status =
        ProxyStatus { proxy, cluster, role, istio_version, has_answered, ..ProxyStatus::default() };
    for (url, push) in entry.get("resources").object().members() {
        let known = TYPES.iter().find(|(name, _)| url.rsplit('.').next() == Some(name));
        let Some(&(_, config_type)) = known else { continue };
        let push = push.object();
        let [sent, acked, error, time] =
            ["sent", "acked", "last_error", "sent_time"].map(|key| push.get(key).text());
        let sent_at = parse_timestamp(&time);
        let [accepted, sent_version] = [&acked, &sent].map(|nonce| PushVersion::of_nonce(nonce));
        status.pushes.insert(config_type, Pushes { accepted, sent: sent_version, sent_at });
        status.last_push = status.last_push.max(sent_at);
        status.has_answered |= !acked.is_empty() || !error.is_empty();
        if !error.is_empty() {
            let refusal::Refusal { resource, text } = refusal::summarise(&error);
            status.errors.push(LastError { config_type, resource, reason: text });
        } else if sent != acked {
            status.in_flight.push(config_type);
        }
    }
    Some(status)
}
