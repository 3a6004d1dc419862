//! Checks over a [`Snapshot`](crate::snapshot::Snapshot), shared by the filter and `diagnose`.
//!
//! Each returns what is wrong, or `None` when a document that it needs is missing.

pub mod channels;
pub mod clusters;
pub mod listeners;
pub mod rejection;
pub mod routes;
pub mod secrets;
