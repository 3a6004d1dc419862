//! The built module and command under real Istio. `scripts/test-istio` runs these.

mod alerts;
mod arrival;
mod config;
mod control_plane;
mod delivery;
mod diagnose;
mod downloads;
mod fleet;
mod gate;
mod helm;
mod inline;
mod lifecycle;
mod looking;
mod manifests;
mod objects;
mod outages;
mod overlap;
mod report;
mod restart;
mod revisions;
mod runbook;
mod secrets;
mod shop;
mod target_ref;
mod upgrade;
mod workloads;
