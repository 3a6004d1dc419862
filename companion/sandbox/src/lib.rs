//! A sidecar in a box: a real Envoy and Prometheus, with in-process stand-ins for Istio's agent
//! and the application. The demo and the scenarios both run on it. It listens on loopback only.
//!
//! It is part of the `xdscope` command, and is not an API.

pub mod certificates;
pub mod envoy;
pub mod http;
pub mod istio_bootstrap;
pub mod mesh;
mod options;
pub mod patches;
pub mod process;
pub mod prometheus;
pub mod resources;
pub mod scrape;
pub mod sidecar;
pub mod upstream;
pub mod wait;
