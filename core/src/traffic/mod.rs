//! The watcher's part of the traffic flow: the recorders' rows, to exchanges, to counters and
//! failure samples.

pub mod attributes;
pub mod calls;
pub mod cap;
pub mod cause;
pub mod counters;
mod destinations;
mod exchange;
pub mod failure;
pub mod flag;
pub mod listeners;
mod missing_cluster;
pub mod outcome;
pub mod sample;
pub mod sampler;
pub mod tally;
