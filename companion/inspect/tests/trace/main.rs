//! `trace` on saved config. The scenarios hold it against a real Envoy.

mod clusters;
mod golden;
mod hostile;
mod listeners;
mod policies;
mod protocols;
mod proxy;
mod routes;
mod servers;
mod tunnels;
