//! The encodings that the module meets.
//!
//! A reader is our own only where a library would cost each sidecar half a MiB or more. Those for
//! base64, DER and dates cost about
//! 0.3 MiB each, so they are used.

pub mod json;
pub mod lines;
pub mod number;
pub mod protobuf;
