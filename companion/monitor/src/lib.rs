//! What Prometheus, Alertmanager and Grafana need, and the commands that ask Prometheus.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod alertmanager;
pub mod api;
mod conditions;
pub mod dashboard;
mod gateway_reference;
mod hosts;
pub mod labels;
pub mod operator;
pub mod promql;
pub mod rules;
pub mod settings;
pub mod stats_matcher;
pub mod status;
pub mod targets;
pub mod wait;
pub mod why;
mod wording;
