//! The one model of a proxy, which every command reads.

mod coverage;
pub mod index;
mod model;
mod product;
pub mod watcher;

pub use model::{Proxy, Sample};
pub use product::Product;
