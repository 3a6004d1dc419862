//! The alerts on what the filter's checks find, each with its runbook entry. They hold no PromQL:
//! `rules` turns them into that.

pub mod certificates;
pub mod channels;
pub mod config;
pub mod routing;
mod shape;

pub use shape::{Alert, Fleet, Notice, Page, Runbook, Signal, Subject};

/// Each check's alerts, in the order of the runbook.
pub static BY_CHECK: &[&[&Alert]] = &[
    &[&channels::CHANNEL_DOWN, &channels::CHANNEL_RETRY_OVERFLOW],
    &[&config::CONFIG_REJECTED, &config::CONFIG_RECENTLY_REJECTED],
    &[&config::LISTENER_REJECTED],
    &[&config::STUCK_WARMING],
    &[&certificates::CERTIFICATE_EXPIRING],
    &[&certificates::ROTATION_OVERDUE],
    &[&certificates::SECRET_REJECTED],
    &[&certificates::CERTIFICATE_NOT_YET_VALID],
    &[&certificates::ROOT_NOT_TRUSTED],
    &[&routing::ROUTE_MISSING_CLUSTER],
    &[&routing::ROUTE_CONFIG_MISSING],
    &[&routing::ENDPOINTS_LOST],
    &[&routing::ROUTES_SHRUNK],
    &[&config::CONFIG_DRIFT],
];
