//! The built module and command under real Istio. `scripts/test-istio` runs these.

mod alerts;
mod config;
mod control_plane;
mod delivery;
mod diagnose;
mod downloads;
mod fleet;
mod gate;
mod lifecycle;
mod manifests;
mod objects;
mod outages;
mod overlap;
mod restart;
mod secrets;
mod shop;
mod target_ref;
mod workloads;
