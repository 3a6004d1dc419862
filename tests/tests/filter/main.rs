//! The built module and command, against a real Envoy (`$ENVOY`) and Prometheus.

mod admin;
mod demo;
mod installs;
mod inventory;
mod labels;
mod lease;
mod plain_envoy;
mod traffic;
