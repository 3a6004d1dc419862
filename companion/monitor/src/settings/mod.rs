//! The `alerts:` section of the settings file, and the flags that override it.

mod flags;
mod form;
mod keys;
mod services;

pub use flags::{AlertArgs, LabelArgs};
pub use form::TrafficSource;
pub use keys::{AlertSettings, KEYS, Key};
pub use services::ServiceLimit;
