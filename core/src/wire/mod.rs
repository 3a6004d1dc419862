//! Small readers of the encodings that the module meets.
//!
//! The usual crates for these add 50 kB to the module, which every proxy would pay to compile.
//! Each reader here takes only what xdscope needs, and its tests hold it against the usual crate.

pub mod base64;
pub mod calendar;
pub mod der;
pub mod json;
pub mod lines;
pub mod number;
pub mod protobuf;
