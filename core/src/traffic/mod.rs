//! The traffic flow: property bytes, to an exchange, to counter increments.

pub mod attributes;
pub mod cap;
pub mod failure;
pub mod listeners;
pub mod outcome;
pub mod tally;
