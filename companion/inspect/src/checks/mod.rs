//! The questions that `diagnose` asks of a proxy. Each is one file with a [`Check`] value, and
//! one line in the list below, which is in the order of the report.

mod answer;
mod check;
mod per_channel;

pub use answer::{Answer, Blame, Finding};
pub use check::{Check, Heading, Manual};

pub mod channel_info;
pub mod channel_keepalive;
pub mod channel_socket_up;
pub mod channel_up;
pub mod cluster_lost_endpoints;
pub mod config_rejected;
pub mod control_path;
pub mod inbound_service;
pub mod listener_rejected;
pub mod proxy_info;
pub mod route_config_missing;
pub mod route_missing_cluster;
pub mod secret_expiry;
pub mod secret_rotation_overdue;
pub mod server_live;
pub mod warming;
pub mod xdscope_loaded;

pub static ALL: &[&Check] = &[
    &proxy_info::CHECK,
    &server_live::CHECK,
    &channel_info::CHECK,
    &channel_socket_up::CHECK,
    &channel_up::CHECK,
    &channel_keepalive::CHECK,
    &control_path::CHECK,
    &config_rejected::CHECK,
    &listener_rejected::CHECK,
    &warming::CHECK,
    &secret_expiry::CHECK,
    &secret_rotation_overdue::CHECK,
    &route_missing_cluster::CHECK,
    &route_config_missing::CHECK,
    &cluster_lost_endpoints::CHECK,
    &inbound_service::CHECK,
    &xdscope_loaded::CHECK,
];
