//! Judges each part of a proxy once. The commands put these states into words, and so agree.

pub mod arrival;
pub mod channels;
pub mod endpoints;
pub mod extensions;
mod facts;
pub mod failing_share;
pub mod held_back;
pub mod logged;
pub mod matchers;
pub mod rejections;
pub mod restart;
pub mod routes;
pub mod secrets;
pub mod traffic;
pub mod warming;

pub use facts::Facts;
