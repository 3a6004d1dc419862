//! The one model of a proxy, which every command reads.

pub mod counts;
pub mod index;
mod model;
mod product;
mod resources;
mod rises;
pub mod watcher;

pub use model::{Proxy, Sample};
pub use product::Product;
