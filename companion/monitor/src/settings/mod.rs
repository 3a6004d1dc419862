//! The `alerts:` section of the settings file, and the flags that override it.

mod flags;
mod form;
mod keys;

pub use flags::{AlertArgs, LabelArgs};
pub use keys::{AlertSettings, KEYS, Key};
