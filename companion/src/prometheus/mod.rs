//! What Prometheus and Grafana need.

pub mod labels;
