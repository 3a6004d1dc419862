//! What Prometheus, Alertmanager and Grafana need.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod alertmanager;
pub mod dashboard;
pub mod docs;
pub mod labels;
pub mod operator;
pub mod promql;
pub mod rules;
pub mod settings;
pub mod stats_matcher;
pub mod targets;
