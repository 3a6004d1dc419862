//! The traffic flow: property bytes, to an exchange, to counter increments.

pub mod attributes;
pub mod cap;
mod cause;
mod exchange;
pub mod failure;
mod flag;
pub mod listeners;
pub mod outcome;
pub mod tally;
