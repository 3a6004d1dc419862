//! The control channels: which there are, and whether each works.

pub mod discovery;
pub mod obstacle;
mod reading;
mod state;
pub mod streams;
pub mod xds_log;

pub use state::{ChannelState, Socket, Stream};
