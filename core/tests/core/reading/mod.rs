//! How and when the watcher reads admin, against a simulated Envoy and with injected time.

mod admin;
mod age;
mod proxy;
mod sds;
mod shared_requests;
mod slices;
