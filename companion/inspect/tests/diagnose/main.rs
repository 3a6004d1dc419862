//! `diagnose` on what real Envoys left in files. No Envoy runs here.

mod access_logs;
mod agreement;
mod bootstrap;
mod certificates;
mod channels;
mod conclusion;
mod endpoints;
mod filters;
mod generated;
mod listeners;
mod outcome;
mod proxy;
mod rejections;
mod routes;
mod traffic;
