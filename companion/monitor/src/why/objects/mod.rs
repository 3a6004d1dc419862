//! What the API server holds, and held a while ago.

mod hosts;
pub mod kinds;
mod object;
mod status;
mod store;

pub use object::{Object, selects, values_at};
pub use status::complaint;
pub use store::{Shelf, Store};
pub use xdscope_inspect::formats::json::tree::{items, text};
