//! `diff` on altered copies of a saved sidecar.

mod changes;
mod dump;
mod noise;
mod sources;
