//! Asks a Prometheus, or anything else that serves its HTTP API.

mod address;
mod client;
mod credentials;
mod sample;

pub use client::{Prometheus, PrometheusArgs};
pub use sample::{ProxyName, Sample};
