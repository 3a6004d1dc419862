//! The built module and command, against a real Envoy (`$ENVOY`) and Prometheus.

mod admin;
mod channels;
mod demo;
mod failures;
mod fingerprints;
mod installs;
mod inventory;
mod labels;
mod lease;
mod packaging;
mod plain_envoy;
mod recorder;
mod samples;
mod slices;
mod traffic;
mod tunnels;
mod unanswered;
