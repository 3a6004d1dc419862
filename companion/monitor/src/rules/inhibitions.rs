//! Alerts that only repeat another, and that Alertmanager can therefore leave unsent.

use xdscope_core::metrics::Label;
use xdscope_inspect::alerts::Notice;
use xdscope_inspect::diagnose::checks::{
    channel_up, cluster_lost_endpoints, config_rejected, route_missing_cluster, secret_expiry,
};

use super::condition::{fleet_name, namespace_name};
use super::traffic::service_pages::{LOST_ENDPOINTS, MISSING_CLUSTER};
use super::{istiod, signing};
use crate::promql::SERVICE;

/// Names are without their `Xdscope` prefix.
pub struct Inhibition {
    pub source: String,
    pub targets: Vec<String>,
    /// A label that the two must share, besides those that alerts are routed by.
    pub about: Option<&'static str>,
}

fn both(notice: &Notice) -> Vec<String> {
    vec![notice.name.to_owned(), fleet_name(notice)]
}

pub fn inhibitions() -> Vec<Inhibition> {
    vec![
        Inhibition {
            source: namespace_name(&channel_up::DOWN.notice),
            targets: [both(&channel_up::RETRY_OVERFLOW.notice), both(&signing::NOTICE)].concat(),
            about: None,
        },
        Inhibition {
            source: fleet_name(&config_rejected::LATEST.notice),
            targets: [both(&config_rejected::EARLIER.notice), vec![istiod::NAME.into()]].concat(),
            about: Some(Label::Type.name()),
        },
        Inhibition {
            source: secret_expiry::IMMINENT.name.to_owned(),
            targets: both(&secret_expiry::ALERT.notice),
            about: Some(Label::Secret.name()),
        },
        Inhibition {
            source: LOST_ENDPOINTS.name.to_owned(),
            targets: both(&cluster_lost_endpoints::ALERT.notice),
            about: Some(SERVICE),
        },
        Inhibition {
            source: MISSING_CLUSTER.name.to_owned(),
            targets: both(&route_missing_cluster::ALERT.notice),
            about: Some(SERVICE),
        },
    ]
}
