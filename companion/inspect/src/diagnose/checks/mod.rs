//! The questions that `diagnose` asks of a proxy. Each is one file with a [`Check`] value, and
//! one line in the list below, which is in the order of the report.

mod answer;
mod check;
mod logged_cause;
mod per_channel;
mod unhealthy;

pub use answer::{Answer, Blame, Finding};
pub use check::{Check, Heading, Manual};

pub mod certificate_hosts;
pub mod channel_info;
pub mod channel_keepalive;
pub mod channel_socket_up;
pub mod channel_up;
pub mod circuit_breaker;
pub mod cluster_lost_endpoints;
pub mod cluster_panic;
pub mod config_rejected;
pub mod control_path;
pub mod endpoint_failing;
pub mod extension_refusing;
pub mod failures_total;
pub mod filter_missing_cluster;
pub mod gateway_listeners;
pub mod inbound_service;
pub mod jwks_placeholder;
pub mod listener_draining;
pub mod listener_rejected;
pub mod logged_failures;
pub mod proxy_info;
pub mod restart_safe;
pub mod route_config_missing;
pub mod route_empty_subset;
pub mod route_missing_cluster;
pub mod route_shadowed;
pub mod route_stand_in;
pub mod sds_unreachable;
pub mod secret_expiry;
pub mod secret_not_before;
pub mod secret_rejected;
pub mod secret_rotation_overdue;
pub mod server_live;
pub mod tcp_port_conflict;
pub mod trust_roots;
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
    &sds_unreachable::CHECK,
    &config_rejected::CHECK,
    &listener_rejected::CHECK,
    &restart_safe::CHECK,
    &warming::CHECK,
    &listener_draining::CHECK,
    &jwks_placeholder::CHECK,
    &extension_refusing::CHECK,
    &secret_expiry::CHECK,
    &secret_rotation_overdue::CHECK,
    &secret_rejected::CHECK,
    &secret_not_before::CHECK,
    &trust_roots::CHECK,
    &certificate_hosts::CHECK,
    &gateway_listeners::CHECK,
    &route_missing_cluster::CHECK,
    &route_config_missing::CHECK,
    &filter_missing_cluster::CHECK,
    &route_stand_in::CHECK,
    &route_shadowed::CHECK,
    &tcp_port_conflict::CHECK,
    &inbound_service::CHECK,
    &cluster_lost_endpoints::CHECK,
    &route_empty_subset::CHECK,
    &endpoint_failing::CHECK,
    &cluster_panic::CHECK,
    &circuit_breaker::CHECK,
    &failures_total::CHECK,
    &logged_failures::CHECK,
    &xdscope_loaded::CHECK,
];
