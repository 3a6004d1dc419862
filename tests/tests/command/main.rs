//! The built command on its own, with no Envoy.

mod generated;
mod manifest;
mod module;
mod refusals;
mod serve;
