//! The alerts of each check, with their runbook entries. They hold no PromQL: the monitor crate
//! turns them into rules, and into the docs.

mod alert;

pub mod channel_up;
pub mod cluster_lost_endpoints;
pub mod config_rejected;
pub mod inventory;
pub mod listener_rejected;
pub mod route_config_missing;
pub mod route_missing_cluster;
pub mod secret_expiry;
pub mod secret_not_before;
pub mod secret_rejected;
pub mod secret_rotation_overdue;
pub mod trust_roots;
pub mod warming;

pub use alert::{Alert, Fleet, Notice, Page, Runbook, Signal, Subject};

/// Each check's alerts, in the order of the runbook.
pub static ALL: &[&[&Alert]] = &[
    channel_up::ALERTS,
    config_rejected::ALERTS,
    listener_rejected::ALERTS,
    warming::ALERTS,
    route_config_missing::ALERTS,
    route_missing_cluster::ALERTS,
    cluster_lost_endpoints::ALERTS,
    inventory::ALERTS,
    secret_rotation_overdue::ALERTS,
    secret_expiry::ALERTS,
    secret_rejected::ALERTS,
    secret_not_before::ALERTS,
    trust_roots::ALERTS,
];
