//! The words, marks and suggested commands that every report shares.

pub mod hints;
pub mod listing;
mod secrets;
pub mod style;
pub mod time;
pub mod verdict;
