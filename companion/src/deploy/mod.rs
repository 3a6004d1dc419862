//! The deploy flow: settings, to an extension, to the YAML or protobuf that delivers it.

pub mod bootstrap;
pub mod capabilities;
pub mod config_map;
pub mod delivery;
pub mod envoy_filter;
pub mod extension;
pub mod image;
pub mod module;
pub mod reach;
pub mod references;
pub mod server_side;
pub mod wasm_plugin;
