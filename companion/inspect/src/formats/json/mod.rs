//! JSON that is parsed only as far as it is looked at, so that a large dump needs no tree.

mod cursor;
mod data_source;
mod spelling;
pub mod tree;
mod value;

pub use cursor::Cursor;
pub use data_source::inline_data;
pub use spelling::{camel_case, is_spelling_of};
pub use value::{Json, Object};
