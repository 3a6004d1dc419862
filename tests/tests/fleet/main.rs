//! `status` and `wait`, against made-up proxies in a real Prometheus.

mod access;
mod run;
mod status;
mod wait;
