//! The checks that the filter exports and `diagnose` explains.
//!
//! Each is one file with a [`Check`] value, its thresholds and its judgement, and one line in
//! [`ALL`]. `channels` and `secrets` hold what several checks read alike.

mod check;
mod judging;

pub mod channel_up;
pub mod channels;
pub mod cluster_lost_endpoints;
pub mod config_rejected;
pub mod fingerprints;
pub mod inventory;
pub mod listener_rejected;
pub mod route_config_missing;
pub mod route_missing_cluster;
pub mod secret_expiry;
pub mod secret_not_before;
pub mod secret_rejected;
pub mod secret_rotation_overdue;
pub mod secrets;
pub mod trust_roots;
pub mod warming;

pub use check::{Check, CheckId, Export, Judge, Judgement};
pub use judging::{Judging, Remembered, Sample};

pub static ALL: &[&Check] = &[
    &channel_up::CHECK,
    &config_rejected::CHECK,
    &warming::CHECK,
    &listener_rejected::CHECK,
    &secret_expiry::CHECK,
    &secret_rotation_overdue::CHECK,
    &secret_not_before::CHECK,
    &secret_rejected::CHECK,
    &trust_roots::CHECK,
    &route_missing_cluster::CHECK,
    &route_config_missing::CHECK,
    &cluster_lost_endpoints::CHECK,
    &inventory::CHECK,
    &fingerprints::CHECK,
];
