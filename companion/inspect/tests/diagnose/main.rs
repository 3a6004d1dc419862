//! `diagnose` on what real Envoys left in files. No Envoy runs here.

mod generated;
mod proxy;
