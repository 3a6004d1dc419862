//! Alerts that only repeat another, and that Alertmanager can therefore leave unsent.

use xdscope_core::metrics::Label;

use super::condition::{fleet_name, namespace_name};
use super::traffic::service_pages::{LOST_ENDPOINTS, MISSING_CLUSTER};
use super::{istiod, signing};
use crate::alerts::Notice;
use crate::alerts::certificates::{CERTIFICATE_EXPIRING, CERTIFICATE_EXPIRY_IMMINENT};
use crate::alerts::channels::{CHANNEL_DOWN, CHANNEL_RETRY_OVERFLOW};
use crate::alerts::config::{CONFIG_RECENTLY_REJECTED, CONFIG_REJECTED};
use crate::alerts::routing::{ENDPOINTS_LOST, ROUTE_MISSING_CLUSTER};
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
            source: namespace_name(&CHANNEL_DOWN.notice),
            targets: [both(&CHANNEL_RETRY_OVERFLOW.notice), both(&signing::NOTICE)].concat(),
            about: None,
        },
        Inhibition {
            source: fleet_name(&CONFIG_REJECTED.notice),
            targets: [both(&CONFIG_RECENTLY_REJECTED.notice), vec![istiod::NAME.into()]].concat(),
            about: Some(Label::Type.name()),
        },
        Inhibition {
            source: CERTIFICATE_EXPIRY_IMMINENT.name.to_owned(),
            targets: both(&CERTIFICATE_EXPIRING.notice),
            about: Some(Label::Secret.name()),
        },
        Inhibition {
            source: LOST_ENDPOINTS.name.to_owned(),
            targets: both(&ENDPOINTS_LOST.notice),
            about: Some(SERVICE),
        },
        Inhibition {
            source: MISSING_CLUSTER.name.to_owned(),
            targets: both(&ROUTE_MISSING_CLUSTER.notice),
            about: Some(SERVICE),
        },
    ]
}
