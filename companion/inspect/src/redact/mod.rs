//! Keeps secrets out of snapshots and reports.

pub mod hidden_value;
